"""Draws Ultimate. Each small board has a frame, which is double where the next move may go."""

from collections.abc import Iterator

from velha_client.screen.marks import Marks, ink
from velha_client.screen.picture import WINNING, Diagram, Dot, Picture, draw_cell
from velha_client.text.i18n import tr
from velha_client.text.ultimate import board_of, target_of
from velha_protocol.replies import Cell

_SINGLE, _DOUBLE = "╭─╮│╰╯", "╔═╗║╚╝"
_PLAYABLE = "bold ansi_yellow"
_THREE = range(3)


def picture(diagram: Diagram, marks: Marks, owners: Marks) -> Picture:
    """`owners` are the larger marks that cover a small board once it is won."""
    dots = []
    for row in _THREE:
        smalls = [_framed(diagram, (row, col), marks, owners) for col in _THREE]
        dots += [[*a, Dot(" "), *b, Dot(" "), *c] for a, b, c in zip(*smalls, strict=True)]
    return Picture(dots, _middles(marks.height, between=2), _middles(marks.width, between=3))


def _middles(length: int, between: int) -> list[int]:
    return [1 + n * length + n // 3 * between + length // 2 for n in range(9)]


def _framed(diagram: Diagram, board: Cell, marks: Marks, owners: Marks) -> Iterator[list[Dot]]:
    is_playable = board in map(board_of, diagram.legal)
    is_winning = board in map(board_of, diagram.winning or ())
    style = WINNING if is_winning else _PLAYABLE if is_playable else "dim"
    frame = _DOUBLE if is_playable or is_winning else _SINGLE
    top_left, edge, top_right, side, bottom_left, bottom_right = (Dot(c, style) for c in frame)
    width = 3 * marks.width
    label = [Dot(char, "bold reverse") for char in _label(diagram, board)]
    margin = width - len(label)
    yield [top_left, *[edge] * (margin // 2), *label, *[edge] * (margin - margin // 2), top_right]
    for line in _inside(diagram, board, marks, owners, is_winning):
        yield [side, *line, side]
    yield [bottom_left, *[edge] * width, bottom_right]


def _label(diagram: Diagram, board: Cell) -> str:
    """Mark the board that the cell under the cursor would send the opponent to."""
    cursor = diagram.cursor
    is_sending = cursor in diagram.legal and cursor not in diagram.freeing
    return f" {tr('next')} " if cursor and is_sending and target_of(cursor) == board else ""


def _inside(
    diagram: Diagram, board: Cell, marks: Marks, owners: Marks, is_winning: bool
) -> list[list[Dot]]:
    lines = []
    for row in range(3 * board[0], 3 * board[0] + 3):
        cells = [_cell(diagram, (row, 3 * board[1] + col), marks) for col in _THREE]
        lines += [[*a, *b, *c] for a, b, c in zip(*cells, strict=True)]
    owner = diagram.boards[board[0]][board[1]] if diagram.boards else "."
    if owner not in "XO":
        return lines
    top = (len(lines) - owners.height) // 2
    cover = [""] * top + owners.lines[owner] + [""] * top
    style = WINNING if is_winning else ink(owner)
    # The last move stays in sight, since it decides where the next one goes.
    return [
        [
            dot if dot.cell == diagram.last or dot.char in "[]┏┓┗┛" else Dot(char, style, dot.cell)
            for dot, char in zip(line, text.center(len(line)), strict=True)
        ]
        for line, text in zip(lines, cover, strict=True)
    ]


def _cell(diagram: Diagram, cell: Cell, marks: Marks) -> list[list[Dot]]:
    lines = list(draw_cell(diagram._replace(winning=None), cell, marks))
    if diagram.rows[cell[0]][cell[1]] == ".":  # There are no grid lines to show where it is.
        style = _PLAYABLE if cell in diagram.legal else "dim"
        lines[marks.height // 2][marks.width // 2] = Dot(".", style, cell)
    return lines
