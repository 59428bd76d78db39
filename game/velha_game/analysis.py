"""A finished game, move by move: who stood better after a move, and whether it was a mistake.

What the engine has not proved is `open`, which says nothing: it may be won, drawn or lost.
"""

from collections.abc import Sequence
from typing import NamedTuple

from velha_game import engine
from velha_game.position import Position
from velha_game.slicing import Sliceable, complete
from velha_game.values import Mistake, Rules, Step

MISTAKE_LEAD = 15  # What a move must give away, to be called a mistake on an estimate.


class Verdict(NamedTuple):
    lead: int  # X's, after the move.
    proved: bool
    mistake: Mistake | None = None


def review(rules: Rules, moves: Sequence[int]) -> Sliceable[list[Step]]:
    """Mistakes are marked only in a solved game, where finding them needs no search."""
    game, steps = Position.start(rules), []
    for cell in moves:
        mistake = (yield from _judge(game, cell)).mistake if rules.is_solved else None
        mark, game = game.turn, game.after(cell)
        steps.append(Step(mark, divmod(cell, rules.size), game.rows, mistake, game.boards))
    return steps


def judge_last(rules: Rules, moves: Sequence[int]) -> Verdict:
    """Judge the last of the moves. It may take a search, so it is a job for a worker."""
    return complete(_judge(Position.of(rules, moves[:-1]), moves[-1]))


def _judge(game: Position, played: int) -> Sliceable[Verdict]:
    best, actual = yield from engine.analyse(game, played)
    lost, mistake = best.lead - actual.lead, None
    is_decisive = 100 in (best.lead, -actual.lead)
    if best.cell != played and lost > 0 and (is_decisive or lost >= MISTAKE_LEAD):
        mistake = Mistake(_prospect(best), _prospect(actual), divmod(best.cell, game.rules.size))
    return Verdict(actual.lead if game.turn == "X" else -actual.lead, actual.is_proved, mistake)


def _prospect(score: engine.Score) -> str:
    return {100: "win", 0: "draw", -100: "loss"}[score.lead] if score.is_proved else "open"
