"""A casual player of Ultimate, who takes small boards and avoids giving them away."""

from random import Random

from velha_game.position import Position


def play(game: Position, seed: float) -> int:
    def appeal(cell: int) -> tuple[bool, bool, bool]:
        after = game.after(cell)
        gives = any(_takes_a_board(after, reply) for reply in after.legal_moves)
        return bool(after.result and after.result.winner), _takes_a_board(game, cell), not gives

    cells = game.legal_moves
    Random(seed).shuffle(cells)
    return max(cells, key=appeal)


def _takes_a_board(game: Position, cell: int) -> bool:
    before, after = ("".join(each.boards or ()) for each in (game, game.after(cell)))
    return after.count(game.turn) > before.count(game.turn)
