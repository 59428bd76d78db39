"""Finds which of the addresses that one run of ssh prints leads to this server."""

import asyncio
from contextlib import suppress

from velha_common.errors import ConnectError
from velha_net.aio import Tasks, first_of
from velha_net.dialing.advice import lacks_authorities
from velha_net.tunnel import advice
from velha_net.tunnel.link import Link
from velha_net.tunnel.probes import Probe
from velha_net.tunnel.ssh import Ssh
from velha_protocol.addresses import Address

ANSWER_SECONDS = 6.0  # For the service's first bytes. A network that blocks ssh says nothing.
# The next two are enough at 750 ms a round trip, beyond which no probe is back in time.
OPEN_SECONDS = 20.0  # From then until the link works: about 15 round trips.
CHECK_SECONDS = 8.0  # For an address, while ssh stays connected: about 7.
RECHECK_SECONDS = 0.5  # A service may print an address just before it serves it.
MAX_CHECKS = 8  # Of addresses, at one time.


class Checks:
    def __init__(self, link: Link, ssh: Ssh) -> None:
        self._link = link
        self._ssh = ssh

    async def first(self) -> Probe:
        """Raise ConnectError if the tunnel does not open."""
        ssh = self._ssh
        dead: dict[Address, ConnectError | None] = {}
        with suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                await first_of(ssh.has_answered.wait(), ssh.has_ended.wait())
            async with asyncio.timeout(OPEN_SECONDS):
                if probe := await first_of(self._next(OPEN_SECONDS, dead), self._ended()):
                    return probe
        # The last, since a banner and its links come before the address.
        raise advice.dead_link(ssh.service, *dead.popitem()) if dead else ssh.failure

    async def next(self) -> Probe | None:
        """Wait for a new address that works. Return None when ssh ends."""
        return await first_of(self._next(CHECK_SECONDS, {}), self._ended())

    async def again(self, address: Address) -> Probe | None:
        return await self._check(address, CHECK_SECONDS, {})

    async def _ended(self) -> Probe | None:
        await self._ssh.has_ended.wait()
        return None

    async def _next(self, seconds: float, dead: dict[Address, ConnectError | None]) -> Probe | None:
        """Try each address that is printed from now on, side by side, until one leads here."""
        outcome: asyncio.Future[Probe | None] = asyncio.get_running_loop().create_future()

        async def check(address: Address) -> None:
            probe = await self._check(address, seconds, dead)
            if outcome.done():
                if probe:
                    probe.close()
            elif probe or _is_hopeless(dead[address]):
                outcome.set_result(probe)

        async def check_each() -> None:
            while True:
                address = await self._ssh.addresses.get()
                is_held = self._link.is_up and address == self._link.address
                if len(checks) <= MAX_CHECKS and not is_held:
                    self._link.expect(address)
                    checks.start(check(address))

        checks = Tasks()
        checks.start(check_each())
        try:
            return await outcome
        finally:
            await checks.cancel()

    async def _check(
        self, address: Address, seconds: float, dead: dict[Address, ConnectError | None]
    ) -> Probe | None:
        """`dead` is given each failure, or None while there has been no answer."""
        dead[address] = None
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    try:
                        return await self._link.reach(address)
                    except ConnectError as error:
                        dead[address] = error
                        if _is_hopeless(error):
                            break
                    await asyncio.sleep(RECHECK_SECONDS)
        return None


def _is_hopeless(error: ConnectError | None) -> bool:
    return error is not None and advice.is_untrusted(error) and lacks_authorities()
