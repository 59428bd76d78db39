"""What a game is described by. Messages and stored rooms hold these as they are.

Every client loads this file, so it imports no other part of the game.
"""

from enum import StrEnum, auto

from msgspec import Struct

Cell = tuple[int, int]

CLASSIC = "classic"  # N in a row, on any board: the variant that every client knows.
ULTIMATE = "ultimate"
VARIANTS = (CLASSIC, ULTIMATE)

# The computer's levels, from 1 to 8. Three have names, and go by those wherever they are kept.
LEVELS = ("easy", "2", "3", "medium", "5", "6", "7", "hard")
PERFECT = "perfect"  # In a solved game only, where it plays as `hard` does.


class Objection(StrEnum):
    """Why a move is not legal."""

    NOT_PLAYING = auto()
    OUT_OF_RANGE = auto()
    OCCUPIED = auto()
    WRONG_BOARD = auto()


class MistakeReason(StrEnum):
    """What a mistake did on the board. The last four are Ultimate's."""

    MISSED_WIN = auto()
    MISSED_FORCED_WIN = auto()
    NO_BLOCK = auto()
    OPEN_LINE = auto()  # It allowed a line that is one short, and open at both ends.
    FORK = auto()  # It allowed any other two threats at once.
    LEADS_TO_FORK = auto()  # Those come later in the line.
    SENT_TO_WIN = auto()
    GAVE_BOARD = auto()
    FREE_CHOICE = auto()
    MISSED_BOARD = auto()


class HintReason(StrEnum):
    WINS = auto()
    BLOCKS = auto()
    FORK = auto()
    FORCES_WIN = auto()
    TAKES_BOARD = auto()


class Value(Struct, frozen=True, omit_defaults=True, gc=False):
    """Immutable data with no cycles. A field that has its default value is left out of the JSON."""


class Rules(Value, frozen=True):
    """The board's side, the marks in a row that win, and any limit on time, in seconds.

    That is a `clock` for each move; or a `time` for each player, to which a move adds `increment`.
    """

    size: int
    line: int
    diagonals: str
    clock: int | None
    variant: str = CLASSIC
    time: int | None = None
    increment: int = 0

    @property
    def is_correspondence(self) -> bool:
        """Whether a move may take so long that the players are not expected to stay."""
        return self.clock is not None and self.clock >= 60 * 60

    @property
    def is_solved(self) -> bool:
        """Whether the game is so small that best play is known in every position."""
        return self.size == 3


def make_rules(
    size: int = 3,
    line: int | None = None,
    diagonals: str = "both",
    clock: int | None = None,
    variant: str = CLASSIC,
) -> Rules:
    if variant == ULTIMATE:
        return Rules(9, 3, "both", clock, variant)
    usual_line = 3 if size == 3 else 4 if size <= 6 else 5
    return Rules(size, line or usual_line, diagonals, clock)


def level_named(name: str | int) -> str:
    """Return a level as `LEVELS` has it, given its name or its number."""
    return LEVELS[int(name) - 1] if str(name).isdecimal() else str(name)


def bot_name(level: str) -> str:
    return f"Level {level} bot" if level.isdecimal() else f"{level.capitalize()} bot"


class Result(Value, frozen=True):
    """How a game ended.

    A win is by `line`, `resign`, `timeout`, `abandoned` or `banned`, and a draw by `full`,
    `agreed`, `dead` or a tournament's `bell`. A game with no outcome was `called_off`, `abandoned`
    with its room, or ended because both were `banned`.
    """

    winner: str | None
    reason: str
    line: tuple[Cell, ...] | None

    @property
    def is_draw(self) -> bool:
        """A game that was closed or called off has no winner either, but counts for nothing."""
        return self.reason in ("full", "agreed", "dead", "bell")


class IllegalMove(Value, frozen=True):
    """`suggestion` is the nearest cell that may be played."""

    objection: Objection
    message: str
    suggestion: Cell | None = None


class Mistake(Value, frozen=True):
    """With best play, the mover had a `win` or `draw` before, and has a `draw` or `loss` after.

    Those are proved. In an analysis, either may be `open` instead: the search only estimates it.
    There, `line` is how the search went on: after the move, or `instead` of it, from `better`.
    """

    before: str
    after: str
    better: Cell
    reason: str | None = None  # A MistakeReason.
    line: "tuple[Step, ...]" = ()
    instead: bool = False


class Step(Value, frozen=True):
    """A move of a finished game, and the board that it left. `boards` is as in a `state`."""

    mark: str
    cell: Cell
    board: tuple[str, ...]
    mistake: Mistake | None = None
    boards: tuple[str, ...] | None = None


class Verdict(Value, frozen=True):
    """After a move, X's `lead` is from -100 to 100.

    That is an estimate, unless it is `proved`: then it is 100 for a win, -100 for a loss, or 0.
    """

    lead: int
    proved: bool
    mistake: Mistake | None = None


class Findings(Value, frozen=True):
    """The numbers of the moves that mattered most, from 1, and of the one that decided the game.

    `behind` is the mark that lost on the board, with or without a `decider`. That is `proved` if a
    win or a draw was there before it, and a loss after. With `from_start`, X was winning all along.
    """

    moments: tuple[int, ...]
    decider: int | None = None
    behind: str | None = None
    from_start: bool = False
    proved: bool = False
