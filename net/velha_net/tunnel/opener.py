"""Keeps a tunnel open, on one of several services.

Every change of address leaves someone to be sent a new link. So the address that guests have is
*kept*: its service is tried first, and another only stands in for it.

When                                               Then
A guest comes by the stand-in's address            That address is kept instead
The kept one's service is back before that         The stand-in is closed
The kept one's service gives a different address   Nothing is kept: the first that works is used
"""

import asyncio
import random
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from velha_common.errors import AllFailed, ConnectError
from velha_common.files import replace_file
from velha_net.aio import first_of
from velha_net.tunnel import key
from velha_net.tunnel.checks import Checks
from velha_net.tunnel.link import Link
from velha_net.tunnel.probes import Probe
from velha_net.tunnel.ssh import Ssh, SshFiles
from velha_protocol.addresses import Address, AddressError, TunnelAddress, default_tunnels

SAME_SERVICE_SECONDS = 15.0  # For this long after a tunnel is lost, nothing stands in for it.
RETRY_SECONDS = (0.5, 1, 2, 3, 5)
TRIAL_SECONDS = 10.0  # Between tries of a service that another stands in for.


class Kept(NamedTuple):
    service: TunnelAddress
    address: Address


class TunnelOpener:
    def __init__(
        self, link: Link, services: Sequence[TunnelAddress], files: SshFiles, is_used: asyncio.Event
    ) -> None:
        """With no `services`, it uses the built-in ones.

        `is_used` says that someone has entered a room by the link's present address.
        """
        self._services = list(services or default_tunnels())
        self.service = self._services[0]  # The one that gave the link's address.
        self.earlier_address: Address | None = None  # From before this server started.
        self._link = link
        self._files = files
        self._trial_files = files._replace(key=files.key.with_stem(f"{files.key.stem}-trial"))
        self._is_used = is_used
        self._record = files.key.with_suffix(".txt")
        self._kept: Kept | None = None
        self._failures: list[ConnectError] = []  # Until there is a link, or each has failed once.
        self._has_tried = asyncio.Event()
        self._lost_at = 0.0
        key.prepare(files.key)
        key.prepare(self._trial_files.key)
        with suppress(OSError, ValueError, AddressError):
            service, address = self._record.read_text().split()
            self.earlier_address = Address.parse(address)
            if (earlier_service := TunnelAddress.parse(service)) in self._services:
                self._kept = Kept(earlier_service, self.earlier_address)

    async def run(self, target: Address) -> None:
        """Forward the link's visitors to `target`."""
        failures = 0
        while True:
            if await self._round(target):
                failures = 0
            else:
                failures += 1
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
        for service in self._services_to_try():
            ssh = Ssh(service, self._files)
            try:
                async with ssh.forwarding_to(target):
                    await self._use(Checks(self._link, ssh), service, target)
            except ConnectError as failure:
                if not self._has_tried.is_set():
                    self._failures.append(failure)
            else:
                self._lost_at = time.monotonic()
                return True
        return False

    def _services_to_try(self) -> list[TunnelAddress]:
        if not (kept := self._kept):
            return self._services
        if self._link.address and time.monotonic() - self._lost_at < SAME_SERVICE_SECONDS:
            return [kept.service]
        return sorted(self._services, key=lambda service: service != kept.service)

    async def _use(self, checks: Checks, service: TunnelAddress, target: Address) -> None:
        """Return when the tunnel is lost, or is to give way to another."""

        async def hold(probe: Probe) -> Probe | None:
            self.service = service
            self._has_tried.set()
            await self._link.hold(probe)
            return await checks.again(probe.address)

        probe: Probe | None = await checks.first()
        while probe:
            offered = Kept(service, probe.address)
            if self._is_replacement(offered) and service != self._services[0]:
                probe.close()
                self._kept = None
                return
            # localhost.run changes its address while the tunnel is open.
            probe = await first_of(
                hold(probe), checks.next(), self._keep_or_give_way(offered, target)
            )

    def _is_replacement(self, offered: Kept) -> bool:
        kept = self._kept
        return kept is not None and kept.service == offered.service and kept != offered

    async def _keep_or_give_way(self, offered: Kept, target: Address) -> Probe | None:
        """Return only if the tunnel is to give way."""
        if (kept := self._kept) and kept.service != offered.service:
            await first_of(self._is_used.wait(), self._until_working(kept.service, target))
            if not self._is_used.is_set():
                return None
        if offered != kept:
            self._kept = offered
            with suppress(OSError):  # The store reports a failing disk.
                replace_file(self._record, f"{offered.service} {offered.address}\n".encode())
        return await asyncio.Future[Probe]()  # It never ends.

    async def _until_working(self, service: TunnelAddress, target: Address) -> None:
        """It has a key of its own, so that no guest gets in by a tunnel that is about to close."""
        while True:
            await asyncio.sleep(TRIAL_SECONDS)
            ssh = Ssh(service, self._trial_files)
            with suppress(ConnectError):
                async with ssh.forwarding_to(target):
                    (await Checks(self._link, ssh).first()).close()
                    return
