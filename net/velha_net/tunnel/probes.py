"""A websocket from this server, through its link, back to itself."""

import asyncio
import secrets
from contextlib import suppress

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from velha_protocol.addresses import Address
from velha_protocol.codec import encode
from velha_protocol.requests import Ping

PROBE_SECONDS = 1.5  # A timeout waits for a probe, and must come within 2 s of the deadline.
PATIENT_SECONDS = 5.0  # Between probes that no game waits for, and for each one's answer.


class Probe:
    """It stays open, so that visitors who use up the link's connections cannot make it fail."""

    def __init__(
        self, address: Address, connection: ClientConnection, travelling: set[int | str | None]
    ) -> None:
        """The server takes the `id` of each ping that reaches it out of `travelling`."""
        self.address = address
        self._connection = connection
        self._travelling = travelling
        self._turn = asyncio.Lock()

    async def is_delivering(self, seconds: float = PROBE_SECONDS) -> bool:
        """An answer is not enough: another Velha at that address would give one too."""
        self._travelling.add(name := secrets.token_urlsafe(16))
        try:
            async with asyncio.timeout(seconds) as limit, self._turn:
                # Waiting for another probe's answer is not this one's time.
                limit.reschedule(asyncio.get_running_loop().time() + seconds)
                await self._connection.send(encode(Ping(id=name)), text=True)
                while name.encode() not in await self._connection.recv(decode=False):
                    pass  # The answer to one that came too late.
            return name not in self._travelling
        except (ConnectionClosed, TimeoutError):
            return False
        finally:
            self._travelling.discard(name)

    async def until_lost(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENT_SECONDS):
                    await self._connection.wait_closed()
            if not await self.is_delivering(PATIENT_SECONDS):
                return

    def close(self) -> None:
        self._connection.transport.abort()
