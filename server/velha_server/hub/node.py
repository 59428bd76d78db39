"""One running server: its rooms in memory, and the heartbeat that keeps time and tidies up."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from random import Random

from velha_protocol.net.aio import Tasks
from velha_protocol.net.handler import frame
from velha_protocol.replies import Chat
from velha_server.game.room import Room
from velha_server.hub.clock import Clock
from velha_server.hub.committer import Committer
from velha_server.hub.health import Health
from velha_server.hub.live_room import LiveRoom
from velha_server.hub.timeslice import TimeSlicer
from velha_server.store.base import Change, Heartbeat, Store, StoreError

BEAT_SECONDS = 1.0
SWEEP_BATCH = 200  # Rooms a second: more than the limits let anyone open.
FOLLOW_BATCH = 500  # Rooms in one query.
STOP_SECONDS = 2.0  # For pending writes; the whole stop must fit in five.


class Node:
    def __init__(self, store: Store, heartbeat: Heartbeat) -> None:
        self.store = store
        self.clock = Clock(heartbeat)
        self.tasks = Tasks()
        self.health = Health()
        self.committer = Committer(store, self.health, self.tasks)
        self.slicer = TimeSlicer()
        self.chance = Random()
        self.rooms: dict[str, LiveRoom] = {}
        self.on_change: list[Callable[[Change], None]] = []
        self.on_chat: list[Callable[[Room, Chat], None]] = []
        self.is_stopping = False
        self._behind: set[str] = set()
        self._is_following = False

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Beat and sweep; on the way out, finish pending writes and take no more."""
        chores = Tasks()
        chores.start(self._repeat(self.beat))
        chores.start(self._repeat(self.sweep))
        try:
            yield
        finally:
            self.is_stopping = True
            await chores.cancel()
            with suppress(TimeoutError):
                async with asyncio.timeout(STOP_SECONDS):
                    await self.beat()
                    await self.tasks.finish()
            await self.tasks.cancel()
            for table in self.rooms.values():
                table.cancel_alarm()

    def table(self, code: str) -> LiveRoom:
        """Return a room's table. Give it a job at once: it leaves memory when it falls idle."""
        if code not in self.rooms:
            self.rooms[code] = LiveRoom(self, code)
        return self.rooms[code]

    def forget(self, table: LiveRoom) -> None:
        if self.rooms.get(table.code) is table:
            del self.rooms[table.code]

    def announce(self, change: Change) -> None:
        for listener in self.on_change:
            listener(change)

    def hear(self, code: str, chat: Chat) -> None:
        if table := self.rooms.get(code):
            table.broadcast(frame(chat))

    def follow(self, codes: Iterable[str]) -> None:
        """Read again the rooms that other nodes may have changed."""
        self._behind.update(code for code in codes if code in self.rooms)
        if self._behind and not self._is_following:
            self._is_following = True
            self.tasks.start(self._catch_up())

    async def beat(self) -> None:
        before = self.clock.membership
        try:
            self.clock.set(await self.store.beat())
        except StoreError as error:
            self.health.failed(error)
            return
        self.health.recovered()
        if self.store.is_shared:
            self.follow(self.rooms)
            if self.clock.membership != before:
                for table in list(self.rooms.values()):
                    table.settle()

    async def sweep(self) -> None:
        """End the games and remove the rooms whose time has come, in memory or not."""
        try:
            codes = await self.store.due(self.clock.now(), SWEEP_BATCH)
            rooms = map(self.table, codes)
            for room in await asyncio.gather(*(table.run(table.settled) for table in rooms)):
                if isinstance(room, Room) and self.clock.now() >= room.expires_at:
                    await self.store.delete(room)
        except StoreError as error:
            self.health.failed(error)

    async def _catch_up(self) -> None:
        try:
            while self._behind:
                codes = [self._behind.pop() for _ in range(min(FOLLOW_BATCH, len(self._behind)))]
                rooms = filter(None, map(self.rooms.get, codes))
                known = {table.code: table.room.seq if table.room else 0 for table in rooms}
                for room in await self.store.newer(known):
                    if table := self.rooms.get(room.code):
                        table.offer(room)
        except StoreError as error:
            self.health.failed(error)
            self._behind.clear()  # The next beat asks for them all.
        finally:
            self._is_following = False

    @staticmethod
    async def _repeat(chore: Callable[[], Awaitable[None]]) -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            await chore()
