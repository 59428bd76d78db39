"""Chooses the proxy that the environment or the system names, for servers and brokers alike."""

import asyncio
import ipaddress
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from velha_common.errors import ConnectError
from velha_net.dialing.names import resolve
from velha_protocol.addresses import Address

LOOK_UP_SECONDS = 2

_PORTS = {"http": 80, "https": 443, "socks4": 1080, "socks4a": 1080, "socks5h": 1080}
# With socks5h the proxy looks names up. On many networks that have one, nothing else can.
_SAME_AS = {"socks": "socks5h", "socks5": "socks5h"}


@dataclass(frozen=True)
class Proxy:
    scheme: str
    host: str
    port: int
    username: str | None = None  # Both are percent-encoded.
    password: str | None = field(default=None, repr=False)

    @property
    def url(self) -> str:
        """With the password, unlike `str`."""
        login = f"{self.username}:{self.password or ''}@" if self.username else ""
        return f"{self.scheme}://{login}{self}"

    def __str__(self) -> str:
        return Address(self.host, self.port).host_and_port


async def choose_proxy(server: Address) -> Proxy | None:
    """Only hosts on the internet get one, since a proxy cannot reach private ones."""
    text = _configured(server)
    return _parse(text) if text and not await _is_private(server) else None


def proxy_failed(proxy: object, cause: str) -> ConnectError:
    return ConnectError(
        "The proxy {proxy} failed ({cause}). "
        "Check HTTPS_PROXY and ALL_PROXY, or list the server in NO_PROXY.",
        step="proxy",
        proxy=proxy,
        cause=cause,
    )


def _configured(server: Address) -> str | None:
    if urllib.request.proxy_bypass(server.host_and_port):
        return None
    named = urllib.request.getproxies()
    # A proxy for the web comes first. Systems often have a SOCKS setting beside it that is stale.
    kinds = ("wss", "https") if server.is_secure else ("ws", "https", "http")
    for kind in (*kinds, "socks", "all"):
        if text := named.get(kind, "").strip():
            if kind == "socks":  # macOS reports its SOCKS proxy as http://.
                text = text.removeprefix("http://")
            return text if "://" in text else f"{'socks' if kind == 'socks' else 'http'}://{text}"
    return None


def _parse(text: str) -> Proxy:
    with suppress(ValueError):
        url = urlsplit(text)
        scheme = _SAME_AS.get(url.scheme, url.scheme)
        if scheme in _PORTS and url.hostname:
            port = url.port or _PORTS[scheme]
            return Proxy(scheme, url.hostname, port, url.username, url.password)
    raise proxy_failed(
        text.rpartition("@")[2], "write it like http://USER:PASSWORD@HOST:PORT, or socks5://"
    )


async def _is_private(server: Address) -> bool:
    try:
        async with asyncio.timeout(LOOK_UP_SECONDS):
            return not any(ipaddress.ip_address(ip).is_global for ip in await resolve(server))
    except OSError:
        return False  # Behind some proxies, only the proxy can look up names.
