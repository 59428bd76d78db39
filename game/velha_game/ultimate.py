"""Ultimate: nine small boards make a large one, and each move says where the next must be played.

A small board is numbered like a cell of a 3×3 board, and so is a cell's *place* in its small board.
"""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter

from velha_game import grid
from velha_game.values import Objection, Result
from velha_game.variant import FREE, MARKS, Variant

SIZE = 9
FULL = "-"  # In place of an owner, for a small board that is full and that nobody has won.

LINES = grid.windows(3, "both", 3)
# CELLS[small][place] is a cell of the whole board, and SMALL_AND_PLACE[cell] is the way back.
CELLS = tuple(
    tuple((small // 3 * 3 + place // 3) * SIZE + small % 3 * 3 + place % 3 for place in range(9))
    for small in range(9)
)
SMALL_AND_PLACE = {
    cell: (small, place) for small in range(9) for place, cell in enumerate(CELLS[small])
}

_CUTTERS = [itemgetter(*cells) for cells in CELLS]
_DRAW = Result(None, "full", None)


class Ultimate(Variant):
    def start(self) -> str:
        return FREE * SIZE**2

    def legal_moves(self, board: str, moves: Sequence[int]) -> list[int]:
        smalls = _playable(board, moves)
        return sorted(cell for small in smalls for cell in CELLS[small] if board[cell] == FREE)

    def objection(self, board: str, moves: Sequence[int], cell: int) -> Objection | None:
        if SMALL_AND_PLACE[cell][0] not in _playable(board, moves):
            return Objection.WRONG_BOARD
        return None if board[cell] == FREE else Objection.OCCUPIED

    def outcome(self, board: str, moves: Sequence[int]) -> Result | None:
        large = owners(board)
        for line in LINES:
            if large[line[0]] in MARKS and large[line[0]] == large[line[1]] == large[line[2]]:
                centres = tuple(divmod(CELLS[small][4], SIZE) for small in line)
                return Result(large[line[0]], "line", centres)
        return None if FREE in large else _DRAW

    def can_be_won(self, board: str, moves: Sequence[int]) -> bool:
        smalls = small_boards(board)
        return any(
            all(_may_win(smalls[small], mark) for small in line) for mark in MARKS for line in LINES
        )

    def boards(self, board: str) -> tuple[str, ...]:
        return grid.row_cutter(3)(owners(board))

    def freeing(self, board: str, moves: Sequence[int]) -> list[int]:
        mark = MARKS[len(moves) % 2]
        return [
            cell
            for cell in self.legal_moves(board, moves)
            if _owner_of(self.after(board, cell, mark), SMALL_AND_PLACE[cell][1]) != FREE
        ]


def small_boards(board: str) -> list[str]:
    return ["".join(cut(board)) for cut in _CUTTERS]


def owners(board: str) -> str:
    """Return the large board: for each small one, its winner, FULL, or FREE while it is open."""
    return "".join(map(owner, small_boards(board)))


@cache
def owner(small: str) -> str:
    for a, b, c in LINES:
        if small[a] == small[b] == small[c] != FREE:
            return small[a]
    return FREE if FREE in small else FULL


def _owner_of(board: str, small: int) -> str:
    return owner("".join(_CUTTERS[small](board)))


def _playable(board: str, moves: Sequence[int]) -> tuple[int, ...]:
    if moves and _owner_of(board, sent_to := SMALL_AND_PLACE[moves[-1]][1]) == FREE:
        return (sent_to,)
    return tuple(small for small, who in enumerate(owners(board)) if who == FREE)


@cache
def _may_win(small: str, mark: str) -> bool:
    if owner(small) != FREE:
        return owner(small) == mark
    return any(all(small[place] in (mark, FREE) for place in line) for line in LINES)
