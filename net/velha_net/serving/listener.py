"""Accepts connections: holds them to their limits, answers plain HTTP, and keeps them alive."""

import asyncio
import socket
import ssl
import sys
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.server import ServerProtocol

from velha_common.errors import Failure
from velha_net.aio import Tasks
from velha_net.interfaces import reach
from velha_net.serving import http, sockets
from velha_net.serving.accepting import Ports
from velha_net.serving.capacity import SPARE, Capacity
from velha_net.serving.connection import Handler, WebSocketConnection
from velha_net.serving.entrance import LINK, UNKNOWN, Entrance, at_address
from velha_net.serving.http_connection import HANDSHAKE_TICKS, HttpConnection
from velha_net.serving.outbox import Outbox
from velha_net.serving.role import Role
from velha_net.serving.uplink import PacedTransport, Uplink
from velha_protocol.addresses import Address
from velha_protocol.limits import DEFAULT_PORT

TICK_SLICE = 250  # Connections to tick in one turn of the event loop.
LINK_KEY = "link"  # Its visitors cannot be told apart, so they share one address's limits.
MAX_RELAYED = 64  # Connections through a relay, whose broker may be a borrowed one.

Connection = HttpConnection | WebSocketConnection


@dataclass(frozen=True)
class ListenOptions:
    host: str | None = None
    port: int = DEFAULT_PORT
    tls_cert: Path | None = None
    tls_key: Path | None = None
    origins: Collection[str] = ()
    trusted_proxies: Collection[http.Network] = ()
    max_connections: int = 20_000  # The benchmark fills about two thirds of a core with 15,000.
    max_connections_per_address: int = 1000  # A school behind one address, with tabs to spare.
    uplink: int = 750_000  # Bytes a second through a link or a relay: 6 Mbit/s, to fit in 10.
    public_url: Address | None = None  # Of a tunnel or proxy that leads to this same port.
    # Some proxies leave no sign in a request. With this, whatever may be from one counts as such.
    assumes_proxy: bool = False


