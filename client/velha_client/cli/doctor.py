"""Tries each step of reaching a server in turn, to find the one that fails."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory

from websockets.exceptions import ConnectionClosed, InvalidStatus

from velha_client.play.hosting import HostedServer
from velha_client.play.notices import Notices
from velha_client.storage import home
from velha_client.storage.seats import Hosting
from velha_client.text.i18n import tr
from velha_common.errors import AllFailed, ConnectError
from velha_net.dial import dial
from velha_net.dialing import tcp, upgrade
from velha_net.dialing.advice import explain
from velha_net.dialing.names import resolve
from velha_net.dialing.proxies import Proxy, choose_proxy
from velha_net.tunnel.advice import STEPS as TUNNEL_STEPS
from velha_protocol.addresses import Address, ServerAddress, TunnelAddress

Finding = tuple[str, str]  # A step, and what it found.


async def examine(server: ServerAddress, ca_file: Path | None) -> AsyncIterator[Finding]:
    """Yield each step that passes. ConnectError names the one that fails."""
    if isinstance(server, Address):
        proxy = await choose_proxy(server)
        async for finding in _reach(server, proxy):
            yield finding
        steps = {
            "proxy": str(proxy) if proxy else tr("none"),
            "tls": tr("the certificate is trusted") if server.is_secure else tr("not used"),
        }
    else:
        steps = {
            "broker": ", ".join(map(str, server.brokers)) or tr("the built-in one"),
            "host": tr("it answers"),
            "tls": tr("it is the host who made the invite"),
        }
    steps["upgrade"] = tr("websocket accepted")
    try:
        connection = await dial(server, ca_file)
    except ConnectError as error:
        if error.step in ("name", "tcp"):  # They worked a moment ago, so the next step is silent.
            error.step = "tls" if isinstance(server, Address) and server.is_secure else "upgrade"
        for step, found in steps.items():
            if step == error.step:
                break
            yield step, found
        raise
    async with connection:
        for finding in steps.items():
            yield finding
        yield "version", str(connection.subprotocol)
        try:
            async with asyncio.timeout(upgrade.OPEN_TIMEOUT):
                seconds = min([await (await connection.ping()) for _ in range(3)])
        except (ConnectionClosed, TimeoutError) as error:
            raise ConnectError("The server does not answer pings.", step="ping") from error
        yield "ping", tr("round trip {ms} ms", ms=f"{seconds * 1000:.1f}")
    if isinstance(server, Address):
        await _dial_as_a_page(server, ca_file)


async def examine_tunnel(service: TunnelAddress, ca_file: Path | None) -> AsyncIterator[Finding]:
    """Open a link to a server that has no rooms, as `velha host` would, and close it again."""
    hosting = Hosting("127.0.0.1", 0, tunnels=(str(service),))
    with TemporaryDirectory(dir=home.folder()) as data:
        async with HostedServer.running(
            hosting, Path(data), Notices(), or_any_port=False, ca_file=ca_file
        ) as hosted:
            try:
                await hosted.wait_for_ways_in()
            except AllFailed as failed:
                [failure] = failed.failures
                assert isinstance(failure, ConnectError)
                for step in TUNNEL_STEPS[: TUNNEL_STEPS.index(failure.step)]:
                    yield step, ""
                raise failure from None
            for step in TUNNEL_STEPS:
                yield step, str(hosted.link) if step == "address" else ""


async def _dial_as_a_page(server: Address, ca_file: Path | None) -> None:
    """Only browsers send Origin, so a proxy can break the page and leave terminals working."""
    try:
        await (await tcp.dial(server, ca_file, server.origin)).close()
    except ConnectError as error:
        cause = error.__cause__
        if isinstance(cause, InvalidStatus) and cause.response.status_code == 403:
            raise ConnectError(
                "Terminals can play, but the server refuses its own web page (HTTP 403). A proxy "
                "must pass the Host header with its port: in nginx, `proxy_set_header Host "
                "$http_host`. Or start the server with --public-url {url}.",
                step="browser",
                url=server,
            ) from error
        error.step = "browser"
        raise


async def _reach(server: Address, proxy: Proxy | None) -> AsyncIterator[Finding]:
    if proxy:
        yield "name", tr("left to the proxy")
        yield "tcp", tr("left to the proxy")
        return
    try:
        yield "name", ", ".join(await resolve(server))
        await tcp.probe(server)
    except OSError as error:
        raise explain(error, server) from error
    yield "tcp", tr("port {port} is open", port=server.port)
