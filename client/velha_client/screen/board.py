"""The board, as large as its space allows. Shapes, not only colours, mark the special cells."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from textual.content import Content
from textual.geometry import Size
from textual.reactive import reactive
from textual.style import Style
from textual.widget import Widget

from velha_client.screen import nine_boards
from velha_client.screen.marks import ASCII, BLOCKS, NESTED_ASCII, NESTED_BLOCKS, Marks
from velha_client.screen.picture import WINNING, Diagram, Dot, Picture, draw_cell
from velha_client.screen.widgets import lines
from velha_client.text.drawing import needs_ascii
from velha_protocol.replies import ULTIMATE, Cell, Rules

GUTTER = 2  # For the row numbers.
SIDE_WIDTH = 31  # Of the panels beside a board; velha.tcss agrees.


def _extent(size: int, marks: Marks) -> Size:
    return Size(GUTTER + size * (marks.width + 1) - 1, size * (marks.height + 1))


def _nested_extent(marks: Marks) -> Size:
    return Size(GUTTER + 3 * (3 * marks.width + 3) - 1, 1 + 3 * (3 * marks.height + 2))


def windows(rules: Rules) -> tuple[Size, Size]:
    """Return the least that holds the board with the panels beside it, and the least that will do.

    With a small board, each panel can be a line below it.
    """
    if rules.variant == ULTIMATE:
        width, height = _nested_extent(BLOCKS[-1]) + Size(4, 3)  # Its rule and status are long.
    else:
        width, height = _extent(rules.size, BLOCKS[-1])
    roomy = Size(max(60, width + SIDE_WIDTH + 2), max(18, height + 4))
    return roomy, roomy if height + 8 > 20 else Size(max(40, width + 2), height + 8)


class Board(Widget):
    """A click on it has the cell in `event.style.meta`."""

    ALLOW_SELECT = False
    diagram = reactive(Diagram(()))

    def render(self) -> Content:
        return lines(_with_numbers(self._largest_picture(), self.diagram.cursor))

    def _largest_picture(self) -> Picture:
        diagram, space = self.diagram, self.size.region
        if diagram.boards:
            pairs = NESTED_ASCII if needs_ascii() else NESTED_BLOCKS
            nested = (
                pair for pair in pairs if space.contains_region(_nested_extent(pair[0]).region)
            )
            return nine_boards.picture(diagram, *next(nested, pairs[-1]))
        choices = ASCII if needs_ascii() else BLOCKS
        fitting = (
            m for m in choices if space.contains_region(_extent(len(diagram.rows), m).region)
        )
        return _picture(diagram, next(fitting, choices[-1]))


def _with_numbers(picture: Picture, cursor: Cell | None) -> Iterator[Content]:
    at_row, at_col = cursor or (None, None)
    heading = Content(" " * GUTTER)
    for col, x in enumerate(picture.columns):
        heading += Content(" " * (GUTTER + x - len(heading))) + _number(col, at_col)
    yield heading.truncate(GUTTER + len(picture.dots[0]), pad=True) if picture.dots else heading
    labels = {y: _number(row, at_row) for row, y in enumerate(picture.rows)}
    for y, dots in enumerate(picture.dots):
        yield labels.get(y, Content()).truncate(GUTTER, pad=True) + Content("").join(
            Content.styled("".join(dot.char for dot in run), style).stylize(
                Style.from_meta({"cell": cell})
            )
            for (style, cell), run in groupby(dots, lambda dot: (dot.style, dot.cell))
        )


def _number(number: int, at_cursor: int | None) -> Content:
    return Content.styled(str(number), "bold" if number == at_cursor else "dim")


def _picture(diagram: Diagram, marks: Marks) -> Picture:
    numbers, dots = range(len(diagram.rows)), []
    for row in numbers:
        if row:
            dots.append([Dot(c, "dim") for c in "┼".join("─" * marks.width for _ in numbers)])
        cells = [draw_cell(diagram, (row, col), marks) for col in numbers]
        for strip in zip(*cells, strict=True):
            dots.append([dot for part in strip for dot in (Dot("│", "dim"), *part)][1:])
    if diagram.winning:
        _strike_through(dots, sorted(diagram.winning), marks)
    rows, columns = (
        [n * (side + 1) + side // 2 for n in numbers] for side in (marks.height, marks.width)
    )
    return Picture(dots, rows, columns)


def _strike_through(picture: list[list[Dot]], cells: Sequence[Cell], marks: Marks) -> None:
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
            picture[y][x] = Dot(char, WINNING)
