"""What a client may ask.

Types and the `Meta` bounds are checked when a request is decoded, not when it is built. Building
one runs only its `__post_init__`. The game's rules are the server's to check.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from velha_common.text import check_text
from velha_game.values import LEVELS, Rules, make_rules
from velha_protocol import limits

Diagonals = Literal["both", "main"]
Mark = Literal["X", "O"]
BotLevel = Literal["1", "2", "3", "4", "5", "6", "7", "8", "easy", "medium", "hard", "perfect"]
LevelNumber = Annotated[int, Meta(ge=1, le=len(LEVELS))]
VariantName = Literal["classic", "ultimate"]

Name = Annotated[str, Meta(min_length=1, max_length=limits.MAX_NAME)]
Size = Annotated[int, Meta(ge=limits.MIN_SIZE, le=limits.MAX_SIZE)]
# Those that a client can play. It may be newer than the server, so any name will do.
Variants = Annotated[tuple[str, ...], Meta(max_length=32)]
GameNumber = Annotated[int, Meta(ge=1, lt=2**31)]
Minutes = Annotated[int, Meta(ge=1, le=limits.MAX_MINUTES)]
Moves = Annotated[str, Meta(max_length=limits.MAX_MOVES_TEXT)]  # As `notation` reads them.
# The look-ahead is for Python, whose `$` also matches before a last newline.
Secret = Annotated[str, Meta(min_length=22, max_length=128, pattern=r"^[A-Za-z0-9_-]+$(?!\n)")]

PERFECT_ON_3_ONLY = "the `perfect` bot plays the classic game on size 3 only; try `hard`"


class BaseRequest(
    Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False, tag=str.lower, tag_field="type"
):
    id: int | str | None = None


class OrderedRequest(BaseRequest, frozen=True, kw_only=True):
    """A request for a seat, with fields that show if it is late, or from a replaced client."""

    session: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,32}$")] | None = None
    attempt: Annotated[int, Meta(ge=0, lt=2**53)] = 0
    rejoin: bool = False


class SeatRequest(OrderedRequest, frozen=True, kw_only=True):
    name: Name | None = None
    token: Secret | None = None
    secret: Secret | None = None
    automated: bool = False  # A program chooses this player's moves.

    def __post_init__(self) -> None:
        if self.name is not None:
            check_text("name", self.name, limits.MAX_NAME)


class PageRequest(BaseRequest, frozen=True, kw_only=True):
    page: Annotated[int, Meta(ge=1, le=limits.MAX_PAGE)] = 1
    limit: Annotated[int, Meta(ge=1, le=limits.MAX_PAGE_SIZE)] = limits.DEFAULT_PAGE_SIZE


def check_game(variant: str | None, size: int, line: int | None, diagonals: str | None) -> None:
    if variant == "ultimate":
        if size not in (3, 9) or line not in (None, 3) or diagonals == "main":
            raise ValueError(
                "`ultimate` has its own board: leave out `size`, `line` and `diagonals`"
            )
    elif line is not None and line > size:
        raise ValueError(f"`line` must be from 3 to the board's `size`, {size}")


class GameRequest(SeatRequest, frozen=True, kw_only=True):
    """A request that chooses a game and its clock."""

    size: Size = 3
    line: Size | None = None
    diagonals: Diagonals = "both"
    clock: Annotated[int, Meta(ge=1, le=limits.MAX_CLOCK)] | None = None
    variant: VariantName = "classic"
    time: Annotated[int, Meta(ge=1, le=limits.MAX_TIME)] | None = None
    increment: Annotated[int, Meta(ge=0, le=limits.MAX_INCREMENT)] = 0

    @property
    def rules(self) -> Rules:
        rules = make_rules(self.size, self.line, self.diagonals, self.clock, self.variant)
        return replace(rules, time=self.time, increment=self.increment)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.time and self.clock:
            raise ValueError("give a `clock` for each move, or a `time` for the game, not both")
        if self.increment and not self.time:
            raise ValueError("an `increment` needs a `time`")
        check_game(self.variant, self.size, self.line, self.diagonals)


class Create(GameRequest, frozen=True, kw_only=True):
    """Open a room and take seat 0; or seat 1, as O against a bot.

    With `moves`, its first game is practice that goes on from those, and seat 0 is to move.
    """

    public: bool = False
    bot: BotLevel | LevelNumber | None = None
    mark: Mark = "X"
    moves: Moves | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mark == "O" and self.moves is not None:
            raise ValueError("after `moves` you play whoever is to move: leave out `mark`")
        if self.mark == "O" and not self.bot:
            raise ValueError("`mark` can be O only against a `bot`")
        if self.bot == "perfect" and not self.rules.is_solved:
            raise ValueError(PERFECT_ON_3_ONLY)


class Join(SeatRequest, frozen=True):
    """Take a room's free seat."""

    room: str
    variants: Variants = ()


