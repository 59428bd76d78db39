"""Rows for a spreadsheet, in which other people's text stays text."""

import csv
import io
import re
from collections.abc import Iterable

# Where a spreadsheet would see a formula. In some languages a semicolon starts a new cell.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[-=+@])')


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    """Save it as UTF-8. Without its byte-order mark, Excel would guess another encoding."""
    text = io.StringIO()
    csv.writer(text).writerows([_FORMULA.sub(r"\1'", str(cell)) for cell in row] for row in rows)
    return "\N{BYTE ORDER MARK}" + text.getvalue()


def plain_number(points: float) -> float:
    """So that a whole number is written with no fraction."""
    return int(points) if points == int(points) else points
