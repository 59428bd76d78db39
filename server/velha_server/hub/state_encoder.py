"""Encodes one room's `state` messages."""

from typing import cast

from msgspec import Raw

from velha_net.serving.frames import text_frame
from velha_protocol.codec import encode
from velha_protocol.replies import Player
from velha_server.rooms import view
from velha_server.rooms.room import Room, Seat
from velha_server.store.base import Clock


class StateEncoder:
    """The players are much of the work, and few moves change them, so their JSON is kept."""

    __slots__ = ("_clock", "_number", "_players", "_seats")

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._players: list[Player] = []  # Really their JSON, which msgspec copies as it is.
        self._seats: tuple[Seat, ...] = ()
        self._number = 0

    def frame(self, room: Room) -> bytes:
        if room.seats is not self._seats or room.number != self._number:
            self._encode_players(room)
        remaining = None if room.deadline is None else view.remaining(room, self._clock.now())
        return text_frame(encode(view.state_with(room, self._players, remaining)))

    def _encode_players(self, room: Room) -> None:
        self._players = cast("list[Player]", Raw(encode(view.players(room, self._clock.now()))))
        # An absent player's countdown is different each time.
        is_anyone_offline = any(seat.offline_since is not None for seat in room.seats)
        self._seats = () if is_anyone_offline or room.is_on_hold else room.seats
        self._number = room.number
