"""Rows of text in aligned columns."""

from collections.abc import Sequence


def table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    from wcwidth import ljust, width  # Its tables are slow to load, and most commands have none.

    cells = [[str(cell) for cell in row] for row in (heading, *rows)]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(ljust, row, widths)).rstrip() for row in cells]
