"""Every guess that a client makes. Servers up to a7f1d12 do not say why, so this says it for them.

What comes out reads as today's server would have put it, and the rest of the client never guesses.
"""

import re
from collections.abc import AsyncGenerator
from contextlib import suppress
from datetime import UTC, datetime

from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from velha_protocol.codec import decode_reply, encode
from velha_protocol.limits import HOST_CLOSED
from velha_protocol.replies import (
    Answer,
    Closing,
    Code,
    Joined,
    PauseCause,
    Reason,
    Refusal,
    RemovalCause,
    Removed,
    Reply,
    State,
)
from velha_protocol.requests import Create, Draw, Hint, Ping, Request, Undo

UNKNOWN = "unknown"  # In place of a cause that cannot be worked out.
OLD_SERVER = "old_server"
TOO_OLD = Refusal(
    Code.NOT_ALLOWED, "This server is too old for that. Ask its host to upgrade.", reason=OLD_SERVER
)

_PING = Ping(id="why")
_BAN_END = re.compile(r" until (.+) UTC")


def with_cause(refusal: Refusal, removal: Removed | None) -> Refusal:
    """Complete the refusal to re-enter a room, for a seat that was seen to be taken away."""
    is_unexplained = refusal.code == Code.BAD_TOKEN and not refusal.reason
    return replace(refusal, reason=removal.cause) if removal and is_unexplained else refusal


def unless_too_old(answer: Answer, request: Request) -> Answer:
    """An older server takes what it does not know for a malformed message."""
    is_new = isinstance(request, Draw | Hint | Undo) or (
        isinstance(request, Create) and request.bot == "hard"
    )
    is_unknown = isinstance(answer, Refusal) and answer.code == Code.BAD_MESSAGE
    return TOO_OLD if is_new and is_unknown else answer


class Interpreter:
    """One connection's messages."""

    def __init__(self) -> None:
        self._seat: int | None = None
        self._state: State | None = None
        self._was_told = False  # Of a removal from this room.

    async def read(self, connection: ClientConnection) -> AsyncGenerator[Reply, None]:
        """Yield each message of a known type. It ends by raising ConnectionClosed or BadMessage."""
        try:
            while True:
                reply = decode_reply(await connection.recv())
                replies = [reply] if reply else []
                if isinstance(reply, State) and self._shows_untold_removal(reply):
                    following = await _until_ping_is_answered(connection)
                    replies = [_removal(reply, following), reply, *following]
                for each in replies:
                    yield self._completed(each)
        except ConnectionClosed as closed:
            if closed.rcvd and closed.rcvd.reason == HOST_CLOSED:
                yield Closing(PauseCause.HOST_STOPPED)
            raise

    def _shows_untold_removal(self, state: State) -> bool:
        """A player who leaves gets no state, so one that shows it means that the host did it."""
        is_left = any(player.left for n, player in enumerate(state.players) if n == self._seat)
        return is_left and not self._was_told

    def _completed(self, reply: Reply) -> Reply:
        match reply:
            case Joined():
                self._seat, self._was_told = reply.seat, False
            case Removed():
                self._was_told = True
            case State():
                self._state = reply
            case Refusal(code=Code.BANNED, until=None):
                return replace(reply, until=_end_of_ban(reply))
            case Refusal(code=Code.NOT_ALLOWED, reason=None) if self._state:
                return replace(reply, reason=_why_not_allowed(self._state))
        return reply


async def _until_ping_is_answered(connection: ClientConnection) -> list[Reply]:
    """If a ban took the seat, the server says so before it answers again."""
    heard: list[Reply] = []
    with suppress(ConnectionClosed):
        await connection.send(encode(_PING), text=True)
        while getattr(reply := decode_reply(await connection.recv()), "id", None) != _PING.id:
            heard += [reply] if reply else []
    return heard


def _removal(state: State, following: list[Reply]) -> Removed:
    for reply in following:
        if isinstance(reply, Refusal) and reply.code == Code.BANNED:
            return Removed(state.room, RemovalCause.BANNED, _end_of_ban(reply))
    return Removed(state.room, UNKNOWN)


def _end_of_ban(refusal: Refusal) -> int | None:
    with suppress(ValueError):
        if end := _BAN_END.search(refusal.message):
            return int(datetime.fromisoformat(end[1]).replace(tzinfo=UTC).timestamp())
    return None


def _why_not_allowed(state: State) -> str:
    if any(player.left for player in state.players):
        return Reason.OPPONENT_LEFT
    if state.status == "over":
        return Reason.NOT_PLAYING
    is_paused = any(not player.online and player.claim_in_ms is None for player in state.players)
    return Reason.PAUSED if is_paused else UNKNOWN
