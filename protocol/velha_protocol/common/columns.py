"""Rows of text in aligned columns."""

from collections.abc import Sequence

from wcwidth import ljust, width


def table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [[str(cell) for cell in row] for row in (heading, *rows)]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(ljust, row, widths)).rstrip() for row in cells]
