"""Shares out the bandwidth of a link or a relay.

All their connections leave this machine in one TCP stream, where a move or a probe would wait
behind whatever visitors had asked for. So the waiting is done here, where the order can be chosen.
Bytes leave no faster than a home's uplink carries them. Each role that has something to send gets
an equal share, and its connections share that equally. This is self-clocked fair queueing.
"""

import asyncio
import heapq
import itertools
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple, cast

from velha_net.serving import sockets
from velha_net.serving.ratelimit import Throttle
from velha_net.serving.role import Role

SLICE_BYTES = 3500  # With its TLS record, it fits one of a relay's packets.
OVERHEAD_BYTES = 200  # What TCP and ssh, or TCP, MQTT and TLS, add to each write.
MAX_QUEUED_BYTES = 64 * 1024  # Past this, a connection counts as a reader that is behind.
BURST_SECONDS = 0.1  # How far writing may run ahead of the rate.
REST_SECONDS = 0.005
REPORT_AFTER_SECONDS = 1.0  # A shorter queue is ordinary: one drawing makes one.


class _Slice(NamedTuple):
    turn: int
    arrival: int
    size: int
    role: Role
    sender: "PacedTransport"


class Uplink:
    def __init__(self, bytes_per_second: int, on_congestion: Callable[[], None]) -> None:
        # With a quarter of the rate, large replies leave room even on a line slower than `uplink`.
        self.large_replies = Throttle(max(1, bytes_per_second // 4))
        self._rate = bytes_per_second
        self._on_congestion = on_congestion
        # It starts with no burst saved up, or each new connection from an address could have one.
        self._busy_until = time.monotonic() + BURST_SECONDS
        self._queue: list[_Slice] = []  # A heap, with one slice for each sender that waits.
        self._senders = Counter[Role]()
        self._turn = 0
        self._arrivals = itertools.count()
        self._report_at = 0.0

    def take(self, size: int) -> bool:
        """Count a write that need not wait, or return False."""
        return not self._queue and size <= SLICE_BYTES and self._spend(size)

    def enqueue(self, sender: "PacedTransport") -> None:
        if not self._queue:
            self._report_at = time.monotonic() + REPORT_AFTER_SECONDS
            asyncio.get_running_loop().call_soon(self._send)
        self._push(sender)

    def _spend(self, size: int) -> bool:
        now = time.monotonic()
        if self._busy_until > now + BURST_SECONDS:
            return False
        self._busy_until = max(self._busy_until, now) + (size + OVERHEAD_BYTES) / self._rate
        return True

    def _push(self, sender: "PacedTransport") -> None:
        size, role = min(sender.queued_bytes, SLICE_BYTES), sender.role
        self._senders[role] += 1
        turn = self._turn + (size + OVERHEAD_BYTES) * self._senders[role]
        heapq.heappush(self._queue, _Slice(turn, next(self._arrivals), size, role, sender))

    def _send(self) -> None:
        # A sender with nothing queued has lost its connection, and costs nothing.
        while self._queue and (
            not self._queue[0].sender.queued_bytes or self._spend(self._queue[0].size)
        ):
            self._turn, _, size, role, sender = heapq.heappop(self._queue)
            self._senders[role] -= 1
            sender.send(size)
            if sender.queued_bytes:
                self._push(sender)
        if self._queue:
            asyncio.get_running_loop().call_later(REST_SECONDS, self._send)
            if (now := time.monotonic()) > self._report_at:
                self._report_at = now + REPORT_AFTER_SECONDS
                self._on_congestion()


class PacedTransport(asyncio.Transport, asyncio.Protocol):
    """Stands between a transport and its protocol, and keeps each write until its turn."""

    def __init__(self, transport: asyncio.Transport, uplink: Uplink) -> None:
        super().__init__()
        self.uplink = uplink
        self.role = Role.VISITOR
        self._transport = transport
        self._protocol = cast(asyncio.Protocol, transport.get_protocol())
        self._queued = bytearray()
        self._is_reader_behind = False
        self._is_protocol_paused = False
        self._is_closing = False
        self._is_output_ended = False
        transport.set_protocol(self)

    # For the uplink.

    @property
    def queued_bytes(self) -> int:
        return len(self._queued)

    def send(self, size: int) -> None:
        if self._transport.is_closing() or not self._queued:
            self._queued.clear()
            return
        self._transport.write(self._queued[:size])
        del self._queued[:size]
        self._update()

    # For the protocol.

    def write(self, data: bytes | bytearray | memoryview) -> None:
        if self.is_closing():
            return
        if self.uplink.take(len(data)):
            self._transport.write(data)
            return
        is_in_queue = bool(self._queued)
        self._queued += data
        if not is_in_queue:
            self.uplink.enqueue(self)
        self._update()

    def can_write_eof(self) -> bool:
        return self._transport.can_write_eof()

    def write_eof(self) -> None:
        self._is_output_ended = True
        self._update()

    def close(self) -> None:
        self._is_closing = True
        self._update()

    def abort(self) -> None:
        self._transport.abort()

    def is_closing(self) -> bool:
        return self._is_closing or self._transport.is_closing()

    def set_protocol(self, protocol: Any) -> None:
        self._protocol = protocol

    def set_write_buffer_limits(self, high: int | None = None, low: int | None = None) -> None:
        self._transport.set_write_buffer_limits(high, low)

    def pause_reading(self) -> None:
        self._transport.pause_reading()

    def resume_reading(self) -> None:
        self._transport.resume_reading()

    # For the transport.

    def data_received(self, data: bytes) -> None:
        self._protocol.data_received(data)

    def eof_received(self) -> bool:
        """A peer that has finished asking may still be reading. TLS does not allow that."""
        self.close()
        return self.can_write_eof()

    def pause_writing(self) -> None:
        self._is_reader_behind = True
        self._update()

    def resume_writing(self) -> None:
        self._is_reader_behind = False
        self._update()

    def connection_lost(self, exc: Exception | None) -> None:
        self._queued.clear()
        # Each refers to the other, and a busy server seldom collects cycles.
        protocol, self._protocol = self._protocol, asyncio.Protocol()
        protocol.connection_lost(exc)

    def _update(self) -> None:
        """Tell the protocol whether to hold back, and end the stream once all has been sent."""
        is_backed_up = self._is_reader_behind or len(self._queued) > MAX_QUEUED_BYTES
        if is_backed_up != self._is_protocol_paused:
            self._is_protocol_paused = is_backed_up
            (self._protocol.pause_writing if is_backed_up else self._protocol.resume_writing)()
        if self._queued or self._transport.is_closing():
            return
        if self._is_closing:
            self._transport.close()
        elif self._is_output_ended:
            sockets.end_output(self._transport)
