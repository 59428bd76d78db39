"""The real server, inside `velha host` or `velha local`, and the ways in to it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from velha_client.play import invitation
from velha_client.play.notices import Notices
from velha_client.storage.seats import Hosting
from velha_client.text.i18n import tr
from velha_protocol.addresses import Address, BrokerAddress
from velha_protocol.net.aio import Tasks
from velha_protocol.net.serving.listener import ListenOptions
from velha_protocol.net.serving.sockets import PortTaken

if TYPE_CHECKING:
    from velha_protocol.net.relay.brokers import Brokers
    from velha_server.app import Server


class HostedServer:
    def __init__(self, server: "Server", wanted: Hosting, notices: Notices) -> None:
        self.address = server.listener.address  # For this process's own sessions.
        self.hosting = replace(wanted, port=self.address.port)  # How to start it again.
        self._server = server
        self._notices = notices
        self._tasks = Tasks()

    @classmethod
    @asynccontextmanager
    async def running(
        cls, wanted: Hosting, data: Path, notices: Notices, *, or_any_port: bool
    ) -> AsyncIterator["HostedServer"]:
        """With `or_any_port`, a port that is taken gives way to any free one."""
        async with AsyncExitStack() as stack:
            try:
                server = await _start(stack, wanted, data)
            except PortTaken:
                if not or_any_port:
                    raise
                server = await _start(stack, replace(wanted, port=0), data)
            hosted = cls(server, wanted, notices)
            stack.push_async_callback(hosted._tasks.cancel)
            yield hosted

    async def wait_for_ways_in(self) -> None:
        """Raise Failure if one cannot be opened yet. Either way, later changes become notices."""
        if relay := self._server.relay:
            try:
                await relay.brokers.wait_connected()
            finally:
                self._tasks.start(self._report(relay.brokers))
                self._tasks.start(self._warn_of(relay.has_twin))

    def expect_search(self) -> None:
        """Get ready for a guest who has only the code of the room that was just opened."""
        if self._server.announcer:
            self._server.announcer.prepare()

    async def until_received(self, code: str, seat: int) -> None:
        await self._server.until_received(code, seat)

    def invitation(self, code: str) -> invitation.Invitation:
        relay, announcer = self._server.relay, self._server.announcer
        far = relay.address if relay and relay.brokers.connected else None
        is_found = announcer is not None and announcer.has_address
        return invitation.to_host(code, self.hosting, far, is_found)

    async def _report(self, brokers: "Brokers") -> None:
        async for is_up in brokers.changes(is_up=bool(brokers.connected)):
            if is_up:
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


async def _start(stack: AsyncExitStack, hosting: Hosting, data: Path) -> "Server":
    from velha_server.app import Settings, serve  # Here, so that joining loads no server.

    settings = Settings(
        data,
        ListenOptions(hosting.host, hosting.port),
        public_url=Address.parse(hosting.public_url) if hosting.public_url else None,
        relays=None if hosting.relays is None else tuple(map(BrokerAddress.parse, hosting.relays)),
        is_hosted=not hosting.is_local,
    )
    return await stack.enter_async_context(serve(settings))
