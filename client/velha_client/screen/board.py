"""The board, as large as its space allows. Shapes, not only colours, mark the special cells."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from textual.content import Content
from textual.geometry import Size
from textual.reactive import reactive
from textual.style import Style
from textual.widget import Widget

from velha_client.screen.marks import ASCII, BLOCKS, Marks, ink
from velha_client.screen.widgets import lines
from velha_client.text.drawing import needs_ascii
from velha_protocol.replies import Cell

WINNING = "bold ansi_green"
GUTTER = 2  # For the row numbers.
SIDE_WIDTH = 31  # Of the panels beside a board; velha.tcss agrees.


class Diagram(NamedTuple):
    rows: Sequence[str]
    last: Cell | None = None
    winning: Collection[Cell] | None = None
    cursor: Cell | None = None


def _extent(size: int, marks: Marks) -> Size:
    return Size(GUTTER + size * (marks.width + 1) - 1, size * (marks.height + 1))


def roomy_window(size: int) -> Size:
    """Return the least that holds the board with the panels beside it."""
    width, height = _extent(size, BLOCKS[-1])
    return Size(max(60, width + SIDE_WIDTH + 2), max(18, height + 4))


def smallest_window(size: int) -> Size:
    """Return the least that will do: with a small board, each panel can be a line below it."""
    width, height = _extent(size, BLOCKS[-1])
    roomy = roomy_window(size)
    return roomy if height + 8 > 20 else Size(max(40, width + 2), height + 8)


class Board(Widget):
    """A click on it has the cell in `event.style.meta`."""

    ALLOW_SELECT = False
    diagram = reactive(Diagram(()))

    def render(self) -> Content:
        size, space = len(self.diagram.rows), self.size.region
        choices = ASCII if needs_ascii() else BLOCKS
        fitting = (m for m in choices if space.contains_region(_extent(size, m).region))
        return lines(_draw(self.diagram, next(fitting, choices[-1])))


class _Dot(NamedTuple):
    """One character of the picture, and the cell that a click on it means."""

    char: str
    style: str = ""
    cell: Cell | None = None


def _draw(diagram: Diagram, marks: Marks) -> Iterator[Content]:
    numbers = range(len(diagram.rows))
    at_row, at_col = diagram.cursor or (None, None)
    gutter = Content(" " * GUTTER)
    yield gutter + Content(" ").join([_number(n, at_col, marks.width) for n in numbers])
    picture = _picture(diagram, marks)
    if diagram.winning:
        _strike_through(picture, sorted(diagram.winning), marks)
    for y, dots in enumerate(picture):
        row, line = divmod(y, marks.height + 1)
        label = _number(row, at_row, GUTTER) if line == marks.height // 2 else gutter
        yield label + Content("").join(
            Content.styled("".join(dot.char for dot in run), style).stylize(
                Style.from_meta({"cell": cell})
            )
            for (style, cell), run in groupby(dots, lambda dot: (dot.style, dot.cell))
        )


def _number(number: int, at_cursor: int | None, width: int) -> Content:
    return Content.styled(f"{number:^{width}}", "bold" if number == at_cursor else "dim")


def _picture(diagram: Diagram, marks: Marks) -> list[list[_Dot]]:
    numbers, picture = range(len(diagram.rows)), []
    for row in numbers:
        if row:
            picture.append([_Dot(c, "dim") for c in "┼".join("─" * marks.width for _ in numbers)])
        cells = [_cell(diagram, (row, col), marks) for col in numbers]
        for strip in zip(*cells, strict=True):
            picture.append([dot for part in strip for dot in (_Dot("│", "dim"), *part)][1:])
    return picture


def _cell(diagram: Diagram, cell: Cell, marks: Marks) -> Iterator[list[_Dot]]:
    mark = diagram.rows[cell[0]][cell[1]]
    style = ink(mark)
    edges: dict[int, str] = {}
    if diagram.winning:
        style = WINNING if cell in diagram.winning else f"{style} not bold dim"
    elif cell == diagram.last:
        edges[marks.height // 2] = "▸◂"
    if cell == diagram.cursor:
        edges |= {0: "┏┓", marks.height - 1: "┗┛"} if marks.height > 1 else {0: "[]"}
    for y, line in enumerate(marks.lines[mark]):
        left, right = (_Dot(char, "bold", cell) for char in edges.get(y, "  "))
        yield [left, *(_Dot(char, style, cell) for char in line[1:-1]), right]


def _strike_through(picture: list[list[_Dot]], cells: Sequence[Cell], marks: Marks) -> None:
    """Draw a line from edge to edge of the winning cells, behind their marks."""
    (first_row, first_col), (last_row, last_col) = cells[0], cells[-1]
    down, across = (last_row - first_row), (last_col - first_col)
    high, wide = marks.height + 1, marks.width + 1
    top, left = first_row * high + marks.height // 2, first_col * wide + marks.width // 2
    if down == 0:
        char, reach = "━", marks.width // 2
        points = [(top, left + x) for x in range(-reach, across * wide + reach + 1)]
    else:
        char, reach = "┃" if across == 0 else "╲" if across > 0 else "╱", marks.height // 2  # noqa: RUF001
        slope = across * wide / (down * high)
        points = [
            (top + y, left + round(y * slope)) for y in range(-reach, down * high + reach + 1)
        ]
    for y, x in points:
        if 0 <= x < len(picture[y]) and picture[y][x].char in " ─│┼":
            picture[y][x] = _Dot(char, WINNING)
