"""Runs the real server inside this process, for `velha host` and `velha local`."""

from contextlib import AsyncExitStack
from pathlib import Path

from velha_client.play import network
from velha_client.storage.seats import Hosting
from velha_protocol.addresses import Address
from velha_protocol.limits import HOST_CLOSED
from velha_protocol.net.listener import ListenOptions
from velha_protocol.net.sockets import PortTaken


async def start_server(
    stack: AsyncExitStack, hosting: Hosting, data: Path, *, may_move: bool
) -> Address:
    """Return where this process can dial it. With `may_move`, a taken port gives way to any."""
    # Imported here, so that joining a game does not load a server.
    from velha_server.app import Settings, serve

    public_url = Address.parse(hosting.public_url) if hosting.public_url else None

    async def start(port: int) -> Address:
        listen = ListenOptions(hosting.host, port, close_reason=HOST_CLOSED)
        settings = Settings(data, listen, public_url=public_url)
        return (await stack.enter_async_context(serve(settings))).listener.address

    try:
        return await start(hosting.port)
    except PortTaken:
        if may_move:
            return await start(0)
        raise


def shared_address(hosting: Hosting) -> Address:
    """Return where a friend can dial it."""
    if hosting.public_url:
        return Address.parse(hosting.public_url)
    host = (hosting.host or "").strip("[]")
    if host not in ("", "0.0.0.0", "::"):
        return Address(host, hosting.port)
    served = (ip for ip in network.lan_addresses() if not host or (":" in ip) == (":" in host))
    return Address(next(served, "::1" if host == "::" else "127.0.0.1"), hosting.port)
