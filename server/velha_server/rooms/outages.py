"""The rule for outages: a timeout or a claim stands only if the player's way in was working.

A way in is a broker, a link, or one of the server's own addresses. It is tested from the server's
side alone, so nobody can pause a game by cutting their own connection. If it failed while time was
being counted, the game is paused until both are present, and the move then gets its full time.

A server that stops is the same: each game that was in play waits for both of its players.

A correspondence game waits for nobody. Its clock only stands still while the mover's way is not
working, as the store's own clock does while the server is down.

A seat's way is judged by the node that has its connection; once it is offline, by any node.
"""

from collections.abc import Callable

from msgspec.structs import replace

from velha_protocol.replies import PauseCause, Value
from velha_server.rooms.room import Room, Seat

NEVER, ALWAYS = -1, 2**62


class WayStatus(Value, frozen=True):
    """What a node knows of one way in. The times are on the store's clock."""

    cause: str = PauseCause.SERVER_STOPPED  # Of its latest failure.
    is_working: bool = True
    failed_at: int = NEVER  # It has worked ever since.
    proved_at: int = ALWAYS  # A message that was sent through it at this time arrived.


# Given a seat's `way`. None stands for the server itself, as on loopback or in a cluster.
StatusOf = Callable[[str | None], WayStatus]


def with_way_checked(seat: Seat, me: int, status_of: StatusOf) -> Seat:
    if seat.node not in (me, None):
        return seat
    return replace(seat, is_cut_off=seat.node == me and not status_of(seat.way).is_working)


def cause_to_pause(room: Room, me: int, status_of: StatusOf) -> str | None:
    if room.status != "playing" or room.is_on_hold:
        return None
    for seat in room.seats:
        if seat.node in (me, None):
            way = status_of(seat.way)
            if not way.is_working or way.failed_at >= counted_since(room, seat):
                return way.cause
    return None


def with_outage_left_out(room: Room, now: int, me: int, status_of: StatusOf) -> Room:
    """Stop a correspondence game's clock, or start it again."""
    mover = room.seat_to_move
    if mover is None or not room.clock or room.seats[mover].node not in (me, None):
        return room
    way = status_of(room.seats[mover].way)
    if way.is_working != room.is_on_hold:
        return room
    return replace(room, hold_cause=None if way.is_working else way.cause).with_game(room.game, now)


def is_timeout_proved(room: Room, loser: Seat, me: int, status_of: StatusOf) -> bool:
    """Whether the loser's way is known to have been working when their time ran out."""
    if (loser.former_node or loser.node) not in (me, None):
        return False  # That node says so itself, unless it has stopped.
    return status_of(loser.way).proved_at >= (room.deadline or 0)


def is_time_counting(room: Room) -> bool:
    return room.deadline is not None or (
        room.status == "playing"
        and not room.is_on_hold
        and not all(seat.is_online for seat in room.seats)
    )


def counted_since(room: Room, seat: Seat) -> int:
    """Return when the move's time, or this seat's absence, began to count: whichever was first."""
    began = room.clock.started_at if room.clock else None
    return min(
        ALWAYS if began is None else began,
        ALWAYS if seat.offline_since is None else seat.offline_since,
    )
