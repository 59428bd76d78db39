"""The client's half of the websocket handshake, over any byte stream."""

import logging
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from velha_common.errors import ConnectError
from velha_protocol.addresses import Address
from velha_protocol.limits import MAX_REPLY_BYTES, SUBPROTOCOL, SUBPROTOCOLS

OPEN_TIMEOUT = 8.0
# With the second allowed for closing, a silent connection is noticed within 16 seconds.
PING_INTERVAL = 5.0
PING_TIMEOUT = 10.0

# The library's debug log would print tokens, and its errors reach callers as exceptions anyway.
_silent = logging.Logger("velha.dial", logging.CRITICAL)


async def upgrade(server: Address, **way: Any) -> ClientConnection:
    """Open the websocket. `way` is passed to `connect`: with `sock`, any byte stream will do."""
    options: dict[str, Any] = {
        "open_timeout": OPEN_TIMEOUT,
        "ping_interval": PING_INTERVAL,
        "ping_timeout": PING_TIMEOUT,
        **way,
    }
    connection = await connect(
        server.websocket_url,
        # Only the first will do. By choosing another, an older server shows what it is.
        subprotocols=[Subprotocol(name) for name in SUBPROTOCOLS],
        compression=None,
        max_size=MAX_REPLY_BYTES,
        close_timeout=1,
        logger=_silent,
        **options,
    )
    if connection.subprotocol == SUBPROTOCOL:
        return connection
    await connection.close()
    if connection.subprotocol is None:
        raise not_velha(server, f"no {SUBPROTOCOL}")
    raise ConnectError(
        "That server runs an older Velha. "
        "Ask its host to upgrade, or open the invite in a browser.",
        step="version",
    )


def not_velha(server: Address, cause: str) -> ConnectError:
    return ConnectError(
        "{where} is not a Velha server ({cause}). Check the port, the path, and http or https.",
        step="upgrade",
        where=server,
        cause=cause,
    )
