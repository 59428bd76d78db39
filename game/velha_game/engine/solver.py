"""Best play on 3×3."""

from math import inf

from velha_game.position import Position
from velha_game.slicing import Sliceable
from velha_game.variant import FREE

_scores: dict[tuple[str, str], int] = {}  # By diagonal rule and board: about 11,000 in all.


def move_scores(game: Position, foresight: float = inf) -> Sliceable[dict[int, int]]:
    """Score each free cell for the mover: a win is above zero, and higher when it is sooner.

    A win or a loss that is more than `foresight` moves away, counting this one, passes for a draw.
    """
    scores, free = {}, game.board.count(FREE)
    for cell in game.legal_moves:
        score = yield from _score_for_last_mover(game.after(cell))
        scores[cell] = score if free + 1 - abs(score) <= foresight else 0
    return scores


def _score_for_last_mover(game: Position) -> Sliceable[int]:
    if game.result:
        return 1 + game.board.count(FREE) if game.result.winner else 0
    key = (game.rules.diagonals, game.board)
    if key not in _scores:
        yield
        _scores[key] = -max((yield from move_scores(game)).values())
    return _scores[key]
