"""A position that a bot can look at and play ahead from, on the server's own rules."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import msgspec

from velha_game import grid
from velha_game.clock import Clock
from velha_game.position import Position
from velha_game.values import CLASSIC, VARIANTS, Cell, IllegalMove, make_rules
from velha_game.variant import FREE
from velha_protocol.limits import MAX_SIZE, MIN_SIZE
from velha_protocol.replies import State
from velha_protocol.requests import Diagonals, VariantName, check_game


class Game:
    """An immutable position. Two are equal if play goes on alike, whatever moves led to them."""

    __module__ = "velha_client"  # So that a pickle has its public name.
    __slots__ = ("_clock", "_listed", "_position")
    _listed: Sequence[int]  # The legal moves, once they have been asked for.
    _clock: Clock | None  # Unset in the games of a search, which has no time to spare for it.

    def __init__(
        self,
        size: int = 3,
        line: int | None = None,
        diagonals: Diagonals = "both",
        *,
        variant: VariantName = "classic",
    ):
        """Start a game. `line` is by default 3, 4 or 5, by size. Ultimate has its own board."""
        if variant not in VARIANTS:
            raise ValueError(f"`variant` must be {' or '.join(map(repr, VARIANTS))}")
        if not MIN_SIZE <= size <= MAX_SIZE:
            raise ValueError(f"`size` must be from {MIN_SIZE} to {MAX_SIZE}")
        if line is not None and not MIN_SIZE <= line <= size:
            raise ValueError(f"`line` must be from {MIN_SIZE} to the board's `size`, {size}")
        if diagonals not in ("both", "main"):
            raise ValueError("`diagonals` must be 'both' or 'main'")
        check_game(variant, size, line, diagonals)
        self._position = Position.start(make_rules(size, line, diagonals, variant=variant))
        self._listed = ()

    @staticmethod
    def from_state(state: State) -> "Game":
        return timed_game(position_in(state), clock_in(state))

    @property
    def variant(self) -> str:
        return self._position.rules.variant

    @property
    def size(self) -> int:
        return self._position.rules.size

    @property
    def line(self) -> int:
        """How many marks in a row win. A longer line wins too."""
        return self._position.rules.line

    @property
    def diagonals(self) -> str:
        """`both`; or `main`, if only those from top left to bottom right count."""
        return self._position.rules.diagonals

    @property
    def board(self) -> tuple[str, ...]:
        """A string for each row, of X, O and a dot for a free cell."""
        return self._position.rows

    @property
    def boards(self) -> tuple[str, ...] | None:
        """In Ultimate, three rows of who has each small board: X, O, `-` if full, or a dot."""
        return self._position.boards

    @property
    def last_move(self) -> Cell | None:
        """The (row, col) that was played last, if any. Equal games may differ in it."""
        moves = self._position.moves
        return divmod(moves[-1], self.size) if moves else None

    @property
    def turn(self) -> str | None:
        """X or O; None once the game is over."""
        return None if self.is_over else self._position.turn

    @property
    def legal_moves(self) -> list[Cell]:
        """A new list of (row, col) pairs, in reading order; empty once the game is over."""
        pairs = grid.pairs(self._position.rules.size)
        self._listed = self._position.legal_moves
        return [pairs[cell] for cell in self._listed]

    @property
    def is_over(self) -> bool:
        return self._position.result is not None

    @property
    def winner(self) -> str | None:
        result = self._position.result
        return result.winner if result else None

    @property
    def time_left(self) -> float | None:
        """The seconds that the mover had when this position was given; None with no clock."""
        clock = getattr(self, "_clock", None)
        return clock.times[-2] / 1000 if clock else None

    @property
    def increment(self) -> float | None:
        """The seconds that a move adds, if `time_left` is for the rest of the game."""
        clock = getattr(self, "_clock", None)
        return None if clock is None or clock.increment is None else clock.increment / 1000

    def after(self, row: SupportsIndex, col: SupportsIndex) -> "Game":
        """Return the position after this move. An illegal one raises ValueError."""
        row, col, size = operator.index(row), operator.index(col), self._position.rules.size
        # A search plays moves that it has just listed, which need no second check.
        if 0 <= col < size and (cell := row * size + col) in self._listed:
            return game_at(self._position.after(cell))
        position = self._position.play(row, col)
        if isinstance(position, IllegalMove):
            raise ValueError(position.message)
        return game_at(position)

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Game) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._position.board)

    def __str__(self) -> str:
        return str(self._position)

    def __repr__(self) -> str:
        rules = f"{self.line} in a row" if self.variant == CLASSIC else self.variant
        return f"<Game {'/'.join(self.board)}, {rules}>"

    def __getstate__(self) -> tuple[object, ...]:
        """A pickle holds the position as plain data, in the form that a server stores."""
        state: Any = super().__getstate__()
        attributes, slots = state  # A subclass may have its own.
        slots = {name: value for name, value in slots.items() if name not in Game.__slots__}
        return attributes, {**slots, "_position": msgspec.to_builtins(self._position)}

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        attributes, slots = state
        for name, value in {**(attributes or {}), **slots}.items():
            setattr(self, name, value)
        # An older pickle has a `Position` here, which passes as it is.
        self._position, self._listed = msgspec.convert(self._position, Position), ()

    def _key(self) -> tuple[object, ...]:
        position = self._position
        rules = (self.variant, self.line, self.diagonals)
        return position.board, rules, position.legal_moves, self.winner


def game_at(position: Position) -> Game:
    game = object.__new__(Game)
    game._position, game._listed = position, ()
    return game


def timed_game(position: Position, clock: Clock | None) -> Game:
    game = game_at(position)
    game._clock = clock
    return game


def clock_in(state: State) -> Clock | None:
    """Return the clock as the player to move finds it."""
    if not (state.turn and (clock := Clock.of(state.rules))):
        return None
    mover = next(player for player in state.players if player.mark == state.turn)
    known = (ms for ms in (state.remaining_ms, mover.time_ms) if ms is not None)
    return Clock((next(known, clock.times[-2]), clock.times[-1]), clock.increment)


def position_in(state: State) -> Position:
    board = "".join(state.board)
    # A state does not say in what order the cells were played. The rules need only the last.
    played = [cell for cell, mark in enumerate(board) if mark != FREE]
    played.sort(key=lambda cell: divmod(cell, state.rules.size) == state.last)
    return Position(state.rules, board, tuple(played), state.result)
