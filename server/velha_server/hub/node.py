"""One running server: its rooms in memory, and the heartbeat that keeps time and tidies up."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress

from velha_common.workers import Workers
from velha_net.aio import Tasks
from velha_protocol.replies import Chat, PauseCause
from velha_server.hub.committer import Committer
from velha_server.hub.computer import Computer
from velha_server.hub.live_room import LiveRoom, Services
from velha_server.hub.ways import Ways
from velha_server.rooms.moderation import apply_bans
from velha_server.rooms.outages import is_time_counting
from velha_server.rooms.reconcile import Membership, without_dead_nodes
from velha_server.rooms.room import Room
from velha_server.store import edits
from velha_server.store.base import Heartbeat, Store, StoreClock, StoreError

BEAT_SECONDS = 1.0
SWEEP_BATCH = 200  # Rooms a second: more than the limits let anyone open.
SWEEP_SECONDS = 1.0
FOLLOW_BATCH = 500  # Rooms in one query.
STOP_SECONDS = 2.0  # For pending writes; the whole stop must fit in five.

_TIMED_WITH_A_WAY = '%"way":%"times":%'


class Node:
    def __init__(
        self, store: Store, heartbeat: Heartbeat, stop_cause: PauseCause, workers: Workers
    ) -> None:
        self.store = store
        self.clock = StoreClock(heartbeat)
        self.tasks = Tasks()
        self.computer = Computer(workers)
        self.committer = Committer(store, self.tasks)
        self.ways = Ways(self.clock, self.tasks, self._way_changed, stop_cause)
        self.services = Services(
            store, self.committer, self.clock, self.tasks, self.computer, self.ways, self._forget
        )
        self.rooms: dict[str, LiveRoom] = {}
        self.on_change = self.committer.on_change
        self.on_chat: list[Callable[[Room, Chat], None]] = []
        self._behind: set[str] = set()
        self._doubted: set[str] = set()  # Rooms whose `seq` may no longer mean the same version.
        self._is_following = False
        self._has_way_changed = True  # One may have gone while no server ran.
        self._unlisted_for: Membership | None = None
        self._unlisting = asyncio.Lock()

    @asynccontextmanager
    async def running(self, *other_chores: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
        """Beat and sweep; on the way out, finish pending writes and take no more."""
        chores = Tasks()
        for chore in (self.beat, self.sweep, self.check_ways, self.follow_ways, *other_chores):
            chores.start(self._repeat(chore))
        try:
            yield
        finally:
            self.services.is_stopping = True
            await chores.cancel()
            await self.computer.workers.close()
            with suppress(TimeoutError):
                async with asyncio.timeout(STOP_SECONDS):
                    await self.beat()
                    await self.tasks.finish()
            await self.tasks.cancel()
            for live in self.rooms.values():
                live.cancel_timer()

    def room(self, code: str) -> LiveRoom:
        """Bring a room into memory. Give it a job at once: it leaves when it is idle and empty."""
        if code not in self.rooms:
            self.rooms[code] = LiveRoom(code, self.services)
        return self.rooms[code]

    def _forget(self, live: LiveRoom) -> None:
        if self.rooms.get(live.code) is live:
            del self.rooms[live.code]

    def as_it_stands(self, stored: Room) -> Room:
        """Show a room that may not be in memory as someone who entered it now would find it."""
        room, bans = without_dead_nodes(stored, self.clock.membership), self.services.bans
        return apply_bans(room, bans, self.clock.now()) if bans else room

    def deliver_chat(self, code: str, chat: Chat) -> None:
        if live := self.rooms.get(code):
            live.send_chat(chat)

    def follow(self, codes: Iterable[str]) -> None:
        """Read again the rooms that other nodes may have changed."""
        self._behind.update(code for code in codes if code in self.rooms)
        if self._behind and not self._is_following:
            self._is_following = True
            self.tasks.start(self._catch_up())

    async def beat(self) -> None:
        before = self.clock.membership
        try:
            heartbeat = await self.store.beat()
        except StoreError as error:
            self.store.health.failed(error)
            return
        self.clock.set(heartbeat)
        self.store.health.recovered()
        if heartbeat.may_be_restored:
            self._doubted.update(self.rooms)
        if self.store.cluster:
            self.follow(self.rooms)
            if self.clock.membership != before:
                for live in list(self.rooms.values()):
                    live.reconcile()

    async def sweep(self) -> None:
        """End the games and remove the rooms whose time has come, in memory or not."""
        due = map(self.room, await self.store.due(self.clock.now(), SWEEP_BATCH))
        jobs = [live.writer.run(live.reconciled) for live in due]
        # A room whose row is locked must not hold up the others.
        for job in (await asyncio.wait(jobs, timeout=SWEEP_SECONDS))[0] if jobs else ():
            if isinstance(room := job.result(), Room) and self.clock.now() >= room.expires_at:
                await self.store.delete(room)

    async def check_ways(self) -> None:
        self.ways.check(self._ways_depended_on)

    async def follow_ways(self) -> None:
        """Stop or start the clocks of correspondence games, which are seldom in memory."""
        if not self._has_way_changed:
            return
        self._has_way_changed = False
        try:
            async for code in edits.codes_like(self.store, _TIMED_WITH_A_WAY):
                if (room := await self.store.load(code)) and room.is_correspondence:
                    live = self.room(code)
                    await live.writer.run(live.reconciled)
        except StoreError:
            self._has_way_changed = True
            raise

    def _ways_depended_on(self) -> set[str | None]:
        rooms = (live.writer.room for live in self.rooms.values())
        return {
            seat.way for room in rooms if room and is_time_counting(room) for seat in room.seats
        }

    def _way_changed(self, way: str) -> None:
        self._has_way_changed = True
        for live in list(self.rooms.values()):
            if (room := live.writer.room) and any(seat.way == way for seat in room.seats):
                live.reconcile()

    async def unlist_deserted(self) -> None:
        """A node that stops leaves its players marked online. Check the list once for each."""
        async with self._unlisting:
            if (membership := self.clock.membership) != self._unlisted_for:
                await self.store.unlist(
                    lambda room: not without_dead_nodes(room, membership).is_listed
                )
                self._unlisted_for = membership

    async def _catch_up(self) -> None:
        try:
            while self._behind:
                codes = [self._behind.pop() for _ in range(min(FOLLOW_BATCH, len(self._behind)))]
                held = {code: self.rooms[code].writer.room for code in codes if code in self.rooms}
                doubted = self._doubted.intersection(codes)
                known = {
                    code: room.seq if room and code not in doubted else 0
                    for code, room in held.items()
                }
                for code, stored in (await self.store.changed(known)).items():
                    self._compare(code, held[code], stored)
                self._doubted -= doubted
            self._doubted.intersection_update(self.rooms)
        except StoreError as error:
            self.store.health.failed(error)
            self._behind.clear()  # The next beat asks for them all.
        finally:
            self._is_following = False

    def _compare(self, code: str, held: Room | None, stored: Room | None) -> None:
        """`held` is what this node had before it asked, so the store should not be behind it."""
        if not (live := self.rooms.get(code)):
            return
        if held and not (stored and stored.may_follow(held)):
            live.writer.read_again()
        elif stored:
            live.offer(stored)

    async def _repeat(self, chore: Callable[[], Awaitable[None]]) -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            try:
                await chore()
            except StoreError as error:
                self.store.health.failed(error)
