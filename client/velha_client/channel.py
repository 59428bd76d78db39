"""A connection that recovers: it dials again, re-enters its room, and repeats the request."""

import asyncio
import dataclasses
import itertools
import random
import secrets
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from velha_common.errors import ConnectError, Failure
from velha_net.aio import in_background
from velha_net.dial import dial
from velha_net.discovery.search import find
from velha_net.interfaces import reach
from velha_protocol.addresses import Address, ServerAddress
from velha_protocol.codec import BadMessage, check_request, decode_reply, encode
from velha_protocol.limits import CLOSE_REPLACED, MAX_KEPT_CHAT
from velha_protocol.replies import (
    VARIANTS,
    Answer,
    Chat,
    Closing,
    Code,
    Entered,
    Joined,
    LiveGames,
    Ok,
    PauseCause,
    Reason,
    Refusal,
    Removed,
    State,
    TournamentState,
)
from velha_protocol.requests import (
    Action,
    Enter,
    Follow,
    Hint,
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
STEADY_SECONDS = 5.0  # A connection that ends sooner does not reset the back-off.

NEXT_GAME = Refusal(Code.STALE, "The tournament has gone on to your next game.")


@dataclass(frozen=True)
class Reconnecting:
    """The connection is down (`cause` is "link"), or the server cannot store moves ("server")."""

    cause: str
    is_closed_by_host: bool = False  # A `velha host` has stopped; it may be resumed later.
    is_host_away: bool = False  # The way to the host works, but their game is not there just now.
    needs_invite: bool = False  # The room is at a new address, which cannot prove it has the seat.

    @property
    def may_time_run(self) -> bool:
        """Whether the trouble may be at this end, so that the server is still counting."""
        return self.cause == "link" and not (self.is_closed_by_host or self.is_host_away)


@dataclass(frozen=True)
class Reconnected:
    """Play can go on."""


Event = State | Chat | Reconnecting | Reconnected
Update = Event | TournamentState | None  # None is the end.


class Refused(Failure):
    """The server said no. `code` is the protocol's error code."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__("{message}", message=refusal.message)
        self.code = refusal.code
        self.suggestion = refusal.suggestion
        self.retry_after = refusal.retry_after
        self.limit = refusal.limit
        self.reason = refusal.reason
        self.until = refusal.until


class SeatLost(Failure):
    """The session is over: its seat went to another connection, or its room is gone."""

    refused: Refused | None = None  # What the server said, if it took the seat away.
    is_replaced = False


def room_missing() -> SeatLost:
    return SeatLost(
        "The server at that address does not have your game. "
        "It may be another server, or have gone back to an older backup."
    )


def _replaced() -> SeatLost:
    lost = SeatLost("This seat was opened somewhere else, and continues there.")
    lost.is_replaced = True
    return lost


def _taken_away(refusal: Refusal) -> SeatLost:
    lost = SeatLost("{message}", message=refusal.message)
    lost.refused = Refused(refusal)
    return lost


def _not_let_back(refusal: Refusal) -> SeatLost:
    if refusal.code in (Code.BANNED, Code.SERVER_FULL, Code.UNKNOWN_VARIANT) or refusal.reason:
        return _taken_away(refusal)
    return _replaced() if refusal.code == Code.REPLACED else room_missing()


async def _retry_after(refusal: Refusal) -> None:
    await asyncio.sleep(min(10, max(0.01, refusal.retry_after or 1)) * random.uniform(1, 1.2))


def can_be_found_again(server: ServerAddress) -> bool:
    """Whether the server is of the kind that a search of the local network can find again."""
    return isinstance(server, Address) and not server.is_secure and reach(server.host) == "network"


def backoff(attempt: int) -> float:
    """Jitter keeps a restarted server's players from all coming back at once."""
    return min(LONGEST_DELAY, FIRST_DELAY * 2.0 ** min(attempt, 10)) * random.uniform(0.5, 1)


class Phase(Enum):
    """Leaving UP is reported as Reconnecting, and coming back to it as Reconnected.

    Phase     Event                                      Next
    UP        the server cannot store a request          STALLED, and the request is tried again
    STALLED   it answers one                             UP
    either    the connection closes                      DOWN, and requests wait
    DOWN      a new one is back in the room              UP
    any       the seat is lost, or the session closed    ENDED, with a `failure`
    """

    UP = auto()
    STALLED = auto()
    DOWN = auto()
    ENDED = auto()


class Channel:
    def __init__(
        self, server: ServerAddress, ca_file: Path | None, on_event: Callable[[Update], None]
    ) -> None:
        """`on_event` gets each event, and None when the channel has ended with `failure`."""
        self.joined: Joined | None = None
        self.entered: Entered | None = None  # A tournament, which then chooses the rooms.
        self.removal: Removed | None = None
        self.failure: Failure | None = None
        self.server = server
        self._ca_file = ca_file
        self._on_event = on_event
        self._phase = Phase.UP
        self._outage = Reconnecting("link")  # As it was last reported.
        self._phase_changed = asyncio.Event()
        self._session = secrets.token_urlsafe(6)
        self._queued_as: Quick | None = None
        self._kept_chat: deque[tuple[int, str]] = deque(maxlen=MAX_KEPT_CHAT)
        self._latest: Request | None = None
        self._ids = itertools.count(1)
        self._turn = asyncio.Lock()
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
        if isinstance(request, Hint):
            return await self._ask_aside(request), False
        asked_in = self.joined.room if self.joined else None
        async with self._turn:
            self._latest = request
            is_leaving = isinstance(request, Leave) and self._is_inside
            if self.joined is None:
                self._queued_as = request if isinstance(request, Quick) else None
            is_repeat = False
            while True:
                await self._until_connected()
                if is_leaving and not self._is_inside:
                    return Ok(), is_repeat
                if isinstance(request, Action) and not is_leaving and self._has_gone_on(asked_in):
                    return NEXT_GAME, False
                answer = await self._exchange(request)
                if answer is None and isinstance(request, Say):
                    raise Failure(
                        "The connection dropped, and that chat line may not have arrived."
                    )
                if answer and not await self._waited_out(request, answer):
                    if self._phase is Phase.STALLED:
                        self._become(Phase.UP)
                    if is_leaving and isinstance(answer, Ok):
                        self.joined = self.entered = None
                        self._kept_chat.clear()
                    return answer, is_repeat
                is_repeat = True

    @property
    def _is_inside(self) -> bool:
        return bool(self.joined or self.entered)

    def _has_gone_on(self, room: str | None) -> bool:
        """Each of a tournament's games is game 1, so the server cannot tell what is stale."""
        return bool(self.entered and self.joined and self.joined.room != room)

    async def _ask_aside(self, request: Hint) -> Answer:
        """The answer may be slow, and a move must not wait for it."""
        while True:
            await self._until_connected()
            if answer := await self._exchange(request):
                return answer

    async def _until_connected(self) -> None:
        while self._phase is Phase.DOWN:
            await self._phase_changed.wait()
        if self.failure:
            raise self.failure

    async def _exchange(self, request: Request) -> Answer | None:
        """Send once. None means that the connection dropped first."""
        request_id = next(self._ids)
        if isinstance(request, OrderedRequest):
            request = replace(request, session=self._session, attempt=request_id)
        answer: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
        self._awaited[request_id] = answer
        try:
            with suppress(ConnectionClosed):  # The reader notices too, and settles the answer.
                await self._connection.send(encode(replace(request, id=request_id)), text=True)
            return await answer
        finally:
            del self._awaited[request_id]

    async def _waited_out(self, request: Request, answer: Answer) -> bool:
        """Sleep through a passing refusal that the caller could do nothing about."""
        if not isinstance(answer, Refusal) or isinstance(request, Query):
            return False
        if answer.code == Code.UNAVAILABLE:
            if self._phase is Phase.UP:
                self._become(Phase.STALLED, Reconnecting("server"))
        elif answer.code != Code.RATE_LIMITED or not isinstance(request, Action):
            return False
        await _retry_after(answer)
        return True

    async def _stay_connected(self) -> None:
        attempt = 0
        try:
            while True:
                began = time.monotonic()
                self._become(Phase.DOWN, await self._receive_until_closed())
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
            try:
                async with asyncio.timeout(seconds):
                    self._connection = await dial(
                        self.server, self._ca_file, on_host_away=self._host_is_away
                    )
                return attempt
            except (ConnectError, TimeoutError) as error:
                step = error.step if isinstance(error, ConnectError) else None
                if step == "version":
                    raise
                if step != "host":
                    self._add_to_outage(is_host_away=False)  # The fault may be ours by now.

    async def _follow_host(self) -> None:
        """While the connection is down, look for the room at another address on this network."""
        while self._is_inside and can_be_found_again(self.server):
            await asyncio.sleep(SEARCH_PAUSE)
            if self.entered:
                found = await find(self.entered.tournament, self.entered.token)
            else:
                found = await find(self.joined.room, self.joined.token) if self.joined else None
            if found and found.is_trusted:
                self.server = found.server
            elif found and found.server != self.server:
                self._add_to_outage(needs_invite=True)

    async def _receive_until_closed(self) -> Reconnecting:
        entering = asyncio.create_task(self._reenter())
        is_closed_by_host = False
        try:
            while True:
                reply = decode_reply(await self._connection.recv())
                if isinstance(reply, Closing):
                    is_closed_by_host = reply.cause == PauseCause.HOST_STOPPED
                elif reply:  # A type that we do not know is ignored.
                    self._receive(reply)
        except ConnectionClosed as closed:
            if closed.rcvd and closed.rcvd.code == CLOSE_REPLACED:
                raise _replaced() from None
        except BadMessage as error:
            raise Failure("The server sent nonsense ({cause}).", cause=error) from error
        finally:
            entering.cancel()
        return Reconnecting("link", is_closed_by_host)

    async def _reenter(self) -> None:
        while self._phase is Phase.DOWN and (place := self.entered or self.joined):
            answer = await self._exchange(self._rejoin_request(place))
            if answer is None:
                return
            if not isinstance(answer, Refusal):
                break
            if answer.code in (Code.UNAVAILABLE, Code.RATE_LIMITED):
                await _retry_after(answer)
            elif isinstance(self._latest, Leave):
                # The leave was stored before the connection dropped.
                self.joined = self.entered = None
            elif answer.reason == Reason.OTHER_GAME:  # Ours may be resumed once that one is over.
                self._host_is_away()
                await asyncio.sleep(LONGEST_DELAY)
            else:
                self._end(_not_let_back(answer))
        if self._phase is Phase.DOWN:
            self._become(Phase.UP)

    def _rejoin_request(self, place: Entered | Joined) -> Request:
        if isinstance(place, Entered) and place.role == "player":
            return Enter(place.tournament, VARIANTS, token=place.token, rejoin=True)
        if isinstance(place, Entered):
            return Follow(place.tournament, place.token, True, VARIANTS)
        if self._queued_as and not isinstance(self._latest, Leave):
            return replace(self._queued_as, rejoin=True)
        if place.token:
            return Resume(place.room, place.token, VARIANTS, rejoin=True)
        return Watch(place.room, VARIANTS)

    def _receive(
        self, reply: Answer | State | Chat | Removed | TournamentState | LiveGames
    ) -> None:
        match reply:
            case LiveGames():
                return
            case TournamentState():
                self._on_event(reply)
                return
            case Removed():
                self.removal = reply
                return
            case Chat() if (reply.seq, reply.text) in self._kept_chat:
                return  # The room sends what it keeps at each return.
            case State() | Chat():
                if isinstance(reply, Chat) and reply.seq is not None:
                    self._kept_chat.append((reply.seq, reply.text))
                if isinstance(reply, State) and reply.status != "waiting":
                    self._queued_as = None
                self._on_event(reply)
                return
            case Refusal(code=Code.BANNED) if self.joined:
                raise _taken_away(reply)
            case Refusal(id=None) if self.entered:
                raise _taken_away(reply)
            case Entered():
                self.entered = reply
                self._become(Phase.UP)
            case Joined():
                self.joined, self.removal = reply, None
                self._become(Phase.UP)  # Before the state that follows, so events come in order.
        if (answer := self._awaited.get(reply.id)) and not answer.done():
            answer.set_result(reply)

    def _become(self, phase: Phase, outage: Reconnecting | None = None) -> None:
        before = self._phase
        if before is Phase.ENDED:
            return
        self._phase = phase
        self._phase_changed.set()
        self._phase_changed.clear()
        if phase in (Phase.DOWN, Phase.ENDED):
            for answer in self._awaited.values():
                if not answer.done():
                    answer.set_result(None)
        if outage and (before is Phase.UP or outage.is_closed_by_host):
            self._outage = outage
            self._on_event(outage)
        elif phase is Phase.UP and before is not Phase.UP:
            self._on_event(Reconnected())

    def _host_is_away(self) -> None:
        if not self._outage.is_closed_by_host:  # That says more.
            self._add_to_outage(is_host_away=True)

    def _add_to_outage(self, **news: bool) -> None:
        outage = dataclasses.replace(self._outage, cause="link", **news)
        if self._phase is Phase.DOWN and outage != self._outage:
            self._outage = outage
            self._on_event(outage)

    def _end(self, failure: Failure) -> None:
        if self._phase is not Phase.ENDED:
            self.failure = failure
            self._become(Phase.ENDED)
            self._supervisor.cancel()
            self._on_event(None)
