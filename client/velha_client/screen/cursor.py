"""Choosing a cell: with a cursor, or by typing its row and its column."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import dist

from velha_client.screen.keys import Key
from velha_client.screen.prose import ProseGuard
from velha_client.text.i18n import tr
from velha_protocol.replies import Cell

_STEPS = {"left h": (0, -1), "down j": (1, 0), "up k": (-1, 0), "right l": (0, 1)}
DOUBLE_TAP_SECONDS = 0.6  # Longer than a held key waits before it repeats.


class Cursor:
    def __init__(
        self,
        size: int,
        move: Callable[[Cell], None],
        tell: Callable[[str], None],
        prose: ProseGuard,
    ) -> None:
        self._move = move
        self._tell = tell
        self._typed_row: int | None = None
        self.prose = prose
        self._last_key = self._refused_key = ""
        self._key_at = 0.0
        self.start_game(size)

    def start_game(self, size: int) -> None:
        self._size = size
        self.point_at((size // 2, size // 2))

    def enter(self, legal: Sequence[Cell]) -> None:
        """Go to the middle of the cells that may be played, unless it is on one of them."""
        if legal and self.cell not in legal:
            self.suggest(min(legal, key=lambda cell: sum(dist(cell, other) for other in legal)))

    def point_at(self, cell: Cell) -> None:
        row, col = (max(0, min(number, self._size - 1)) for number in cell)
        self.cell, self._refused_key = (row, col), ""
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
            yield Key("enter", tr("play"), partial(self._play_here, "enter"))
            yield Key("space", act=partial(self._play_here, "space"))
        else:
            yield Key("escape backspace", tr("cancel"), partial(self.point_at, self.cell))

    def suggest(self, cell: Cell) -> None:
        """Move to a free cell. A second tap of the key that has just played must not play it."""
        self.point_at(cell)
        self._refused_key = self._last_key

    def _play_here(self, key: str) -> None:
        is_repeat = (
            key == self._refused_key and time.monotonic() - self._key_at < DOUBLE_TAP_SECONDS
        )
        self._last_key, self._key_at = key, time.monotonic()
        if is_repeat:
            self._tell(tr("That looked like a double tap. Wait a moment, and press it again."))
        elif not self.prose.is_in_word:
            self.play(self.cell)

    def _type(self, digit: int) -> None:
        if self.prose.is_in_sentence:
            return
        if self._typed_row is not None:
            self.play((self._typed_row, digit))
            return
        self.point_at((digit, self.cell[1]))
        self._typed_row = digit
        self._tell(tr("Row {row}; now type the column.", row=digit))
