"""The host's end: answers hellos, and hands each guest's stream to the listener."""

import asyncio
import hmac
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from velha_protocol.addresses import BrokerAddress, RelayAddress
from velha_protocol.net.aio import Tasks, in_background
from velha_protocol.net.mqtt import MqttClient
from velha_protocol.net.relay import certificate
from velha_protocol.net.relay.brokers import Brokers
from velha_protocol.net.relay.packets import COOKIE_BYTES, Cipher, Kind, Packet
from velha_protocol.net.relay.stream import Stream
from velha_protocol.net.serving.connection import Keepalive
from velha_protocol.net.serving.listener import Listener

MAX_STREAMS = 64
MAX_REMEMBERED = 4096  # Stream names, and as many answered packets.
QUOTA_KEY = "relay"  # Guests cannot be told apart, so they share one address's limits.
KEEPALIVE = Keepalive(ping_after=20, drop_after=28)  # Guests ping sooner, so the host seldom does.


class RelayHost:
    def __init__(
        self,
        listener: Listener,
        key_file: Path,
        brokers: Sequence[BrokerAddress],
        on_cut_off: Callable[[], None],
    ) -> None:
        """`on_cut_off` is called when the last broker is lost, if any guest is here."""
        self._certificate, self._tls = certificate.load_host(key_file)
        self.address = RelayAddress(certificate.ticket_of(self._certificate), tuple(brokers))
        self._cipher = Cipher(self.address.ticket)
        self.brokers = Brokers(brokers, self._cipher.host_topic, self)
        self._on_cut_off = on_cut_off
        self._listener = listener
        self._tasks = Tasks()
        self._streams: dict[bytes, tuple[Stream, MqttClient]] = {}
        # Anyone on the broker can record a packet and publish it again. A cookie opens a stream
        # once: its name is remembered for as long as the secret that made the cookie is in use.
        self._cookie_secret = os.urandom(32)
        self._opened: set[bytes] = set()
        self._answered: dict[Packet, None] = {}

    async def run(self) -> None:
        async with in_background(self.brokers.run()):
            try:
                await asyncio.Event().wait()
            finally:
                await self._tasks.cancel()

    def broker_found(self, client: MqttClient) -> None:
        """It is for guests to speak first."""

    def received(self, client: MqttClient, payload: bytes) -> None:
        if (packet := self._cipher.open(self._cipher.host_topic, payload)) is None:
            return
        name = packet.stream
        if packet.kind is Kind.HELLO:
            welcome = self._cookie(name) + self._certificate
            self._answer_once(client, Packet(Kind.WELCOME, name, packet.number, welcome))
        elif name in self._streams:
            self._streams[name][0].receive(packet)
        elif self._may_open(packet):
            self._open(client, packet)
        elif packet.kind is Kind.DATA:
            self._answer_once(client, Packet(Kind.RESET, name))

    def _cookie(self, name: bytes) -> bytes:
        return hmac.digest(self._cookie_secret, name, "sha256")[:COOKIE_BYTES]

    def _may_open(self, packet: Packet) -> bool:
        return (
            (packet.kind, packet.number) == (Kind.DATA, 0)
            and hmac.compare_digest(packet.data[:COOKIE_BYTES], self._cookie(packet.stream))
            and packet.stream not in self._opened
            and len(self._streams) < MAX_STREAMS
        )

    def _open(self, client: MqttClient, first: Packet) -> None:
        self._opened.add(first.stream)
        if len(self._opened) >= MAX_REMEMBERED:
            self._cookie_secret, self._opened = os.urandom(32), set()
        stream = Stream(first.stream, partial(self._publish, client))
        stream.receive(first._replace(data=first.data[COOKIE_BYTES:]))
        self._streams[first.stream] = stream, client
        self._tasks.start(self._serve(first.stream, stream))

    async def _serve(self, name: bytes, stream: Stream) -> None:
        async def accept() -> None:
            with suppress(OSError):  # A failed TLS handshake closes the socket, and so the stream.
                await self._listener.accept(stream.socket, QUOTA_KEY, self._tls, KEEPALIVE)

        try:
            await asyncio.gather(accept(), stream.run())
        finally:
            del self._streams[name]

    def broker_lost(self, client: MqttClient) -> None:
        if self._streams and not self.brokers.connected:
            self._on_cut_off()
        for stream, _ in filter(lambda pair: pair[1] is client, self._streams.values()):
            stream.abort()

    def _answer_once(self, client: MqttClient, answer: Packet) -> None:
        """Replayed packets must not make the host flood the broker."""
        key = answer._replace(data=b"")
        if key not in self._answered:
            self._answered[key] = None
            self._publish(client, answer)
        if len(self._answered) > MAX_REMEMBERED:
            del self._answered[next(iter(self._answered))]

    def _publish(self, client: MqttClient, packet: Packet) -> None:
        client.publish(self._cipher.seal(self._cipher.guest_topic(packet.stream), packet))
