"""What a server may say. Codes, reasons and statuses are plain strings, so that new ones decode."""

from collections.abc import Sequence
from enum import StrEnum, auto

# The game's values are part of the messages, so whoever reads a message may take them from here.
from velha_game.values import CLASSIC as CLASSIC
from velha_game.values import ULTIMATE as ULTIMATE
from velha_game.values import VARIANTS as VARIANTS
from velha_game.values import Cell as Cell
from velha_game.values import Findings as Findings
from velha_game.values import Mistake as Mistake
from velha_game.values import Objection
from velha_game.values import Result as Result
from velha_game.values import Rules as Rules
from velha_game.values import Step as Step
from velha_game.values import Value as Value
from velha_game.values import Verdict as Verdict


class Code(StrEnum):
    """Why a request was refused."""

    BAD_MESSAGE = auto()
    NO_SUCH_ROOM = auto()
    ROOM_FULL = auto()
    BAD_TOKEN = auto()
    REPLACED = auto()
    NOT_SEATED = auto()
    ALREADY_IN_ROOM = auto()
    STALE = auto()
    NOT_PLAYING = Objection.NOT_PLAYING
    NOT_YOUR_TURN = auto()
    OUT_OF_RANGE = Objection.OUT_OF_RANGE
    OCCUPIED = Objection.OCCUPIED
    WRONG_BOARD = Objection.WRONG_BOARD
    NOT_ALLOWED = auto()
    NO_SUCH_GAME = auto()
    BAD_MOVES = auto()
    BAD_SHAPE = auto()
    BAD_DIMENSION = auto()
    BAD_CHARACTER = auto()
    RATE_LIMITED = auto()
    UNAVAILABLE = auto()
    BANNED = auto()
    SERVER_FULL = auto()
    UNKNOWN_VARIANT = auto()
    NAME_TAKEN = auto()
    TOURNAMENT_FULL = auto()


class Reason(StrEnum):
    """Why a request is `not_allowed`; or, for the last two, why there is `no_such_room`."""

    GAME_NOT_OVER = auto()
    OPPONENT_LEFT = auto()
    NOT_PLAYING = auto()
    OPPONENT_ONLINE = auto()
    TOO_SOON = auto()
    PAUSED = auto()
    NO_GAMES = auto()
    NO_NEW_ROOMS = auto()
    QUICK_MATCH = auto()
    COMPUTER_ONLY = auto()
    NOTHING_TO_UNDO = auto()
    ALREADY_OFFERED = auto()
    DECLINED = auto()
    CORRESPONDENCE = auto()
    SAME_OPPONENT = auto()
    TOO_EARLY = auto()
    IN_TOURNAMENT = auto()
    ORGANISER_ONLY = auto()
    TOO_FEW = auto()
    NO_SUCH_PLAYER = auto()
    TOURNAMENT_OVER = auto()
    TOURNAMENT_NOT_OVER = auto()
    OTHER_GAME = auto()
    TOURNAMENT = auto()


class RemovalCause(StrEnum):
    CLOSED = auto()
    BANNED = auto()
    ERASED = auto()
    ORGANISER = auto()  # Of a tournament.


class PauseCause(StrEnum):
    PLAYER_AWAY = auto()  # The game began without one of them.
    HOST_STOPPED = auto()
    SERVER_STOPPED = auto()
    RELAY_LOST = auto()
    ADDRESS_LOST = auto()
    LINK_LOST = auto()


class EventKind(StrEnum):
    TAKEN_BACK = auto()
    DRAW_DECLINED = auto()
    RENAMED = auto()


class RoomEvent(Value, frozen=True):
    """What a seat's player did, or had done to them. `seq` and `ply` are of the state it led to."""

    kind: str
    seat: int
    seq: int
    ply: int


class Player(Value, frozen=True):
    """Who is in a seat, and the requests other than a move that they `can` make just now.

    `claim_in_ms` counts down to when the opponent may `claim`. In a paused game, `call_off_in_ms`
    does instead: `claim` or `leave` then calls the game off.

    A player who has `quit` is done for now, and keeps the seat for another day. With `rematch`,
    `proposal` is the game that they ask for, if it is not the same again.
    """

    name: str
    mark: str
    online: bool
    left: bool
    wins: int
    rematch: bool
    bot: str | None = None
    claim_in_ms: int | None = None
    quit: bool = False
    proposal: Rules | None = None
    draw: bool = False  # They offer one.
    call_off_in_ms: int | None = None
    removed: str | None = None  # A RemovalCause, if they have `left` because the seat was taken.
    automated: bool = False  # Their client has said that it is a bot.
    can: Sequence[str] = ()  # A state always has it, as a list; a list of rooms never does.
    time_ms: int | None = None  # What is left of their total.


