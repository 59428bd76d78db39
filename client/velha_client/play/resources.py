"""What a plan opens on its way into a room: sessions, a seat's file, and perhaps a server."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import NamedTuple

from velha_client.play.hosting import HostedServer
from velha_client.play.notices import Notices
from velha_client.play.plans import Profile
from velha_client.play.seat_keeper import SeatKeeper
from velha_client.storage import home
from velha_client.storage.seats import Hosting, SavedSeat
from velha_client.terminal_session import TerminalSession
from velha_client.text.i18n import tr
from velha_protocol.addresses import ServerAddress


class Arrival(NamedTuple):
    """Where a plan has got to. Two people at one keyboard have two sessions."""

    server: ServerAddress
    sessions: list[TerminalSession]
    is_again: bool = False  # It came back to play on with the same person.
    earlier_link: str | None = None  # What a host's guest was given, before this run.
    results: Path | None = None  # Where a tournament's organiser wants them.


class Resources:
    """All of it is closed with `stack`."""

    def __init__(
        self, stack: AsyncExitStack, profile: Profile, on_wait: Callable[[str], None]
    ) -> None:
        """`on_wait` is told what is taking time, before there is a room to show."""
        self.stack = stack
        self.on_wait = on_wait
        self.profile = profile
        self.ca_file = str(profile.ca_file.absolute()) if profile.ca_file else None
        self.notices = Notices()
        self.keeper = SeatKeeper(self.notices)
        self.hosted: HostedServer | None = None
        self._server_stack = AsyncExitStack()
        stack.callback(self.keeper.release)

    async def host(
        self, wanted: Hosting, *, or_any_port: bool = False, saved: SavedSeat | None = None
    ) -> HostedServer:
        await self.stack.enter_async_context(self._server_stack)
        folder = self.keeper.server_folder()
        ca_file = Path(self.ca_file) if self.ca_file else None
        running = HostedServer.running(
            wanted, folder, self.notices, or_any_port=or_any_port, saved=saved, ca_file=ca_file
        )
        if wanted.tunnels is not None:
            self.on_wait(tr("Opening the link..."))
        self.hosted = await self._server_stack.enter_async_context(running)
        return self.hosted

    async def stop_hosting(self) -> None:
        await self._server_stack.aclose()

    async def connect(self, server: ServerAddress, name: str | None = None) -> TerminalSession:
        """Open a session with this player's identity, and their name or else this one."""
        secret = None
        with self.notices.warning_on_failure():
            secret = home.secret_for(server)
        return await self.connect_as(server, self.profile.name or name, secret)

    async def connect_as(
        self,
        server: ServerAddress,
        name: str | None,
        secret: str | None = None,
        automated: bool = False,
    ) -> TerminalSession:
        session = TerminalSession(
            str(server), name=name, secret=secret, ca_file=self.ca_file, automated=automated
        )
        return await self.stack.enter_async_context(session)

    def seat(self, server: ServerAddress, room: str, *tokens: str) -> SavedSeat:
        hosting = self.hosted.hosting if self.hosted else None
        return SavedSeat(
            server=str(server), room=room, tokens=tokens, ca_file=self.ca_file, hosting=hosting
        )
