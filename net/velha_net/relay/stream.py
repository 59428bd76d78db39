"""One end of a byte stream that travels as numbered packets.

Duplicates are dropped and order is restored, but nothing is sent twice: a lost packet ends the
stream, and the client then reconnects and resumes, as it does after any dropped connection.
"""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress

from velha_net.aio import first_of
from velha_net.relay.packets import COOKIE_BYTES, SENT_DATA, Kind, Packet

WINDOW = 128  # Packets that may wait, for an earlier one or for a slow reader: 2 MiB at most.
GAP_SECONDS = 1.0  # How long a missing packet may trail a later one.
BYTES_PER_SECOND = 256 * 1024  # The broker may be a borrowed one, and has no way to push back.


class Stream:
    def __init__(self, name: bytes, publish: Callable[[Packet], None], cookie: bytes = b"") -> None:
        """Whatever is written to `socket` comes out of the other end's, after the `cookie`."""
        self.socket, self._inner = socket.socketpair()
        self._inner.setblocking(False)
        self._name = name
        self._publish = publish
        self._cookie = cookie
        self._sent = 0
        self._expected = 0
        self._waiting: dict[int, Packet] = {}
        self._has_arrived = asyncio.Event()
        self._is_aborted = asyncio.Event()

    def receive(self, packet: Packet) -> None:
        if packet.kind is Kind.RESET or packet.number >= self._expected + WINDOW:
            self.abort()
        elif packet.kind in (Kind.DATA, Kind.CLOSE) and packet.number >= self._expected:
            self._waiting.setdefault(packet.number, packet)
            self._has_arrived.set()

    def abort(self) -> None:
        self._is_aborted.set()

    async def run(self) -> None:
        """Carry bytes both ways until either end closes, or a packet is lost."""
        try:
            with suppress(OSError):  # A TimeoutError is one.
                await first_of(self._send_all(), self._deliver_all(), self._is_aborted.wait())
        finally:
            self._inner.close()
            self._publish(Packet(Kind.CLOSE, self._name, self._sent))

    async def _send_all(self) -> None:
        loop = asyncio.get_running_loop()
        while data := await loop.sock_recv(self._inner, SENT_DATA - COOKIE_BYTES):
            prefix = b"" if self._sent else self._cookie
            self._publish(Packet(Kind.DATA, self._name, self._sent, prefix + data))
            self._sent += 1
            await asyncio.sleep(len(data) / BYTES_PER_SECOND)

    async def _deliver_all(self) -> None:
        while True:
            if not self._waiting:
                self._has_arrived.clear()
                await self._has_arrived.wait()
            async with asyncio.timeout(GAP_SECONDS):
                while self._expected not in self._waiting:
                    self._has_arrived.clear()
                    await self._has_arrived.wait()
            packet = self._waiting.pop(self._expected)
            if packet.kind is Kind.CLOSE:
                return
            self._expected += 1
            await asyncio.get_running_loop().sock_sendall(self._inner, packet.data)
