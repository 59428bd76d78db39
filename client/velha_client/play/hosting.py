"""The real server, inside `velha host` or `velha local`, and the ways in to it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from velha_client.play import invitation
from velha_client.play.invitation import Invitation, Tunnel, WaysIn
from velha_client.play.notices import Notices
from velha_client.storage.seats import Hosting, SavedSeat
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import AllFailed, Failure
from velha_common.files import user_folder
from velha_net.aio import Tasks
from velha_net.serving.sockets import PortTaken
from velha_protocol.addresses import Address, BrokerAddress, RelayAddress, parse_tunnels

if TYPE_CHECKING:
    from velha_net.relay.host import RelayHost
    from velha_net.tunnel.opener import TunnelOpener
    from velha_server.app import Server


class HostedServer:
    def __init__(self, server: "Server", wanted: Hosting, notices: Notices) -> None:
        self.server = server
        self.address = server.open_way_for_host()  # For this process's own sessions.
        self.hosting = replace(wanted, port=server.listener.address.port)  # To start it again.
        self.ways_changed = asyncio.Event()  # So there may be a new invitation.
        self._notices = notices
        self._relay: RelayAddress | None = None  # Once it has been seen to work.
        self._tasks = Tasks()

    @classmethod
    @asynccontextmanager
    async def running(
        cls,
        wanted: Hosting,
        data: Path,
        notices: Notices,
        *,
        or_any_port: bool,
        saved: SavedSeat | None = None,
        ca_file: Path | None = None,
    ) -> AsyncIterator["HostedServer"]:
        """With `or_any_port`, a port that is taken gives way to any free one.

        It serves only what was `saved`, or else the room or tournament that its player opens.
        """
        async with AsyncExitStack() as stack:
            try:
                server = await _start(stack, wanted, data, saved, ca_file)
            except PortTaken:
                if not or_any_port:
                    raise
                server = await _start(stack, replace(wanted, port=0), data, saved, ca_file)
            hosted = cls(server, wanted, notices)
            stack.push_async_callback(hosted._tasks.cancel)
            yield hosted

    @property
    def link(self) -> Address | None:
        return self.server.public.address

    async def wait_for_ways_in(self) -> None:
        """Raise AllFailed if none from afar can be opened yet. Any other news becomes a notice."""
        relay, public = self.server.relay, self.server.public
        openings = [self._open_relay(relay)] if relay else []
        openings += [self._open_link(public.opener)] if public.opener else []
        failures = list(filter(None, await asyncio.gather(*map(_failure_of, openings))))
        self._tasks.start(self._report_link(public.link.address if public.link.is_up else None))
        if failures and len(failures) == len(openings):
            raise AllFailed(failures)
        for failure in failures:
            self._notices.warn(explain(failure))

    def expect_search(self) -> None:
        """Get ready for a guest who has only the code of the room that was just opened."""
        if self.server.announcer:
            self.server.announcer.prepare()

    def invitation(self, code: str) -> Invitation:
        return invitation.to_host(code, self.ways_in)

    @property
    def ways_in(self) -> WaysIn:
        announcer, opener = self.server.announcer, self.server.public.opener
        tunnel = Tunnel(self.link, opener.service) if opener and self.link else None
        return WaysIn(self.hosting, tunnel, self._relay, bool(announcer and announcer.has_address))

    async def _open_link(self, opener: "TunnelOpener") -> None:
        for passed_over in await opener.wait_open():
            self._notices.warn(explain(passed_over))

    async def _report_link(self, first: Address | None) -> None:
        has_failed = first is None and self.hosting.tunnels is not None
        last = first
        async for address in self.server.public.link.changes(first):
            self.ways_changed.set()
            if address is None:
                self._notices.warn(tr("The link has stopped working; waiting for it to return."))
            elif has_failed and last in (None, address):  # A new one has a notice of its own.
                self._notices.tell(tr("The link is working."))
            has_failed, last = address is None, address or last

    async def _open_relay(self, relay: "RelayHost") -> None:
        try:
            await relay.brokers.wait_connected()
            self._relay = relay.address
        finally:
            self._tasks.start(self._report_relay(relay))
            self._tasks.start(self._warn_of(relay.has_twin))

    async def _report_relay(self, relay: "RelayHost") -> None:
        async for is_up in relay.brokers.changes(is_up=self._relay is not None):
            if is_up:
                self._relay = relay.address
                self.ways_changed.set()
                self._notices.tell(tr("The broker is connected."))
            else:
                self._notices.warn(tr("The broker was lost; reconnecting."))

    async def _warn_of(self, twin: asyncio.Event) -> None:
        await twin.wait()
        self._notices.warn(
            tr(
                "A copy of this game is already being hosted, so this one has left the broker. "
                "To host it here, quit both, and resume only this one."
            )
        )


async def _failure_of(work: Awaitable[None]) -> Failure | None:
    try:
        await work
    except Failure as failure:
        return failure
    return None


async def _start(
    stack: AsyncExitStack,
    hosting: Hosting,
    data: Path,
    saved: SavedSeat | None,
    ca_file: Path | None,
) -> "Server":
    # Here, so that joining loads no server.
    from velha_net.serving.listener import ListenOptions
    from velha_server.app import HostedGame, Settings, serve

    settings = Settings(
        data,
        ListenOptions(hosting.host, hosting.port),
        public_url=Address.parse(hosting.public_url) if hosting.public_url else None,
        relays=None if hosting.relays is None else tuple(map(BrokerAddress.parse, hosting.relays)),
        tunnels=None if hosting.tunnels is None else parse_tunnels(" ".join(hosting.tunnels)),
        ssh_folder=user_folder(),
        ca_file=ca_file,
        hosted_game=HostedGame(saved.room, saved.is_tournament) if saved else HostedGame(),
    )
    return await stack.enter_async_context(serve(settings))
