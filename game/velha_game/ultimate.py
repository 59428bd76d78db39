"""Ultimate: nine small boards make a large one, and each move says where the next must be played.

A small board is numbered like a cell of a 3×3 board, and so is a cell's *place* in its small board.
"""

from collections.abc import Sequence
from functools import cache
from itertools import compress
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
# For each small board, the other two in each of its lines.
PARTNERS = [
    [[other for other in line if other != small] for line in LINES if small in line]
    for small in range(9)
]

_CUTTERS = [itemgetter(*cells) for cells in CELLS]
_DRAW = Result(None, "full", None)


class Ultimate(Variant):
    def start(self) -> str:
        return FREE * SIZE**2

    def legal_moves(self, board: str, moves: Sequence[int]) -> list[int]:
        if moves:
            sent_to = SMALL_AND_PLACE[moves[-1]][1]
            if places := _open_places(*_CUTTERS[sent_to](board)):
                return list(compress(CELLS[sent_to], places))
        cells: list[int] = []
        for small, cut in enumerate(_CUTTERS):
            if places := _open_places(*cut(board)):
                cells += compress(CELLS[small], places)
        return sorted(cells)

    def objection(self, board: str, moves: Sequence[int], cell: int) -> Objection | None:
        small = SMALL_AND_PLACE[cell][0]
        sent_to = SMALL_AND_PLACE[moves[-1]][1] if moves else small
        if not _is_open(board, small) or (small != sent_to and _is_open(board, sent_to)):
            return Objection.WRONG_BOARD
        return None if board[cell] == FREE else Objection.OCCUPIED

    def outcome(self, board: str, moves: Sequence[int]) -> Result | None:
        """A bot may ask this millions of times, so it looks at as few small boards as it can."""
        small = SMALL_AND_PLACE[moves[-1]][0]
        if _open_places(*_CUTTERS[small](board)):
            return None  # Only a move that closes its small board can end the game.
        if (winner := _owner_of(board, small)) != FULL:
            for a, b in PARTNERS[small]:
                if winner == _owner_of(board, a) == _owner_of(board, b):
                    centres = (divmod(CELLS[each][4], SIZE) for each in sorted((small, a, b)))
                    return Result(winner, "line", tuple(centres))
        for cut in _CUTTERS:
            if _open_places(*cut(board)):
                return None
        return _DRAW

    def can_be_won(self, board: str, moves: Sequence[int]) -> bool:
        smalls = small_boards(board)
        return any(
            all(_may_win(smalls[small], mark) for small in line) for mark in MARKS for line in LINES
        )

    def boards(self, board: str) -> tuple[str, ...]:
        return grid.row_cutter(3)(owners(board))

    def drawn(self, rows: Sequence[str]) -> Sequence[str]:
        lines = [f"{row[:3]}|{row[3:6]}|{row[6:]}" for row in rows]
        border = "---+---+---"
        return [*lines[:3], border, *lines[3:6], border, *lines[6:]]

    def freeing(self, board: str, moves: Sequence[int]) -> list[int]:
        mark = MARKS[len(moves) % 2]
        return [
            cell
            for cell in self.legal_moves(board, moves)
            if not _is_open(self.after(board, cell, mark), SMALL_AND_PLACE[cell][1])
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


def _is_open(board: str, small: int) -> bool:
    return bool(_open_places(*_CUTTERS[small](board)))


@cache
def _open_places(*marks: str) -> bytes:
    """Return, for each place of a small board, whether it is free; or nothing if it is closed."""
    return bytes(mark == FREE for mark in marks) if owner("".join(marks)) == FREE else b""


@cache
def _may_win(small: str, mark: str) -> bool:
    if owner(small) != FREE:
        return owner(small) == mark
    return any(all(small[place] in (mark, FREE) for place in line) for line in LINES)
