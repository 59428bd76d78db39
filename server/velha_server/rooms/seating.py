"""Taking a seat, and taking it back."""

from msgspec.structs import replace

from velha_game.clock import Clock
from velha_game.position import Position
from velha_game.values import bot_name
from velha_protocol.replies import CLASSIC, Code, Refusal, Rules, Value
from velha_server.rooms.room import Room, Seat

NO_SUCH_ROOM = Refusal(Code.NO_SUCH_ROOM, "There is no such room here. Check the code.")
_BAD_TOKEN = Refusal(Code.BAD_TOKEN, "That token holds no seat in this room.")
REPLACED = Refusal(Code.REPLACED, "A newer connection has that seat.")
ROOM_FULL = Refusal(Code.ROOM_FULL, "That room has no free seat. You can still watch.")


def default_name(seat: int) -> str:
    return f"Player {seat + 1}"


def bot_seat(level: str) -> Seat:
    return Seat(bot_name(level), bot=level)


class Guest(Value, frozen=True):
    """Someone who wants a seat, and the node that they are connected to."""

    token: str
    node: int
    name: str | None = None
    player: str | None = None
    session: str | None = None
    attempt: int = 0
    is_rejoining: bool = False  # The client reconnected by itself; its user did not ask.
    way: str | None = None
    variants: frozenset[str] = frozenset([CLASSIC])  # Those that their client can play.
    is_automated: bool = False

    def seat(self, index: int) -> Seat:
        name = self.name or default_name(index)
        return self.connected_to(
            Seat(name, self.token, self.player, is_automated=self.is_automated)
        )

    def connected_to(self, seat: Seat) -> Seat:
        return replace(
            seat,
            token=self.token,
            connection=seat.connection + 1,
            session=self.session,
            attempt=self.attempt,
            node=self.node,
            offline_since=None,
            way=self.way,
            is_cut_off=False,
            has_quit=False,
            is_unaware=False,
        )

    def is_too_late_for(self, seat: Seat) -> bool:
        if self.session is not None and self.session == seat.session:
            return self.attempt <= seat.attempt
        return self.is_rejoining and self.session is not None


def open_room(
    code: str,
    guest: Guest,
    rules: Rules,
    now: int,
    *,
    bot: str | None = None,
    mark: str = "X",
    is_public: bool = False,
    is_quick: bool = False,
    moves: tuple[int, ...] | None = None,
) -> Room:
    """With `moves`, even none, the game is practice from there, and the guest is to move."""
    room = Room(
        code,
        1,
        now,
        (guest.seat(0),),
        Position.of(rules, moves or ()),
        clock=Clock.of(rules),
        is_public=is_public,
        is_quick=is_quick,
        first_seat=len(moves or ()) % 2,
        given_moves=None if moves is None else len(moves),
    )
    if not bot:
        return room
    computer = bot_seat(bot)
    if mark == "O":
        return start(replace(room, seats=(computer,)), guest.seat(1), now)
    return start(room, computer, now)


def join(room: Room, guest: Guest, now: int) -> Room | Refusal:
    """Seat a guest who has the room's code."""
    if room.seat_of(guest.token) is not None:
        return resume(room, guest, now)
    if len(room.seats) == 2 or room.is_quick:
        return ROOM_FULL
    return NO_SUCH_ROOM if room.status == "over" else start(room, guest.seat(1), now)


def resume(room: Room, guest: Guest, now: int) -> Room | Refusal:
    seat = room.seat_of(guest.token)
    if seat is None:
        return _why_no_seat(room, guest.token)
    if guest.is_too_late_for(room.seats[seat]):
        return REPLACED
    return with_connection(room, seat, guest.connected_to(room.seats[seat]), now)


def with_connection(room: Room, seat: int, new: Seat, now: int) -> Room:
    """`new` is the seat as its player's new connection has made it."""
    old, seats = room.seats[seat], list(room.seats)
    if old.alone_since is not None and old.offline_since is not None:
        new = replace(new, alone_since=old.alone_since + max(0, now - old.offline_since))
    if room.deadline is not None and old.node != new.node:
        new = replace(new, former_node=old.former_node or old.node)
    seats[seat] = new
    return room.with_seats(tuple(seats), now)


def with_return_token(room: Room, seat: int, token: str, now: int) -> Room:
    """Let a second token take a seat, for a player whose own is at an address that is gone."""
    if room.seats[seat].has_left or room.seats[seat].return_token == token:
        return room
    return room.with_seat(seat, return_token=token).changed(now)


def _why_no_seat(room: Room, token: str) -> Refusal:
    if cause := room.removal_cause(token):
        return Refusal(Code.BAD_TOKEN, "That seat was taken away.", reason=cause)
    return _BAD_TOKEN


def start(room: Room, opponent: Seat, now: int) -> Room:
    """Fill the second seat, which begins the first game."""
    return replace(room, seats=(*room.seats, opponent)).with_new_game(room.game, now)
