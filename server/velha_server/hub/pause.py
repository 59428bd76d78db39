"""Pauses the game of a `velha host` whose guest was cut off through no fault of their own."""

from velha_protocol.replies import PauseCause
from velha_server.hub.node import Node
from velha_server.rooms.room import Room


def pause(node: Node, code: str, cause: PauseCause) -> None:
    """Stop the clock and any claim until both players are online together again."""

    def step(room: Room, now: int) -> Room:
        # A player who had gone offline before this server last stopped was not cut off by it.
        cut_off_at = (None, node.clock.membership.last_death)
        were_here = all(seat.offline_since in cut_off_at for seat in room.seats)
        if room.status == "playing" and were_here and not room.is_on_hold:
            return room.changed(now, is_on_hold=True, hold_cause=cause, deadline=None)
        return room

    node.room(code).writer.run(step)
