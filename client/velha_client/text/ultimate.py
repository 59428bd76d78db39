"""Ultimate's small boards, in words. A small board has a row and a column, each from 0 to 2."""

from collections.abc import Iterator, Sequence

from velha_client.text.i18n import tr
from velha_protocol.replies import Cell, State


def board_of(cell: Cell) -> Cell:
    return cell[0] // 3, cell[1] // 3


def target_of(cell: Cell) -> Cell:
    """Return the small board that a move here points to."""
    return cell[0] % 3, cell[1] % 3


def board_name(board: Cell) -> str:
    return (
        (tr("top left"), tr("top middle"), tr("top right")),
        (tr("middle left"), tr("centre"), tr("middle right")),
        (tr("bottom left"), tr("bottom middle"), tr("bottom right")),
    )[board[0]][board[1]]


def rule_lines() -> list[str]:
    """The first two are enough to start with."""
    return [
        tr("Three in a row wins a small board, and three small boards in a row win."),
        tr("The cell that you pick sends your opponent to the matching small board."),
        tr("A small board that is won or full is closed."),
        tr("Whoever is sent to a closed board may play in any open one."),
    ]


def where_to_play(state: State) -> str:
    if not (board := _only_board(state)):
        return tr("Play in any open board.")
    return tr("Play in the {board} board.", board=board_name(board))


def bounds(state: State) -> str | None:
    """Say which numbers to type."""
    if not (board := _only_board(state)):
        return None
    top, left = 3 * board[0], 3 * board[1]
    return tr("Rows {rows}, columns {cols}.", rows=f"{top}-{top + 2}", cols=f"{left}-{left + 2}")


def consequence(state: State, cell: Cell) -> str:
    row, col = cell
    if cell in (state.freeing or ()):
        return tr("{row} {col} gives them a free choice.", row=row, col=col)
    board = board_name(target_of(cell))
    return tr("{row} {col} sends them to the {board} board.", row=row, col=col, board=board)


def why_wrong(state: State, suggestion: Cell) -> str:
    row, col = suggestion
    if state.last and state.boards:
        target = target_of(state.last)
        if state.boards[target[0]][target[1]] == ".":
            return tr(
                "The last move sends you to the {board} board; try {row} {col}.",
                board=board_name(target),
                row=row,
                col=col,
            )
    return tr("That small board is already won or full; try {row} {col}.", row=row, col=col)


def owners(boards: Sequence[str]) -> Iterator[str]:
    for mark in "XO-":
        places = (divmod(n, 3) for n, owner in enumerate("".join(boards)) if owner == mark)
        if names := ", ".join(map(board_name, places)):
            if mark == "-":
                yield tr("Full boards: {boards}.", boards=names)
            else:
                yield tr("Boards of {mark}: {boards}.", mark=mark, boards=names)


def _only_board(state: State) -> Cell | None:
    boards = set(map(board_of, state.legal or ()))
    return boards.pop() if len(boards) == 1 else None
