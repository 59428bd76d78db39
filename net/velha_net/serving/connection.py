"""One open websocket.

- Messages reach the handler one at a time and in order; `hold` keeps the next one back.
- `closed` comes last, and never during a hold.
- Sending never waits. A reader that falls too far behind is dropped.
- A flood is read one slice for each turn of the event loop, so it delays nobody else.

Phase      Event                                          Next phase
OPEN       either side closes, fails or aborts            CLOSING
either     the socket is gone                             LOST
LOST       the handler has had every message              ENDED, and the handler is told
"""

import asyncio
import logging
from collections.abc import Callable
from enum import Enum, auto
from typing import Protocol

from websockets.frames import CloseCode
from websockets.protocol import State
from websockets.server import ServerProtocol

from velha_net.serving import frames, sockets
from velha_net.serving.entrance import UNKNOWN, Entrance
from velha_net.serving.outbox import Outbox
from velha_net.serving.reader import RECEIPT_BYTES, MessageReader
from velha_net.serving.role import Role
from velha_net.serving.uplink import PacedTransport, Uplink

READ_SLICE = 2048  # At most a few hundred frames, or a couple of milliseconds.
MAX_WAITING = 16  # Messages; past this, TCP pushes back on the sender.
WRITE_BUFFER = 64 * 1024  # Past this, the reader's own requests wait...
MAX_OVERFLOW = 192 * 1024  # ...and after this much more, it is dropped.

# Time is counted in ticks of a second, so that a server that was suspended drops nobody on waking.
IDLE_TICKS = 60
CLOSING_TICKS = 5

log = logging.getLogger("velha.connection")


class Phase(Enum):
    OPEN = auto()
    CLOSING = auto()
    LOST = auto()
    ENDED = auto()


OPEN, CLOSING, LOST, ENDED = Phase  # Python 3.11 is slow to find a member through its class.


class Handler(Protocol):
    @property
    def may_idle(self) -> bool: ...
    def received(self, message: str | bytes) -> None: ...
    def closed(self) -> None: ...


class Owner(Protocol):
    outbox: Outbox
    new_handler: Callable[["WebSocketConnection"], Handler]

    def limit_against(self, connection: "WebSocketConnection", role: Role) -> str | None: ...
    def change_role(self, connection: "WebSocketConnection", role: Role) -> None: ...
    def overflowed(self) -> None: ...
    def departed(self, connection: "WebSocketConnection") -> None: ...


