"""Tries each step of reaching a server in turn, to find the one that fails."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

from websockets.exceptions import ConnectionClosed

from velha_client.text.i18n import tr
from velha_protocol.addresses import Address
from velha_protocol.net import dial

STEPS = ("name", "tcp", "proxy", "tls", "upgrade", "version")


async def examine(server: Address, ca_file: Path | None) -> AsyncIterator[tuple[str, str]]:
    """Yield each step that passes, and what it found. ConnectError names the one that fails."""
    proxy = await dial.choose_proxy(server)
    if proxy:
        yield "name", tr("left to the proxy")
        yield "tcp", tr("left to the proxy")
    else:
        async for finding in _reach_directly(server):
            yield finding
    passed = {
        "proxy": proxy.rpartition("@")[2] if proxy else tr("none"),
        "tls": tr("the certificate is trusted") if server.is_secure else tr("not used"),
        "upgrade": tr("websocket accepted"),
    }
    try:
        connection = await dial.dial(server, ca_file)
    except dial.ConnectError as error:
        if error.step == "tcp":  # That worked a moment ago, so the silence is in the next step.
            error.step = "tls" if server.is_secure else "upgrade"
        for step in STEPS[2 : STEPS.index(error.step)]:
            yield step, passed[step]
        raise
    async with connection:
        for finding in passed.items():
            yield finding
        yield "version", str(connection.subprotocol)
        try:
            async with asyncio.timeout(dial.OPEN_TIMEOUT):
                seconds = min([await (await connection.ping()) for _ in range(3)])
        except (ConnectionClosed, TimeoutError) as error:
            raise dial.ConnectError("The server does not answer pings.", step="ping") from error
        yield "ping", tr("round trip {ms} ms", ms=f"{seconds * 1000:.1f}")


async def _reach_directly(server: Address) -> AsyncIterator[tuple[str, str]]:
    try:
        yield "name", ", ".join(await dial.resolve(server))
        opening = asyncio.open_connection(server.host, server.port)
        _, writer = await asyncio.wait_for(opening, dial.OPEN_TIMEOUT)
    except OSError as error:
        raise dial.explain(error, server) from error
    writer.close()
    yield "tcp", tr("port {port} is open", port=server.port)
