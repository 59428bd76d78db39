"""Giving up a saved seat from outside its room."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from velha_client.channel import Refused
from velha_client.session import Session
from velha_client.storage import history
from velha_client.storage.seats import SavedSeat
from velha_common.errors import Failure
from velha_protocol.replies import Code, GameSummary, Reason

SERVER_SECONDS = 5  # Long enough to get through a broker. The seat is dropped in any case.


class GameInPlay(Failure):
    """Leaving would have ended a game that the player was not asked about."""


async def leave(
    seat: SavedSeat, may_end_game: bool, on_result: Callable[[GameSummary], None]
) -> bool:
    """Leave the room, so that nobody waits in it. Return False if its server could not be told.

    `on_result` is given the room's last game, if the player's history did not have it yet.
    """
    if seat.hosting:
        return seat.hosting.is_local  # The server is this seat's own, and goes with it.
    is_told = False
    try:
        async with (
            asyncio.timeout(SERVER_SECONDS),
            Session(seat.server, ca_file=seat.ca_file) as session,
        ):
            state, mark = await session.resume(seat.room, seat.tokens[0]), session.mark
            if state.status == "playing" and not may_end_game:
                raise GameInPlay("A game has just begun in room {room}.", room=seat.room)
            await session.leave()
            is_told = True
            if len(state.players) == 2 and not history.has_ending(state):
                review = await session.replay(state.room, state.game)
                review = replace(review, summary=replace(review.summary, you=mark))
                on_result(review.summary)
                history.save(review, history.bot_in(state))
    except GameInPlay:
        raise
    except Refused as refused:
        is_gone = refused.code in (Code.BAD_TOKEN, Code.NO_SUCH_ROOM)
        return is_told or (is_gone and refused.reason != Reason.OTHER_GAME)
    except (Failure, TimeoutError):
        pass
    return is_told
