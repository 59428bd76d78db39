"""Keeps a tunnel open, on the first of several services that works."""

import asyncio
import random
import time
from collections.abc import Sequence
from contextlib import suppress

from velha_protocol.addresses import Address, AddressError, TunnelAddress, default_tunnels
from velha_protocol.common.files import replace_file
from velha_protocol.errors import AllFailed, ConnectError, Failure
from velha_protocol.net.aio import Tasks, first_of
from velha_protocol.net.tunnel import advice, key
from velha_protocol.net.tunnel.link import Link
from velha_protocol.net.tunnel.probes import Probe
from velha_protocol.net.tunnel.ssh import Ssh, SshFiles

ROUND_SECONDS = 12.0  # For all the services together, so that a host has an answer within 15.
CHECK_SECONDS = 5.0  # For an address, while ssh stays connected.
RECHECK_SECONDS = 0.5  # A service may print an address just before it serves it.
# Another service means another link, and a guest who has to be sent it. So for this long after a
# tunnel is lost, only its own service is tried.
SAME_SERVICE_SECONDS = 15.0
RETRY_SECONDS = (0.5, 1, 2, 3, 5)
MAX_CHECKS = 8  # Of addresses, at one time.


class TunnelOpener:
    def __init__(self, link: Link, services: Sequence[TunnelAddress], files: SshFiles) -> None:
        """With no `services`, it uses the built-in ones."""
        self.services = list(services or default_tunnels())  # The one last used comes first.
        self.earlier_address: Address | None = None  # From before this server started.
        self._link = link
        self._files = files
        self._record = files.key.with_suffix(".txt")
        self._failures: list[ConnectError] = []  # Of the first round.
        self._has_tried = asyncio.Event()
        self._lost_at = 0.0
        try:
            key.prepare(files.key)
        except OSError as error:
            raise Failure(
                "Cannot keep the link's key in {path} ({cause}).",
                path=files.key,
                cause=error.strerror,
            ) from error
        with suppress(OSError, ValueError, AddressError):
            service, address = self._record.read_text().split()
            self.earlier_address = Address.parse(address)
            self.services.sort(key=lambda other: str(other) != service)

    async def run(self, target: Address) -> None:
        """Forward the link's visitors to `target`."""
        failures = 0
        while True:
            failures = 0 if await self._round(target) else failures + 1
            self._has_tried.set()
            seconds = RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)]
            await asyncio.sleep(seconds * random.uniform(0.7, 1))

    async def wait_open(self) -> list[ConnectError]:
        """Return why any service was passed over. Raise AllFailed if each one was."""
        await self._has_tried.wait()
        if self._link.address is None:
            raise AllFailed(self._failures)
        return self._failures

    async def _round(self, target: Address) -> bool:
        """Return whether a tunnel was open for a time."""
        began = time.monotonic()
        is_recent = self._link.address and began - self._lost_at < SAME_SERVICE_SECONDS
        services = self.services[: 1 if is_recent else None]
        for tried, service in enumerate(services):
            seconds = (began + ROUND_SECONDS - time.monotonic()) / (len(services) - tried)
            ssh = Ssh(service, self._files)
            try:
                async with ssh.forwarding_to(target):
                    await self._use(ssh, await self._first_probe(ssh, seconds))
            except ConnectError as failure:
                if not self._has_tried.is_set():
                    self._failures.append(failure)
            else:
                self._lost_at = time.monotonic()
                return True
        return False

    async def _first_probe(self, ssh: Ssh, seconds: float) -> Probe:
        dead: dict[Address, str] = {}
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                if probe := await first_of(self._next_probe(ssh, seconds, dead), _ended(ssh)):
                    return probe
        # The last, since a banner and its links come before the address.
        raise advice.dead_link(ssh.service, *dead.popitem()) if dead else ssh.failure

    async def _use(self, ssh: Ssh, first: Probe) -> None:
        """Return when the tunnel is lost. localhost.run changes its address while it is open."""

        async def hold(probe: Probe) -> Probe | None:
            self._remember(ssh.service, probe.address)
            self._has_tried.set()
            await self._link.hold(probe)
            return await self._check(probe.address, CHECK_SECONDS, {})

        probe: Probe | None = first
        while probe:
            probe = await first_of(
                self._next_probe(ssh, CHECK_SECONDS, {}), hold(probe), _ended(ssh)
            )

    async def _next_probe(self, ssh: Ssh, seconds: float, dead: dict[Address, str]) -> Probe:
        """Try each address that is printed from now on, side by side, until one leads here."""
        working: asyncio.Future[Probe] = asyncio.get_running_loop().create_future()

        async def check(address: Address) -> None:
            if probe := await self._check(address, seconds, dead):
                if working.done():
                    probe.close()
                else:
                    working.set_result(probe)

        async def check_each() -> None:
            while True:
                address = await ssh.addresses.get()
                is_held = self._link.is_up and address == self._link.address
                if len(checks) <= MAX_CHECKS and not is_held:
                    checks.start(check(address))

        checks = Tasks()
        checks.start(check_each())
        try:
            return await working
        finally:
            await checks.cancel()

    async def _check(
        self, address: Address, seconds: float, dead: dict[Address, str]
    ) -> Probe | None:
        """`dead` is given the cause of each failure."""
        dead[address] = "timed out"
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    try:
                        return await self._link.reach(address)
                    except ConnectError as error:
                        dead[address] = str(error.__cause__ or error)
                    await asyncio.sleep(RECHECK_SECONDS)
        return None

    def _remember(self, service: TunnelAddress, address: Address) -> None:
        self.services.sort(key=lambda other: other != service)
        if address != (self._link.address or self.earlier_address):
            with suppress(OSError):  # The store reports a failing disk.
                replace_file(self._record, f"{service} {address}\n".encode())


async def _ended(ssh: Ssh) -> Probe | None:
    await ssh.has_ended.wait()
    return None