class RoomSummary(Value, frozen=True):
    """A public room."""

    room: str
    status: str
    rules: Rules
    players: list[Player]
    watchers: int


class TournamentSummary(Value, frozen=True):
    """A public tournament that can be entered. Its fields are as in its state."""

    tournament: str
    status: str
    rules: Rules
    minutes: int
    remaining_ms: int
    count: int


class GamePlayer(Value, frozen=True):
    """One side of a finished game. A rated game has the new rating, and its change."""

    name: str
    mark: str
    rating: int | None = None
    rating_change: int | None = None
    automated: bool = False


class GameSummary(Value, frozen=True):
    """A finished game. `ended_at` is in Unix seconds; `you` is the asker's mark, if known."""

    room: str
    game: int
    ended_at: int
    rules: Rules
    players: list[GamePlayer]
    result: Result
    you: str | None = None
    practice: bool = False  # It counts in no score.


class Standing(Value, frozen=True):
    """A line of the rating table."""

    rank: int
    name: str
    rating: int
    games: int
    you: bool = False
    automated: bool = False


class Message(Value, frozen=True, tag=str.lower, tag_field="type"):
    pass


class State(Message, frozen=True):
    """The whole room, sent after every change. While it is `paused`, no clock or claim runs.

    Ultimate has the last three: who has each small board, with `-` for a full one; the cells that
    may be played; and those of them that let the opponent choose any board.
    """

    room: str
    seq: int
    game: int
    ply: int
    status: str
    rules: Rules
    remaining_ms: int | None
    board: tuple[str, ...]
    turn: str | None
    last: Cell | None
    result: Result | None
    players: list[Player]
    watchers: int | None = None
    rated: bool = False
    paused: str | None = None
    practice: bool = False  # It began from given moves, or one was taken back: it is not scored.
    dead: bool = False  # Nobody can complete a line, so `draw` ends the game. Never on 3×3.
    quick: bool = False  # A quick match: nobody joins it by its code, and it keeps its game.
    events: tuple[RoomEvent, ...] = ()  # Since the last rematch: each seat's latest of each kind.
    tournament: str | None = None  # The one that this game belongs to.
    boards: tuple[str, ...] | None = None
    legal: list[Cell] | None = None
    freeing: list[Cell] | None = None


class Chat(Message, frozen=True):
    """A line from a player. One that the room keeps has a `seq`, and is sent at each return."""

    name: str
    text: str
    seat: int | None = None
    seq: int | None = None


class Removed(Message, frozen=True):
    """This connection has been put out of its room. A ban ends at `until`, in Unix seconds."""

    room: str
    cause: str
    until: int | None = None


class Closing(Message, frozen=True):
    """The server is about to close this connection, and its game waits for that server's return."""

    cause: str


class Contestant(Value, frozen=True):
    """A line of a tournament's table. A player keeps their `number`."""

    number: int
    name: str
    rank: int
    points: float
    wins: int
    draws: int
    losses: int
    online: bool
    playing: bool = False
    resting: bool = False
    automated: bool = False


class OwnGame(Value, frozen=True):
    """`status` is `starting`, `playing`, `won`, `drawn`, `lost` or `called_off`."""

    room: str
    opponent: str
    mark: str
    status: str


class TournamentState(Message, frozen=True, tag="tournament"):
    """`status` is `waiting`, `playing`, `finishing` (after the bell) or `over`.

    `players` may be only a part of the `count`. A player has `you`, and their latest `games`.
    """

    tournament: str
    status: str
    rules: Rules
    minutes: int
    remaining_ms: int
    count: int
    players: list[Contestant]
    paused: bool = False
    you: Contestant | None = None
    games: Sequence[OwnGame] = ()


class LiveGame(Value, frozen=True):
    """`x` and `o` are the players' names. The rest is as in a state."""

    room: str
    x: str
    o: str
    board: tuple[str, ...]
    turn: str | None
    last: Cell | None
    result: Result | None
    boards: tuple[str, ...] | None = None


