"""Best play on 3×3, and the review of a game against it."""

from collections.abc import Generator
from typing import TypeVar

from velha_protocol.replies import Mistake, Review, Step
from velha_server.game.record import Record
from velha_server.game.rules import FREE, Game

T = TypeVar("T")
# Work that yields often, so that whoever runs it can do other things in between.
Sliceable = Generator[None, None, T]

_scores: dict[tuple[str, str], int] = {}  # By diagonal rule and board: about 11,000 in all.


def move_scores(game: Game) -> Sliceable[dict[int, int]]:
    """Score each free cell for the mover: a win is above zero, and higher when it is sooner."""
    scores = {}
    for cell in game.free_cells:
        scores[cell] = yield from _score_for_last_mover(game.after(cell))
    return scores


def _score_for_last_mover(game: Game) -> Sliceable[int]:
    if game.result:
        return 1 + game.board.count(FREE) if game.result.winner else 0
    key = (game.rules.diagonals, game.board)
    if key not in _scores:
        yield
        _scores[key] = -max((yield from move_scores(game)).values())
    return _scores[key]


def review(record: Record) -> Sliceable[Review]:
    game, steps = Game.start(record.rules), []
    for cell in record.moves:
        mistake = (yield from _mistake(game, cell)) if record.rules.size == 3 else None
        mark, game = game.turn, game.after(cell)
        steps.append(Step(mark, divmod(cell, record.rules.size), game.rows, mistake))
    return Review(record.summary(), steps)


def _mistake(game: Game, played: int) -> Sliceable[Mistake | None]:
    scores = yield from move_scores(game)
    best = max(scores, key=scores.__getitem__)
    before, after = _prospect(scores[best]), _prospect(scores[played])
    return None if before == after else Mistake(before, after, divmod(best, 3))


def _prospect(score: int) -> str:
    return "win" if score > 0 else "loss" if score < 0 else "draw"
