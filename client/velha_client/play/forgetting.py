"""Giving up a saved seat from outside its room."""

import asyncio
from contextlib import suppress
from pathlib import Path

from velha_client.channel import Refused
from velha_client.session import Session
from velha_client.storage.seats import SavedSeat
from velha_common.errors import Failure
from velha_protocol.replies import Code, Reason

LEAVE_SECONDS = 5  # Long enough to get through a broker. The seat is dropped in any case.


async def leave(seat: SavedSeat, ca_file: str | Path | None) -> bool:
    """Leave the room, so that nobody waits in it. Return False if its server could not be told."""
    if seat.hosting:
        return seat.hosting.is_local  # The server is this seat's own, and goes with it.
    with suppress(Failure, TimeoutError):
        async with asyncio.timeout(LEAVE_SECONDS), Session(seat.server, ca_file=ca_file) as session:
            try:
                await session.resume(seat.room, seat.tokens[0])
            except Refused as refused:
                is_gone = refused.code in (Code.BAD_TOKEN, Code.NO_SUCH_ROOM)
                return is_gone and refused.reason != Reason.OTHER_GAME
            await session.leave()
            return True
    return False
