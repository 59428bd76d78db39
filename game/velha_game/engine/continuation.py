"""Plays out what the search has found, so that a person can follow it."""

from velha_game.engine import forcing, search, solver
from velha_game.engine.comparison import EFFORT
from velha_game.engine.levels import NODES
from velha_game.engine.line import LineNode
from velha_game.position import Position
from velha_game.slicing import Sliceable, complete

REPLY_EFFORT = 0.1  # Of what `hard` spends on a move: for a reply that need not be proved.


def continuation(game: Position, winner: str | None) -> list[int]:
    """Return how `winner` forces a win, for as long as each of their moves is proved to.

    With no winner, nothing is proved, so it is only the next move.
    """
    if winner is None:
        return [] if game.result else [_reply(game)]
    line = []
    while not game.result:
        cell = _winning_move(game) if game.turn == winner else _reply(game)
        if cell is None:
            break
        line.append(cell)
        game = game.after(cell)
    return line


def forces_win(game: Position, cell: int) -> Sliceable[bool]:
    """False means only that a short search has not proved it."""
    if game.rules.is_solved:
        return (yield from solver.move_scores(game))[cell] > 0
    if result := game.after(cell).result:
        return result.winner is not None
    node = NODES[game.rules.variant].of(game).after(cell)
    positions = int(node.positions * EFFORT)
    if isinstance(node, LineNode) and forcing.Search(positions).is_lost(node):
        return True
    return (search.proof(node, positions) or 0) < 0


def _winning_move(game: Position) -> int | None:
    """Alpha-beta goes first, since it finds the shortest win."""
    if game.rules.is_solved:
        return _reply(game)
    root = NODES[game.rules.variant].of(game)
    for effort in (REPLY_EFFORT, 1):
        positions = int(root.positions * effort)
        if (choice := search.best_move(root, positions, {})) and choice.score >= search.WIN:
            return choice.cell
        threats = forcing.Search(positions)
        if isinstance(root, LineNode) and (cell := threats.winning_move(root)) is not None:
            return cell
    return None


def _reply(game: Position) -> int:
    if game.rules.is_solved:
        scores = complete(solver.move_scores(game))
        return max(scores, key=scores.__getitem__)
    root = NODES[game.rules.variant].of(game)
    choice = search.best_move(root, int(root.positions * REPLY_EFFORT), {})
    return choice.cell if choice else game.legal_moves[0]
