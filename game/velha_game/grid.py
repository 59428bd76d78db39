"""The geometry of a board. Cells are numbered from 0, in reading order."""

from collections.abc import Callable, Iterator
from functools import cache
from operator import itemgetter

from velha_game.values import Cell


@cache
def tracks(size: int, diagonals: str) -> tuple[range, ...]:
    """Return every row, column and counted diagonal, from edge to edge."""
    directions = [(0, 1), (1, 0), (1, 1)] + ([(1, -1)] if diagonals == "both" else [])
    return tuple(track for step in directions for track in _tracks_along(size, *step))


def _tracks_along(size: int, down: int, right: int) -> Iterator[range]:
    def is_inside(row: int, col: int) -> bool:
        return 0 <= row < size and 0 <= col < size

    stride = down * size + right
    for first in range(size * size):
        row, col = divmod(first, size)
        if not is_inside(row - down, col - right):
            length = sum(is_inside(row + n * down, col + n * right) for n in range(size))
            yield range(first, first + (length - 1) * stride + 1, stride)


@cache
def slices_through(size: int, diagonals: str, cell: int) -> tuple[slice, ...]:
    """Return the tracks that pass through a cell, as slices of a board."""
    return tuple(slice(t.start, t.stop, t.step) for t in tracks(size, diagonals) if cell in t)


@cache
def windows(size: int, diagonals: str, line: int) -> tuple[range, ...]:
    """Return every set of cells that wins when one player has them all."""
    return tuple(
        track[start : start + line]
        for track in tracks(size, diagonals)
        for start in range(len(track) - line + 1)
    )


@cache
def row_cutter(size: int) -> Callable[[str], tuple[str, ...]]:
    return itemgetter(*(slice(start, start + size) for start in range(0, size * size, size)))


@cache
def pairs(size: int) -> tuple[Cell, ...]:
    """Return each cell's row and column."""
    return tuple(divmod(cell, size) for cell in range(size * size))


def distance(size: int, cell: int, to: Cell) -> int:
    """Return the square of the straight-line distance."""
    row, col = divmod(cell, size)
    return (row - to[0]) ** 2 + (col - to[1]) ** 2
