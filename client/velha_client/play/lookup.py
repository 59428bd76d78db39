"""Sessions as this player, and questions that need no seat."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import replace

from velha_client.channel import Refused
from velha_client.game import clock_in
from velha_client.play.plans import Nearby, Profile
from velha_client.session import Session
from velha_client.storage import home, seats
from velha_client.storage.seats import SavedSeat
from velha_common.errors import Failure
from velha_net import discovery
from velha_net.discovery.search import find
from velha_protocol.addresses import ServerAddress
from velha_protocol.invites import Invite
from velha_protocol.replies import Code, Preview, State

T = TypeVar("T")

LOOK_UP_SECONDS = 10
MAX_REFRESHED = 10  # Each may open a socket to every one of its brokers.
REFRESH_SECONDS = 1.0  # A list of seats does not wait long for servers that are away.


async def look_up(
    server: ServerAddress, profile: Profile, ask: Callable[[Session], Awaitable[T]]
) -> T:
    """Ask a server one question. Unlike a game, a question does not wait for ever."""
    session = Session(str(server), secret=home.secret_for(server), ca_file=profile.ca_file)
    try:
        async with session, asyncio.timeout(LOOK_UP_SECONDS):
            return await ask(session)
    except TimeoutError:
        raise Failure("{server} did not answer in time.", server=server) from None


async def locate(room: Invite | Nearby) -> Invite:
    if isinstance(room, Invite):
        return room
    found = await find(room.code)
    if server := found.server if found else room.fallback:
        return Invite(server, room.code)
    if not discovery.is_enabled():
        raise Failure("A code needs --server, as VELHA_DISCOVERY is off. Or give the whole invite.")
    raise Failure(
        "No game with the code {code} was found on this network. Check the code, and that you are "
        "both on the same network. Some networks hide their machines from each other: then ask "
        "for the whole invite, or ask the host to run `velha host --internet`.",
        code=room.code,
    )


async def unfinished_games() -> list[SavedSeat]:
    """Return their seats, the latest brought up to date from each server that answers at once."""
    found = seats.unfinished()
    return [*await asyncio.gather(*map(refreshed, found[:MAX_REFRESHED])), *found[MAX_REFRESHED:]]


async def moves_due() -> list[SavedSeat]:
    """Return the correspondence games that wait for this player, the most urgent first."""
    slow = [seat for seat in seats.free_seats() if seat.is_correspondence]
    current = await asyncio.gather(*map(refreshed, slow[:MAX_REFRESHED]))
    due = [seat for seat in current if seat.status == "your_turn"]
    return sorted(due, key=lambda seat: seat.seconds_left or 0)


async def finds_room(seat: SavedSeat) -> bool:
    return isinstance(await _peek(seat), Preview)


async def refreshed(seat: SavedSeat, seconds: float | None = None) -> SavedSeat:
    preview = None if seat.hosting else await _peek(seat, seconds)
    if isinstance(preview, Refused):
        return replace(seat, status="banned", due_at=None) if preview.code == Code.BANNED else seat
    if preview and preview.removed:
        return replace(seat, status="removed", due_at=None)
    if preview and preview.seat is not None:
        return described(seat, preview.state, preview.seat)
    return seat


async def _peek(seat: SavedSeat, seconds: float | None = None) -> Preview | Refused | None:
    with suppress(Failure, TimeoutError):
        async with (
            asyncio.timeout(seconds or REFRESH_SECONDS),
            Session(seat.server, ca_file=seat.ca_file) as session,
        ):
            try:
                return await session.peek(seat.room, token=seat.tokens[0])
            except Refused as refused:
                return refused
    return None


def described(saved: SavedSeat, state: State, seat: int) -> SavedSeat:
    """Return `saved` with what a list of games shows of `state`."""
    status = state.status
    if status == "playing":
        status = "your_turn" if state.turn == state.players[seat].mark else "their_turn"
    opponent = state.players[1 - seat].name if len(state.players) == 2 else None
    due_at = None
    if state.turn and state.rules.is_correspondence and (clock := clock_in(state)):
        due_at = int(time.time()) + clock.left(0) // 1000
    return replace(
        saved,
        opponent=opponent,
        status=status,
        due_at=due_at,
        is_correspondence=state.rules.is_correspondence,
    )
