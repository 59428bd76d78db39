"""Finds out whether each way in to this node is working. `rooms/outages.py` says what follows.

An address is looked up on the spot. A broker or a link has to carry a message: each second while a
game's time depends on it, and again when that time runs out.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection

from msgspec.structs import replace

from velha_net.aio import Tasks
from velha_net.interfaces import has_address, reach
from velha_net.serving.entrance import Entrance
from velha_protocol.replies import PauseCause
from velha_server.rooms.outages import NEVER, WayStatus
from velha_server.store.base import StoreClock

Probe = Callable[[], Awaitable[bool]]

_ADDRESS, _LINK = "address ", "link "  # Each starts the name of a way that is one.


class Ways:
    def __init__(
        self,
        clock: StoreClock,
        tasks: Tasks,
        on_change: Callable[[str], None],
        stop_cause: PauseCause,
    ) -> None:
        """`on_change` is given a way that has just failed, or come back.

        `stop_cause` is why a game is paused when this server has been stopped.
        """
        self._clock = clock
        self._tasks = tasks
        self._on_change = on_change
        self._server = WayStatus(stop_cause)
        self._statuses: dict[str, WayStatus] = {}
        self._probes: dict[str, Probe] = {}
        self._asked: dict[str, asyncio.Task[None]] = {}  # The probes that are under way.
        self._link: str | None = None
        self.is_link_used = asyncio.Event()  # Someone has entered a room by its present address.

    def way_of(self, entrance: Entrance, is_cluster: bool) -> str | None:
        """Name a connection's way in, and keep an eye on it from now on.

        A cluster's players come back by any node, so no one node's address is their way in.
        """
        if entrance.is_link and not is_cluster:
            self.prove_soon(self._link)
            return self._link
        address = entrance.address
        if not address or is_cluster or reach(address.host) == "machine":
            return entrance.broker
        self._statuses.setdefault(way := _ADDRESS + address.host, self._server)
        return way

    def add(self, name: str, probe: Probe) -> None:
        """It counts as failed until it is first found."""
        self._probes[name], self._statuses[name] = probe, self._unfound(name)

    def use_link(self, address: str, probe: Probe, is_working: bool) -> None:
        """Each address is a way of its own: who came by an earlier one cannot come back by it."""
        old, self._link = self._link, _LINK + address
        if old == self._link:
            return
        self.is_link_used.clear()
        self.add(self._link, probe)
        if is_working:
            self._statuses[self._link] = replace(self._server, proved_at=NEVER)
        if old:
            del self._probes[old], self._statuses[old]
            asyncio.get_running_loop().call_soon(self._on_change, old)

    def note_link(self, is_working: bool) -> None:
        if self._link:
            self.note(self._link, is_working)

    def status_of(self, way: str | None) -> WayStatus:
        if way is None:
            return self._server
        if way.startswith(_ADDRESS):
            self._statuses.setdefault(way, self._server)
            self.note(way, has_address(way.removeprefix(_ADDRESS)))
        return self._statuses.get(way) or self._unfound(way)

    def note(self, way: str, is_working: bool) -> None:
        old = self._statuses.get(way)
        if old is None or is_working == old.is_working:
            return
        cause = old.cause if is_working else self._cause_of_losing(way)
        # Just before now, so that a move whose time starts now is not held to this failure.
        failed_at = self._clock.now() - 1
        self._statuses[way] = WayStatus(cause, is_working, failed_at, old.proved_at)
        asyncio.get_running_loop().call_soon(self._on_change, way)

    async def prove(self, way: str | None) -> None:
        """Bring a way's status up to date. Callers share a probe: a queue of them would be late."""
        self.prove_soon(way)
        if way and way in self._asked:
            await asyncio.wait([self._asked[way]])

    async def _probe(self, way: str, probe: Probe) -> None:
        sent_at = self._clock.now()
        try:
            self.note(way, is_working := await probe())
        finally:
            del self._asked[way]
        if is_working and (status := self._statuses.get(way)) and sent_at > status.proved_at:
            self._statuses[way] = replace(status, proved_at=sent_at)

    def prove_soon(self, way: str | None) -> None:
        if way and way in self._probes and way not in self._asked:
            self._asked[way] = self._tasks.start(self._probe(way, self._probes[way]))

    def check(self, depended_on: Callable[[], Collection[str | None]]) -> None:
        """Call this once a second. A way that works, and that no game needs, is left alone."""
        needed = depended_on() if self._probes else ()
        for way in list(self._statuses):
            if not self.status_of(way).is_working or way in needed:
                self.prove_soon(way)

    def _unfound(self, way: str) -> WayStatus:
        return WayStatus(self._cause_of_losing(way), is_working=False, proved_at=NEVER)

    def _cause_of_losing(self, way: str) -> PauseCause:
        if way.startswith(_LINK):
            return PauseCause.LINK_LOST
        return PauseCause.ADDRESS_LOST if way.startswith(_ADDRESS) else PauseCause.RELAY_LOST