class Quick(SeatRequest, frozen=True):
    """Play whoever else is looking for a game, but not one's opponent in the room `avoid`."""

    variant: VariantName = "classic"
    avoid: str | None = None


class Resume(OrderedRequest, frozen=True):
    """Take a seat back."""

    room: str
    token: str
    variants: Variants = ()


class Watch(BaseRequest, frozen=True):
    """Follow a room without a seat."""

    room: str
    variants: Variants = ()


class Move(BaseRequest, frozen=True):
    """Mark a cell. With `game` and `ply` it is safe to repeat."""

    row: int
    col: int
    game: int | None = None
    ply: int | None = None

    def __post_init__(self) -> None:
        if (self.game is None) != (self.ply is None):
            raise ValueError("`game` and `ply` come together, or not at all")


class Resign(BaseRequest, frozen=True):
    """Give up the game in play."""

    game: int | None = None


class Rematch(BaseRequest, frozen=True):
    """Ask for another game: the same again, or as in `create`. It starts when both ask for one."""

    game: int | None = None
    variant: VariantName | None = None
    size: Size | None = None
    line: Size | None = None
    diagonals: Diagonals | None = None
    bot: BotLevel | LevelNumber | None = None

    def __post_init__(self) -> None:
        check_game(self.variant, self.size or 3, self.line, self.diagonals)

    @property
    def names_a_game(self) -> bool:
        return bool(self.variant or self.size or self.line or self.diagonals)


class Draw(BaseRequest, frozen=True):
    """Offer a draw, or accept one. If nobody can complete a line, it ends the game at once."""

    game: int | None = None


class Undo(BaseRequest, frozen=True):
    """Against the computer: take back one's last move. With `game` and `ply` it counts once."""

    game: int | None = None
    ply: int | None = None


class Hint(BaseRequest, frozen=True):
    """Against the computer: ask what `hard` would play."""


class Claim(BaseRequest, frozen=True):
    """Win against an opponent who has been offline for a minute; or call off a paused game."""

    game: int | None = None


class Quit(BaseRequest, frozen=True):
    """After a game: tell the opponent that no other follows for now. The seat is kept."""

    game: int | None = None


class Leave(BaseRequest, frozen=True):
    """Give up the seat for good, or stop watching."""


class Say(BaseRequest, frozen=True, tag="chat"):
    """Say something to the room."""

    text: Annotated[str, Meta(min_length=1, max_length=limits.MAX_CHAT)]

    def __post_init__(self) -> None:
        check_text("text", self.text, limits.MAX_CHAT)


class List(PageRequest, frozen=True):
    """List public rooms that are not over, newest first; and public tournaments."""

    variants: Variants = ()


class History(PageRequest, frozen=True):
    """List a player's finished games, newest first."""

    secret: Secret


class Top(PageRequest, frozen=True):
    """List rated players, best first."""

    secret: Secret | None = None
    variant: VariantName = "classic"


class Replay(BaseRequest, frozen=True):
    """Fetch a finished game, by default the room's latest."""

    room: str
    game: GameNumber | None = None


class Analyse(BaseRequest, frozen=True):
    """Judge one move of a finished game. The first `step` is 1."""

    room: str
    game: GameNumber
    step: Annotated[int, Meta(ge=1, le=limits.MAX_SIZE**2)]


