"""A finished game, move by move, with the mistakes marked where best play is known."""

from collections.abc import Sequence

from velha_game.engine.solver import move_scores
from velha_game.position import Position
from velha_game.slicing import Sliceable
from velha_game.values import Mistake, Rules, Step


def review(rules: Rules, moves: Sequence[int]) -> Sliceable[list[Step]]:
    size = rules.size
    game, steps = Position.start(rules), []
    for cell in moves:
        mistake = (yield from proved_mistake(game, cell)) if rules.is_solved else None
        mark, game = game.turn, game.after(cell)
        steps.append(Step(mark, divmod(cell, size), game.rows, mistake, game.boards))
    return steps


def proved_mistake(game: Position, played: int) -> Sliceable[Mistake | None]:
    scores = yield from move_scores(game)
    best = max(scores, key=scores.__getitem__)
    before, after = _prospect(scores[best]), _prospect(scores[played])
    return None if before == after else Mistake(before, after, divmod(best, 3))


def _prospect(score: int) -> str:
    return "win" if score > 0 else "loss" if score < 0 else "draw"
