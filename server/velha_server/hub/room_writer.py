"""Keeps one room in step with the store. Every change to a room goes through here.

- Jobs run one at a time, in order, each on the latest committed room.
- Store, then tell: `room` is only ever a version that the store has confirmed.
- A write holds only on the version it came from. After a conflict the room is read again and the
  job runs again; after a failure the room is read again before the next job.
- Where other nodes write too, a job that changes nothing is judged on a fresh read.
"""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from velha_protocol.replies import Refusal
from velha_server.game.room import Room
from velha_server.game.seating import NO_SUCH_ROOM
from velha_server.hub.health import UNAVAILABLE
from velha_server.store.base import Change, StoreError

if TYPE_CHECKING:
    from velha_server.hub.node import Node

Step = Callable[[Room, int], Room | Refusal]
# Gets the outcome, and whether it is a change that everyone has just been told.
Done = Callable[[Room | Refusal, bool], None]
Then = Callable[[Room], None]

log = logging.getLogger("velha.room")


class Job(Struct):
    step: Step
    done: Done | None = None
    is_fresh: bool = False  # Whether the room was read since the job came.


class RoomWriter(ABC):
    __slots__ = ("_is_busy", "_is_current", "_jobs", "_newer", "code", "node", "room")

    def __init__(self, node: "Node", code: str) -> None:
        self.node = node
        self.code = code
        self.room: Room | None = None
        self._jobs: list[Job] = []
        self._newer: Room | None = None
        self._is_busy = False
        self._is_current = False

    @abstractmethod
    def settled(self, room: Room, now: int) -> Room:
        """Return the room with its presence and its clock brought up to date."""

    @abstractmethod
    def tell(self, room: Room) -> None:
        """Pass on a committed version."""

    @abstractmethod
    def dismiss(self) -> None:
        """What was passed on no longer holds, so everyone must enter again."""

    @abstractmethod
    def rest(self, is_current: bool) -> None:
        """There is nothing left to do, for now."""

    def submit(self, job: Job) -> None:
        self._jobs.append(job)
        if not self._is_busy:
            self._work()

    def settle(self) -> None:
        if self.node.is_stopping:
            return  # The next node to read the room will know that this one is gone.
        if not any(job.step == self.settled for job in self._jobs[1:]):
            self.submit(Job(self.settled, is_fresh=True))

    def run(self, step: Step, then: Then | None = None) -> asyncio.Future[Room | Refusal]:
        """Submit a job to be awaited. `then` runs on success, before anything else can happen."""
        outcome, done = _promise(then)
        self.submit(Job(step, done))
        return outcome

    def create(self, room: Room, then: Then) -> asyncio.Future[Room | Refusal]:
        """Store a new room. The outcome is NO_SUCH_ROOM if something else was there first."""
        outcome, done = _promise(then)
        self._is_busy = True
        self._jobs.append(Job(lambda *_: NO_SUCH_ROOM, done))
        self.node.committer.write(Change(None, room), self._written)
        return outcome

    def offer(self, room: Room) -> None:
        """Take in a version that was read from the store, unless ours is as new."""
        self._newer = room
        if not self._is_busy:
            self._work()

    def _work(self) -> None:
        self._is_busy = True
        if self._newer:
            self._adopt(self._newer)
            self._newer = None
        while self._jobs:
            if not self._is_current:
                self.node.tasks.start(self._reload())
                return
            room, now = self.room, self.node.clock.now()
            if room and room.is_overdue(now) and self._jobs[0].step != self.settled:
                self._jobs.insert(0, Job(self.settled, is_fresh=True))
            job = self._jobs[0]
            outcome = _attempt(job.step, room, now) if room else NO_SUCH_ROOM
            if outcome is not room and isinstance(outcome, Room):
                self.node.committer.write(Change(room, outcome), self._written)
                return
            if self.node.store.is_shared and not job.is_fresh:
                self._is_current = False
            else:
                self._finish(outcome, False)
        self._is_busy = False
        self.rest(self._is_current)

    def _written(self, change: Change, is_stored: bool | None) -> None:
        self._is_current = bool(is_stored)
        if is_stored:
            self._adopt(change.after)
            self._finish(change.after, True)
            self.node.announce(change)
        elif is_stored is None:
            self._fail()
        self._work()

    async def _reload(self) -> None:
        for job in self._jobs:
            job.is_fresh = True
        try:
            room = await self.node.store.load(self.code)
        except StoreError as error:
            self.node.health.failed(error)
            self._fail()
        else:
            self._is_current = True
            if self.room and room != self.room and (room is None or room.seq <= self.room.seq):
                self.room = None  # The store went back in time, as it does in a restore.
                self.dismiss()
            if room:
                self._adopt(room)
                self._jobs.insert(0, Job(self.settled, is_fresh=True))
        self._work()

    def _adopt(self, room: Room) -> None:
        if self.room is None or room.seq > self.room.seq:
            self.room = room
            self.tell(room)

    def _finish(self, outcome: Room | Refusal, is_told: bool) -> None:
        if done := self._jobs.pop(0).done:
            done(outcome, is_told)

    def _fail(self) -> None:
        for _ in range(len(self._jobs)):
            self._finish(UNAVAILABLE, False)


def _promise(then: Then | None) -> tuple[asyncio.Future[Room | Refusal], Done]:
    promise: asyncio.Future[Room | Refusal] = asyncio.get_running_loop().create_future()

    def done(outcome: Room | Refusal, is_told: bool) -> None:
        if then and isinstance(outcome, Room):
            then(outcome)
        if not promise.cancelled():
            promise.set_result(outcome)

    return promise, done


def _attempt(step: Step, room: Room, now: int) -> Room | Refusal:
    try:
        return step(room, now)
    except Exception:  # A bug must not leave the room locked for good.
        log.exception("a change to a room failed")
        return UNAVAILABLE
