"""A connection that recovers: it dials again, re-enters its room, and repeats the request."""

import asyncio
import itertools
import random
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from velha_protocol.addresses import Address, ServerAddress
from velha_protocol.codec import BadMessage, check_request, decode_reply, encode
from velha_protocol.errors import ConnectError, Failure
from velha_protocol.limits import CLOSE_REPLACED, HOST_CLOSED
from velha_protocol.net.aio import in_background
from velha_protocol.net.dial import dial
from velha_protocol.net.discovery.search import find
from velha_protocol.net.interfaces import reach
from velha_protocol.replies import Answer, Chat, Code, Joined, Ok, Refusal, State
from velha_protocol.requests import (
    Action,
    Leave,
    OrderedRequest,
    Query,
    Quick,
    Request,
    Resume,
    Say,
    Watch,
)

FIRST_DELAY = 0.1
LONGEST_DELAY = 3.0  # A clock may be running by the time the server is back.
SEARCH_PAUSE = 2.0
STEADY_SECONDS = 5.0  # A link that ends sooner than this does not reset the back-off.


@dataclass(frozen=True)
class Reconnecting:
    """The link is down (`cause` is "link"), or the server cannot store moves ("server")."""

    cause: str
    is_closed_by_host: bool = False  # A `velha host` has stopped; it may be resumed later.


@dataclass(frozen=True)
class Reconnected:
    """Play can go on."""


Event = State | Chat | Reconnecting | Reconnected


class Refused(Failure):
    """The server said no. `code` is the protocol's error code."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__("{message}", message=refusal.message)
        self.code = refusal.code
        self.suggestion = refusal.suggestion
        self.retry_after = refusal.retry_after


class SeatLost(Failure):
    """The session is over: its seat went to another connection, or its room is gone."""


def room_missing() -> SeatLost:
    return SeatLost("The server at that address does not have your game. It may be another server.")


def _replaced() -> SeatLost:
    return SeatLost("This seat was opened somewhere else, and continues there.")


async def _retry_after(refusal: Refusal) -> None:
    await asyncio.sleep(min(10, max(0.01, refusal.retry_after or 1)) * random.uniform(1, 1.2))


def can_be_found_again(server: ServerAddress) -> bool:
    """Whether the server is of the kind that a search of the local network can find again."""
    return isinstance(server, Address) and not server.is_secure and reach(server.host) == "network"


def backoff(attempt: int) -> float:
    """Jitter keeps a restarted server's players from all coming back at once."""
    return min(LONGEST_DELAY, FIRST_DELAY * 2.0 ** min(attempt, 10)) * random.uniform(0.5, 1)


