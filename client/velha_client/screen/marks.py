"""X and O in each size, largest first. A picture is the X, a bar, and the O."""

from typing import NamedTuple


def ink(mark: str | None) -> str:
    return {"X": "bold ansi_magenta", "O": "bold ansi_cyan"}.get(mark or "", "bold")


class Marks(NamedTuple):
    """The lines of each mark, as wide and as high as a cell."""

    width: int
    height: int
    lines: dict[str, list[str]]


def _cut(picture: str, margin: int) -> Marks:
    rows = [row.split("|")[1:3] for row in picture.strip().splitlines()]
    width = len(rows[0][0]) + 2 * margin
    x, o = ([row[side].center(width) for row in rows] for side in (0, 1))
    return Marks(width, len(rows), {"X": x, "O": o, ".": [" " * width] * len(rows)})


_HUGE = """
    |▄▄▄       ▄▄▄|    ▄▄▄▄▄    |
    | ▀██▄   ▄██▀ | ▄██▀▀▀▀▀██▄ |
    |   ▀██▄██▀   |██▀       ▀██|
    |     ███     |██         ██|
    |   ▄██▀██▄   |██▄       ▄██|
    | ▄██▀   ▀██▄ | ▀██▄▄▄▄▄██▀ |
    |▀▀▀       ▀▀▀|    ▀▀▀▀▀    |
"""
_LARGE = """
    |▄▄     ▄▄|  ▄▄▄▄▄  |
    | ▀█▄ ▄█▀ |▄█▀   ▀█▄|
    |   ███   |██     ██|
    | ▄█▀ ▀█▄ |▀█▄   ▄█▀|
    |▀▀     ▀▀|  ▀▀▀▀▀  |
"""
_MEDIUM = """
    |▀▄ ▄▀|▄▀▀▀▄|
    |  █  |█   █|
    |▄▀ ▀▄|▀▄▄▄▀|
"""
_LARGE_ASCII = """
    |XX     XX|  OOOOO  |
    |  XX XX  |OO     OO|
    |   XXX   |OO     OO|
    |  XX XX  |OO     OO|
    |XX     XX|  OOOOO  |
"""
_MEDIUM_ASCII = """
    |X   X| OOO |
    |  X  |O   O|
    |X   X| OOO |
"""
_SMALL = [_cut("|X|O|", 2), _cut("|X|O|", 1)]

BLOCKS = [_cut(_HUGE, 3), _cut(_LARGE, 2), _cut(_MEDIUM, 2), _cut(_MEDIUM, 1), *_SMALL]
ASCII = [_cut(_LARGE_ASCII, 2), _cut(_MEDIUM_ASCII, 2), _cut(_MEDIUM_ASCII, 1), *_SMALL]
# For Ultimate: the marks of a cell, and those of a small board.
NESTED_BLOCKS = [(BLOCKS[3], BLOCKS[0]), *((small, BLOCKS[3]) for small in _SMALL)]
NESTED_ASCII = [(ASCII[2], ASCII[0]), *((small, ASCII[2]) for small in _SMALL)]
