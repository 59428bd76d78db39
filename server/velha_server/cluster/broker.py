"""A connection to an MQTT broker that comes back by itself and never makes a caller wait."""

import asyncio
import logging
import secrets
import socket
import ssl
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

import aiomqtt

from velha_protocol.errors import Failure
from velha_protocol.net.mqtt import Client, Publication

MAX_QUEUED = 2000  # Urgent messages, and as many others. Past this the oldest go unsent.
BATCH = 64  # Messages sent together: the most that an urgent one waits behind.
RETRY_SECONDS = 1.0
KEEPALIVE_SECONDS = 5  # The broker sends the last will after one and a half of these.
TIMEOUT = 3.0

log = logging.getLogger("velha.mqtt")
_library_log = logging.Logger("velha.aiomqtt", logging.CRITICAL)  # It repeats what we report.


@dataclass(frozen=True)
class BrokerAddress:
    host: str
    port: int
    is_secure: bool
    username: str | None
    password: str | None = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> "BrokerAddress":
        with suppress(ValueError):
            url = urlsplit(text.strip())
            is_bare = url.path in ("", "/") and not url.query and not url.fragment
            if url.scheme in ("mqtt", "mqtts") and url.hostname and is_bare:
                is_secure = url.scheme == "mqtts"
                user, password = (part and unquote(part) for part in (url.username, url.password))
                port = url.port or (8883 if is_secure else 1883)
                return cls(url.hostname.encode("idna").decode(), port, is_secure, user, password)
        raise Failure(
            "--mqtt is not a URL like mqtt://USER:PASSWORD@HOST:PORT, or mqtts:// for TLS. "
            "Percent-encode any @ : / ? # in the password."
        )


@dataclass(frozen=True)
class Status:
    """A retained topic that says whether this node is connected."""

    topic: str
    online: bytes
    offline: bytes


class Broker:
    def __init__(self, address: BrokerAddress, status: Status) -> None:
        self.is_connected = False
        self._address = address
        self._status = status
        # The same on every connection, so that the broker drops one that was left half open.
        self._identifier = f"velha{secrets.token_hex(8)}"
        self._tls = ssl.create_default_context() if address.is_secure else None
        self._urgent: deque[Publication] = deque(maxlen=MAX_QUEUED)
        self._ordinary: deque[Publication] = deque(maxlen=MAX_QUEUED)
        self._has_mail = asyncio.Event()
        self._inbox: tuple[str, Callable[[bytes | None], None]] | None = None
        self._is_leaving = False

    def listen(self, topic: str, receive: Callable[[bytes | None], None]) -> None:
        """`receive` gets each payload, and None on every connection: messages may be missing."""
        self._inbox = (topic, receive)

    @property
    def backlog(self) -> int:
        return len(self._urgent) + len(self._ordinary)

    def publish(self, topic: str, payload: bytes, *, is_urgent: bool = False) -> None:
        """Urgent messages overtake the others, and are never dropped to make room for them."""
        if self.is_connected:
            (self._urgent if is_urgent else self._ordinary).append(Publication(topic, payload))
            self._has_mail.set()

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self._stay_connected())
        try:
            yield
        finally:
            self._is_leaving = True
            self._has_mail.set()
            await asyncio.wait([task], timeout=0.5 if self.is_connected else 0)
            task.cancel()
            await asyncio.wait([task], timeout=0.2)

    async def _stay_connected(self) -> None:
        is_reported = False
        while not self._is_leaving:
            try:
                async with self._new_client() as client:
                    is_reported = False
                    await self._converse(client)
            except* (aiomqtt.MqttError, OSError) as errors:
                if not is_reported:
                    log.warning("no MQTT broker (%s); games go on", errors.exceptions[0])
                is_reported = True
            self.is_connected = False
            self._urgent.clear()
            self._ordinary.clear()
            await asyncio.sleep(0 if self._is_leaving else RETRY_SECONDS)

    def _new_client(self) -> Client:
        address, deliver = self._address, self._deliver

        class Doorstep(asyncio.Queue[aiomqtt.Message]):
            """Keeps nothing. Through a queue, each message would take three turns of the loop."""

            def put_nowait(self, item: aiomqtt.Message) -> None:
                deliver(item)

        return Client(
            address.host,
            address.port,
            identifier=self._identifier,
            username=address.username,
            password=address.password,
            tls_context=self._tls,
            will=aiomqtt.Will(self._status.topic, self._status.offline, qos=1, retain=True),
            keepalive=KEEPALIVE_SECONDS,
            timeout=TIMEOUT,
            queue_type=Doorstep,
            # Nagle's algorithm would hold each hint back for some 40 ms.
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
            logger=_library_log,
        )

    async def _converse(self, client: Client) -> None:
        await client.subscribe(self._status.topic)
        if self._inbox:
            await client.subscribe(self._inbox[0])
            self._inbox[1](None)
        self.is_connected = True
        await client.publish(*self._status_publication(self._status.online))
        log.info("connected to the MQTT broker")
        async with asyncio.TaskGroup() as group:
            # No message comes this way, but a lost connection raises here.
            watching = group.create_task(anext(client.messages))
            await self._send(client)
            await client.publish(*self._status_publication(self._status.offline))
            watching.cancel()

    def _status_publication(self, payload: bytes) -> Publication:
        return Publication(self._status.topic, payload, qos=1, retain=True)

    def _deliver(self, message: aiomqtt.Message) -> None:
        if message.topic.value != self._status.topic:
            if self._inbox:
                self._inbox[1](message.payload)
        elif message.payload == self._status.offline and self.is_connected and not self._is_leaving:
            # The late will of an earlier process with this name, whose machine went silent.
            self._urgent.append(self._status_publication(self._status.online))
            self._has_mail.set()

    async def _send(self, client: Client) -> None:
        while self.backlog or not self._is_leaving:
            if count := min(BATCH, self.backlog):
                publications = [(self._urgent or self._ordinary).popleft() for _ in range(count)]
                await client.publish_all(publications)
            else:
                self._has_mail.clear()
                await self._has_mail.wait()
