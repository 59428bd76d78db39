"""Keeps one topic subscribed on each of a relay's brokers."""

import asyncio
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import socks
from aiomqtt import ProxySettings

from velha_protocol.addresses import Address, BrokerAddress, default_brokers
from velha_protocol.errors import ConnectError
from velha_protocol.net.dialing.tcp import choose_proxy
from velha_protocol.net.mqtt import MqttClient, Publication
from velha_protocol.text import excerpt

HEAD_START = 1.5  # Seconds that each way in has before the next is tried too.
CONNECT_SECONDS = 8.0
KEEPALIVE_SECONDS = 12  # A silent broker is noticed within two of these.
RETRY_SECONDS = (0.5, 1, 2, 3, 5)

_PROXY_TYPES = {"http": socks.HTTP, "socks4": socks.SOCKS4, "socks5": socks.SOCKS5}


class Brokers:
    """Set the callbacks, and `run` it. With no `addresses`, it uses the built-in broker."""

    def __init__(self, addresses: Sequence[BrokerAddress], topic: str) -> None:
        self.on_connect: Callable[[MqttClient], None] = lambda client: None
        self.on_disconnect: Callable[[MqttClient], None] = lambda client: None
        self.on_message: Callable[[MqttClient, bytes], None] = lambda client, payload: None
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
                    cause=excerpt(self._failures[first], 120),
                )
            self._has_changed.clear()
            await self._has_changed.wait()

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
        except ValueError:
            return self._failed(way, "the proxy variable is not an http or socks URL")
        client = MqttClient(way, keepalive=KEEPALIVE_SECONDS, timeout=CONNECT_SECONDS, proxy=proxy)
        # A broker may grant a subscription that its ACL forbids, so an empty message tests it.
        events: asyncio.Queue[str | None] = asyncio.Queue()
        client.topics.append(self._topic)
        client.on_connect = lambda: client.publish(Publication(self._topic, b""))
        client.on_message = lambda *_: events.put_nowait(None) if events.empty() else None
        client.on_disconnect = events.put_nowait
        async with client.running():
            cause: str | None = "no answer"
            with suppress(TimeoutError):
                cause = await asyncio.wait_for(events.get(), CONNECT_SECONDS)
            if cause is not None:
                is_forbidden = client.is_connected
                self._failed(way, "it does not deliver velha-relay/#" if is_forbidden else cause)
            elif not winner:
                winner.append(client)
                await self._use(client, events)
        return None

    async def _use(self, client: MqttClient, events: asyncio.Queue[str | None]) -> None:
        client.on_message = lambda topic, payload: self.on_message(client, payload)
        self.connected.add(client)
        self._has_changed.set()
        try:
            self.on_connect(client)
            while await events.get() is None:
                pass
        finally:
            self.connected.remove(client)
        self.on_disconnect(client)

    def _failed(self, way: BrokerAddress, cause: str) -> None:
        self._failures[way] = cause
        self._has_changed.set()


async def _proxy_for(broker: BrokerAddress) -> ProxySettings | None:
    """aiomqtt ignores the proxy variables. They are for HTTP, so only websockets use them."""
    address = Address(broker.host, broker.port, broker.is_secure)
    if not (broker.path and (proxy := await choose_proxy(address))):
        return None
    url = urlsplit(proxy)
    if not url.hostname or (kind := _PROXY_TYPES.get(url.scheme.rstrip("ah"))) is None:
        raise ValueError
    return ProxySettings(
        proxy_type=kind,
        proxy_addr=url.hostname,
        proxy_port=url.port or (80 if kind == socks.HTTP else 1080),
        proxy_username=url.username and unquote(url.username),
        proxy_password=url.password and unquote(url.password),
    )