class LiveGames(Message, frozen=True, tag="live"):
    """A few of a tournament's games, the leaders' first."""

    games: list[LiveGame]


class BaseAnswer(Message, frozen=True, kw_only=True):
    id: int | str | None = None


class Ok(BaseAnswer, frozen=True):
    """The request with this `id` is done and stored."""


class Refusal(BaseAnswer, frozen=True, tag="error"):
    """The request was refused, and changed nothing."""

    code: str
    message: str
    suggestion: Cell | None = None
    retry_after: float | None = None
    limit: str | None = None  # Which one, with `rate_limited`.
    reason: str | None = None  # A Reason; or with `bad_token`, a RemovalCause.
    until: int | None = None  # With `banned`: when the ban ends, in Unix seconds.
    step: int | None = None  # With `bad_moves`: the number of the first that is wrong...
    typed: str | None = None  # ...and how it was written.


class Joined(BaseAnswer, frozen=True):
    """The connection is in a room. A watcher has no seat and no token."""

    room: str
    seat: int | None
    token: str | None
    invite: str | None = None  # From a server that knows its public URL.


class Entered(BaseAnswer, frozen=True):
    """The connection is in a tournament, as a `player`, its `organiser` or a `watcher`.

    `name` is that of the player whose token was given, even to `follow`.
    """

    tournament: str
    role: str
    token: str | None
    name: str | None = None
    invite: str | None = None  # From a server that knows its public URL.


class Report(BaseAnswer, frozen=True):
    """A part of a file. The parts, joined in order, are the whole."""

    text: str
    more: bool = False


class Rooms(BaseAnswer, frozen=True):
    """A page of public rooms. The first also has the `tournaments`."""

    rooms: list[RoomSummary]
    more: bool = False
    tournaments: tuple[TournamentSummary, ...] = ()


class Games(BaseAnswer, frozen=True):
    """A page of finished games."""

    games: list[GameSummary]
    more: bool = False


class Ranking(BaseAnswer, frozen=True):
    """A page of the rating table. `own` is the asker's line, on whatever page it is."""

    players: list[Standing]
    more: bool = False
    own: Standing | None = None
    variant: str = CLASSIC


class Preview(BaseAnswer, frozen=True):
    """A room as it is now. `seat` is the asker's; `removed` is why they no longer have one."""

    state: State
    joinable: bool
    seat: int | None
    removed: str | None = None


class Review(BaseAnswer, frozen=True):
    """A finished game, move by move."""

    summary: GameSummary
    steps: list[Step]


class Advice(BaseAnswer, frozen=True):
    """What the computer would play, and why, if the reason is a plain one."""

    cell: Cell
    reason: str | None = None


class Analysis(BaseAnswer, frozen=True):
    """One move of a finished game. After it, X's `lead` is from -100 to 100.

    That is an estimate, unless it is `proved`: then it is 100 for a win, -100 for a loss, or 0.
    """

    lead: int
    proved: bool
    mistake: Mistake | None = None


class Lesson(BaseAnswer, frozen=True):
    """A game, with `verdicts` on its first moves. Once all have one, it has `findings`."""

    rules: Rules
    moves: str
    steps: list[Step]
    result: Result | None
    verdicts: list[Verdict]
    findings: Findings | None = None


class You(BaseAnswer, frozen=True):
    """A ban ends at `until`, in Unix seconds. `name` is one that the host has fixed."""

    banned: bool
    until: int | None = None
    name: str | None = None


class Proof(BaseAnswer, frozen=True):
    """One for each seat that has a token, as `proofs.seat_proof` makes it."""

    proofs: list[str]


class Drawing(BaseAnswer, frozen=True):
    """An outline, exactly as `shapes` prints it."""

    text: str


class QrCode(BaseAnswer, frozen=True, tag="qr"):
    """Its modules, with `1` for a dark one, and no border."""

    rows: list[str]


Answer = (
    Ok
    | Refusal
    | Joined
    | Entered
    | Report
    | Rooms
    | Games
    | Ranking
    | Preview
    | Review
    | Advice
    | Analysis
    | Lesson
    | You
    | Proof
    | Drawing
    | QrCode
)
Reply = Answer | State | Chat | Removed | Closing | TournamentState | LiveGames
