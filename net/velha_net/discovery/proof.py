"""Asks a server that was found to prove that it holds a seat.

A tag shows only that a server knows the room's code, as every watcher does. A token must not go to
a new address on the strength of that.
"""

import asyncio
import secrets
from contextlib import suppress
from ipaddress import ip_address

from websockets.exceptions import ConnectionClosed

from velha_common.errors import ConnectError
from velha_net.dialing.tcp import dial
from velha_protocol.addresses import Address
from velha_protocol.codec import BadMessage, decode_reply, encode
from velha_protocol.proofs import digest, seat_proof
from velha_protocol.replies import Proof
from velha_protocol.requests import Prove

PROOF_SECONDS = 3.0


async def holds_seat(server: Address, room: str, token: str) -> bool:
    """Only an IP address can prove it: a name may lead elsewhere next time."""
    nonce = secrets.token_urlsafe(24)
    with suppress(ValueError, ConnectError, ConnectionClosed, BadMessage, TimeoutError):
        # For the address that the token would go to, wherever a redirect takes this connection.
        expected = seat_proof(digest(token), nonce, str(ip_address(server.host)), server.port)
        async with asyncio.timeout(PROOF_SECONDS), await dial(server) as connection:
            await connection.send(encode(Prove(room, nonce)), text=True)
            reply = decode_reply(await connection.recv())
            return isinstance(reply, Proof) and expected in reply.proofs
    return False
