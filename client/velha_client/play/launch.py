"""Carries out a plan: starts a server if it needs one, enters the room, and keeps the seat."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from velha_client.bots import saved
from velha_client.bots.online import OnlineBot
from velha_client.bots.process import BotProcess, name_of
from velha_client.channel import Refused, can_be_found_again, room_missing
from velha_client.play import hosting, invitation, lookup, plans
from velha_client.play.controller import Controller, Notices
from velha_client.play.invitation import Invitation
from velha_client.play.plans import Plan, Profile
from velha_client.session import Session, new_token
from velha_client.storage import home, seats
from velha_client.storage.seats import Hosting, SavedSeat, SeatFile
from velha_client.text import wording
from velha_client.text.i18n import tr
from velha_protocol.addresses import ServerAddress, parse_server
from velha_protocol.errors import Failure
from velha_protocol.invites import Invite
from velha_protocol.limits import DEFAULT_PORT
from velha_protocol.net.aio import in_background
from velha_protocol.net.discovery.search import find
from velha_protocol.replies import Code
from velha_protocol.requests import Create

if TYPE_CHECKING:
    from velha_server.app import Server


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
            await launcher.server_stack.aclose()


class _Launcher:
    def __init__(self, stack: AsyncExitStack, profile: Profile) -> None:
        self.file: SeatFile | None = None
        self.server_stack = AsyncExitStack()
        self._stack = stack
        self._profile = profile
        self._ca_file = str(profile.ca_file.absolute()) if profile.ca_file else None
        self._notices = Notices()
        self._sessions: list[Session] = []
        self._hosting: Hosting | None = None
        self._hosted: Server | None = None
        self._server: ServerAddress

    async def enter(self, plan: Plan) -> Controller:
        match plan:
            case plans.Host(room, host, port, public_url, relays):
                url = str(public_url) if public_url else None
                brokers = None if relays is None else tuple(broker.url for broker in relays)
                wanted = Hosting(host, DEFAULT_PORT if port is None else port, url, relays=brokers)
                server = await self._host(wanted, self._hold(SeatFile.new()), port is None)
                await self._wait_for_relay()
                await self._create(await self._connect(server), room)
                if self._hosted and self._hosted.announcer:
                    self._hosted.announcer.prepare()
            case plans.Local(room, opponent):
                wanted = Hosting("127.0.0.1", 0, is_local=True)
                server = await self._host(wanted, self._hold(SeatFile.new()))
                code = await self._create(await self._connect(server), room)
                if not room.bot:
                    await (await self._add(Session(str(server), name=opponent))).join(code)
                    await self._sessions[0].wait_for(lambda state: state.status == "playing")
            case plans.LocalBot():
                await self._start_against_bot(plan)
            case plans.New(server, room):
                await self._create(await self._connect(server), room)
            case plans.Quick(server):
                await (await self._connect(server)).quick()
            case plans.Join(invite):
                await self._join(await lookup.locate(invite))
            case plans.Watch(invite):
                invite = await lookup.locate(invite)
                await (await self._connect(invite.server)).watch(invite.code)
            case plans.Resume():
                await self._resume(plan)
        self._save_seat()
        is_local = self._hosting is not None and self._hosting.is_local
        return Controller(
            self._sessions,
            None if is_local or await self._is_quick(plan) else self._invitation(),
            self._notices,
            place="local" if is_local else "host" if self._hosting else "guest",
            is_muted=self._profile.is_muted,
            save_seat=self._save_seat,
            is_seat_saved=lambda: self.file is not None and self.file.exists,
        )

    async def _is_quick(self, plan: Plan) -> bool:
        """Nobody can be invited to a quick match. Of a resumed room, only the server knows."""
        session = self._sessions[0]
        if isinstance(plan, plans.Resume) and session.state.status == "waiting":
            try:
                return not (await session.peek(session.state.room, token=session.token)).joinable
            except Refused:  # An older server has no `peek`.
                return False
        return isinstance(plan, plans.Quick)

    async def _create(self, session: Session, room: Create) -> str:
        state = await session.create(
            public=room.public,
            size=room.size,
            line=room.line,
            diagonals=room.diagonals,
            clock=room.clock,
            bot=room.bot,
            mark=room.mark,
        )
        return state.room

    async def _join(self, invite: Invite) -> None:
        session, token = await self._connect(invite.server), new_token()
        # Saved first: a seat whose answer never arrives is taken all the same.
        self._write(self._seat(invite.code, token))
        try:
            await session.join(invite.code, token=token)
        except Refused:
            if self.file:
                self.file.forget()
            raise

    async def _resume(self, plan: plans.Resume) -> None:
        file, seat = seats.take_seat(plan.room)
        self._hold(file)
        self._ca_file = self._ca_file or seat.ca_file
        server = plan.server or parse_server(seat.server)
        saved_bot = saved.read(file.server_folder)
        bot = await self._load_bot(saved_bot.file) if saved_bot else None
        if wanted := seat.hosting:
            wanted = wanted if plan.port is None else replace(wanted, port=plan.port)
            # A guest who came through a relay does not care which port the host has.
            is_movable = wanted.is_local or (wanted.relays is not None and plan.port is None)
            server = await self._host(wanted, file, is_movable)
            if self._hosted and not wanted.is_local:  # The guest may have stopped waiting.
                hosting.pause_game(self._hosted, seat.room)
            with self._warning_on_failure():
                await self._wait_for_relay()
        try:
            await self._resume_wherever_it_is(server, seat)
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
        if saved_bot and bot:
            session = await self._stack.enter_async_context(Session(str(server)))
            await session.resume(seat.room, saved_bot.token)
            await self._let_bot_play(session, bot)

    async def _resume_wherever_it_is(self, server: ServerAddress, seat: SavedSeat) -> None:
        try:
            await self._resume_at(server, seat)
        except Failure:
            found = not seat.hosting and can_be_found_again(server) and await find(seat.room)
            if not found or found == server:
                raise
            await self._resume_at(found, seat)

    async def _resume_at(self, server: ServerAddress, seat: SavedSeat) -> None:
        self._server, self._sessions = server, []
        for token in seat.tokens:
            session = await self._add(Session(str(server), ca_file=self._ca_file))
            await session.resume(seat.room, token)

    async def _host(
        self, wanted: Hosting, file: SeatFile, or_any_port: bool = False
    ) -> ServerAddress:
        await self._stack.enter_async_context(self.server_stack)
        self._hosted = await hosting.start_server(
            self.server_stack, wanted, file.server_folder, or_any_port=or_any_port
        )
        self._hosting = replace(wanted, port=self._hosted.listener.address.port)
        return self._hosted.listener.address

    async def _wait_for_relay(self) -> None:
        def on_status(is_up: bool) -> None:
            if is_up:
                self._notices.tell(tr("The broker is connected."))
            else:
                self._notices.warn(tr("The broker was lost; reconnecting."))
                if self._hosted and self._hosted.relay and self._hosted.relay.has_guests:
                    for code in list(self._hosted.node.rooms):
                        hosting.pause_game(self._hosted, code)

        if self._hosted and (relay := self._hosted.relay):
            try:
                await relay.brokers.wait_connected()
            finally:
                relay.on_status = on_status

    async def _connect(self, server: ServerAddress) -> Session:
        self._server, secret = server, None
        with self._warning_on_failure():
            secret = home.secret_for(server)
        name = self._profile.name
        return await self._add(
            Session(str(server), name=name, secret=secret, ca_file=self._ca_file)
        )

    async def _add(self, session: Session) -> Session:
        self._sessions.append(await self._stack.enter_async_context(session))
        return session

    def _invitation(self) -> Invitation:
        if not (self._hosting and (server := self._hosted)):
            # Parsed, because the player will tell a friend to paste it into a shell.
            return invitation.to_server(Invite.parse(self._sessions[0].invite))
        relay = server.relay.address if server.relay and server.relay.brokers.connected else None
        is_found = server.announcer is not None and server.announcer.has_address
        return invitation.to_host(self._sessions[0].state.room, self._hosting, relay, is_found)

    # A bot from a file. The controller does not get its session, and so sees a remote opponent.

    async def _start_against_bot(self, plan: plans.LocalBot) -> None:
        bot = await self._load_bot(plan.file)
        file = self._hold(SeatFile.new())
        server = await self._host(Hosting("127.0.0.1", 0, is_local=True), file)
        own = await self._connect(server)
        name = plan.name or name_of(plan.file)
        other = await self._stack.enter_async_context(Session(str(server), name=name))
        x, o = (own, other) if plan.mark == "X" else (other, own)
        await o.join(await self._create(x, plan.room))
        with self._warning_on_failure():
            saved.write(file.server_folder, saved.SavedBot(plan.file, other.token or ""))
        await self._let_bot_play(other, bot)

    async def _load_bot(self, file: Path) -> BotProcess:
        # What a bot prints would be written over the full screen.
        bot = BotProcess(file, shows_output=self._profile.is_plain)
        self._stack.callback(bot.stop)
        await bot.start()
        return bot

    async def _let_bot_play(self, session: Session, bot: BotProcess) -> None:
        async def play() -> None:
            with self._warning_on_failure():
                await OnlineBot(session, bot, warn).play()

        def warn(failure: Failure) -> None:
            self._notices.warn(wording.explain(failure))

        seq = session.state.seq
        await self._sessions[0].wait_for(lambda state: state.seq >= seq)
        await self._stack.enter_async_context(in_background(play()))

    # Keeping the seat.

    def _hold(self, file: SeatFile) -> SeatFile:
        self.file = file
        self._stack.callback(file.release)
        return file

    def _save_seat(self) -> None:
        first = self._sessions[0]
        if first.seat is not None:
            tokens = (session.token for session in self._sessions if session.token)
            seat = self._seat(first.state.room, *tokens)
            self._write(lookup.described(seat, first.state, first.seat))

    def _seat(self, room: str, *tokens: str) -> SavedSeat:
        return SavedSeat(
            server=str(self._server),
            room=room,
            tokens=tokens,
            ca_file=self._ca_file,
            hosting=self._hosting,
            saved_at=int(time.time()),
        )

    def _write(self, seat: SavedSeat) -> None:
        with self._warning_on_failure():
            (self.file or self._hold(SeatFile.new())).write(seat)

    @contextmanager
    def _warning_on_failure(self) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            self._notices.warn_once(wording.explain(failure))
