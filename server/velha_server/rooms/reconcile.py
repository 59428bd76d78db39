"""Brings a room into line with the facts: who is connected and how, which nodes run, the time.

Reconciling is idempotent, so it can follow any event that may have left a room out of date:
a closed connection, a lost broker, a failed write, a restart, or another node's death.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from velha_protocol.replies import PauseCause, Value
from velha_server.rooms import outages
from velha_server.rooms.actions import time_out
from velha_server.rooms.outages import NEVER, StatusOf
from velha_server.rooms.room import Room, Seat


class Membership(Value, frozen=True):
    """Which nodes are running. Every start of a server is a new node, with a higher number."""

    me: int
    alive: frozenset[int]
    newest: int  # A node above this one has started since this was read.
    last_death: int  # No dead node was seen after this time.
    restarted_at: int = NEVER  # When the whole server, or its database, last started.

    def is_dead(self, node: int | None) -> bool:
        return node is not None and node <= self.newest and node not in self.alive


def reconcile(
    room: Room,
    now: int,
    membership: Membership,
    connections: Sequence[int | None],
    watching: int,
    status_of: StatusOf,
) -> Room:
    """`connections` has the number of each seat's connection to this node, if there is one."""
    me = membership.me
    seats = tuple(
        outages.with_way_checked(presence(seat, connection, now, membership), me, status_of)
        for seat, connection in zip(room.seats, connections, strict=False)
    )
    watchers = _watchers(room, watching, membership)
    current = replace(room, seats=seats, watchers=watchers)
    if room.is_correspondence:
        if (checked := outages.with_outage_left_out(current, now, me, status_of)) is not current:
            return checked
    elif _was_interrupted(room, membership):
        return current.on_hold(status_of(None).cause).with_seats(seats, now)
    elif cause := outages.cause_to_pause(current, me, status_of):
        return current.on_hold(cause).with_seats(seats, now)
    loser = room.seat_to_move if room.is_overdue(now) else None
    if loser is not None and outages.is_timeout_proved(room, room.seats[loser], me, status_of):
        return time_out(current, loser, now)
    is_renewed = now >= room.expires_at and (
        bool(room.nodes) or (room.is_correspondence and room.status == "playing")
    )
    if seats != room.seats or watchers != room.watchers or is_renewed:
        return current.with_seats(seats, now)
    return room


def without_dead_nodes(room: Room, membership: Membership) -> Room:
    """Show a room that nobody has read since its players' node stopped."""
    shown, is_dead = room, membership.is_dead
    if room.watchers or is_dead(room.seats[0].node) or is_dead(room.seats[-1].node):
        seats = tuple(_unless_dead(seat, membership) for seat in room.seats)
        watchers = tuple(count for count in room.watchers if not is_dead(count[0]))
        shown = replace(room, seats=seats, watchers=watchers)
    return shown.on_hold(PauseCause.SERVER_STOPPED) if _was_interrupted(room, membership) else shown


def _was_interrupted(room: Room, membership: Membership) -> bool:
    """Whether a player's node, or the whole server, has stopped since the game was last paused."""
    if room.status != "playing" or room.is_on_hold or room.is_correspondence:
        return False
    for seat in room.seats:
        if membership.is_dead(seat.node) or membership.is_dead(seat.former_node):
            return True
        if outages.counted_since(room, seat) < membership.restarted_at:
            return True
    return False


def presence(seat: Seat, connection: int | None, now: int, membership: Membership) -> Seat:
    if seat.former_node == membership.me or membership.is_dead(seat.former_node):
        seat = replace(seat, former_node=None)
    if connection == seat.connection and not seat.has_left:
        return replace(seat, node=membership.me, offline_since=None)
    if seat.node == membership.me:
        return replace(seat, node=None, offline_since=now)
    return _unless_dead(seat, membership)


def _unless_dead(seat: Seat, membership: Membership) -> Seat:
    if membership.is_dead(seat.node):
        return replace(seat, node=None, offline_since=membership.last_death)
    return seat


def _watchers(room: Room, here: int, membership: Membership) -> tuple[tuple[int, int], ...]:
    counts = {**dict(room.watchers), membership.me: here}
    return tuple(
        (node, n) for node, n in sorted(counts.items()) if n and not membership.is_dead(node)
    )
