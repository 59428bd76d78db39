"""Puts a server together, and takes it apart in the right order."""

import gc
import logging
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from websockets.http11 import Response

from velha_protocol.addresses import Address, BrokerAddress
from velha_protocol.errors import Failure
from velha_protocol.net import http
from velha_protocol.net.aio import termination
from velha_protocol.net.listener import Listener, ListenOptions
from velha_server import metrics, web
from velha_server.hub.admission import Lobby
from velha_server.hub.node import Node
from velha_server.hub.peer import Peer
from velha_server.hub.quotas import NO_QUOTAS, Limiter, Quotas
from velha_server.store import open_store
from velha_server.store.base import StoreError
from velha_shapes.service import ShapeService

log = logging.getLogger("velha.server")


@dataclass(frozen=True)
class Settings:
    data: Path
    listen: ListenOptions = field(default_factory=ListenOptions)
    quotas: Quotas = field(default_factory=Quotas)
    public_url: Address | None = None
    store_url: str | None = field(default=None, repr=False)
    mqtt_url: str | None = field(default=None, repr=False)
    node_name: str | None = None

    def unlimited(self) -> "Settings":
        listen = replace(
            self.listen, max_connections=sys.maxsize, max_connections_per_address=sys.maxsize
        )
        return replace(self, listen=listen, quotas=NO_QUOTAS)


class Server:
    def __init__(self, node: Node, settings: Settings) -> None:
        lobby, shapes = Lobby(node, Limiter(settings.quotas), settings.public_url), ShapeService()
        listen = settings.listen
        if settings.public_url:
            listen = replace(listen, origins=(*listen.origins, settings.public_url.origin))
        self.node = node
        self.listener = Listener(
            listen, lambda connection: Peer(connection, lobby, shapes), self._route
        )
        self._metrics = metrics.Metrics(node, self.listener)

    def _route(self, path: str) -> Response | None:
        match path:
            case "/healthz" if self.node.store.health.is_good:
                return http.respond(200, "ok\n")
            case "/healthz":
                return http.respond(503, "unavailable: the store is failing; see the log\n")
            case "/metrics":
                return http.respond(200, self._metrics.render(), metrics.CONTENT_TYPE)
            case _:
                return web.page(path)


@asynccontextmanager
async def serve(settings: Settings) -> AsyncIterator[Server]:
    """Run a server. Stopping finishes pending writes first, then closes connections."""
    async with AsyncExitStack() as stack:
        try:
            store = await open_store(settings.store_url, settings.data)
            stack.push_async_callback(store.close)
            server = Server(Node(store, await store.beat()), settings)
        except StoreError as error:
            raise Failure("The store cannot be used ({cause}).", cause=error) from error
        await stack.enter_async_context(server.listener.listening())
        if settings.mqtt_url:
            from velha_server.cluster import broker  # A lone server need not load an MQTT client.

            name = settings.node_name or f"{socket.gethostname()}-{server.listener.address.port}"
            address = BrokerAddress.parse(settings.mqtt_url)
            await stack.enter_async_context(broker.connected(server.node, address, name))
        elif store.is_shared:
            log.warning("without --mqtt, moves cross between nodes slowly and chat does not")
        await stack.enter_async_context(server.node.running())
        yield server


async def serve_until_terminated(settings: Settings) -> None:
    terminated = termination()
    # A move leaves no cycles, but at the usual threshold its objects set off collections, and a
    # full one stops every game for as long as it takes to walk every connection.
    gc.set_threshold(50_000)
    async with serve(settings) as server:
        print(server.listener.ready_line, flush=True)
        log.info("started as node %d", server.node.clock.membership.me)
        await terminated.wait()
        log.info("stopping")
