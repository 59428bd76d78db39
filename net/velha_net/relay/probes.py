"""The host's messages to its own topic: does this broker deliver, and am I the only host here?

A copied folder makes a twin, with the same key and so the same topic. Whoever connects second asks,
is answered, and stands down. The answer takes the key, so a guest cannot make a host stand down.
"""

import asyncio
import hmac
import os
from collections.abc import Callable

from velha_net.relay.connection import BrokerConnection
from velha_net.relay.packets import STREAM_NAME_BYTES, Kind, Packet

PROBE_SECONDS = 1.5  # A timeout waits for a probe, and must come within 2 s of the deadline.


class Probes:
    def __init__(
        self,
        secret: bytes,
        publish: Callable[[BrokerConnection, Packet], None],
        on_twin: Callable[[], None],
    ) -> None:
        self._secret = secret
        self._publish = publish
        self._on_twin = on_twin
        self._awaited: dict[tuple[BrokerConnection, bytes], asyncio.Event] = {}
        self._arrivals: dict[str, bytes] = {}  # The name of the latest, for each broker.

    async def is_delivering(self, connection: BrokerConnection) -> bool:
        name = os.urandom(STREAM_NAME_BYTES)
        echo = self._awaited[connection, name] = asyncio.Event()
        self._publish(connection, Packet(Kind.PROBE, name))
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                return await echo.wait()
        except TimeoutError:
            return False
        finally:
            del self._awaited[connection, name]

    def arrive(self, connection: BrokerConnection) -> None:
        name = self._arrivals[connection.name] = os.urandom(STREAM_NAME_BYTES)
        self._publish(connection, Packet(Kind.ARRIVAL, name))

    def receive(self, connection: BrokerConnection, packet: Packet) -> Packet | None:
        """Return the answer, if one is due."""
        name, is_ours = packet.stream, packet.stream in self._arrivals.values()
        proof = hmac.digest(self._secret, name, "sha256")
        if packet.kind is Kind.PROBE and (echo := self._awaited.get((connection, name))):
            echo.set()
        elif packet.kind is Kind.ARRIVAL and not is_ours:
            return Packet(Kind.TWIN, name, data=proof)
        elif packet.kind is Kind.TWIN and is_ours and hmac.compare_digest(packet.data, proof):
            self._on_twin()
        return None
