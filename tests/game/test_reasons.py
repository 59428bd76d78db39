"""A mistake's reason is true of the board, and its line is a game that bears it out."""

import pytest

from tests.game.brute_force import open_cells, value
from tests.support.games import ULTIMATE, random_game
from velha_client.text.analysis import describe_reason, line_heading
from velha_game import notation
from velha_game.analysis import advise, judge_last
from velha_game.engine import levels
from velha_game.slicing import complete
from velha_game.values import Mistake, MistakeReason, make_rules

CLASSIC, NINE = make_rules(), make_rules(9)
LOOSE_GAME = (
    "82 87 84 73 32 28 77 44 53 62 26 60 10 42 37 24 64 03 21 63 12 48 46 31 23 61 13 40 50"
)


@pytest.mark.parametrize(
    ("rules", "line", "reason", "heading"),
    [
        (CLASSIC, "00 10 01 11 22", "X could have won at once.", "How X could have won"),
        (CLASSIC, "02 10 20", "X had a forced win.", "How X could have won"),
        (CLASSIC, "00 11 01 22", "O did not block X's line.", "How X wins"),
        (CLASSIC, "00 11 22 02", "O let X make two threats at once.", "How X wins"),
        (CLASSIC, "11 01", "O let X build up to two threats at once.", "How X wins"),
        (make_rules(6), "22 00 23 05", "O let X make 3 in a row, open at both ends.", "How X wins"),
        (NINE, "43 00 44 08 45 88", "O let X make 4 in a row, open at both ends.", "How X wins"),
        (NINE, "35 00 44 08 53 88", "O let X make 4 in a row, open at both ends.", "How X wins"),
        (ULTIMATE, LOOSE_GAME[:74], "X sent O to a board that O could win.", "The likely reply"),
        (
            ULTIMATE,
            LOOSE_GAME,
            "X sent O to a closed board, so O could play anywhere.",
            "The likely reply",
        ),
    ],
)
def test_a_mistake_is_told_in_the_words_of_its_game(rules, line, reason, heading):
    moves = notation.read(rules, line).moves
    mistake = judge_last(rules, moves).mistake
    assert describe_reason(mistake, "OX"[len(moves) % 2], rules) == reason
    assert line_heading(mistake) == heading


def test_every_reason_has_words():
    for reason in MistakeReason:
        assert describe_reason(Mistake("open", "open", (0, 0), reason), "X", NINE)


@pytest.mark.parametrize("rules", [CLASSIC, ULTIMATE, make_rules(4, 3), make_rules(5, 4)])
def test_a_proof_is_legal_and_never_lets_go_of_the_win(rules, monkeypatch):
    monkeypatch.setattr(levels.NODES[rules.variant], "positions", 400)
    proofs = 0
    for seed in range(30):
        game = random_game(rules, seed, until=lambda game: open_cells(game) <= 7)
        for cell in game.legal_moves:
            mistake = judge_last(rules, (*game.moves, cell)).mistake
            if mistake and mistake.line and line_heading(mistake).startswith("How"):
                proofs += 1
                shown = game if mistake.instead else game.after(cell)
                for index, step in enumerate(mistake.line):
                    shown = shown.play(*step.cell)
                    assert (shown.rows, value(shown)) == (step.board, 1 if index % 2 else -1)
    assert proofs


@pytest.mark.parametrize(
    ("rules", "line", "reason"),
    [
        (CLASSIC, "00 10 01 11", "wins"),
        (CLASSIC, "00 11 01", "blocks"),
        (CLASSIC, "11 01", "forces_win"),
        (CLASSIC, "11", None),
        (NINE, "43 00 44 08 45 88", "fork"),
        (ULTIMATE, LOOSE_GAME[:74], "takes_board"),
    ],
)
def test_a_hint_is_always_the_same_and_gives_its_reason(rules, line, reason):
    game = notation.read(rules, line)
    hints = {complete(advise(game)) for _ in range(2 if rules == ULTIMATE else 5)}
    assert [said for _, said in hints] == [reason]
