"""One game, of any variant, as far as it has been played."""

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce

from msgspec.structs import replace

from velha_game import grid, ultimate
from velha_game.line import InARow
from velha_game.values import CLASSIC, ULTIMATE, Cell, IllegalMove, Objection, Result, Rules, Value
from velha_game.variant import MARKS, Variant

NOT_PLAYING = IllegalMove(Objection.NOT_PLAYING, "No game is in play.")

_VARIANTS: dict[str, Callable[[Rules], Variant]] = {
    CLASSIC: lambda rules: InARow(rules.size, rules.line, rules.diagonals),
    ULTIMATE: lambda rules: ultimate.Ultimate(),
}
_OBJECTIONS = {
    Objection.OCCUPIED: "Row {}, column {} is taken.",
    Objection.WRONG_BOARD: "Row {}, column {} is not in a board that you may play in.",
}


@lru_cache(1024)
def variant_of(rules: Rules) -> Variant:
    return _VARIANTS[rules.variant](rules)


class Position(Value, frozen=True):
    """`board` has a character for each cell; `moves` has the cells played, X's first."""

    rules: Rules
    board: str
    moves: tuple[int, ...] = ()
    result: Result | None = None

    @classmethod
    def start(cls, rules: Rules) -> "Position":
        return cls(rules, variant_of(rules).start())

    @classmethod
    def of(cls, rules: Rules, moves: Iterable[int]) -> "Position":
        """Play moves that are known to be legal."""
        return reduce(Position.after, moves, cls.start(rules))

    @property
    def turn(self) -> str:
        return MARKS[len(self.moves) % 2]

    @property
    def legal_moves(self) -> list[int]:
        return [] if self.result else variant_of(self.rules).legal_moves(self.board, self.moves)

    @property
    def is_dead(self) -> bool:
        """Whether play goes on, though nobody can win."""
        return not (self.result or variant_of(self.rules).can_be_won(self.board, self.moves))

    @property
    def boards(self) -> tuple[str, ...] | None:
        return variant_of(self.rules).boards(self.board)

    @property
    def freeing(self) -> list[int]:
        return [] if self.result else variant_of(self.rules).freeing(self.board, self.moves)

    @property
    def rows(self) -> tuple[str, ...]:
        return grid.row_cutter(self.rules.size)(self.board)

    def __str__(self) -> str:
        return "\n".join(variant_of(self.rules).drawn(self.rows))

    def play(self, row: int, col: int) -> "Position | IllegalMove":
        """Mark a cell for whoever has the turn, if the rules allow it."""
        size = self.rules.size
        if self.result:
            return NOT_PLAYING
        if not (0 <= row < size and 0 <= col < size):
            return IllegalMove(
                Objection.OUT_OF_RANGE, f"Rows and columns run from 0 to {size - 1}."
            )
        variant, cell = variant_of(self.rules), row * size + col
        if objection := variant.objection(self.board, self.moves, cell):
            near = self._nearest_legal((row, col))
            message = f"{_OBJECTIONS[objection].format(row, col)} Try {near[0]} {near[1]}."
            return IllegalMove(objection, message, near)
        return self._after(variant, cell)

    def after(self, cell: int) -> "Position":
        """Play a move that is known to be legal."""
        return self._after(variant_of(self.rules), cell)

    def ended(self, winner: str | None, reason: str) -> "Position":
        return replace(self, result=Result(winner, reason, None))

    def _after(self, variant: Variant, cell: int) -> "Position":
        board = variant.after(self.board, cell, MARKS[len(self.moves) % 2])
        moves = self.moves + (cell,)  # noqa: RUF005 (unpacking is slower)
        return Position(self.rules, board, moves, variant.outcome(board, moves))

    def _nearest_legal(self, refused: Cell) -> Cell:
        # The nearest, not the best: otherwise a wrong move would be a way to get hints.
        size = self.rules.size
        return divmod(min(self.legal_moves, key=lambda c: grid.distance(size, c, refused)), size)
