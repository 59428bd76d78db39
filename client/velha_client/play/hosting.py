"""Runs the real server inside this process, for `velha host` and `velha local`."""

from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from velha_client.storage.seats import Hosting
from velha_protocol.addresses import Address, BrokerAddress
from velha_protocol.limits import HOST_CLOSED
from velha_protocol.net.serving.listener import ListenOptions
from velha_protocol.net.serving.sockets import PortTaken

if TYPE_CHECKING:
    from velha_server.app import Server


async def start_server(
    stack: AsyncExitStack, hosting: Hosting, data: Path, *, or_any_port: bool
) -> "Server":
    """With `or_any_port`, a port that is taken gives way to any free one."""
    # Imported here, so that joining a game does not load a server.
    from velha_server.app import Settings, serve

    public_url = Address.parse(hosting.public_url) if hosting.public_url else None
    relays = None if hosting.relays is None else tuple(map(BrokerAddress.parse, hosting.relays))

    async def start(port: int) -> "Server":
        listen = ListenOptions(hosting.host, port, close_reason=HOST_CLOSED)
        settings = Settings(data, listen, public_url=public_url, relays=relays)
        return await stack.enter_async_context(serve(settings))

    try:
        return await start(hosting.port)
    except PortTaken:
        if or_any_port:
            return await start(0)
        raise


def pause_game(server: "Server", code: str) -> None:
    from velha_server.hub.pause import pause

    pause(server.node, code)
