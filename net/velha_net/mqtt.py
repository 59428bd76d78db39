"""An MQTT client that reconnects by itself and never makes its caller wait.

aiomqtt runs on a thread with a standard event loop of its own. When a broker dies, it can hand its
loop a socket that is already closed, whose number on the server's loop may by then be a player's.

It speaks MQTT 5 where it can, since only then can it tell the broker to hold back large messages.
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
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any, NamedTuple, Protocol

import aiomqtt
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties, VariableByteIntegers

from velha_net.aio import DaemonThreads, first_of
from velha_net.dialing.tcp import tls_context
from velha_protocol.addresses import BUILT_IN_BROKER, BrokerAddress

MAX_QUEUED = 2000  # Urgent messages, as many others, and as many incoming. The oldest give way.
MAX_BURST = 50_000  # aiomqtt reads faster than it hands over. Past this, it drops the newest.
MAX_PACKET_BYTES = 1024 * 1024  # Incoming, with its topic and headers.
BATCH = 32  # Messages sent together: the most that an urgent one waits behind.
RETRY_SECONDS = 1.0
KEEPALIVE_SECONDS = 5  # The broker sends the last will after one and a half of these.
TIMEOUT = 3.0
SUBSCRIPTION_REFUSED = "it refused the subscription"
TIMED_OUT = "Operation timed out"  # As aiomqtt says it.
UNSUPPORTED_VERSION = 132  # The reason code of a CONNACK.

_silent = logging.Logger("velha.aiomqtt", logging.CRITICAL)  # Its errors reach us as exceptions.
# From these brokers, silence is an outage. From any other, it may be a refusal of MQTT 5.
_known_to_speak_5 = set(map(BrokerAddress.parse, BUILT_IN_BROKER.split()))
_unpack_strictly: Callable[[Properties, bytes], tuple[Properties, int]] = Properties.unpack


def _unpack_or_skip(properties: Properties, buffer: bytes) -> tuple[Properties, int]:
    try:
        return _unpack_strictly(properties, buffer)
    except Exception:  # It raises several kinds, and we read no property.
        length, prefix_length = VariableByteIntegers.decode(buffer)  # type: ignore[no-untyped-call]
        return properties, prefix_length + length


# paho-mqtt drops the connection over a property that it dislikes, even a legal one such as text
# with U+FEFF, and has no setting for that. Anyone could cut us off with one small message.
Properties.unpack = _unpack_or_skip  # type: ignore[method-assign]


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
        max_packet_bytes: int = MAX_PACKET_BYTES,
        **options: Any,
    ) -> None:
        """It connects in `running`. `options` are passed to `aiomqtt.Client`."""
        self.is_connected = False
        self._broker = broker
        self._topics = topics
        self._events = events
        self._will = will
        self._max_packet_bytes = max_packet_bytes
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
                async with AsyncExitStack() as stack:
                    client = await self._connect(stack)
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
                self._report(self._events.disconnected, str(error) or TIMED_OUT)
                await asyncio.sleep(RETRY_SECONDS)
        self.is_connected = False

    async def _connect(self, stack: AsyncExitStack) -> aiomqtt.Client:
        properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        properties.MaximumPacketSize = self._max_packet_bytes
        client = self._new_client(aiomqtt.ProtocolVersion.V5, properties)
        is_known, timeout = self._broker in _known_to_speak_5, client.timeout
        client.timeout = timeout if is_known else TIMEOUT  # This leaves time for a second try.
        try:
            await stack.enter_async_context(client)
        except aiomqtt.MqttError as error:
            is_refused = (
                isinstance(error, aiomqtt.MqttCodeError) and error.rc == UNSUPPORTED_VERSION
            )
            # Some brokers refuse by hanging up, which aiomqtt reports as a timeout.
            if not (is_refused or (str(error) == TIMED_OUT and not is_known)):
                raise
            return await stack.enter_async_context(self._new_client(aiomqtt.ProtocolVersion.V311))
        _known_to_speak_5.add(self._broker)
        client.timeout = timeout
        return client

    def _new_client(
        self, version: aiomqtt.ProtocolVersion, properties: Properties | None = None
    ) -> aiomqtt.Client:
        return aiomqtt.Client(
            self._broker.host,
            self._broker.port,
            protocol=version,
            properties=properties,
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
