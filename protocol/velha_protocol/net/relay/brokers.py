"""Keeps one topic subscribed on each of a relay's brokers."""

import asyncio
import random
from collections.abc import AsyncIterator, Sequence
from typing import Protocol
from urllib.parse import unquote

import socks
from aiomqtt import ProxySettings

from velha_protocol.addresses import Address, BrokerAddress, default_brokers
from velha_protocol.errors import ConnectError
from velha_protocol.net.dialing.proxies import choose_proxy, proxy_failed
from velha_protocol.net.mqtt import MqttClient, Publication
from velha_protocol.text import excerpt

HEAD_START = 1.5  # Seconds that each way in has before the next is tried too.
CONNECT_SECONDS = 8.0
KEEPALIVE_SECONDS = 12  # A silent broker is noticed within two of these.
RETRY_SECONDS = (0.5, 1, 2, 3, 5)

_PROXY_TYPES = {
    "http": socks.HTTP,
    "socks4": socks.SOCKS4,
    "socks4a": socks.SOCKS4,
    "socks5h": socks.SOCKS5,
}


class Endpoint(Protocol):
    """The host's or a guest's end of a relay. Each broker has a client of its own."""

    def broker_found(self, client: MqttClient) -> None: ...
    def broker_lost(self, client: MqttClient) -> None: ...
    def received(self, client: MqttClient, payload: bytes) -> None: ...


class Brokers:
    def __init__(self, addresses: Sequence[BrokerAddress], topic: str, endpoint: Endpoint) -> None:
        """With no `addresses`, it uses the built-in broker."""
        self._endpoint = endpoint
        self.connected: set[MqttClient] = set()
        self._brokers = [[one] for one in addresses] or [list(default_brokers())]
        self._topic = topic
        self._failures: dict[BrokerAddress, str] = {}
        self._has_changed = asyncio.Event()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for ways in self._brokers:
                group.create_task(self._stay_connected(ways))

    async def wait_connected(self) -> None:
        """Wait until a broker delivers the topic. Raise ConnectError once all have failed."""
        while not self.connected:
            if all(way in self._failures for ways in self._brokers for way in ways):
                first = self._brokers[0][0]
                raise ConnectError(
                    "No broker can be reached ({broker}: {cause}). Check that you are online. "
                    "If the broker is down or blocked, the host can choose another with --relay.",
                    step="broker",
                    broker=first,
                    cause=excerpt(self._failures[first].strip(), 120),
                )
            self._has_changed.clear()
            await self._has_changed.wait()

    async def changes(self, is_up: bool) -> AsyncIterator[bool]:
        """Yield whether any broker is connected, each time that it differs from the last."""
        while True:
            while bool(self.connected) == is_up:
                self._has_changed.clear()
                await self._has_changed.wait()
            yield (is_up := not is_up)

    async def _stay_connected(self, ways: list[BrokerAddress]) -> None:
        failures = 0
        while True:
            winner: list[MqttClient] = []
            tries = (self._try(way, n * HEAD_START, winner) for n, way in enumerate(ways))
            await asyncio.gather(*tries)
            failures = 0 if winner else min(failures + 1, len(RETRY_SECONDS) - 1)
            await asyncio.sleep(RETRY_SECONDS[failures] * random.uniform(0.7, 1))

    async def _try(self, way: BrokerAddress, delay: float, winner: list[MqttClient]) -> None:
        """Use one way in until it is lost, unless another is there first."""
        await asyncio.sleep(delay)
        if winner:
            return None
        try:
            proxy = await _proxy_for(way)
        except ConnectError as error:
            return self._failed(
                way, f"the proxy {error.details['proxy']}: {error.details['cause']}"
            )
        link = _Link(way, self._topic, proxy, self._endpoint)
        async with link.client.running():
            if cause := await link.trouble():
                self._failed(way, cause)
            elif not winner:
                winner.append(link.client)
                await self._use(link)
        return None

    async def _use(self, link: "_Link") -> None:
        self.connected.add(link.client)
        self._has_changed.set()
        try:
            await link.carry()
        finally:
            self.connected.remove(link.client)
        self._has_changed.set()
        self._endpoint.broker_lost(link.client)

    def _failed(self, way: BrokerAddress, cause: str) -> None:
        self._failures[way] = cause
        self._has_changed.set()


class _Link:
    """One connection to a broker. The endpoint hears nothing from it until it is chosen."""

    def __init__(
        self, way: BrokerAddress, topic: str, proxy: ProxySettings | None, endpoint: Endpoint
    ) -> None:
        self.client = MqttClient(
            way, [topic], self, keepalive=KEEPALIVE_SECONDS, timeout=CONNECT_SECONDS, proxy=proxy
        )
        self._topic = topic
        self._endpoint = endpoint
        self._is_chosen = False
        self._has_news = asyncio.Event()  # A first message, or a failure.
        self._failures: asyncio.Queue[str] = asyncio.Queue()

    async def trouble(self) -> str | None:
        """Return why the broker is of no use, or None once it has delivered a message."""
        try:
            await asyncio.wait_for(self._has_news.wait(), CONNECT_SECONDS)
        except TimeoutError:
            return "it does not deliver velha-relay/#" if self.client.is_connected else "no answer"
        return None if self._failures.empty() else self._failures.get_nowait()

    async def carry(self) -> None:
        """Return when the broker is lost."""
        self._is_chosen = True
        self._endpoint.broker_found(self.client)
        await self._failures.get()

    def connected(self) -> None:
        # A broker may grant a subscription that its ACL forbids, so an empty message tests it.
        self.client.publish(Publication(self._topic, b""))

    def disconnected(self, cause: str) -> None:
        self._failures.put_nowait(cause)
        self._has_news.set()

    def received(self, topic: str, payload: bytes) -> None:
        self._has_news.set()
        if self._is_chosen:
            self._endpoint.received(self.client, payload)


async def _proxy_for(broker: BrokerAddress) -> ProxySettings | None:
    """aiomqtt ignores the proxy variables. They are for HTTP, so only websockets use them."""
    address = Address(broker.host, broker.port, broker.is_secure)
    if not (broker.path and (proxy := await choose_proxy(address))):
        return None
    if proxy.scheme not in _PROXY_TYPES:
        raise proxy_failed(proxy, "a broker cannot be reached through an https:// proxy")
    return ProxySettings(
        proxy_type=_PROXY_TYPES[proxy.scheme],
        proxy_addr=proxy.host,
        proxy_port=proxy.port,
        proxy_username=proxy.username and unquote(proxy.username),
        proxy_password=proxy.password and unquote(proxy.password),
    )
