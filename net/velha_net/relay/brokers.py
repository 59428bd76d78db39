"""Keeps one topic subscribed on each of a relay's brokers."""

import asyncio
import random
from collections.abc import AsyncIterator, Sequence

from velha_common.errors import ConnectError
from velha_common.text import excerpt
from velha_net.dialing.advice import lacks_authorities, no_authorities
from velha_net.relay.connection import BrokerConnection, Endpoint, proxy_for
from velha_protocol.addresses import BrokerAddress, default_brokers

BUILT_IN = "the built-in broker"
HEAD_START = 1.5  # Seconds that each address has before the next is tried too.
RETRY_SECONDS = (0.5, 1, 2, 3, 5)


class Brokers:
    def __init__(self, addresses: Sequence[BrokerAddress], topic: str, endpoint: Endpoint) -> None:
        """With no `addresses`, it uses the built-in broker."""
        self._endpoint = endpoint
        self.connected: set[BrokerConnection] = set()
        # Each broker's addresses, by a name that has no password in it.
        self._brokers = {str(one): [one] for one in addresses} or {BUILT_IN: [*default_brokers()]}
        self._topic = topic
        self._failures: dict[BrokerAddress, str] = {}
        self._has_changed = asyncio.Event()

    @property
    def names(self) -> list[str]:
        return list(self._brokers)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for name in self._brokers:
                group.create_task(self._stay_connected(name))

    async def wait_connected(self) -> None:
        """Wait until a broker delivers the topic. Raise ConnectError once all have failed."""
        while not self.connected:
            first, *_ = addresses = [each for some in self._brokers.values() for each in some]
            if all(address in self._failures for address in addresses):
                if "CERTIFICATE_VERIFY_FAILED" in self._failures[first] and lacks_authorities():
                    raise no_authorities(first)
                raise ConnectError(
                    "No broker can be reached ({broker}: {cause}). Check that you are online. "
                    "If the broker is down or blocked, the host can choose another with --relay.",
                    step="broker",
                    broker=first,
                    cause=excerpt(self._failures[first].strip(), 120),
                )
            self._has_changed.clear()
            await self._has_changed.wait()

    async def changes(self, is_up: bool) -> AsyncIterator[bool]:
        """Yield whether any broker is connected, each time that it differs from the last."""
        while True:
            while bool(self.connected) == is_up:
                self._has_changed.clear()
                await self._has_changed.wait()
            yield (is_up := not is_up)

    async def _stay_connected(self, name: str) -> None:
        failures = 0
        while True:
            winner: list[BrokerConnection] = []
            addresses = enumerate(self._brokers[name])
            await asyncio.gather(
                *(self._try(name, a, n * HEAD_START, winner) for n, a in addresses)
            )
            failures = 0 if winner else min(failures + 1, len(RETRY_SECONDS) - 1)
            await asyncio.sleep(RETRY_SECONDS[failures] * random.uniform(0.7, 1))

    async def _try(
        self, name: str, address: BrokerAddress, delay: float, winner: list[BrokerConnection]
    ) -> None:
        """Use one of a broker's addresses until it is lost, unless another is there first."""
        await asyncio.sleep(delay)
        if winner:
            return
        try:
            connection = BrokerConnection(
                name, address, await proxy_for(address), self._topic, self._endpoint
            )
        except ConnectError as error:
            self._failed(address, f"the proxy {error.details['proxy']}: {error.details['cause']}")
            return
        async with connection.client.running():
            if cause := await connection.trouble():
                self._failed(address, cause)
            elif not winner:
                winner.append(connection)
                await self._use(connection)

    async def _use(self, connection: BrokerConnection) -> None:
        self.connected.add(connection)
        self._has_changed.set()
        try:
            await connection.carry()
        finally:
            self.connected.remove(connection)
        self._has_changed.set()
        self._endpoint.broker_lost(connection)

    def _failed(self, address: BrokerAddress, cause: str) -> None:
        self._failures[address] = cause
        self._has_changed.set()
