"""What a client may ask.

Types and the `Meta` bounds are checked when a request is decoded, not when it is built. Building
one runs only its `__post_init__`. The game's rules are the server's to check.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from velha_protocol import limits
from velha_protocol.text import check_text

Diagonals = Literal["both", "main"]
Mark = Literal["X", "O"]
BotLevel = Literal["easy", "medium", "perfect"]

Name = Annotated[str, Meta(min_length=1, max_length=limits.MAX_NAME)]
Size = Annotated[int, Meta(ge=limits.MIN_SIZE, le=limits.MAX_SIZE)]
# The look-ahead is for Python, whose `$` also matches before a last newline.
Secret = Annotated[str, Meta(min_length=22, max_length=128, pattern=r"^[A-Za-z0-9_-]+$(?!\n)")]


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

    def __post_init__(self) -> None:
        if self.name is not None:
            check_text("name", self.name, limits.MAX_NAME)


class PageRequest(BaseRequest, frozen=True, kw_only=True):
    page: Annotated[int, Meta(ge=1, le=limits.MAX_PAGE)] = 1
    limit: Annotated[int, Meta(ge=1, le=limits.MAX_PAGE_SIZE)] = limits.DEFAULT_PAGE_SIZE


class Create(SeatRequest, frozen=True, kw_only=True):
    """Open a room and take seat 0; or seat 1, as O against a bot."""

    public: bool = False
    size: Size = 3
    line: Size | None = None
    diagonals: Diagonals = "both"
    clock: Annotated[int, Meta(ge=1, le=limits.MAX_CLOCK)] | None = None
    bot: BotLevel | None = None
    mark: Mark = "X"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.line is not None and self.line > self.size:
            raise ValueError(f"`line` must be from 3 to the board's `size`, {self.size}")
        if self.mark == "O" and not self.bot:
            raise ValueError("`mark` can be O only against a `bot`")
        if self.bot == "perfect" and self.size != 3:
            raise ValueError("the `perfect` bot plays on size 3 only; try `medium`")


class Join(SeatRequest, frozen=True):
    """Take a room's free seat."""

    room: str


class Quick(SeatRequest, frozen=True):
    """Play whoever else is looking for a game."""


class Resume(OrderedRequest, frozen=True):
    """Take a seat back."""

    room: str
    token: str


class Watch(BaseRequest, frozen=True):
    """Follow a room without a seat."""

    room: str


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
    """Ask for, or agree to, another game."""

    game: int | None = None


class Claim(BaseRequest, frozen=True):
    """Win against an opponent who has been offline for a minute."""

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
    """List public rooms that are not over, newest first."""


class History(PageRequest, frozen=True):
    """List a player's finished games, newest first."""

    secret: Secret


class Top(PageRequest, frozen=True):
    """List rated players, best first."""

    secret: Secret | None = None


class Replay(BaseRequest, frozen=True):
    """Fetch a finished game, by default the room's latest."""

    room: str
    game: Annotated[int, Meta(ge=1, lt=2**31)] | None = None


class Peek(BaseRequest, frozen=True):
    """Look at a room without entering it."""

    room: str
    token: str | None = None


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


class Ping(BaseRequest, frozen=True):
    """Do nothing. Browsers cannot send websocket pings, so they test the link with this."""


Action = Move | Resign | Rematch | Claim | Quit | Leave
Entry = Create | Join | Quick | Resume | Watch
Query = List | History | Top | Replay | Peek | Prove
Request = Action | Entry | Query | Erase | Say | Shape | Ping
