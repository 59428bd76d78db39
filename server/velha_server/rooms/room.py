"""A room: two seats, and the games played between them.

    waiting --second seat taken--> playing --line, draw, resign, timeout, claim, leave--> over
       |                              ^                                                    |
       +--leave--> over               +---------------- both ask for a rematch ------------+

These values are stored as they are, so any change to their fields is a new format of the store.
Times are in milliseconds on the store's clock, which stands still while the server is down.
"""

from msgspec.structs import replace

from velha_game.clock import Clock
from velha_game.engine import needs_search
from velha_game.position import Position
from velha_protocol.replies import PauseCause, RoomEvent, Rules, Value

CLAIM_AFTER_MS = 60_000  # Also the wait before a paused game may be called off.
KEEP_FOR_MS = 7 * 24 * 60 * 60 * 1000  # Since the last change, once nobody is connected.


class Removal(Value, frozen=True):
    """Why a seat was taken away. `token` is the one that held it, so its player can be told."""

    cause: str
    until: int | None = None  # The end of a ban, in Unix seconds.
    token: str | None = None


class Seat(Value, frozen=True):
    name: str
    token: str | None = None  # Hashed. None for a bot, and after leaving.
    player: str | None = None  # The hashed secret that history and ratings go by.
    bot: str | None = None
    wins: int = 0
    wants_rematch: bool = False
    has_left: bool = False
    connection: int = 0  # Only the connection with this number may act for the seat.
    session: str | None = None  # The client that made that connection, and its count of tries.
    attempt: int = 0
    node: int | None = None  # Where that connection is, while it lasts.
    offline_since: int | None = None
    way: str | None = None  # The way in that the connection came by; see `outages`.
    is_cut_off: bool = False  # The connection has yet to close, but that way is not working.
    removal: Removal | None = None
    has_quit: bool = False  # Its player is done for now, and may come back another day.
    return_token: str | None = None  # Hashed. It takes the place of `token` once it is used.
    proposal: Rules | None = None  # What `wants_rematch` asks for, unless it is the same again.
    offers_draw: bool = False  # Until the opponent moves.
    next_offer_ply: int = 0  # In this game, no other draw may be offered before it.
    # In a paused game: when its player began to wait alone, moved on by any time that they have
    # since been away. Only the opponent's return resets it, so that a reload does not.
    alone_since: int | None = None
    # The node that the connection was taken from while a clock ran. It may have crashed, so no
    # timeout stands until it has cleared this, and its death pauses the game.
    former_node: int | None = None
    is_automated: bool = False  # Its client has said that it is a bot.
    is_unaware: bool = False  # A correspondence game has begun since its player was last here.

    @property
    def is_online(self) -> bool:
        return self.node is not None or self.bot is not None

    @property
    def is_present(self) -> bool:
        return self.is_online and not self.is_cut_off


class ChatLine(Value, frozen=True):
    seat: int
    text: str
    seq: int  # Of the version that it was added in.


