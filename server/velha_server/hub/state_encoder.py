"""Encodes one room's `state` messages."""

from typing import cast

from msgspec import Raw

from velha_net.serving.frames import text_frame
from velha_protocol.codec import encode
from velha_protocol.replies import Player
from velha_server.rooms import objections, view
from velha_server.rooms.room import Room, Seat
from velha_server.store.base import StoreClock


class StateEncoder:
    """The players are much of the work, and few moves change them, so their JSON is kept."""

    __slots__ = ("_clock", "_players", "_seats")

    def __init__(self, clock: StoreClock) -> None:
        self._clock = clock
        self._players: list[Player] = []  # Really their JSON, which msgspec copies as it is.
        self._seats: tuple[Seat, ...] = ()

    def frame(self, room: Room) -> bytes:
        if room.seats is not self._seats or room.game.result:
            self._encode_players(room)
        remaining = None if room.clock is None else view.remaining(room, self._clock.now())
        return text_frame(encode(view.state_with(room, self._players, remaining)))

    def _encode_players(self, room: Room) -> None:
        self._players = cast("list[Player]", Raw(encode(view.players(room, self._clock.now()))))
        is_steady = not room.game.rules.time and objections.is_can_steady(room)
        self._seats = room.seats if is_steady else ()