class Channel:
    def __init__(
        self, server: ServerAddress, ca_file: Path | None, on_event: Callable[[Event | None], None]
    ) -> None:
        """`on_event` gets each event, and None when the channel has ended with `failure`."""
        self.joined: Joined | None = None
        self.failure: Failure | None = None
        self.server = server
        self._ca_file = ca_file
        self._on_event = on_event
        self._session = secrets.token_urlsafe(6)
        self._queued_as: Quick | None = None
        self._ids = itertools.count(1)
        self._turn = asyncio.Lock()
        self._is_ready = asyncio.Event()
        self._is_in_outage = False
        self._is_leaving = False
        self._is_removed = False
        self._awaited: dict[int | str | None, asyncio.Future[Answer | None]] = {}
        self._connection: ClientConnection
        self._supervisor: asyncio.Task[None]

    async def open(self) -> None:
        self._connection = await dial(self.server, self._ca_file)
        self._supervisor = asyncio.create_task(self._stay_connected())

    async def close(self) -> None:
        self._end(Failure("The session is closed."))
        await asyncio.wait([self._supervisor])
        await self._connection.close()

    async def ask(self, request: Request) -> tuple[Answer, bool]:
        """Return the answer, and whether the request had to be sent more than once."""
        try:
            check_request(request)
        except BadMessage as error:
            return Refusal(Code.BAD_MESSAGE, str(error)), False
        async with self._turn:
            self._is_leaving = isinstance(request, Leave) and self.joined is not None
            if self.joined is None:
                self._queued_as = request if isinstance(request, Quick) else None
            is_repeat = False
            while True:
                await self._is_ready.wait()
                if self.failure:
                    raise self.failure
                if self._is_leaving and not self.joined:
                    return Ok(), is_repeat
                answer = await self._exchange(request)
                if answer is None and isinstance(request, Say):
                    raise Failure("The link dropped, and that chat line may not have arrived.")
                if answer and not await self._waited_out(request, answer):
                    self._recovered()
                    if self._is_leaving and isinstance(answer, Ok):
                        self.joined = None
                    return answer, is_repeat
                is_repeat = True

    async def _exchange(self, request: Request) -> Answer | None:
        """Send once. None means that the link dropped first."""
        request_id = next(self._ids)
        if isinstance(request, OrderedRequest):
            request = replace(request, session=self._session, attempt=request_id)
        answer: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
        self._awaited[request_id] = answer
        try:
            await self._connection.send(encode(replace(request, id=request_id)), text=True)
            return await answer
        except ConnectionClosed:
            if not self.failure:
                self._is_ready.clear()
            return None
        finally:
            del self._awaited[request_id]

    async def _waited_out(self, request: Request, answer: Answer) -> bool:
        """Sleep through a passing refusal that the caller could do nothing about."""
        if not isinstance(answer, Refusal) or isinstance(request, Query):
            return False
        if answer.code == Code.UNAVAILABLE:
            self._report_outage("server")
        elif answer.code != Code.RATE_LIMITED or not isinstance(request, Action):
            return False
        await _retry_after(answer)
        return True

    async def _stay_connected(self) -> None:
        attempt = 0
        try:
            while True:
                began = time.monotonic()
                reason = await self._receive_until_closed()
                self._report_outage("link", is_closed_by_host=reason == HOST_CLOSED)
                if time.monotonic() - began > STEADY_SECONDS:
                    attempt = 0
                async with in_background(self._follow_host()):
                    attempt = await self._redial(attempt)
        except Failure as failure:
            self._end(failure)
        except Exception as error:  # A bug here must not leave callers waiting for ever.
            self._end(Failure("The connection failed ({cause}).", cause=repr(error)))
            raise

    async def _redial(self, attempt: int) -> int:
        while True:
            await asyncio.sleep(backoff(attempt))
            attempt += 1
            # A short timeout at first: a balancer may have picked a frozen node this time.
            # A relay is slower, and has limits of its own.
            seconds = 1 + attempt if isinstance(self.server, Address) else None
            with suppress(ConnectError, TimeoutError):
                async with asyncio.timeout(seconds):
                    self._connection = await dial(self.server, self._ca_file, is_patient=True)
                return attempt

    async def _follow_host(self) -> None:
        """While the link is down, look for the room at another address on this network."""
        while self.joined and can_be_found_again(self.server):
            await asyncio.sleep(SEARCH_PAUSE)
            if self.joined and (found := await find(self.joined.room)):
                self.server = found

    async def _receive_until_closed(self) -> str | None:
        """Return the reason that the server gave for closing, if it gave one."""
        entering = asyncio.create_task(self._reenter())
        try:
            while True:
                self._receive(await self._connection.recv())
        except ConnectionClosed as closed:
            if closed.rcvd and closed.rcvd.code == CLOSE_REPLACED:
                raise _replaced() from None
            self._is_ready.clear()
            return closed.rcvd.reason if closed.rcvd else None
        except BadMessage as error:
            raise Failure("The server sent nonsense ({cause}).", cause=error) from error
        finally:
            entering.cancel()
            self._drop_awaited()

    async def _reenter(self) -> None:
        while self.joined:
            answer = await self._exchange(self._rejoin_request(self.joined))
            if answer is None:
                return
            if not isinstance(answer, Refusal):
                break
            if answer.code in (Code.UNAVAILABLE, Code.RATE_LIMITED):
                await _retry_after(answer)
            elif self._is_leaving:
                self.joined = None  # The leave was stored before the link dropped.
            elif self._is_removed:
                self._end(
                    SeatLost("The server's host has closed this room, or taken your seat away.")
                )
                return
            else:
                self._end(_replaced() if answer.code == Code.REPLACED else room_missing())
                return
        self._recovered()
        self._is_ready.set()

    def _rejoin_request(self, joined: Joined) -> Request:
        if self._queued_as and not self._is_leaving:
            return replace(self._queued_as, rejoin=True)
        return (
            Resume(joined.room, joined.token, rejoin=True) if joined.token else Watch(joined.room)
        )

    def _receive(self, message: str | bytes) -> None:
        reply = decode_reply(message)
        if isinstance(reply, State) and reply.status != "waiting":
            self._queued_as = None
        if isinstance(reply, State) and self.joined:
            # A player who leaves gets no state, so one that shows it means that the host did it.
            self._is_removed = any(
                p.left for n, p in enumerate(reply.players) if n == self.joined.seat
            )
        if isinstance(reply, Refusal) and reply.code == Code.BANNED and self.joined:
            raise SeatLost("{message}", message=reply.message)
        if isinstance(reply, State | Chat):
            self._on_event(reply)
        elif reply and (answer := self._awaited.get(reply.id)) and not answer.done():
            answer.set_result(reply)
        if isinstance(reply, Joined):
            self.joined = reply
            self._recovered()  # Before the state that follows, so that events come in order.

    def _report_outage(self, cause: str, is_closed_by_host: bool = False) -> None:
        if not self._is_in_outage or is_closed_by_host:
            self._is_in_outage = True
            self._on_event(Reconnecting(cause, is_closed_by_host))

    def _recovered(self) -> None:
        if self._is_in_outage and not self.failure:
            self._is_in_outage = False
            self._on_event(Reconnected())

    def _drop_awaited(self) -> None:
        for answer in self._awaited.values():
            if not answer.done():
                answer.set_result(None)

    def _end(self, failure: Failure) -> None:
        if self.failure is None:
            self.failure = failure
            self._supervisor.cancel()
            self._is_ready.set()
            self._on_event(None)