class Room(Value, frozen=True):
    code: str
    seq: int
    changed_at: int
    seats: tuple[Seat, ...]
    game: Position
    number: int = 1  # Of the game.
    clock: Clock | None = None
    is_public: bool = False
    is_quick: bool = False
    watchers: tuple[tuple[int, int], ...] = ()  # Nodes, and how many watch on each.
    # Why the game in play is paused. No clock or claim runs until both players are present; or by
    # correspondence, until the mover's way in works.
    hold_cause: str | None = None
    first_seat: int = 0  # The one that is X in odd games.
    taken_back: int = 0  # Moves of this game.
    events: tuple[RoomEvent, ...] = ()  # Since the last rematch: each seat's latest of each kind.
    chat: tuple[ChatLine, ...] = ()
    # Its players are then seated by the tournament, and have no tokens.
    tournament: str | None = None
    given_moves: int | None = None  # How many this game began with, if it was set up for practice.

    @property
    def status(self) -> str:
        return "over" if self.game.result else "playing" if len(self.seats) == 2 else "waiting"

    @property
    def seat_to_move(self) -> int | None:
        if self.game.result or len(self.seats) < 2:
            return None
        return (len(self.game.moves) + self.number - 1 + self.first_seat) % 2

    @property
    def ply(self) -> int:
        """It counts a move, and also the taking back of one, so that it never names two moments."""
        return len(self.game.moves) + 2 * self.taken_back

    @property
    def is_practice(self) -> bool:
        """Whether this game is left out of the score."""
        return self.taken_back > 0 or self.given_moves is not None

    @property
    def is_on_hold(self) -> bool:
        return self.hold_cause is not None

    @property
    def is_correspondence(self) -> bool:
        return self.clock is not None and self.game.rules.is_correspondence

    @property
    def deadline(self) -> int | None:
        return self.clock.deadline if self.clock else None

    @property
    def awaits_first_move(self) -> bool:
        """In a tournament, each player's first move has a short clock of its own."""
        return self.tournament is not None and len(self.game.moves) < 2

    @property
    def has_bot(self) -> bool:
        return bool(self.seats[0].bot or self.seats[-1].bot)

    @property
    def bot_to_move(self) -> str | None:
        seat = self.seat_to_move
        return None if seat is None else self.seats[seat].bot

    @property
    def is_bot_searching(self) -> bool:
        """Whether the move is a bot's that needs a worker process, and so may have to wait."""
        return (level := self.bot_to_move) is not None and needs_search(level, self.game.rules)

    @property
    def is_queued(self) -> bool:
        """Whether quick match may send someone here."""
        return self.is_quick and self.status == "waiting" and self.seats[0].is_online

    @property
    def is_listed(self) -> bool:
        """Whether `list` shows it: it is public, not over, and a person is in a seat."""
        is_open = self.is_public and self.game.result is None
        return is_open and (self.seats[0].node, self.seats[-1].node) != (None, None)

    @property
    def is_rated(self) -> bool:
        """Whether its games count for the ratings, once each player has moved."""
        return self.is_quick and len({seat.player for seat in self.seats} - {None}) == 2

    @property
    def nodes(self) -> set[int]:
        """The nodes that have a connection in this room."""
        seated = {seat.node for seat in self.seats if seat.node is not None}
        return seated.union(node for node, _ in self.watchers)

    @property
    def expires_at(self) -> int:
        return self.changed_at + KEEP_FOR_MS

    @property
    def marks(self) -> str:
        """By seat. They swap with each rematch."""
        return "XO" if (self.number + self.first_seat) % 2 else "OX"

    def seat_of(self, token: str) -> int | None:
        held = (n for n, seat in enumerate(self.seats) if token in (seat.token, seat.return_token))
        return next(held, None)

    def removed_seat(self, token: str) -> Seat | None:
        """Return the seat that was taken away from this token."""
        return next((s for s in self.seats if s.removal and s.removal.token == token), None)

    def removal_cause(self, token: str) -> str | None:
        seat = self.removed_seat(token)
        return seat.removal.cause if seat and seat.removal else None

    def is_overdue(self, now: int) -> bool:
        clock = self.clock
        return clock is not None and clock.deadline is not None and now >= clock.deadline

    def may_follow(self, earlier: "Room") -> bool:
        """Whether this can be the same version as `earlier`, or one that came from it."""
        if self.seq <= earlier.seq:
            return self == earlier
        if self.number != earlier.number:
            return self.number > earlier.number
        if self.taken_back != earlier.taken_back:
            return self.taken_back > earlier.taken_back and not earlier.game.result
        old, new = earlier.game, self.game
        return old == new if old.result else old.moves == new.moves[: len(old.moves)]

    def changed(self, now: int, **fields: object) -> "Room":
        """Return the next version of the room."""
        return replace(self, seq=self.seq + 1, changed_at=now, **fields)

    def with_seat(self, index: int, **fields: object) -> "Room":
        seats = list(self.seats)
        seats[index] = replace(seats[index], **fields)
        return replace(self, seats=tuple(seats))

    def with_event(self, kind: str, seat: int) -> "Room":
        """Say what led to this version."""
        others = (event for event in self.events if (event.kind, event.seat) != (kind, seat))
        return replace(self, events=(*others, RoomEvent(kind, seat, self.seq, self.ply)))

    def vacated(self, index: int) -> "Room":
        return self.with_seat(
            index,
            has_left=True,
            token=None,
            node=None,
            offline_since=None,
            wants_rematch=False,
            proposal=None,
            way=None,
            has_quit=False,
            return_token=None,
        )

    def with_seats(self, seats: tuple[Seat, ...], now: int) -> "Room":
        """Return the next version, in which someone has come or gone."""
        if self.is_on_hold and not self.is_correspondence:
            seats = _with_waits(seats, now)
            if all(seat.is_present for seat in seats):
                return replace(self, seats=seats, hold_cause=None).with_game(self.game, now)
        return self.changed(now, seats=seats)

    def on_hold(self, cause: str) -> "Room":
        return replace(self, hold_cause=cause, clock=self.clock and self.clock.paused())

    def with_new_game(self, game: Position, now: int) -> "Room":
        """Return the next version, in which a game begins. It waits for a player who is away."""
        room = replace(self, game=game, clock=Clock.of(game.rules))
        if all(seat.is_present for seat in self.seats):
            return room.with_game(game, now)
        if room.is_correspondence:
            seats = tuple(replace(seat, is_unaware=not seat.is_online) for seat in self.seats)
            return replace(room, seats=seats).with_game(game, now)
        waiting = replace(room, seats=_with_waits(self.seats, now))
        return waiting.on_hold(PauseCause.PLAYER_AWAY).with_game(game, now)

    def with_game(self, game: Position, now: int) -> "Room":
        """Return the next version, in which the game has come to `game`."""
        room = replace(self, seq=self.seq + 1, changed_at=now, game=game)
        if clock := self.clock:
            if played := len(game.moves) - len(self.game.moves):
                clock = clock.after_move(now) if played > 0 else clock.taken_back(-played)
                if self.awaits_first_move and not room.awaits_first_move:
                    clock = Clock.of(game.rules) or clock
            else:
                clock = clock.stopped(now)
            # A bot may have to wait for a worker, so it is charged only once it has moved.
            is_running = not (game.result or self.hold_cause or room.bot_to_move)
            room = replace(room, clock=clock.started(now) if is_running else clock)
        return room._scored(game.result.winner) if game.result else room

    def _scored(self, winner: str | None) -> "Room":
        room = replace(self, hold_cause=None)
        for index, seat in enumerate(self.seats):
            has_won = self.marks[index] == winner and not self.is_practice
            if has_won or seat.offers_draw or seat.alone_since is not None:
                wins = seat.wins + has_won
                room = room.with_seat(index, wins=wins, offers_draw=False, alone_since=None)
        return room


def _with_waits(seats: tuple[Seat, ...], now: int) -> tuple[Seat, ...]:
    """Bring `alone_since` up to date, for the two seats of a paused game."""

    def waiting(seat: Seat, opponent: Seat) -> Seat:
        if opponent.is_present:
            return replace(seat, alone_since=None)
        if seat.is_present and not seat.bot and seat.alone_since is None:
            return replace(seat, alone_since=now)
        return seat

    first, second = seats
    return waiting(first, second), waiting(second, first)
