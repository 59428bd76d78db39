"""Which moves a review leads with."""

import pytest

from velha_game.findings import sum_up
from velha_game.values import Findings, Mistake, Result, Verdict

X_WON, DRAWN = Result("X", "line", None), Result(None, "full", None)


def verdicts(leads):
    """X's lead after each move. `?` marks a mistake, and `!` one that gave up a proved win."""
    mistakes = {"?": Mistake("open", "open", (0, 0)), "!": Mistake("win", "open", (0, 0))}
    return [Verdict(int(w.rstrip("?!")), False, mistakes.get(w[-1])) for w in leads.split()]


@pytest.mark.parametrize(
    ("leads", "result", "found"),
    [
        ("0 5 5 70? 80 100? 100", X_WON, Findings((4, 6), 4, "O")),
        ("0 20? 20 40? 40 60? 70 100? 100", X_WON, Findings((2, 4, 8), None, "O")),
        ("0 70? 0? 5 5 60? 100", X_WON, Findings((2, 3, 6), 6, "O")),
        ("-16? 10? 10 30? 30 95? 100", X_WON, Findings((1, 2, 6), 6, "O")),
        ("0 100? 0! 0 0", DRAWN, Findings((2, 3))),
        ("100 100? 100", X_WON, Findings((2,), None, "O", True)),
        ("0 0 0", DRAWN, Findings(())),
        ("0 90?", Result("O", "timeout", None), Findings((2,))),
        ("0 90?", None, Findings((2,), 2, "O")),
        ("", Result("O", "resign", None), Findings(())),
    ],
    ids=[
        "a move in a lost game decides nothing",
        "bit by bit",
        "nor does one that was let off",
        "the winner sees their own worst move",
        "a draw has no decider",
        "lost all along",
        "no mistakes",
        "lost on time while ahead",
        "unfinished",
        "no moves",
    ],
)
def test_three_moments_at_most_and_the_move_that_decided(leads, result, found):
    assert sum_up(verdicts(leads), result) == found
