"""The host's end: answers hellos, and hands each guest's stream to the listener."""

import asyncio
import hmac
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from velha_net.aio import Tasks, in_background
from velha_net.relay import certificate
from velha_net.relay.brokers import Brokers
from velha_net.relay.connection import BrokerConnection
from velha_net.relay.packets import COOKIE_BYTES, Cipher, Kind, Packet
from velha_net.relay.probes import Probes
from velha_net.relay.stream import Stream
from velha_net.serving.entrance import Entrance, Keepalive
from velha_net.serving.listener import Listener
from velha_net.serving.ratelimit import Bucket, Rate
from velha_protocol.addresses import BrokerAddress, RelayAddress

# Answers to hellos, and TLS handshakes, come before the listener paces a guest. Each is larger than
# what asks for it, so at this rate they take up to 2 Mbit/s. A guest who is ignored tries again.
GREETINGS = Rate("greetings", burst=200, per_second=150)
MAX_REMEMBERED = 4096  # Stream names, and as many answered packets.
QUOTA_KEY = "relay"  # Guests cannot be told apart, so they share one address's limits.
KEEPALIVE = Keepalive(ping_after=20, drop_after=28)  # Guests ping sooner, so the host seldom does.

_TO_HOSTS = (Kind.PROBE, Kind.ARRIVAL, Kind.TWIN)


class RelayHost:
    def __init__(
        self,
        listener: Listener,
        key_file: Path,
        brokers: Sequence[BrokerAddress],
        on_broker: Callable[[str, bool], None],
    ) -> None:
        """`on_broker` is given a broker's name, and whether it has just been found or lost."""
        self._certificate, self._tls = certificate.load_host(key_file)
        self.address = RelayAddress(certificate.ticket_of(self._certificate), tuple(brokers))
        self._cipher = Cipher(self.address.ticket)
        self.brokers = Brokers(brokers, self._cipher.host_topic, self)
        self.has_twin = asyncio.Event()
        self._probes = Probes(certificate.shared_secret(key_file), self._publish, self._stand_down)
        self._on_broker = on_broker
        self._listener = listener
        self._tasks = Tasks()
        self._streams: dict[bytes, tuple[Stream, BrokerConnection]] = {}
        # Anyone on the broker can record a packet and publish it again. A cookie opens a stream
        # once: its name is remembered for as long as the secret that made the cookie is in use.
        self._cookie_secret = os.urandom(32)
        self._opened: set[bytes] = set()
        self._answered: dict[Packet, None] = {}
        self._greetings = Bucket(GREETINGS)

    async def run(self) -> None:
        async with in_background(self.brokers.run()):
            try:
                await asyncio.Event().wait()
            finally:
                await self._tasks.cancel()

    async def probe(self, broker: str) -> bool:
        """Whether a guest's message would reach this host through that broker just now."""
        connection = next((each for each in self.brokers.connected if each.name == broker), None)
        return connection is not None and await self._probes.is_delivering(connection)

    def broker_found(self, connection: BrokerConnection) -> None:
        if not self.has_twin.is_set():
            self._probes.arrive(connection)
            self._on_broker(connection.name, True)

    def broker_lost(self, connection: BrokerConnection) -> None:
        self._on_broker(connection.name, False)
        for stream, carrier in self._streams.values():
            if carrier is connection:
                stream.abort()

    def received(self, connection: BrokerConnection, payload: bytes) -> None:
        packet = self._cipher.open(self._cipher.host_topic, payload)
        if packet is None or self.has_twin.is_set():
            return
        name = packet.stream
        if packet.kind in _TO_HOSTS:
            if answer := self._probes.receive(connection, packet):
                self._answer_once(connection, answer)
        elif packet.kind is Kind.HELLO:
            welcome = self._cookie(name) + self._certificate
            self._answer_once(connection, Packet(Kind.WELCOME, name, packet.number, welcome))
        elif name in self._streams:
            self._streams[name][0].receive(packet)
        elif packet.kind is Kind.DATA:
            if not self._may_open(packet):
                self._answer_once(connection, Packet(Kind.RESET, name))
            elif not self._greetings.take():
                self._open(connection, packet)

    def _stand_down(self) -> None:
        """For good: this copy's games may be older than those that the guests are playing."""
        self.has_twin.set()
        for connection in self.brokers.connected:
            self.broker_lost(connection)

    def _cookie(self, name: bytes) -> bytes:
        return hmac.digest(self._cookie_secret, name, "sha256")[:COOKIE_BYTES]

    def _may_open(self, packet: Packet) -> bool:
        return (
            packet.number == 0
            and hmac.compare_digest(packet.data[:COOKIE_BYTES], self._cookie(packet.stream))
            and packet.stream not in self._opened
        )

    def _open(self, connection: BrokerConnection, first: Packet) -> None:
        self._opened.add(first.stream)
        if len(self._opened) >= MAX_REMEMBERED:
            self._cookie_secret, self._opened = os.urandom(32), set()
        stream = Stream(first.stream, partial(self._publish, connection))
        stream.receive(first._replace(data=first.data[COOKIE_BYTES:]))
        self._streams[first.stream] = stream, connection
        self._tasks.start(self._serve(first.stream, stream, connection.name))

    async def _serve(self, name: bytes, stream: Stream, broker: str) -> None:
        entrance = Entrance(broker=broker, keepalive=KEEPALIVE)

        async def accept() -> None:
            with suppress(OSError):  # A failed TLS handshake closes the socket, and so the stream.
                await self._listener.accept(stream.socket, QUOTA_KEY, self._tls, entrance)

        try:
            await asyncio.gather(accept(), stream.run())
        finally:
            del self._streams[name]

    def _answer_once(self, connection: BrokerConnection, answer: Packet) -> None:
        """Replayed packets must not make the host flood the broker."""
        key = answer._replace(data=b"")
        if key not in self._answered and not self._greetings.take():
            self._answered[key] = None
            self._publish(connection, answer)
        if len(self._answered) > MAX_REMEMBERED:
            del self._answered[next(iter(self._answered))]

    def _publish(self, connection: BrokerConnection, packet: Packet) -> None:
        is_own = packet.kind in _TO_HOSTS
        topic = self._cipher.host_topic if is_own else self._cipher.guest_topic(packet.stream)
        # A probe must not wait behind a large drawing, or asking for one could pause a game.
        connection.client.publish(self._cipher.seal(topic, packet), is_urgent=is_own)
