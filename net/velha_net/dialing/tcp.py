"""Connects to a server, directly or through a proxy."""

import asyncio
import os
import socket
import ssl
from collections.abc import Sequence
from pathlib import Path

from aiohappyeyeballs import AddrInfoType, start_connection
from websockets import exceptions
from websockets.asyncio.client import ClientConnection

from velha_common.errors import ConnectError
from velha_net.dialing import upgrade as handshake
from velha_net.dialing.advice import explain
from velha_net.dialing.names import look_up
from velha_net.dialing.proxies import choose_proxy
from velha_net.dialing.upgrade import upgrade
from velha_protocol.addresses import Address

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
        return await upgrade(server, ssl=tls, origin=origin, proxy=proxy and proxy.url)
    except (OSError, ValueError, exceptions.WebSocketException) as error:
        raise explain(error, server, proxy) from error


async def probe(server: Address) -> None:
    """Raise OSError unless the port is open."""
    async with asyncio.timeout(handshake.OPEN_TIMEOUT):
        (await open_socket(server)).close()


async def open_socket(server: Address) -> socket.socket:
    return await _connect(await look_up(server))


async def _race(server: Address) -> socket.socket | None:
    """If the name has several addresses, connect to whichever answers first."""
    async with asyncio.timeout(handshake.OPEN_TIMEOUT):
        found = await look_up(server)
        return await _connect(found) if found[1:] else None


async def _connect(addresses: Sequence[AddrInfoType]) -> socket.socket:
    try:
        return await start_connection(addresses, happy_eyeballs_delay=HEAD_START)
    except OSError as error:
        if error.errno is not None:
            raise
    # They failed in different ways, so the error has no number. Most often this machine has no
    # IPv6, and it is what happens to an IPv4 address that tells the cause.
    return await start_connection([min(addresses, key=lambda address: address[0])])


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
