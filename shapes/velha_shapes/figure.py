"""A figure to draw, and what makes one valid."""

import re
import unicodedata
from typing import NamedTuple

from velha_common.errors import Failure
from velha_common.text import excerpt, is_visible, printable
from velha_shapes.outlines import KINDS, Kind

MIN_SIZE = 3
MAX_SIZE = 1000
MAX_SERVED_SIZE = 200  # Keeps any drawing under the protocol's 1 MiB.
MAX_SYMBOL_BYTES = 32  # A family emoji takes 25.


class BadShape(Failure):
    pass


class BadDimension(Failure):
    pass


class BadCharacter(Failure):
    pass


class Figure(NamedTuple):
    kind: Kind
    char: str
    sizes: tuple[int, ...]

    def draw(self) -> str:
        lines = self.kind.lines(self.char, " " * symbol_width(self.char), *self.sizes)
        return "\n".join(lines) + "\n"


def find_kind(text: str) -> Kind:
    """Find a shape by its letter, or its English or Portuguese name, in any case."""
    wanted = unicodedata.normalize("NFC", text).strip().lower()
    for kind in KINDS:
        if wanted in (kind.name, kind.letter.lower(), *kind.portuguese):
            return kind
    raise unknown_shape(text, ", ".join(f"{kind.name} ({kind.letter})" for kind in KINDS))


def unknown_shape(text: str, choices: str) -> BadShape:
    return BadShape(
        "'{text}' is not a shape. Choose one of {choices}.", text=excerpt(text), choices=choices
    )


def parse_size(dimension: str, text: str | None, largest: int) -> int:
    if text is None:
        raise BadDimension("The {dimension} is missing.", dimension=dimension)
    digits = re.fullmatch(r"\+?0*(\d{1,4})", text.strip())
    if digits and MIN_SIZE <= int(digits[1]) <= largest:
        return int(digits[1])
    raise BadDimension(
        "The {dimension} must be a whole number from {smallest} to {largest}, not '{text}'.",
        dimension=dimension,
        smallest=MIN_SIZE,
        largest=largest,
        text=excerpt(text),
    )


def symbol_width(char: str) -> int:
    """Return the columns that `char` takes, if it is one visible symbol."""
    if len(char) == 1 and "!" <= char <= "~":
        return 1  # Spares the usual drawing the time it takes to load Unicode's tables.
    from wcwidth import iter_graphemes, wcswidth

    if (
        char == printable(char)
        and 0 < len(char.encode()) <= MAX_SYMBOL_BYTES
        and len(list(iter_graphemes(char))) == 1
        and is_visible(char[0])
        and (width := wcswidth(char)) > 0
    ):
        return min(width, 2)
    raise BadCharacter(
        "The character must be one visible symbol, such as * or #, not '{char}'.",
        char=excerpt(char),
    )
