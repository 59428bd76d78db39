"""The server's public address, and whether it leads here just now."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path

from velha_common.errors import ConnectError
from velha_net.dialing import tcp
from velha_net.tunnel import advice
from velha_net.tunnel.probes import PATIENT_SECONDS, PROBE_SECONDS, Probe
from velha_protocol.addresses import Address

RETRY_SECONDS = 1.0
UNPROVED_RETRY_SECONDS = 30.0


class Link:
    def __init__(self, ca_file: Path | None, on_change: Callable[[Address, bool], None]) -> None:
        """`on_change` is given an address, and whether it is now known to work."""
        self.address: Address | None = None  # The last that was seen to work.
        self._ca_file = ca_file
        self._on_change = on_change
        self._probe: Probe | None = None
        self._travelling: set[int | str | None] = set()
        self._has_changed = asyncio.Event()
        self._is_needed = asyncio.Event()

    @property
    def is_up(self) -> bool:
        return self._probe is not None

    def pinged(self, ping_id: int | str | None) -> bool:
        """The server calls this for each ping that it gets. Return whether a probe sent it."""
        is_ours = ping_id in self._travelling
        self._travelling.discard(ping_id)
        return is_ours

    async def is_delivering(self, address: Address) -> bool:
        probe = self._probe
        return probe is not None and probe.address == address and await probe.is_delivering()

    async def changes(self, shown: Address | None) -> AsyncIterator[Address | None]:
        """Yield the address that works, or None, each time that it differs from the last."""
        while True:
            while (self.address if self.is_up else None) == shown:
                await self._has_changed.wait()
            yield (shown := self.address if self.is_up else None)

    def expect(self, address: Address) -> None:
        """A guest who has this address from before may get through ahead of our probe."""
        if not self.is_up:
            self._on_change(address, False)

    async def reach(self, address: Address) -> Probe:
        """Raise ConnectError unless the address leads to this very server, in time for a game."""
        probe = Probe(address, await tcp.dial(address, self._ca_file), self._travelling)
        began = time.monotonic()
        try:
            if not await probe.is_delivering(PATIENT_SECONDS):
                raise ConnectError("Another server answers there.", step="link")
            if (seconds := time.monotonic() - began) > PROBE_SECONDS:
                raise advice.too_slow(address, seconds, PROBE_SECONDS)
        except BaseException:
            probe.close()
            raise
        return probe

    async def hold(self, probe: Probe) -> None:
        """Count as up until the probe is lost."""
        self._set(probe.address, probe)
        try:
            await probe.until_lost()
        finally:
            probe.close()
            self._set(probe.address, None)

    def _set(self, address: Address, probe: Probe | None) -> None:
        self.address, self._probe = address, probe
        self._on_change(address, self.is_up)
        self._has_changed.set()
        self._has_changed.clear()

    # For a tunnel or a proxy that the host runs. Some work for everyone but the host, as behind a
    # router that cannot loop back, so one counts as failed only after it has been seen to work.

    async def watch(self, address: Address) -> None:
        await self._is_needed.wait()
        while True:
            with suppress(ConnectError):
                await self.hold(await self.reach(address))
            await asyncio.sleep(RETRY_SECONDS if self.address else UNPROVED_RETRY_SECONDS)

    async def may_be_delivering(self, address: Address) -> bool:
        self._is_needed.set()
        return self.address is None or await self.is_delivering(address)
