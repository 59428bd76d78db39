"""One accepted connection, on websockets' Sans-I/O layer.

- Messages reach the handler one at a time and in order; `hold` keeps the next one back.
- `closed` comes last, and never during a hold.
- Sending never waits. A reader that falls too far behind is dropped.
- A flood is read one slice for each turn of the event loop, so it delays nobody else.
"""

import asyncio
import logging
from collections.abc import Sequence
from typing import NamedTuple, Protocol, cast

from websockets.exceptions import NegotiationError
from websockets.frames import CLOSE, TEXT, CloseCode, Frame
from websockets.http11 import Request, Response
from websockets.protocol import CONNECTING, OPEN
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from velha_protocol.limits import MAX_REQUEST_BYTES, SUBPROTOCOL
from velha_protocol.net.serving import frames, http, request_head

READ_SLICE = 2048  # At most a few hundred frames, or a couple of milliseconds.
MAX_WAITING = 16  # Messages; past this, TCP pushes back on the sender.
WRITE_BUFFER = 64 * 1024  # Past this, the reader's own requests wait...
MAX_OVERFLOW = 192 * 1024  # ...and after this much more, it is dropped.

# Time is counted in ticks of a second, so that a server that was suspended drops nobody on waking.
HANDSHAKE_TICKS = 10
IDLE_TICKS = 60
CLOSING_TICKS = 5

_TLS_HELLO = b"\x16\x03"

log = logging.getLogger("velha.connection")
# Below this level the library logs each connection, and each frame with its tokens.
_library_log = logging.getLogger("velha.websockets")
_library_log.setLevel(logging.WARNING)


class Keepalive(NamedTuple):
    """Ticks of silence from the peer."""

    ping_after: int
    drop_after: int


DIRECT = Keepalive(ping_after=5, drop_after=17)


class Handler(Protocol):
    @property
    def may_idle(self) -> bool: ...
    def received(self, message: str | bytes) -> None: ...
    def closed(self) -> None: ...


class Acceptor(Protocol):
    def arrived(self, connection: "WebSocketConnection") -> None: ...
    def answer(
        self, connection: "WebSocketConnection", request: Request, websocket: ServerProtocol
    ) -> Response: ...
    def opened(self, connection: "WebSocketConnection") -> Handler: ...
    def overflowed(self) -> None: ...
    def departed(self, connection: "WebSocketConnection") -> None: ...


class Outbox:
    """Writes together all that was sent in one turn of the event loop.

    A state and its `ok` then share a system call, and a run of calls costs less than the same
    calls with Python in between.
    """

    def __init__(self) -> None:
        self._connections: list[WebSocketConnection] = []

    def add(self, connection: "WebSocketConnection") -> None:
        if not self._connections:
            asyncio.get_running_loop().call_soon(self._write_all)
        self._connections.append(connection)

    def _write_all(self) -> None:
        connections, self._connections = self._connections, []
        for connection in connections:
            connection.write_outgoing()


def _select_subprotocol(_: ServerProtocol, offered: Sequence[Subprotocol]) -> Subprotocol | None:
    if offered and SUBPROTOCOL not in offered:
        raise NegotiationError(f"this server speaks {SUBPROTOCOL}")
    return Subprotocol(SUBPROTOCOL) if offered else None


