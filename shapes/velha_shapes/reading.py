"""Reads a figure from lines of input: its letter, its character, then its sizes."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile

from velha_common.charset import encoding_of
from velha_common.errors import Failure
from velha_shapes.figure import (
    BadDimension,
    BadShape,
    Figure,
    parse_size,
    symbol_width,
    unknown_shape,
)
from velha_shapes.outlines import KINDS

MAX_INPUT_BYTES = 64 * 1024  # A figure takes a dozen; this ends an endless input.

# Spaces of any kind, and the invisible marks that editors and web pages leave behind.
_PADDING = re.compile(r"^[\s\ufeff\u200b]+|(?<![\s\ufeff\u200b])[\s\ufeff\u200b]+$")


def read_figure(values: Iterator[str], largest: int) -> Figure:
    letter = next(values, None)
    if letter is None:
        raise BadShape("The input is empty. It needs a letter, a character and sizes, one a line.")
    kind = next((kind for kind in KINDS if kind.letter == letter), None)
    if kind is None:
        raise unknown_shape(letter, "the capitals Q, R, P, L and C, alone on the first line")
    char = next(values, None)
    if char is None:
        raise BadDimension("The input ended before the character and the sizes.")
    sizes = tuple(
        parse_size(dimension, next(values, None), largest) for dimension in kind.dimensions
    )
    symbol_width(char)
    return Figure(kind, char, sizes)


def values(read: Callable[[int], bytes]) -> Iterator[str]:
    """Yield each line that is not blank, reading no more than it takes to find it."""
    data = b""
    seen = 0
    is_complete = False
    while not is_complete:
        if len(data) > MAX_INPUT_BYTES:
            raise Failure("The input is over 64 KiB, and still has no whole figure.")
        # Little at first, so that what follows the figure has no say in its encoding.
        chunk = read(1 + len(data) // 16)
        data += chunk
        is_complete = not chunk
        lines = re.split(r"[\r\n]", data.decode(encoding_of(data), "replace"))
        # A zero shows UTF-16 or UTF-32 of which too little has come to be recognised.
        ready = lines if is_complete else [*takewhile(lambda line: "\0" not in line, lines[:-1])]
        yield from filter(None, (_PADDING.sub("", line) for line in ready[seen:]))
        seen = max(seen, len(ready))
