"""N in a row: any free cell may be played, and a line wins. Classic tic-tac-toe is 3 on 3×3."""

from collections.abc import Sequence

from velha_game import grid
from velha_game.values import Objection, Result
from velha_game.variant import FREE, MARKS, Variant

_DRAW = Result(None, "full", None)


class InARow(Variant):
    def __init__(self, size: int, line: int, diagonals: str) -> None:
        self._size = size
        self._line = line
        self._diagonals = diagonals

    def start(self) -> str:
        return FREE * self._size**2

    def legal_moves(self, board: str, moves: Sequence[int]) -> list[int]:
        return [cell for cell, mark in enumerate(board) if mark == FREE]

    def objection(self, board: str, moves: Sequence[int], cell: int) -> Objection | None:
        return None if board[cell] == FREE else Objection.OCCUPIED

    def outcome(self, board: str, moves: Sequence[int]) -> Result | None:
        if len(moves) >= 2 * self._line - 1:  # Before that, nobody has enough marks to win.
            cell = moves[-1]
            needed = board[cell] * self._line
            for track in grid.slices_through(self._size, self._diagonals, cell):
                if needed in board[track]:
                    return self._win(board, track, board[cell])
        return None if FREE in board else _DRAW

    def can_be_won(self, board: str, moves: Sequence[int]) -> bool:
        free = len(board) - len(moves)
        mover, other = MARKS[len(moves) % 2], MARKS[1 - len(moves) % 2]
        for window in grid.windows(self._size, self._diagonals, self._line):
            marks = board[window.start : window.stop : window.step]
            needed = marks.count(FREE)
            if (other not in marks and needed <= (free + 1) // 2) or (
                mover not in marks and needed <= free // 2
            ):
                return True
        return False

    def _win(self, board: str, track: slice, mark: str) -> Result:
        """Return the result for a track with a winning run, which may be longer than needed."""
        marks = board[track]
        start = marks.index(mark * self._line)
        end = len(marks) - len(marks[start:].lstrip(mark))
        run = range(len(board))[track][start:end]
        return Result(mark, "line", tuple(divmod(cell, self._size) for cell in run))