class WebSocketConnection(asyncio.Protocol):
    __slots__ = (
        "_acceptor",
        "_handler",
        "_handshake",
        "_idle_ticks",
        "_is_held",
        "_is_lost",
        "_is_open",
        "_is_paused",
        "_is_scheduled",
        "_keepalive",
        "_outbox",
        "_outgoing",
        "_overflow",
        "_partial",
        "_silent_ticks",
        "_transport",
        "_unframed",
        "_unread",
        "_waiting",
        "_websocket",
        "ip",
        "quota_key",
    )  # fmt: skip

    def __init__(
        self,
        acceptor: Acceptor,
        outbox: Outbox,
        quota_key: str,
        ip: str | None = None,
        keepalive: Keepalive = DIRECT,
    ) -> None:
        """Limits count by `quota_key`. Only a TCP socket has an `ip`."""
        self.ip = ip
        self.quota_key = quota_key
        self._acceptor = acceptor
        self._outbox = outbox
        self._keepalive = keepalive
        self._websocket = ServerProtocol(
            select_subprotocol=_select_subprotocol, max_size=MAX_REQUEST_BYTES, logger=_library_log
        )
        self._transport: asyncio.Transport
        self._handler: Handler | None = None
        self._unread = b""
        self._handshake = b""
        self._unframed = 0  # Bytes that the parser has taken and not yet given back as frames.
        self._partial: Frame | None = None
        self._waiting: list[str | bytes] = []
        self._outgoing = b""
        self._overflow: int | None = None  # Bytes sent since the write buffer filled.
        self._is_open = False
        self._is_held = False
        self._is_paused = False
        self._is_lost = False
        self._is_scheduled = False
        self._silent_ticks = 0
        self._idle_ticks = 0

    # For the handler.

    @property
    def is_open(self) -> bool:
        return self._is_open

    @property
    def has_handler(self) -> bool:
        return self._handler is not None

    def send(self, frame: bytes) -> None:
        if self._is_open:
            if not self._outgoing:
                self._outbox.add(self)
            self._outgoing += frame
            if len(self._outgoing) > WRITE_BUFFER:
                self.write_outgoing()

    def hold(self) -> None:
        self._is_held = True

    def release(self) -> None:
        self._is_held = False
        if self._waiting or self._is_paused or self._is_lost:
            self._continue_soon()

    def close(self, code: int, reason: str) -> None:
        """Start the closing handshake. Nothing more reaches the handler but `closed`."""
        self._waiting.clear()
        if self._is_open:
            self._websocket.send_close(code, reason)
            self._flush()
            self._continue_soon()
        elif self._handler is None:
            self.abort()

    def abort(self) -> None:
        self._is_open = False
        self._transport.abort()

    def tick(self) -> None:
        """Keep the connection alive, or end it if it is overdue. Call this once a second."""
        self._idle_ticks += 1
        if not self._is_open:
            is_opening = self._websocket.state is CONNECTING
            if self._idle_ticks > (HANDSHAKE_TICKS if is_opening else CLOSING_TICKS):
                self._give_up()
            return
        if self._is_held and self._is_paused and self._overflow is None:
            return  # We paused reading, so the peer's silence does not count.
        self._silent_ticks += 1
        if self._silent_ticks > self._keepalive.drop_after:
            self.abort()
        elif self._idle_ticks > IDLE_TICKS and self._handler and not self._handler.may_idle:
            self.close(CloseCode.POLICY_VIOLATION, "idle for a minute outside any room")
        elif self._silent_ticks % self._keepalive.ping_after == 0:
            self._websocket.send_ping(b"")
            self._flush()

    def _give_up(self) -> None:
        if self._websocket.state is CONNECTING and not self._websocket.eof_sent:
            self._websocket.send_response(http.respond(408, "No request came in time.\n"))
            self._flush()
        else:
            self.abort()

    # For the transport.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(WRITE_BUFFER)
        self._acceptor.arrived(self)

    def data_received(self, data: bytes) -> None:
        if self._overflow is None:  # A peer that has stopped reading counts as silent.
            self._silent_ticks = 0
        if self._unread or len(data) > READ_SLICE:
            self._unread += data
            self._continue_soon()
        else:
            is_between_messages = self._is_open and not (self._unframed or self._partial)
            if is_between_messages and (text := frames.short_text(data)):
                self._waiting.append(text)
            else:
                self._parse(data)
            self._deliver()
        if (self._unread or len(self._waiting) >= MAX_WAITING) and not self._is_paused:
            self._is_paused = True
            self._transport.pause_reading()

    def pause_writing(self) -> None:
        self._overflow = 0

    def resume_writing(self) -> None:
        self._overflow = None
        self._silent_ticks = 0
        self._continue_soon()

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_open = False
        self._is_lost = True
        self._overflow = None
        self._unread = b""
        self._websocket.receive_eof()
        self._acceptor.departed(self)
        self._continue()

    # Reading.

    def _continue_soon(self) -> None:
        if not self._is_scheduled:
            self._is_scheduled = True
            asyncio.get_running_loop().call_soon(self._continue)

    def _continue(self) -> None:
        self._is_scheduled = False
        if self._unread and len(self._waiting) < MAX_WAITING:
            data, self._unread = self._unread[:READ_SLICE], self._unread[READ_SLICE:]
            self._parse(data)
        self._deliver()
        if self._is_lost:
            if self._handler and not self._is_held:
                handler, self._handler = self._handler, None
                handler.closed()
        elif len(self._waiting) < MAX_WAITING:
            if self._unread:
                self._continue_soon()
            elif self._is_paused and not self._transport.is_closing():
                self._is_paused = False
                self._transport.resume_reading()

    def _parse(self, data: bytes) -> None:
        websocket = self._websocket
        if websocket.state is CONNECTING:
            data = b"" if websocket.eof_sent else self._read_head(data)
            if not self._is_open:
                return
        is_accepted = self._is_open
        self._unframed += len(data)
        websocket.receive_data(data)
        for event in cast(list[Frame], websocket.events_received()):
            self._unframed -= frames.least_size(event)
            if is_accepted and event.opcode < CLOSE:
                is_accepted = self._collect(event)
        if websocket.writes:
            self._flush()

    def _read_head(self, data: bytes) -> bytes:
        """Gather the HTTP request and answer it. Return the bytes that follow its head."""
        received = self._handshake + data
        end = request_head.END.search(received, max(0, len(self._handshake) - 2))
        if received.startswith(_TLS_HELLO):
            self.abort()  # The client expects TLS, so each side would wait for the other.
        elif end or len(received) > request_head.MAX_BYTES:
            size = end.end() if end else len(received)
            self._handshake = b""
            self._answer(request_head.parse(received[:size]))
            return received[size:]
        self._handshake = received
        return b""

    def _answer(self, head: Request | Response) -> None:
        websocket = self._websocket
        response = (
            head if isinstance(head, Response) else self._acceptor.answer(self, head, websocket)
        )
        websocket.send_response(response)
        self._flush()
        if response.status_code == 101:
            # Its parser still waits for the request that `request_head` read. Start it again:
            # now that the state is OPEN, it reads frames.
            websocket.parser = websocket.parse()
            next(websocket.parser)
            self._is_open = True
            self._handler = self._acceptor.opened(self)

    def _collect(self, frame: Frame) -> bool:
        """Gather a message from its frames. False means that the connection has failed."""
        if first := self._partial:
            frame = Frame(first.opcode, b"".join((first.data, frame.data)), frame.fin)
        self._partial = None if frame.fin else frame
        if frame.fin:
            try:
                data = frame.data
                self._waiting.append(str(data, "utf-8") if frame.opcode is TEXT else bytes(data))
            except UnicodeDecodeError:
                self._websocket.fail(CloseCode.INVALID_DATA, "text must be UTF-8")
                return False
        return True

    def _deliver(self) -> None:
        while self._waiting and not self._is_held and self._overflow is None and self._handler:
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
        if not (outgoing and self._is_open):
            return
        if self._overflow is not None:
            self._overflow += len(outgoing)
            if self._overflow > MAX_OVERFLOW:
                self._acceptor.overflowed()
                self.abort()
                return
        self._transport.write(outgoing)

    def _flush(self) -> None:
        """Write what the library has to say: a response, a ping, a pong or a close."""
        self.write_outgoing()
        for data in self._websocket.data_to_send():
            if self._transport.is_closing():
                break
            if data:
                self._transport.write(data)
            elif self._transport.can_write_eof():
                self._half_close()
            else:
                self._transport.close()
        if self._is_open and self._websocket.state is not OPEN:
            self._is_open = False
            self._idle_ticks = 0

    def _half_close(self) -> None:
        # A full close with input unread resets the connection, and may lose what we sent last.
        try:
            self._transport.write_eof()
        except OSError:
            self.abort()
