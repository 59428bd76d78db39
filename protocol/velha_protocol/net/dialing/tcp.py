"""Connects to a server directly or through a proxy, and says in plain words which step failed."""

import asyncio
import ipaddress
import os
import socket
import ssl
import urllib.request
from pathlib import Path
from typing import Any

from aiohappyeyeballs import start_connection
from websockets import exceptions
from websockets.asyncio.client import ClientConnection
from websockets.proxy import get_proxy
from websockets.uri import parse_uri

from velha_protocol.addresses import Address
from velha_protocol.errors import ConnectError
from velha_protocol.net.dialing import upgrade as handshake
from velha_protocol.net.dialing.upgrade import not_velha, upgrade
from velha_protocol.text import excerpt

HEAD_START = 0.25  # Seconds that each address has before the next is tried too (RFC 8305).


async def dial(
    server: Address, ca_file: Path | None = None, origin: str | None = None
) -> ClientConnection:
    """Connect to a Velha server, trusting `ca_file` as well as the system's authorities."""
    tls = tls_context(ca_file) if server.is_secure else None
    proxy = await choose_proxy(server)
    try:
        if not proxy and (sock := await _race(server)):
            # The library follows a redirect only on a socket of its own, so then we dial again.
            try:
                return await upgrade(server, ssl=tls, origin=origin, sock=sock)
            except ValueError as error:
                if not isinstance(error.__cause__, exceptions.InvalidStatus):
                    raise
        return await upgrade(server, ssl=tls, origin=origin, proxy=proxy)
    except (OSError, ValueError, ImportError, exceptions.WebSocketException) as error:
        raise explain(error, server, proxy) from error


async def _race(server: Address) -> socket.socket | None:
    """If the name has several addresses, connect to whichever answers first."""
    async with asyncio.timeout(handshake.OPEN_TIMEOUT):
        found = await _look_up(server)
        return await start_connection(found, happy_eyeballs_delay=HEAD_START) if found[1:] else None


async def probe(server: Address) -> None:
    """Raise OSError unless the port is open."""
    async with asyncio.timeout(handshake.OPEN_TIMEOUT):
        found = await _look_up(server)
        (await start_connection(found, happy_eyeballs_delay=HEAD_START)).close()


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if ca_file or os.getenv("SSL_CERT_FILE"):
        # From Python 3.13 this flag refuses an authority made by a plain `openssl req -x509`.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if ca_file:
        try:
            context.load_verify_locations(ca_file)
        except OSError as error:
            raise ConnectError(
                "Cannot read certificates from {path} ({cause}). --ca takes a PEM file.",
                step="tls",
                path=ca_file,
                cause=error.strerror,
            ) from error
    return context


async def choose_proxy(server: Address) -> str | None:
    """Return the environment's proxy for internet hosts; a proxy cannot reach private ones."""
    proxy = get_proxy(parse_uri(server.websocket_url))
    if not proxy and not urllib.request.proxy_bypass(server.host_and_port):
        proxy = urllib.request.getproxies().get("all")
    if not proxy:
        return None
    try:
        async with asyncio.timeout(2):
            if not any(ipaddress.ip_address(ip).is_global for ip in await resolve(server)):
                return None
    except OSError:
        pass  # Behind some proxies, only the proxy can look up names.
    return proxy if "://" in proxy else f"http://{proxy}"


async def resolve(server: Address) -> list[str]:
    return list(dict.fromkeys(str(entry[4][0]) for entry in await _look_up(server)))


async def _look_up(server: Address) -> list[Any]:
    loop = asyncio.get_running_loop()
    return list(await loop.getaddrinfo(server.host, server.port, type=socket.SOCK_STREAM))


def explain(error: Exception, server: Address, proxy: str | None = None) -> ConnectError:
    """Turn what went wrong while connecting into advice."""
    where = server.host_and_port
    match error:
        case exceptions.InvalidStatus(response=response):
            return _explain_status(response.status_code, bytes(response.body), server)
        case ssl.SSLCertVerificationError():
            return ConnectError(
                "TLS failed: the certificate of {where} is not trusted ({cause}). "
                "If it comes from a private authority, pass that with --ca FILE.",
                step="tls",
                where=where,
                cause=error.verify_message,
            )
        case ssl.SSLError() | ConnectionResetError() if server.is_secure:
            return ConnectError(
                "TLS failed with {where}. If that server has no TLS, use http:// or ws://.",
                step="tls",
                where=where,
            )
        case exceptions.InvalidProxy() | ValueError() if proxy:
            return _proxy_failed(proxy, "not a proxy URL")  # Its own text may hold a password.
        case exceptions.ProxyError() | ImportError() | OSError() if proxy:
            return _proxy_failed(proxy, str(error))
        case socket.gaierror():
            return ConnectError(
                "Cannot find the name {host}. Check its spelling, and that you are online.",
                step="name",
                host=server.host,
            )
        case TimeoutError():
            return ConnectError(
                "Connecting to {where} timed out. A firewall may be in the way, "
                "or the address may only work inside the host's own network.",
                step="tcp",
                where=where,
            )
        case OSError() if isinstance(error, ConnectionRefusedError) or _all_refused(error):
            return ConnectError(
                "{where} refused the connection. Check the port, and that the server is running.",
                step="tcp",
                where=where,
            )
        case OSError():
            return ConnectError(
                "Cannot reach {where} ({cause}). Check the address and your network.",
                step="tcp",
                where=where,
                cause=error.strerror or error,
            )
        case _:
            return not_velha(server, excerpt(str(error), 80))


def _all_refused(error: OSError) -> bool:
    # For a name with several addresses, asyncio keeps only the text of each failure.
    return str(error).startswith("Multiple exceptions") and "Connect call failed" in str(error)


def _explain_status(status: int, body: bytes, server: Address) -> ConnectError:
    text = excerpt(body.decode(errors="replace").strip(), 120)
    if status == 400 and "velha.v" in text:
        return ConnectError(
            "{where} speaks another version of the protocol ({cause}). Update the older side.",
            step="version",
            where=server,
            cause=text,
        )
    if status in (429, 502, 503, 504):
        return ConnectError(
            "{where} is busy or down (HTTP {status}). Try again in a moment.",
            step="upgrade",
            where=server,
            status=status,
        )
    return not_velha(server, f"HTTP {status}")


def _proxy_failed(proxy: str, cause: str) -> ConnectError:
    return ConnectError(
        "The proxy {proxy} failed ({cause}). Check HTTPS_PROXY, or list the server in NO_PROXY.",
        step="proxy",
        proxy=proxy.rpartition("@")[2],
        cause=cause,
    )