class Study(BaseRequest, frozen=True):
    """Analyse a finished game of a `room`; or any `moves`, in a game that is named as in `create`.

    The answer has as much as is done. Ask again for more.
    """

    room: str | None = None
    game: GameNumber | None = None
    moves: Moves | None = None
    variant: VariantName = "classic"
    size: Size = 3
    line: Size | None = None
    diagonals: Diagonals = "both"

    def __post_init__(self) -> None:
        if (self.room is None) == (self.moves is None):
            raise ValueError("give either a `room` or `moves`")
        check_game(self.variant, self.size, self.line, self.diagonals)

    @property
    def rules(self) -> Rules:
        return make_rules(self.size, self.line, self.diagonals, variant=self.variant)


class Peek(BaseRequest, frozen=True):
    """Look at a room without entering it."""

    room: str
    token: str | None = None


class WhoAmI(BaseRequest, frozen=True):
    """Ask whether the host has banned this player or their address, or fixed their name."""

    secret: Secret | None = None


class Prove(BaseRequest, frozen=True):
    """Have a newly found server prove that it holds a seat, before that seat's token is sent."""

    room: str
    nonce: Secret


class Erase(BaseRequest, frozen=True):
    """Have the server forget a player: their name, rating, history and seats."""

    secret: Secret


class Shape(BaseRequest, frozen=True):
    """Draw an outline."""

    kind: str
    char: str
    side: int | None = None
    width: int | None = None
    height: int | None = None


class Qr(BaseRequest, frozen=True):
    """Draw a QR code."""

    text: Annotated[str, Meta(min_length=1, max_length=limits.MAX_QR_TEXT)]


class Ping(BaseRequest, frozen=True):
    """Do nothing. Browsers cannot send websocket pings, so they test the connection with this."""


class Organise(GameRequest, frozen=True, kw_only=True):
    """Open a tournament, and follow it in full as its organiser."""

    minutes: Minutes = limits.DEFAULT_MINUTES
    public: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.clock or self.time) or self.rules.is_correspondence:
            raise ValueError("a tournament needs a clock, of less than an hour for a move")


class Enter(SeatRequest, frozen=True):
    """Play in a tournament, or come back to it. With no `name`, the `token` must be a player's."""

    tournament: str
    variants: Variants = ()


class Follow(BaseRequest, frozen=True):
    """Watch a tournament; or with its organiser's `token`, run it. `full` is for a projector."""

    tournament: str
    token: str | None = None
    full: bool = False
    variants: Variants = ()


class Rest(BaseRequest, frozen=True):
    """In a tournament: take a break, after any game that is in play."""


class Ready(BaseRequest, frozen=True):
    """In a tournament: come back from a break."""


class Start(BaseRequest, frozen=True):
    """As organiser: start the tournament."""


class Length(BaseRequest, frozen=True):
    """As organiser: change how long the tournament lasts in all."""

    minutes: Minutes


class End(BaseRequest, frozen=True):
    """As organiser: ring the bell. With `at_once`, the games in play get no more time."""

    at_once: bool = False


class Rename(BaseRequest, frozen=True):
    """As organiser: rename the player with this number."""

    player: int
    name: Name

    def __post_init__(self) -> None:
        check_text("name", self.name, limits.MAX_NAME)


class Remove(BaseRequest, frozen=True):
    """As organiser: put out the player with this number."""

    player: int


class Results(BaseRequest, frozen=True):
    """Fetch a part of a finished tournament's results, as a file's text."""

    tournament: str
    format: Literal["csv", "json"]
    page: Annotated[int, Meta(ge=1, le=limits.MAX_PAGE)] = 1


Action = Move | Resign | Rematch | Draw | Undo | Claim | Quit | Leave
Entry = Create | Join | Quick | Resume | Watch
Query = List | History | Top | Replay | Analyse | Study | Peek | Prove | WhoAmI
Order = Start | Length | End | Rename | Remove
TournamentRequest = Organise | Enter | Follow | Rest | Ready | Order | Results
Request = Action | Entry | Query | TournamentRequest | Hint | Erase | Say | Shape | Qr | Ping
