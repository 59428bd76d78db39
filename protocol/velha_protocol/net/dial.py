"""Opens a websocket to a server, whichever kind of address it has."""

from pathlib import Path

from websockets.asyncio.client import ClientConnection

from velha_protocol.addresses import Address, ServerAddress
from velha_protocol.net.dialing import tcp


async def dial(
    server: ServerAddress, ca_file: Path | None = None, *, is_patient: bool = False
) -> ClientConnection:
    """Raise ConnectError on failure. `is_patient` waits longer for a relayed host to return."""
    if isinstance(server, Address):
        return await tcp.dial(server, ca_file)
    from velha_protocol.net.relay import guest  # Only a relay needs MQTT and cryptography.

    return await guest.dial(server, is_patient)
