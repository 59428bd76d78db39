"""One connection to one broker."""

import asyncio
from typing import Protocol
from urllib.parse import unquote

import socks
from aiomqtt import ProxySettings

from velha_net.dialing.proxies import choose_proxy, proxy_failed
from velha_net.mqtt import MqttClient, Publication
from velha_net.relay.packets import LARGEST_SENT, MAX_DATA
from velha_protocol.addresses import Address, BrokerAddress

CONNECT_SECONDS = 8.0
KEEPALIVE_SECONDS = 12  # A silent broker is noticed within two of these.
MAX_PACKET_BYTES = MAX_DATA + 1024  # With room for the topic, and for our headers and MQTT's.

_TEST = bytes(LARGEST_SENT)
_PROXY_TYPES = {
    "http": socks.HTTP,
    "socks4": socks.SOCKS4,
    "socks4a": socks.SOCKS4,
    "socks5h": socks.SOCKS5,
}


class Endpoint(Protocol):
    """The host's or a guest's end of a relay."""

    def broker_found(self, connection: "BrokerConnection") -> None: ...
    def broker_lost(self, connection: "BrokerConnection") -> None: ...
    def received(self, connection: "BrokerConnection", payload: bytes) -> None: ...


class BrokerConnection:
    """The endpoint hears nothing from it until it is chosen, by `carry`."""

    def __init__(
        self,
        name: str,
        address: BrokerAddress,
        proxy: ProxySettings | None,
        topic: str,
        endpoint: Endpoint,
    ) -> None:
        """`name` is the broker's, which may have several addresses."""
        self.name = name
        self.client = MqttClient(
            address,
            [topic],
            self,
            max_packet_bytes=MAX_PACKET_BYTES,
            keepalive=KEEPALIVE_SECONDS,
            timeout=CONNECT_SECONDS,
            proxy=proxy,
        )
        self._topic = topic
        self._endpoint = endpoint
        self._is_tested = False
        self._is_chosen = False
        self._has_news = asyncio.Event()  # The test message, or a failure.
        self._failures: asyncio.Queue[str] = asyncio.Queue()

    async def trouble(self) -> str | None:
        """Return why the broker is of no use, or None once it has delivered the test message."""
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                await self._has_news.wait()
            if self._failures.empty():
                return None
            cause = self._failures.get_nowait()
        except TimeoutError:
            cause = "no answer"
        return (
            "it does not deliver velha-relay/#, in packets of 4 KiB" if self._is_tested else cause
        )

    async def carry(self) -> None:
        """Return when the broker is lost."""
        self._is_chosen = True
        self._endpoint.broker_found(self)
        await self._failures.get()

    def connected(self) -> None:
        # A broker may grant a subscription that its ACL forbids, or take only tiny packets.
        self._is_tested = True
        self.client.publish(Publication(self._topic, _TEST))

    def disconnected(self, cause: str) -> None:
        self._failures.put_nowait(cause)
        self._has_news.set()

    def received(self, topic: str, payload: bytes) -> None:
        if payload == _TEST:
            self._has_news.set()
        elif self._is_chosen:
            self._endpoint.received(self, payload)


async def proxy_for(broker: BrokerAddress) -> ProxySettings | None:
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