class Listener:
    def __init__(
        self,
        options: ListenOptions,
        new_handler: Callable[[WebSocketConnection], Handler],
        route: Callable[[http.Get], Response | None],
        on_limit: Callable[[str], None] = lambda name: None,
        on_wrong_origin: Callable[[str, str], None] = lambda origin, host: None,
    ) -> None:
        self.address: Address
        self.bound_ip: str
        self.connections: set[Connection] = set()
        self.outbox = Outbox()
        self.new_handler = new_handler
        self.origins = {*options.origins}
        self._options = options
        self._on_limit = on_limit
        self._on_wrong_origin = on_wrong_origin
        self._route = route
        most = min(options.max_connections, sockets.raise_file_limit() - 2 * SPARE)
        self._capacity = Capacity[Connection](most, self._address_limit)
        self._uplinks = WeakValueDictionary[str | None, Uplink]()
        self._opening: dict[HttpConnection, socket.socket] = {}  # No transport yet, as during TLS.
        self._openers = Tasks()
        self._ports: Ports | None = None
        self._side_ports: dict[Address | None, tuple[str, Entrance]] = {}
        self._tls: ssl.SSLContext | None = None
        self._emptied = asyncio.Event()

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        """Accept connections; on the way out, close them all with 1001."""
        self.load_certificate()
        bound = sockets.bind(self._options.host, self._options.port)
        self.bound_ip = bound[0].getsockname()[0]
        self.address = Address(
            sockets.dialable_host(bound[0]), bound[0].getsockname()[1], bool(self._tls)
        )
        self._ports = Ports(bound, self._accepted)
        self._ports.resume()
        ticking = asyncio.create_task(self._keep_ticking())
        try:
            yield
        finally:
            ticking.cancel()
            self._ports.close()
            await asyncio.sleep(0)  # Each opener starts, and so has a transport close its socket.
            await self._openers.cancel()
            await self._close_connections()

    def load_certificate(self) -> None:
        """Read the certificate for new connections. On a Failure, the last one stays in use."""
        self._tls = _tls_context(self._options)

    def add_side_port(self, quota_key: str, entrance: Entrance) -> Address:
        """While listening, also listen on loopback, with no TLS, for one kind of visitor."""
        assert self._ports
        [sock] = sockets.bind("127.0.0.1", 0)
        address = Address(*sock.getsockname())
        self._side_ports[address] = quota_key, entrance
        self._ports.add(sock)
        return address

    async def accept(
        self,
        stream: socket.socket,
        quota_key: str,
        tls: ssl.SSLContext | None = None,
        entrance: Entrance = UNKNOWN,
    ) -> None:
        """Serve a byte stream that came some other way, such as one end of a socket pair."""
        connection = HttpConnection(self, quota_key, entrance=entrance)
        self._take_in(connection, stream)
        await self._open(connection, stream, tls)

    @property
    def ready_line(self) -> str:
        scheme = "wss" if self.address.is_secure else "ws"
        return f"listening on {scheme}://{self.address.host_and_port}"

    def _accepted(self, sock: socket.socket, ip: str) -> bool:
        entrance = at_address(*sock.getsockname()[:2])
        if side := self._side_ports.get(entrance.address):
            connection, tls = HttpConnection(self, side[0], entrance=side[1]), None
        else:
            connection, tls = HttpConnection(self, http.quota_key(ip), ip, entrance), self._tls
        self._openers.start(self._open(connection, sock, tls))
        return self._take_in(connection, sock)

    def _take_in(self, connection: HttpConnection, sock: socket.socket) -> bool:
        self._opening[connection] = sock
        return self._count(connection)

    def _count(self, newcomer: HttpConnection) -> bool:
        """Return whether it has displaced another connection."""
        self._capacity.add(newcomer)
        if not (found := self._capacity.displaced_by(newcomer)):
            return False
        displaced, limit = found
        self._on_limit(limit)
        self._capacity.discard(displaced)
        if isinstance(displaced, HttpConnection) and (sock := self._opening.pop(displaced, None)):
            with suppress(OSError):  # Its opener owns the socket, and closes it on seeing the end.
                sock.shutdown(socket.SHUT_RDWR)
        else:
            displaced.abort()
        return True

    async def _open(
        self, connection: HttpConnection, sock: socket.socket, tls: ssl.SSLContext | None
    ) -> None:
        try:
            with suppress(OSError):  # A failed TLS handshake, or a reset.
                await asyncio.get_running_loop().connect_accepted_socket(
                    lambda: connection,
                    sock,
                    ssl=tls,
                    ssl_handshake_timeout=HANDSHAKE_TICKS if tls else None,
                )
        finally:
            if self._opening.pop(connection, None):
                self._capacity.discard(connection)

    async def _keep_ticking(self) -> None:
        while True:
            connections = list(self.connections)
            starts = range(0, len(connections) or 1, TICK_SLICE)
            began = asyncio.get_running_loop().time()
            for turn, start in enumerate(starts, 1):
                await asyncio.sleep(began + turn / len(starts) - asyncio.get_running_loop().time())
                for connection in connections[start : start + TICK_SLICE]:
                    if connection in self.connections:
                        connection.tick()

    async def _close_connections(self) -> None:
        self._emptied.clear()
        for connection in list(self.connections):
            connection.close(CloseCode.GOING_AWAY, "the server is stopping")
        if self.connections:
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self._emptied.wait()
        for connection in list(self.connections):
            connection.abort()

    # What connections report and ask.

    def arrived(self, connection: HttpConnection) -> None:
        if self._opening.pop(connection, None):
            self.connections.add(connection)
        else:
            connection.abort()  # It was given up on just as its handshake ended.

    def answer(self, connection: HttpConnection, request: Request) -> Response | None:
        path = request.path.partition("?")[0]
        self._identify(connection, request)
        if connection.entrance.is_link or connection.entrance.broker:
            connection.transport = PacedTransport(connection.transport, self._uplink_of(connection))
        if "Upgrade" in request.headers and "Sec-WebSocket-Key" in request.headers:
            return self._refuse_upgrade(request, path)
        if request.method not in ("GET", "HEAD"):
            return http.respond(405, "Only GET and HEAD.\n", headers={"Allow": "GET, HEAD"})
        cached_tags = ",".join(request.headers.get_all("If-None-Match"))
        get = http.Get(path, connection.ip is None, http.takes_gzip(request), cached_tags)
        response = None if connection.entrance.broker else self._route(get)
        return response or http.respond(404, "Not found.\n")

    def upgraded(self, connection: HttpConnection, websocket: ServerProtocol) -> asyncio.Protocol:
        key, ip, entrance = connection.quota_key, connection.ip, connection.entrance
        opened = WebSocketConnection(self, connection.transport, websocket, key, ip, entrance)
        self.connections.remove(connection)
        self.connections.add(opened)
        self._capacity.discard(connection)
        self._capacity.add(opened)
        return opened

    def limit_against(self, connection: WebSocketConnection, role: Role) -> str | None:
        return self._capacity.limit_against(connection, role)

    def change_role(self, connection: WebSocketConnection, role: Role) -> None:
        is_counted = connection in self._capacity and role is not Role.PROBE
        self._capacity.discard(connection)
        connection.role = role
        if is_counted:
            self._capacity.add(connection)

    def overflowed(self) -> None:
        self._on_limit("unsent-bytes")

    def departed(self, connection: Connection) -> None:
        self.connections.discard(connection)
        self._capacity.discard(connection)
        if not self.connections:
            self._emptied.set()

    def _refuse_upgrade(self, request: Request, path: str) -> Response | None:
        if path != "/":
            return http.respond(404, "The websocket is at /.\n")
        if http.has_body(request):
            return http.respond(400, "A websocket's handshake has no body.\n")
        if not http.is_origin_allowed(request, self.origins):
            origin, host = (", ".join(request.headers.get_all(name)) for name in ("Origin", "Host"))
            self._on_wrong_origin(origin, host)
            return http.respond(403, "This origin is not allowed; see --allow-origin.\n")
        return None

    def _identify(self, connection: HttpConnection, request: Request) -> None:
        """A request may show that it came through a proxy, and from whom."""
        if self._is_by_public_url(connection, request):
            connection.entrance = LINK
        proxies = self._options.trusted_proxies
        if connection.ip and http.is_trusted(connection.ip, proxies):
            ip = http.client_ip(connection.ip, request, proxies)
            self._count_as(connection, ip, http.quota_key(ip))
        elif connection.ip and connection.entrance.is_link:
            self._count_as(connection, None, LINK_KEY)

    def _is_by_public_url(self, connection: HttpConnection, request: Request) -> bool:
        url, ip, own = self._options.public_url, connection.ip, connection.entrance.address
        if not (url and ip and own) or (reach(url.host) == "machine" and url.port == own.port):
            return False
        is_local = reach(ip) == "machine" or ip == own.host
        if self._options.assumes_proxy:
            return is_local or http.shows_proxy(request, url)
        # Anyone else could add a header, and so escape a ban on their address.
        may_be_proxy = is_local or http.is_trusted(ip, self._options.trusted_proxies)
        return may_be_proxy and http.shows_proxy(request, url)

    def _count_as(self, connection: HttpConnection, ip: str | None, quota_key: str) -> None:
        self._capacity.discard(connection)
        connection.ip, connection.quota_key = ip, quota_key
        self._count(connection)

    def _address_limit(self, connection: Connection) -> int:
        if http.is_trusted(connection.ip, self._options.trusted_proxies):
            return sys.maxsize
        most = self._options.max_connections_per_address
        return min(most, MAX_RELAYED) if connection.entrance.broker else most

    def _uplink_of(self, connection: HttpConnection) -> Uplink:
        """A link and a relay share one. Behind a trusted proxy, each address has its own."""
        key = connection.quota_key if connection.ip else None
        new = Uplink(self._options.uplink, partial(self._on_limit, "uplink"))
        return self._uplinks.setdefault(key, new)


def _tls_context(options: ListenOptions) -> ssl.SSLContext | None:
    if options.tls_cert is None:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(options.tls_cert, options.tls_key, password="")
    except OSError as error:
        raise Failure(
            "Cannot use --tls-cert and --tls-key ({cause}). "
            "They take a PEM certificate and its own key, with no password.",
            cause=error.strerror,
        ) from error
    return context
