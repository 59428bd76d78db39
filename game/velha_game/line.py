"""N in a row: any free cell may be played, and a line wins. Classic tic-tac-toe is 3 on 3×3."""

from collections.abc import Sequence

from velha_game import grid
from velha_game.variant import FREE, Variant
from velha_protocol.replies import Result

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

    def is_legal(self, board: str, moves: Sequence[int], cell: int) -> bool:
        return board[cell] == FREE

    def after(self, board: str, cell: int, mark: str) -> str:
        return f"{board[:cell]}{mark}{board[cell + 1 :]}"

    def outcome(self, board: str, moves: Sequence[int]) -> Result | None:
        if len(moves) >= 2 * self._line - 1:  # Before that, nobody has enough marks to win.
            cell = moves[-1]
            needed = board[cell] * self._line
            for track in grid.slices_through(self._size, self._diagonals, cell):
                if needed in board[track]:
                    return self._win(board, track, board[cell])
        return None if FREE in board else _DRAW

    def _win(self, board: str, track: slice, mark: str) -> Result:
        """Return the result for a track with a winning run, which may be longer than needed."""
        marks = board[track]
        start = marks.index(mark * self._line)
        end = len(marks) - len(marks[start:].lstrip(mark))
        run = range(len(board))[track][start:end]
        return Result(mark, "line", tuple(divmod(cell, self._size) for cell in run))
