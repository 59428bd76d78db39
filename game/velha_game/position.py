"""One game of tic-tac-toe."""

from msgspec.structs import replace

from velha_game import grid
from velha_protocol.replies import Cell, Code, Refusal, Result, Rules, Value

FREE = "."
MARKS = "XO"

NOT_PLAYING = Refusal(Code.NOT_PLAYING, "No game is in play.")
_DRAW = Result(None, "full", None)


def make_rules(
    size: int = 3, line: int | None = None, diagonals: str = "both", clock: int | None = None
) -> Rules:
    usual_line = 3 if size == 3 else 4 if size <= 6 else 5
    return Rules(size, line or usual_line, diagonals, clock)


class Position(Value, frozen=True):
    """`board` has a character for each cell; `moves` has the cells played, X's first."""

    rules: Rules
    board: str
    moves: tuple[int, ...] = ()
    result: Result | None = None

    @classmethod
    def start(cls, rules: Rules) -> "Position":
        return cls(rules, FREE * rules.size**2)

    @property
    def turn(self) -> str:
        return MARKS[len(self.moves) % 2]

    @property
    def legal_moves(self) -> list[int]:
        return [cell for cell, mark in enumerate(self.board) if mark == FREE]

    @property
    def rows(self) -> tuple[str, ...]:
        return grid.row_cutter(self.rules.size)(self.board)

    def __str__(self) -> str:
        return "\n".join(self.rows)

    def play(self, row: int, col: int) -> "Position | Refusal":
        """Mark a cell for whoever has the turn, if the rules allow it."""
        size = self.rules.size
        if self.result:
            return NOT_PLAYING
        if not (0 <= row < size and 0 <= col < size):
            return Refusal(Code.OUT_OF_RANGE, f"Rows and columns run from 0 to {size - 1}.")
        if self.board[row * size + col] != FREE:
            near = self._nearest_free((row, col))
            message = f"Row {row}, column {col} is taken. Try {near[0]} {near[1]}."
            return Refusal(Code.OCCUPIED, message, suggestion=near)
        return self.after(row * size + col)

    def after(self, cell: int) -> "Position":
        """Mark a cell that is known to be free, in a game that is known to be in play."""
        rules, moves = self.rules, (*self.moves, cell)
        mark = self.turn
        board = f"{self.board[:cell]}{mark}{self.board[cell + 1 :]}"
        if len(moves) >= 2 * rules.line - 1:  # Before that, nobody has enough marks to win.
            needed = mark * rules.line
            for track in grid.slices_through(rules.size, rules.diagonals, cell):
                if needed in board[track]:
                    return Position(rules, board, moves, _win(rules, board, track, mark))
        return Position(rules, board, moves, None if FREE in board else _DRAW)

    def ended(self, winner: str | None, reason: str) -> "Position":
        return replace(self, result=Result(winner, reason, None))

    def _nearest_free(self, taken: Cell) -> Cell:
        # The nearest, not the best: otherwise a wrong move would be a way to get hints.
        size = self.rules.size
        return divmod(
            min(self.legal_moves, key=lambda cell: grid.distance(size, cell, taken)), size
        )


def _win(rules: Rules, board: str, track: slice, mark: str) -> Result:
    """Return the result for a track that holds a winning run, which may be longer than needed."""
    marks = board[track]
    start = marks.index(mark * rules.line)
    end = len(marks) - len(marks[start:].lstrip(mark))
    run = range(len(board))[track][start:end]
    return Result(mark, "line", tuple(divmod(each, rules.size) for each in run))
