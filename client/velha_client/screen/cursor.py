"""Choosing a cell: with a cursor, or by typing its row and its column."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from velha_client.screen.keys import Key
from velha_client.text.i18n import tr
from velha_protocol.replies import Cell

_STEPS = {"left h": (0, -1), "down j": (1, 0), "up k": (-1, 0), "right l": (0, 1)}
PROSE_SECONDS = 1.0  # Space or Enter this soon after a stray letter ends a word, and is no move.


class Cursor:
    def __init__(
        self, size: int, move: Callable[[Cell], None], tell: Callable[[str], None]
    ) -> None:
        self._size = size
        self._move = move
        self._tell = tell
        self._typed_row: int | None = None
        self._stray_at = 0.0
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
            yield Key("enter space", tr("play"), self._play_here)
        else:
            yield Key("escape backspace", tr("cancel"), partial(self.point_at, self.cell))

    def note_typing(self, is_stray: bool) -> None:
        """A printable key has come. A stray one has no meaning here, so it is probably prose."""
        if is_stray or self._is_in_prose:
            self._stray_at = time.monotonic()

    def note_pointing(self) -> None:
        self._stray_at = 0.0

    @property
    def _is_in_prose(self) -> bool:
        return time.monotonic() - self._stray_at < PROSE_SECONDS

    def _play_here(self) -> None:
        if not self._is_in_prose:
            self.play(self.cell)

    def _type(self, digit: int) -> None:
        if self._typed_row is not None:
            self.play((self._typed_row, digit))
            return
        self.point_at((digit, self.cell[1]))
        self._typed_row = digit
        self._tell(tr("Row {row}; now type the column.", row=digit))