class WebSocketConnection(asyncio.Protocol):
    __slots__ = (
        "_handler", "_idle_ticks", "_is_held", "_next_turn", "_outgoing", "_overflow", "_owner",
        "_phase", "_reader", "_receipts_asked", "_silent_ticks", "_transport", "_unread",
        "_waiting", "_websocket", "entrance", "has_guessed", "ip", "quota_key", "role",
    )  # fmt: skip

    def __init__(
        self,
        owner: Owner,
        transport: asyncio.Transport,
        websocket: ServerProtocol,
        quota_key: str,
        ip: str | None = None,
        entrance: Entrance = UNKNOWN,
    ) -> None:
        """Limits count by `quota_key`. There is no `ip` through a relay or a link."""
        self.ip = ip
        self.quota_key = quota_key
        self.entrance = entrance
        self.role = Role.VISITOR
        self.has_guessed = False  # It has asked for a room that is not there.
        self._owner = owner
        self._transport = transport
        self._websocket = websocket
        self._phase = OPEN
        self._reader = MessageReader(websocket)
        self._unread = b""
        self._waiting: list[str | bytes] = []
        self._is_held = False
        self._next_turn: asyncio.Handle | None = None
        self._outgoing = b""
        self._overflow: int | None = None  # Bytes sent since the write buffer filled.
        self._silent_ticks = 0
        self._idle_ticks = 0
        self._receipts_asked = 0
        transport.set_write_buffer_limits(WRITE_BUFFER)
        self._handler = owner.new_handler(self)

    # For the handler.

    @property
    def is_open(self) -> bool:
        return self._phase is OPEN

    @property
    def uplink(self) -> Uplink | None:
        return self._transport.uplink if isinstance(self._transport, PacedTransport) else None

    def limit_against(self, role: Role) -> str | None:
        """Name the limit on connections, if any, that leaves no room for one more in that role."""
        return self._owner.limit_against(self, role)

    def become(self, role: Role) -> None:
        self._owner.change_role(self, role)
        if isinstance(self._transport, PacedTransport):
            self._transport.role = role

    def send(self, frame: bytes) -> None:
        if self._phase is OPEN:
            if not self._outgoing:
                self._owner.outbox.add(self)
            self._outgoing += frame
            if len(self._outgoing) > WRITE_BUFFER:
                self.write_outgoing()

    def ask_receipt(self) -> int:
        """Have the peer confirm all that was sent so far. Return what to ask `has_received`."""
        self._receipts_asked += 1
        if self._phase is OPEN:
            self._websocket.send_ping(self._receipts_asked.to_bytes(RECEIPT_BYTES))
            self._write_control_frames()
        return self._receipts_asked

    def has_received(self, receipt: int) -> bool:
        return self._reader.last_receipt >= receipt

    def hold(self) -> None:
        self._is_held = True

    def release(self) -> None:
        self._is_held = False
        if self._waiting or self._phase is LOST:
            self._continue_soon()

    def close(self, code: int, reason: str) -> None:
        """Start the closing handshake. Nothing more reaches the handler but `closed`."""
        self._waiting.clear()
        if self._phase is OPEN:
            self._websocket.send_close(code, reason)
            self._write_control_frames()
        self._continue_soon()

    def abort(self) -> None:
        self._stop_sending()
        self._transport.abort()

    def tick(self) -> None:
        """Keep the connection alive, or end it if it is overdue. Call this once a second."""
        self._idle_ticks += 1
        if self._phase is not OPEN:
            if self._idle_ticks > CLOSING_TICKS:
                self.abort()
            return
        if self._is_held and self._is_backed_up and self._overflow is None:
            return  # We paused reading, so the peer's silence does not count.
        self._silent_ticks += 1
        if self._silent_ticks > self.entrance.keepalive.drop_after:
            self.abort()
        elif self._idle_ticks > IDLE_TICKS and not self._handler.may_idle:
            self.close(CloseCode.POLICY_VIOLATION, "idle for a minute outside any room")
        elif self._silent_ticks % self.entrance.keepalive.ping_after == 0:
            self._websocket.send_ping(b"")
            self._write_control_frames()

    # For the transport.

    def data_received(self, data: bytes) -> None:
        if self._overflow is None:  # A peer that has stopped reading counts as silent.
            self._silent_ticks = 0
        if self._unread or len(data) > READ_SLICE:
            self._unread += data
            self._continue_soon()
        else:
            may_skip_parser = self._phase is OPEN and self._reader.is_between_messages
            if may_skip_parser and (text := frames.short_text(data)):
                self._waiting.append(text)
            else:
                self._parse(data)
            self._deliver()
        if (self._unread or self._waiting) and self._is_backed_up:
            self._transport.pause_reading()

    def pause_writing(self) -> None:
        self._overflow = 0

    def resume_writing(self) -> None:
        self._overflow = None
        self._silent_ticks = 0
        self._continue_soon()

    def connection_lost(self, exc: Exception | None) -> None:
        self._phase = LOST
        self._overflow = None
        self._unread = b""
        self._websocket.receive_eof()
        self._owner.departed(self)
        self._continue()

    # Reading.

    @property
    def _is_backed_up(self) -> bool:
        return bool(self._unread) or len(self._waiting) >= MAX_WAITING

    def _continue_soon(self) -> None:
        if self._next_turn is None:
            self._next_turn = asyncio.get_running_loop().call_soon(self._continue)

    def _continue(self) -> None:
        self._next_turn = None
        if self._unread and len(self._waiting) < MAX_WAITING:
            data, self._unread = self._unread[:READ_SLICE], self._unread[READ_SLICE:]
            self._parse(data)
        self._deliver()
        if self._phase is LOST and not self._is_held:
            self._phase = ENDED
            self._handler.closed()
            del self._handler  # Each refers to the other, and a busy server seldom collects cycles.
        elif self._unread and len(self._waiting) < MAX_WAITING:
            self._continue_soon()
        elif not (self._is_backed_up or self._phase is ENDED or self._transport.is_closing()):
            self._transport.resume_reading()  # It does nothing unless reading was paused.

    def _parse(self, data: bytes) -> None:
        messages = self._reader.read(data)
        if self._phase is OPEN:
            self._waiting += messages
        self._write_control_frames()

    def _deliver(self) -> None:
        while self._waiting and not self._is_held and self._overflow is None:
            self._idle_ticks = 0
            try:
                self._handler.received(self._waiting.pop(0))
            except Exception:
                log.exception("a request failed")
                self._is_held = False
                self.close(CloseCode.INTERNAL_ERROR, "internal error")

    # Writing.

    def write_outgoing(self) -> None:
        outgoing, self._outgoing = self._outgoing, b""
        if outgoing and self._phase is OPEN and (self._overflow is None or self._fits(outgoing)):
            self._transport.write(outgoing)

    def _fits(self, data: bytes) -> bool:
        """Count what is written past a full buffer, and drop the connection if that is too much."""
        if self._overflow is not None:
            self._overflow += len(data)
            if self._overflow > MAX_OVERFLOW:
                self._owner.overflowed()
                self.abort()
                return False
        return True

    def _write_control_frames(self) -> None:
        """Write what the library has to say: a ping, a pong, a close, or the end of the stream."""
        for data in self._websocket.data_to_send():
            self.write_outgoing()  # It was sent first.
            if self._transport.is_closing() or not self._fits(data):
                break
            if data:
                self._transport.write(data)
            else:
                sockets.end_output(self._transport)
        if self._websocket.state is not State.OPEN:
            self._stop_sending()

    def _stop_sending(self) -> None:
        if self._phase is OPEN:
            self._phase, self._idle_ticks = CLOSING, 0
