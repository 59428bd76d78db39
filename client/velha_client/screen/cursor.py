"""Choosing a cell: with a cursor, or by typing its row and its column."""

from collections.abc import Callable, Iterator
from functools import partial

from velha_client.screen.page import Key
from velha_client.text.i18n import tr
from velha_protocol.replies import Cell

_STEPS = {"left h": (0, -1), "down j": (1, 0), "up k": (-1, 0), "right l": (0, 1)}


class Cursor:
    def __init__(
        self, size: int, move: Callable[[Cell], None], tell: Callable[[str], None]
    ) -> None:
        self._size = size
        self._move = move
        self._tell = tell
        self._typed_row: int | None = None
        self.centre()

    def centre(self) -> None:
        self.point_at((self._size // 2, self._size // 2))

    def point_at(self, cell: Cell) -> None:
        row, col = (max(0, min(number, self._size - 1)) for number in cell)
        self.cell = row, col
        if self._typed_row is not None:
            self._typed_row = None
            self._tell("")

    def play(self, cell: Cell) -> None:
        """Send any cell at all: it is for the server to refuse."""
        self.point_at(cell)
        self._move(cell)

    def keys(self) -> Iterator[Key]:
        row, col = self.cell
        yield Key("←↓↑→", tr("move"))
        for names, (down, right) in _STEPS.items():
            yield Key(names, act=partial(self.point_at, (row + down, col + right)))
        for digit in range(10):
            yield Key(str(digit), act=partial(self._type, digit))
        if self._typed_row is None:  # In "1 2", the space must not play.
            yield Key("enter space", tr("play"), partial(self.play, self.cell))
        else:
            yield Key("escape backspace", tr("cancel"), partial(self.point_at, self.cell))

    def _type(self, digit: int) -> None:
        if self._typed_row is not None:
            self.play((self._typed_row, digit))
            return
        self.point_at((digit, self.cell[1]))
        self._typed_row = digit
        self._tell(tr("Row {row}; now type the column.", row=digit))
