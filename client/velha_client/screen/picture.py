"""What a board is drawn from: a diagram says what to show, and dots are the characters."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from velha_client.screen.marks import Marks, ink
from velha_protocol.replies import Cell, State

WINNING = "bold ansi_green"


class Diagram(NamedTuple):
    """Ultimate has the last three: who has each small board, and what a `State` says of moves."""

    rows: Sequence[str]
    last: Cell | None = None
    winning: Collection[Cell] | None = None
    cursor: Cell | None = None
    boards: Sequence[str] | None = None
    legal: Collection[Cell] = ()
    freeing: Collection[Cell] = ()

    @classmethod
    def of(cls, state: State, cursor: Cell | None) -> "Diagram":
        winning = state.result.line if state.result else None
        legal, freeing = state.legal or (), state.freeing or ()
        return cls(state.board, state.last, winning, cursor, state.boards, legal, freeing)


class Dot(NamedTuple):
    """One character of the picture, and the cell that a click on it means."""

    char: str
    style: str = ""
    cell: Cell | None = None


class Picture(NamedTuple):
    """`rows` and `columns` say where the middle of each row and column of cells is."""

    dots: list[list[Dot]]
    rows: Sequence[int]
    columns: Sequence[int]


def draw_cell(diagram: Diagram, cell: Cell, marks: Marks) -> Iterator[list[Dot]]:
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
        left, right = (Dot(char, "bold", cell) for char in edges.get(y, "  "))
        yield [left, *(Dot(char, style, cell) for char in line[1:-1]), right]
