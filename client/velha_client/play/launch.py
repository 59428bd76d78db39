"""Carries out a plan: starts a server if it needs one, enters the room, and keeps the seat."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

from msgspec.structs import replace

from velha_client.channel import Refused, room_missing
from velha_client.play import hosting, network, plans
from velha_client.play.controller import Controller
from velha_client.play.plans import Plan, Profile
from velha_client.session import Session, new_token
from velha_client.storage import home, seats
from velha_client.storage.seats import Hosting, SavedSeat, SeatFile
from velha_client.text import wording
from velha_protocol.addresses import Address, Invite
from velha_protocol.errors import Failure
from velha_protocol.limits import DEFAULT_PORT
from velha_protocol.replies import Code
from velha_protocol.requests import Create

T = TypeVar("T")

LOOK_UP_SECONDS = 10


@asynccontextmanager
async def launch(plan: Plan, profile: Profile) -> AsyncIterator[Controller]:
    """Yield once in the room. However the block ends, an unfinished game can be resumed."""
    async with AsyncExitStack() as stack:
        launcher = _Launcher(stack, profile)
        controller = await launcher.enter(plan)
        try:
            yield controller
        finally:
            await controller.finish()
            if launcher.file and not controller.is_resumable:
                launcher.file.forget()
            # Before our own session closes, or the guest would be invited to claim the game.
            await launcher.server.aclose()


async def look_up(server: Address, profile: Profile, ask: Callable[[Session], Awaitable[T]]) -> T:
    """Ask a server one question. Unlike a game, a question does not wait for ever."""
    try:
        async with new_session(server, profile) as session, asyncio.timeout(LOOK_UP_SECONDS):
            return await ask(session)
    except TimeoutError:
        raise Failure("{server} did not answer in time.", server=server) from None


def new_session(server: Address, profile: Profile) -> Session:
    """Return a session, not yet connected, with this player's name and identity."""
    secret = home.secret_for(server)
    return Session(str(server), name=profile.name, secret=secret, ca_file=profile.ca_file)


class _Launcher:
    def __init__(self, stack: AsyncExitStack, profile: Profile) -> None:
        self.file: SeatFile | None = None
        self.server = AsyncExitStack()  # Holds the hosted server, if there is one.
        self._stack = stack
        self._profile = profile
        self._ca_file = str(profile.ca_file.absolute()) if profile.ca_file else None
        self._sessions: list[Session] = []
        self._hosting: Hosting | None = None
        self._server: Address

    async def enter(self, plan: Plan) -> Controller:
        if isinstance(plan, plans.Watch):
            await (await self._connect(plan.invite.server)).watch(plan.invite.code)
        elif isinstance(plan, plans.Resume):
            await self._resume(plan)
        else:
            await self._take_seat(plan, self._hold(SeatFile.new()))
        self._save_seat()
        is_quick = isinstance(plan, plans.Quick)
        invite = self._invite()
        is_closed = is_quick or (self._hosting is not None and self._hosting.is_local)
        return Controller(
            self._sessions,
            None if is_closed else str(invite),
            network.reach(invite.server.host),
            is_hosting=self._hosting is not None,
            is_muted=self._profile.is_muted,
            save_seat=self._save_seat,
        )

    async def _take_seat(
        self, plan: plans.Host | plans.Local | plans.New | plans.Quick | plans.Join, file: SeatFile
    ) -> None:
        match plan:
            case plans.Host(room, host, port, public_url):
                url = str(public_url) if public_url else None
                wanted = Hosting(host, DEFAULT_PORT if port is None else port, url)
                await self._create(await self._host(wanted, file, may_move=port is None), room)
            case plans.Local(room, opponent):
                server = await self._host(Hosting("127.0.0.1", 0, is_local=True), file)
                code = await self._create(server, room)
                if not room.bot:
                    await (await self._add(Session(str(server), name=opponent))).join(code)
                    await self._sessions[0].wait_for(lambda state: state.status == "playing")
            case plans.New(server, room):
                await self._create(server, room)
            case plans.Quick(server):
                await (await self._connect(server)).quick()
            case plans.Join(invite):
                await self._join(invite, file)

    async def _create(self, server: Address, room: Create) -> str:
        session = await self._connect(server)
        state = await session.create(
            public=room.public,
            size=room.size,
            line=room.line,
            diagonals=room.diagonals,
            clock=room.clock,
            bot=room.bot,
        )
        return state.room

    async def _join(self, invite: Invite, file: SeatFile) -> None:
        session, token = await self._connect(invite.server), new_token()
        # Saved first: a seat whose answer never arrives is taken all the same.
        file.write(self._seat(invite.code, token))
        try:
            await session.join(invite.code, token=token)
        except Refused:
            file.forget()
            raise

    async def _resume(self, plan: plans.Resume) -> None:
        file, seat = seats.take_seat(plan.room)
        self._hold(file)
        self._ca_file = self._ca_file or seat.ca_file
        self._server = plan.server or Address.parse(seat.server)
        if wanted := seat.hosting:
            wanted = wanted if plan.port is None else replace(wanted, port=plan.port)
            self._server = await self._host(wanted, file, may_move=wanted.is_local)
        try:
            for token in seat.tokens:
                session = await self._add(Session(str(self._server), ca_file=self._ca_file))
                await session.resume(seat.room, token)
        except Failure as failure:
            code = failure.code if isinstance(failure, Refused) else None
            if code == Code.BAD_TOKEN:
                file.forget()
                raise Failure("Your seat in room {room} was given up.", room=seat.room) from None
            # Even with no such room the seat is kept: every `velha host` is a server of its own,
            # so this one's may be back at the same address later.
            file.put_last()
            raise Failure(
                "{cause} Your seat is kept; `velha resume --forget {room}` drops it, "
                "and `velha resume --list` shows the others.",
                cause=wording.explain(room_missing() if code == Code.NO_SUCH_ROOM else failure),
                room=seat.room,
            ) from failure

    def _hold(self, file: SeatFile) -> SeatFile:
        self.file = file
        self._stack.callback(file.release)
        return file

    async def _host(self, wanted: Hosting, file: SeatFile, may_move: bool = False) -> Address:
        await self._stack.enter_async_context(self.server)
        server = await hosting.start_server(
            self.server, wanted, file.server_folder, may_move=may_move
        )
        self._hosting = replace(wanted, port=server.port)
        return server

    async def _connect(self, server: Address) -> Session:
        self._server = server
        return await self._add(new_session(server, self._profile))

    async def _add(self, session: Session) -> Session:
        self._sessions.append(await self._stack.enter_async_context(session))
        return session

    def _invite(self) -> Invite:
        if self._hosting:
            return Invite(hosting.shared_address(self._hosting), self._sessions[0].state.room)
        # Parsed, because the player will tell a friend to paste it into a shell.
        return Invite.parse(self._sessions[0].invite)

    def _save_seat(self) -> None:
        if self.file:
            tokens = (session.token for session in self._sessions if session.token)
            self.file.write(self._seat(self._sessions[0].state.room, *tokens))

    def _seat(self, room: str, *tokens: str) -> SavedSeat:
        return SavedSeat(
            server=str(self._server),
            room=room,
            tokens=tokens,
            ca_file=self._ca_file,
            hosting=self._hosting,
        )
