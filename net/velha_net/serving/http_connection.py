"""An accepted socket, until its one HTTP request is answered or makes it a websocket."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Protocol, cast

from websockets.exceptions import NegotiationError
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from velha_net.serving import http, sockets
from velha_net.serving.entrance import UNKNOWN, Entrance
from velha_net.serving.http_exchange import HttpExchange
from velha_net.serving.role import Role
from velha_net.serving.uplink import PacedTransport
from velha_protocol.limits import MAX_REQUEST_BYTES, SUBPROTOCOLS

HANDSHAKE_TICKS = 10

# Below this level the library logs each connection, and each frame with its tokens.
_library_log = logging.getLogger("velha.websockets")
_library_log.setLevel(logging.WARNING)


class Acceptor(Protocol):
    def arrived(self, connection: "HttpConnection") -> None: ...
    def answer(self, connection: "HttpConnection", request: Request) -> Response | None:
        """Return None to accept a websocket."""

    def upgraded(self, connection: "HttpConnection", websocket: ServerProtocol) -> asyncio.Protocol:
        """Return what is to take the transport over."""

    def departed(self, connection: "HttpConnection") -> None: ...


class HttpConnection(asyncio.Protocol):
    def __init__(
        self,
        acceptor: Acceptor,
        quota_key: str,
        ip: str | None = None,
        entrance: Entrance = UNKNOWN,
    ) -> None:
        """Limits count by `quota_key`. There is no `ip` through a relay or a link."""
        self.ip = ip
        self.quota_key = quota_key
        self.entrance = entrance
        self.role = Role.VISITOR
        self.transport: asyncio.Transport
        self._acceptor = acceptor
        self._exchange: HttpExchange | None = HttpExchange()  # None once it has been answered.
        self._ticks = 0

    def close(self, code: int, reason: str) -> None:
        self.abort()  # There is no websocket yet to carry the code.

    def abort(self) -> None:
        self.transport.abort()

    def tick(self) -> None:
        """End the connection if it is overdue. Call this once a second."""
        if isinstance(self.transport, PacedTransport) and self.transport.queued_bytes:
            return  # The delay is ours.
        self._ticks += 1
        if self._ticks <= HANDSHAKE_TICKS:
            return
        if self._exchange:
            self._end_with(
                self._exchange.serialize(http.respond(408, "No request came in time.\n"))
            )
        else:
            self.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._acceptor.arrived(self)

    def data_received(self, data: bytes) -> None:
        if not (exchange := self._exchange) or not (head := exchange.read(data)):
            return
        if isinstance(head, Response):
            self._end_with(exchange.serialize(head))
        elif response := self._acceptor.answer(self, head):
            self._end_with(exchange.serialize(response))
        else:
            self._upgrade(exchange, head)

    def connection_lost(self, exc: Exception | None) -> None:
        self._acceptor.departed(self)

    def _upgrade(self, exchange: HttpExchange, request: Request) -> None:
        # It starts open, because h11 carries the handshake. `accept` only works out the answer.
        websocket = ServerProtocol(
            state=State.OPEN,
            select_subprotocol=_select_subprotocol,
            max_size=MAX_REQUEST_BYTES,
            logger=_library_log,
        )
        response = websocket.accept(request)
        if response.status_code != 101:
            self._end_with(exchange.serialize(response))
            return
        self.transport.write(exchange.serialize(response))
        successor = self._acceptor.upgraded(self, websocket)
        self.transport.set_protocol(successor)
        if early := exchange.unread:
            successor.data_received(early)

    def _end_with(self, response: bytes) -> None:
        self._exchange = None
        if not self.transport.is_closing():
            self.transport.write(response)
            sockets.end_output(self.transport)


def _select_subprotocol(_: ServerProtocol, offered: Sequence[Subprotocol]) -> Subprotocol | None:
    newest = next((Subprotocol(name) for name in SUBPROTOCOLS if name in offered), None)
    if offered and not newest:
        raise NegotiationError(f"this server speaks {', '.join(SUBPROTOCOLS)}")
    return newest
