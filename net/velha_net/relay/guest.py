"""The guest's end: finds the host on a broker, checks that it is the host, and opens a stream."""

import asyncio
import itertools
import os
import ssl
from collections.abc import Callable, Collection
from contextlib import suppress

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import WebSocketException

from velha_common.errors import ConnectError
from velha_net.aio import Tasks, in_background
from velha_net.dialing.upgrade import upgrade
from velha_net.relay import certificate
from velha_net.relay.brokers import Brokers
from velha_net.relay.connection import BrokerConnection
from velha_net.relay.packets import COOKIE_BYTES, STREAM_NAME_BYTES, Cipher, Kind, Packet
from velha_net.relay.stream import Stream
from velha_protocol.addresses import Address, RelayAddress

HELLO_WAITS = (1.0, 2.0, 3.0)  # Seconds after each hello.
# A guest who reconnects keeps one connection to the broker open, rather than making many.
PATIENT_WAITS = (1.0, 2.0, 3.0, *[5.0] * 24)
AWAY_AFTER_TRIES = 2
OPEN_TIMEOUT = 10.0
# An idle game makes ten publishes a minute, and a dead relay is noticed within 28 seconds.
PING_INTERVAL = 12.0
PING_TIMEOUT = 15.0

_carriers = Tasks()  # Each outlives `dial`, and ends when its connection closes.


async def dial(server: RelayAddress, on_host_away: Callable[[], None] | None) -> ClientConnection:
    """With `on_host_away`, call it if the host is silent, and wait much longer for their return."""
    failed: dict[str, ConnectError] = {}  # Brokers that carried a welcome, and then nothing more.
    while True:
        guest = _Guest(server, avoided=failed.keys())
        try:
            return await _connect(guest, None if failed else on_host_away)
        except ConnectError as error:
            if error.step == "upgrade" and guest.connection:
                failed[guest.connection.name] = error
                if len(failed) < len(set(map(str, server.brokers))):
                    continue
            if failed and not guest.connection:  # The other brokers did not even reach the host.
                raise next(iter(failed.values())) from error
            raise


async def _connect(guest: "_Guest", on_host_away: Callable[[], None] | None) -> ClientConnection:
    _carriers.start(guest.carry())
    try:
        stream, host_certificate = await guest.open(on_host_away)
        return await upgrade(
            Address("relay", 443, is_secure=True),
            sock=stream.socket,
            ssl=certificate.guest_context(host_certificate),
            open_timeout=OPEN_TIMEOUT,
            ping_interval=PING_INTERVAL,
            ping_timeout=PING_TIMEOUT,
        )
    except BaseException as error:
        guest.abort()
        if isinstance(error, ssl.SSLCertVerificationError):
            raise _impostor() from error
        if not isinstance(error, OSError | WebSocketException):
            raise
        raise ConnectError(
            "The host answered, but the connection failed ({cause}). Try again in a moment.",
            step="upgrade",
            cause=str(error) or type(error).__name__,
        ) from error


class _Guest:
    def __init__(self, server: RelayAddress, avoided: Collection[str] = ()) -> None:
        self.connection: BrokerConnection | None = None  # The broker that the stream goes through.
        self._avoided = avoided
        self._ticket = server.ticket
        self._name = os.urandom(STREAM_NAME_BYTES)
        self._cipher = Cipher(server.ticket)
        self._topic = self._cipher.guest_topic(self._name)
        self._brokers = Brokers(server.brokers, self._topic, self)
        self._hellos = itertools.count()
        self._has_met_impostor = False
        self._is_decided = asyncio.Event()  # Whether there is a stream, or never will be.
        self._stream: Stream | None = None
        self._certificate = b""

    async def carry(self) -> None:
        async with in_background(self._brokers.run()):
            await self._is_decided.wait()
            if self._stream:
                await self._stream.run()

    async def open(self, on_host_away: Callable[[], None] | None) -> tuple[Stream, bytes]:
        waits = PATIENT_WAITS if on_host_away else HELLO_WAITS
        for tries, seconds in enumerate(waits, 1):
            await self._brokers.wait_connected()
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._is_decided.wait()
            if self._stream:
                return self._stream, self._certificate
            if on_host_away and tries >= AWAY_AFTER_TRIES and self._brokers.connected:
                on_host_away()
            for connection in self._brokers.connected:
                self._say_hello(connection)
        if self._has_met_impostor:
            raise _impostor()
        raise ConnectError(
            "The host is not there. Ask them to open the game again, with `velha resume`, "
            "and check that you have their latest invite.",
            step="host",
        )

    def abort(self) -> None:
        self._is_decided.set()
        if self._stream:
            self._stream.abort()

    def broker_found(self, connection: BrokerConnection) -> None:
        self._say_hello(connection)

    def _say_hello(self, connection: BrokerConnection) -> None:
        if not self._is_decided.is_set() and connection.name not in self._avoided:
            self._publish(connection, Packet(Kind.HELLO, self._name, next(self._hellos)))

    def received(self, connection: BrokerConnection, payload: bytes) -> None:
        if (packet := self._cipher.open(self._topic, payload)) is None:
            return
        if packet.kind is not Kind.WELCOME:
            if self._stream:
                self._stream.receive(packet)
        elif certificate.ticket_of(packet.data[COOKIE_BYTES:]) != self._ticket:
            self._has_met_impostor = True  # The true host may yet answer too.
        elif not self._is_decided.is_set():
            cookie, self._certificate = packet.data[:COOKIE_BYTES], packet.data[COOKIE_BYTES:]
            self._stream = Stream(self._name, lambda sent: self._publish(connection, sent), cookie)
            self.connection = connection
            self._is_decided.set()

    def broker_lost(self, connection: BrokerConnection) -> None:
        if connection is self.connection:
            self.abort()

    def _publish(self, connection: BrokerConnection, packet: Packet) -> None:
        connection.client.publish(self._cipher.seal(self._cipher.host_topic, packet))


def _impostor() -> ConnectError:
    return ConnectError(
        "That is not the host who made this invite, so nothing was sent. Someone else who has "
        "the invite answered. Ask the host for a new one, and keep it between you.",
        step="tls",
    )
