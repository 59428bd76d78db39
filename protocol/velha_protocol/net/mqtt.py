"""An MQTT client that reconnects by itself and never makes its caller wait.

aiomqtt runs on a thread with a standard event loop of its own. When a broker dies, it can hand its
loop a socket that is already closed, whose number on the server's loop may by then be a player's.
"""

import asyncio
import logging
import math
import secrets
import socket
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple, Protocol

import aiomqtt

from velha_protocol.addresses import BrokerAddress
from velha_protocol.net.aio import DaemonThreads, first_of
from velha_protocol.net.dialing.tcp import tls_context

MAX_QUEUED = 2000  # Urgent messages, as many others, and as many incoming. The oldest give way.
MAX_BURST = 50_000  # aiomqtt reads faster than it hands over. Past this, it drops the newest.
BATCH = 32  # Messages sent together: the most that an urgent one waits behind.
RETRY_SECONDS = 1.0
KEEPALIVE_SECONDS = 5  # The broker sends the last will after one and a half of these.
TIMEOUT = 3.0
SUBSCRIPTION_REFUSED = "it refused the subscription"

_silent = logging.Logger("velha.aiomqtt", logging.CRITICAL)  # Its errors reach us as exceptions.


class Publication(NamedTuple):
    topic: str
    payload: bytes
    qos: int = 0
    retain: bool = False


class Events(Protocol):
    """What becomes of a client. These are called on the loop that made it."""

    def connected(self) -> None:
        """It has subscribed to its topics."""

    def disconnected(self, cause: str) -> None:
        """It has lost the broker, or another try to connect has failed."""

    def received(self, topic: str, payload: bytes) -> None: ...


class MqttClient:
    def __init__(
        self,
        broker: BrokerAddress,
        topics: Sequence[str],
        events: Events,
        will: Publication | None = None,
        **options: Any,
    ) -> None:
        """It connects in `running`. `options` are passed to `aiomqtt.Client`."""
        self.is_connected = False
        self._broker = broker
        self._topics = topics
        self._events = events
        self._will = will
        self._options: dict[str, Any] = {
            "keepalive": KEEPALIVE_SECONDS,
            "timeout": TIMEOUT,
            **options,
        }
        # The same on every connection, so that the broker drops one that was left half open.
        self._identifier = f"velha{secrets.token_hex(8)}"
        self._urgent: deque[Publication] = deque(maxlen=MAX_QUEUED)
        self._ordinary: deque[Publication] = deque(maxlen=MAX_QUEUED)
        self._incoming: deque[aiomqtt.Message] = deque(maxlen=MAX_QUEUED)
        self._has_work = asyncio.Event()
        self._is_stopping = False
        self._caller = asyncio.get_running_loop()
        self._loop = asyncio.SelectorEventLoop()
        self._loop.set_default_executor(DaemonThreads())  # aiomqtt dials in a blocking call.
        self._loop.set_exception_handler(lambda *_: None)  # A timeout notices those closed sockets.

    @property
    def backlog(self) -> int:
        return len(self._urgent) + len(self._ordinary)

    def publish(self, publication: Publication, *, is_urgent: bool = False) -> None:
        """Urgent messages overtake the others, and are never dropped to make room for them."""
        if self.is_connected:
            (self._urgent if is_urgent else self._ordinary).append(publication)
            if not self._has_work.is_set():
                self._loop.call_soon_threadsafe(self._has_work.set)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """On the way out, what is queued gets half a second to leave."""
        stopped: Future[None] = Future()
        stopped.set_running_or_notify_cancel()
        threading.Thread(target=self._run_loop, args=[stopped], daemon=True).start()
        try:
            yield
        finally:
            was_connected, self._is_stopping = self.is_connected, True
            with suppress(RuntimeError, TimeoutError):  # The thread may have ended already.
                self._loop.call_soon_threadsafe(self._has_work.set)
                async with asyncio.timeout(0.5 if was_connected else 0):
                    await asyncio.wrap_future(stopped)

    def _deliver(self) -> None:
        if self._incoming and not self._is_stopping:
            message = self._incoming.popleft()
            self._events.received(message.topic.value, message.payload)

    # The rest runs on the client's own thread.

    def _run_loop(self, stopped: Future[None]) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._stay_connected())
        stopped.set_result(None)

    async def _stay_connected(self) -> None:
        while not self._is_stopping:
            try:
                async with self._new_client() as client:
                    for topic in self._topics:
                        if (await client.subscribe(topic))[0] not in (0, 1, 2):  # The QoS granted.
                            raise aiomqtt.MqttError(SUBSCRIPTION_REFUSED)
                    self.is_connected = True
                    self._report(self._events.connected)
                    await first_of(self._send(client), self._receive(client))
            except (aiomqtt.MqttError, OSError) as error:
                self.is_connected = False
                self._urgent.clear()
                self._ordinary.clear()
                self._report(self._events.disconnected, str(error) or "Operation timed out")
                await asyncio.sleep(RETRY_SECONDS)
        self.is_connected = False

    def _new_client(self) -> aiomqtt.Client:
        return aiomqtt.Client(
            self._broker.host,
            self._broker.port,
            identifier=self._identifier,
            username=self._broker.username,
            password=self._broker.password,
            tls_context=tls_context(None) if self._broker.is_secure else None,
            will=self._will and aiomqtt.Will(*self._will),
            transport="websockets" if self._broker.path else "tcp",
            websocket_path=self._broker.path or None,
            max_queued_incoming_messages=MAX_BURST,
            # Nagle's algorithm would hold each message back for some 40 ms.
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
            logger=_silent,
            **self._options,
        )

    async def _receive(self, client: aiomqtt.Client) -> None:
        async for message in client.messages:
            is_full = len(self._incoming) == MAX_QUEUED
            self._incoming.append(message)
            if not is_full:
                self._report(self._deliver)

    async def _send(self, client: aiomqtt.Client) -> None:
        while self.backlog or not self._is_stopping:
            self._has_work.clear()
            if count := min(BATCH, self.backlog):
                batch = [(self._urgent or self._ordinary).popleft() for _ in range(count)]
                # One timer for the batch: a timeout of its own would cost each message a task.
                async with asyncio.timeout(client.timeout):
                    await asyncio.gather(*(client.publish(*it, timeout=math.inf) for it in batch))
            elif not self._is_stopping:
                await self._has_work.wait()

    def _report(self, callback: Callable[..., None], *arguments: object) -> None:
        if not self._is_stopping:
            with suppress(RuntimeError):  # The caller's loop has closed.
                self._caller.call_soon_threadsafe(callback, *arguments)
