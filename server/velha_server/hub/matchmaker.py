"""Quick match: pairs whoever is looking for a game.

A variant's queue is the store's list of quick-match rooms whose one player is online. A newcomer
takes the second seat of the oldest, or else opens a room. Someone who comes back to find that
another has queued meanwhile gives up their room, and is a newcomer again.
"""

import asyncio
import secrets
from collections.abc import Callable
from typing import Protocol, cast

from msgspec.structs import replace
from websockets.frames import CloseCode

from velha_protocol.replies import CLASSIC, VARIANTS, Reason, Refusal
from velha_protocol.requests import Create, VariantName
from velha_server.hub.node import Node
from velha_server.hub.room_writer import Verdict
from velha_server.rooms import actions, seating
from velha_server.rooms.refusals import not_allowed
from velha_server.rooms.room import Room, Seat
from velha_server.rooms.seating import Guest

CLOCK_SECONDS = 30

_SAME_OPPONENT = not_allowed(Reason.SAME_OPPONENT, "Only your last opponent is waiting.", 1)


class Applicant(Protocol):
    """Someone who has asked for a seat."""

    guest: Guest

    def objection_in(self, room: Room) -> Refusal | None: ...
    async def own_room(self) -> str | None: ...
    async def open_room(self, options: Create, is_quick: bool) -> Verdict: ...
    async def take_seat(
        self, code: str, step: Callable[[Room, Guest, int], Verdict]
    ) -> Verdict: ...


class Matchmaker:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._turn = asyncio.Lock()  # So that this node's players do not race each other.

    async def find(self, applicant: Applicant, variant: str, avoid: str | None = None) -> Verdict:
        """Make one try. It can lose a race with another node.

        While their opponent in the room `avoid` is the one who waits, the applicant is refused.
        They need no place in the queue meanwhile, since the next to come will take that opponent.
        """
        code = await applicant.own_room()
        if code and not await self.give_way(applicant, code):
            return await applicant.take_seat(code, seating.resume)
        async with self._turn:
            if queue := await self._node.store.queue(variant):
                if avoid and await self._has_met(applicant.guest, queue[0], avoid):
                    return _SAME_OPPONENT
                return await applicant.take_seat(queue[0], pair)
            options = Create(clock=CLOCK_SECONDS, variant=cast(VariantName, variant))
            return await applicant.open_room(options, is_quick=True)

    async def _has_met(self, guest: Guest, waiting: str, earlier: str) -> bool:
        rooms = await self._node.store.load_all([waiting, earlier])
        if len(rooms) < 2 or not guest.player:
            return False
        both = {guest.player, rooms[waiting].seats[0].player}
        return both == {seat.player for seat in rooms[earlier].seats}

    async def give_way(self, applicant: Applicant, code: str) -> str | None:
        """Close the applicant's waiting room, if someone who queued meanwhile waits in another.

        Return its variant, if it was closed.
        """
        variant = await self._node.store.variant_of(code)
        if not (variant and set(await self._node.store.queue(variant)) - {code}):
            return None
        seat: Seat | None = None

        def leave(room: Room, now: int) -> Verdict:
            nonlocal seat
            verdict = applicant.objection_in(room) or unqueue(room, applicant.guest, now)
            seat = room.seats[0] if verdict is not room else None
            return verdict

        if isinstance(await self._node.room(code).writer.run(leave), Room) and seat:
            name = None if seat.name == seating.default_name(0) else seat.name
            applicant.guest = replace(
                applicant.guest, name=name, player=seat.player, is_automated=seat.is_automated
            )
            return variant
        return None

    async def moved_to(self, applicant: Applicant, code: str) -> str | None:
        """Return where an earlier try went when it gave up this room, and then lost its answer."""
        if not (own := await applicant.own_room()):
            return None
        left = await self._node.store.load(code)
        return own if left and left.is_quick and len(left.seats) == 1 else None

    async def sweep(self) -> None:
        """Two who came back at the same instant may each have found the queue empty."""
        queues = [await self._node.store.queue(variant) for variant in VARIANTS]
        for queue in filter(lambda queue: len(queue) == 2, queues):
            first = self._node.room(queue[0])
            waiting = await first.writer.run(first.reconciled)
            if isinstance(waiting, Room) and waiting.is_queued:
                self._look_again(queue[1])

    def _look_again(self, code: str) -> None:
        """Have the room's player reconnect, if they are on this node. They will then give way."""
        live = self._node.rooms.get(code)
        if (
            live
            and (room := live.writer.room)
            and room.is_queued
            and (own := live.connection_at(0))
        ):
            own.close(CloseCode.SERVICE_RESTART, "someone else is waiting")


def pair(room: Room, guest: Guest, now: int) -> Verdict:
    if room.seat_of(guest.token) is not None:
        return seating.resume(room, guest, now)
    if not room.is_queued:
        return seating.ROOM_FULL
    if room.game.rules.variant != CLASSIC:  # There, moving first is worth too much to wait for.
        room = replace(room, first_seat=secrets.randbelow(2))
    return seating.start(room, guest.seat(1), now)


def unqueue(room: Room, guest: Guest, now: int) -> Verdict:
    """Close a guest's quick-match room, unless its game has begun."""
    if not room.is_quick or room.status != "waiting" or room.seat_of(guest.token) is None:
        return room
    if guest.is_too_late_for(room.seats[0]):
        return seating.REPLACED
    return actions.leave(room, 0, now)
