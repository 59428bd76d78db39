"""Opens a websocket to a server, whichever kind of address it has."""

from collections.abc import Callable
from pathlib import Path

from websockets.asyncio.client import ClientConnection

from velha_net.dialing import tcp
from velha_protocol.addresses import Address, ServerAddress


async def dial(
    server: ServerAddress,
    ca_file: Path | None = None,
    *,
    on_host_away: Callable[[], None] | None = None,
) -> ClientConnection:
    """Raise ConnectError on failure.

    `on_host_away` is called if a relay's broker answers and its host does not. Giving it also
    makes this wait much longer for the host to return.
    """
    if isinstance(server, Address):
        return await tcp.dial(server, ca_file)
    from velha_net.relay import guest  # Only a relay needs MQTT and cryptography.

    return await guest.dial(server, on_host_away)
