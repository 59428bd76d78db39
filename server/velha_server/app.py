"""Puts a server together, and takes it apart in the right order."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from websockets.http11 import Response

from velha_common.errors import Failure
from velha_common.workers import Workers
from velha_net import discovery
from velha_net.aio import Tasks, in_background
from velha_net.discovery.announcer import Announcer
from velha_net.interfaces import reach
from velha_net.serving import http
from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.entrance import UNKNOWN
from velha_net.serving.handler import frame
from velha_net.serving.listener import Listener
from velha_protocol.addresses import Address, BrokerAddress
from velha_protocol.proofs import digest
from velha_protocol.replies import Closing, PauseCause
from velha_server import web
from velha_server.activity import PERIOD_SECONDS, Activity
from velha_server.hub.admission import Lobby
from velha_server.hub.analyst import Analyst
from velha_server.hub.hosted_game import HostedGame
from velha_server.hub.matchmaker import Matchmaker
from velha_server.hub.moderator import Moderator
from velha_server.hub.node import Node
from velha_server.hub.peer import Peer
from velha_server.hub.quotas import Limiter
from velha_server.hub.tournaments import Tournaments
from velha_server.public_link import PublicLink
from velha_server.rooms import seating
from velha_server.settings import RELAY_KEY_NAME, Settings
from velha_server.store import open_store, tournaments
from velha_server.store.base import Heartbeat, Store, StoreError
from velha_server.store.prune import prune_regularly
from velha_shapes.service import ShapeService

if TYPE_CHECKING:
    from velha_net.relay.host import RelayHost

__all__ = ["HostedGame", "Server", "Settings", "serve"]

RECEIPT_SECONDS = 0.05
NEARBY_ROOMS = 100  # So many can be found by code alone. Each tag shown makes guessing easier.

log = logging.getLogger("velha.server")


class Server:
    def __init__(self, store: Store, heartbeat: Heartbeat, settings: Settings) -> None:
        self._hosted_game = hosted_game = settings.hosted_game
        # Where a server runs for many, games between people come before any search.
        workers = Workers(settings.workers, prefers_spare_time=not hosted_game)
        stop_cause = PauseCause.HOST_STOPPED if hosted_game else PauseCause.SERVER_STOPPED
        self.node = node = Node(store, heartbeat, stop_cause, workers)
        self.moderator = Moderator(node)
        self.matchmaker = Matchmaker(node)
        self.tournaments = Tournaments(node, self.moderator)
        self._settings = settings
        self.activity = activity = Activity()
        node.on_change.append(activity.committed)
        limiter, shapes = Limiter(settings.quotas), ShapeService()
        lobby = Lobby(
            node,
            limiter,
            self.moderator,
            self.matchmaker,
            self.tournaments,
            Analyst(node.store, node.computer, limiter.searches),
            lambda: self.public.address,
            activity.refused,
            lambda ping_id: self.public.link.pinged(ping_id),
            hosted_game,
        )
        listen = replace(settings.listen, public_url=settings.public_url)
        if hosted_game:
            listen = replace(listen, assumes_proxy=True)
        self.listener = Listener(
            listen,
            lambda connection: Peer(connection, lobby, shapes),
            self._route,
            activity.limit_hit,
            activity.wrong_origin,
        )
        self.public: PublicLink = PublicLink(settings, self.listener, node.ways)
        self.relay = self._new_relay()
        # It needs the port, so it comes once that is bound.
        self.announcer: Announcer | None = None
        self._metrics = None
        if not hosted_game:
            from velha_server.metrics import Metrics  # Its library would delay a player's start.

            self._metrics = Metrics(node, self.listener.connections, activity)

    async def until_received(self, code: str, seat: int) -> None:
        """Wait until a seat's player has all that was sent to them, if need be after a return."""
        asked, receipt = None, 0
        while not (asked and asked.has_received(receipt)):
            live = self.node.rooms.get(code)
            if live and (connection := live.connection_at(seat)) and connection is not asked:
                asked, receipt = connection, connection.ask_receipt()
            await asyncio.sleep(RECEIPT_SECONDS)

    async def give_return_token(self, code: str, seat: int, token: str) -> None:
        """Only a host may do this, for their guest: whoever has the token can take the seat."""
        await self.node.room(code).writer.run(
            lambda room, now: seating.with_return_token(room, seat, digest(token), now)
        )

    def open_way_for_host(self) -> Address:
        """Return where the host is to dial: with a public URL, loopback counts as the link."""
        if self._settings.public_url:
            return self.listener.add_side_port("host", UNKNOWN)
        return self.listener.address

    def say_goodbye(self) -> None:
        if self._hosted_game:
            closing = frame(Closing(PauseCause.HOST_STOPPED))
            for connection in self.listener.connections:
                if isinstance(connection, WebSocketConnection):
                    connection.send(closing)

    def _new_relay(self) -> "RelayHost | None":
        if (brokers := self._settings.relays) is None:
            return None
        from velha_net.relay.host import RelayHost  # It loads MQTT and cryptography.

        key_file = self._settings.data / RELAY_KEY_NAME
        relay = RelayHost(self.listener, key_file, brokers, self.node.ways.note)
        for name in relay.brokers.names:
            self.node.ways.add(name, partial(relay.probe, name))
        return relay

    async def keep_reporting(self) -> None:
        try:
            while True:
                with suppress(StoreError):  # The heartbeat reports it.
                    self.activity.store_bytes = await self.node.store.size()
                await asyncio.sleep(PERIOD_SECONDS)
                self.activity.summarize()
        finally:
            self.activity.summarize()

    def _route(self, get: http.Get) -> Response | None:
        match get.path:
            case "/healthz" if self.node.store.health.is_good:
                return http.respond(200, "ok\n")
            case "/healthz":
                return http.respond(503, "unavailable: the store is failing; see the log\n")
            case "/metrics" if self._metrics and not get.is_public:
                return self._metrics.response()
            case _:
                tags = not get.is_public and self.announcer and self.announcer.answer(get.path)
                return tags or web.page(get, is_for_one_game=self._hosted_game is not None)

    async def findable_codes(self) -> list[str]:
        if self._hosted_game and self._hosted_game.code:
            return [self._hosted_game.code]
        try:
            codes = await tournaments.open_codes(self.node.store, NEARBY_ROOMS // 2)
            return codes + await self.node.store.findable_codes(NEARBY_ROOMS - len(codes))
        except StoreError as error:
            self.node.store.health.failed(error)
            return []


@asynccontextmanager
async def serve(settings: Settings) -> AsyncIterator[Server]:
    """Run a server. Stopping finishes pending writes first, then closes connections."""
    async with AsyncExitStack() as stack:
        try:
            store = await open_store(settings.store_url, settings.data)
            stack.push_async_callback(store.close)
            server = Server(store, await store.beat(), settings)
            await server.moderator.start()
        except StoreError as error:
            raise Failure("The store cannot be used ({cause}).", cause=error) from error
        for warning in store.warnings:
            log.warning("%s", warning)
        await stack.enter_async_context(in_background(server.keep_reporting()))
        if server.relay:  # Before the listener, so that it carries the last close.
            await stack.enter_async_context(in_background(server.relay.run()))
        link = Tasks()
        stack.push_async_callback(link.cancel)  # After the listener, for the same reason.
        await stack.enter_async_context(server.listener.listening())
        if settings.public_url or settings.tunnels is not None:
            link.start(server.public.run())
        stack.callback(server.say_goodbye)
        # A certificate is for a name, so a guest who found the address could not use it.
        if discovery.is_enabled() and not server.listener.address.is_secure:
            host, port = server.listener.bound_ip, server.listener.address.port
            if reach(host) != "machine":
                server.announcer = Announcer(host, port, server.findable_codes)
                await stack.enter_async_context(in_background(server.announcer.run()))
        if settings.mqtt_url:
            from velha_server.cluster import broker  # A lone server need not load an MQTT client.

            name = settings.node_name or f"{socket.gethostname()}-{server.listener.address.port}"
            address = BrokerAddress.parse(settings.mqtt_url)
            await stack.enter_async_context(broker.connected(server.node, address, name))
        elif store.cluster:
            log.warning("without --mqtt, moves cross between nodes slowly and chat does not")
        chores = server.matchmaker.sweep, server.tournaments.sweep
        await stack.enter_async_context(server.node.running(*chores))
        stack.push_async_callback(server.tournaments.stop)
        await stack.enter_async_context(in_background(server.moderator.run()))
        if settings.keep_days:
            await stack.enter_async_context(
                in_background(prune_regularly(store, settings.keep_days))
            )
        yield server
