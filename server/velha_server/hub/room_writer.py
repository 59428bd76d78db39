"""One room's write queue. Its jobs run one at a time, in order, each on the latest stored version.

Phase    Event                                        Next phase
STALE    a job arrives                                READING
IDLE     a job arrives                                RUNNING
RUNNING  the job changes the room                     WRITING
RUNNING  it does not, and other nodes may have        READING, and the job runs again
RUNNING  no job is left                               IDLE
WRITING  stored                                       RUNNING
WRITING  conflict                                     READING, and the job runs again
READING  read                                         RUNNING
READING  the same version, after a conflict           RUNNING after a pause: its row is locked
any      the store or a job's step fails              STALE, and every job is refused
"""

import asyncio
import logging
from collections.abc import Callable
from enum import Enum, auto
from typing import Protocol

from msgspec import Struct

from velha_net.aio import Tasks, call_safely
from velha_protocol.replies import Refusal
from velha_server.hub.committer import CONFLICT, STORED, Committer, Outcome
from velha_server.rooms.room import Room
from velha_server.rooms.seating import NO_SUCH_ROOM
from velha_server.store.base import UNAVAILABLE, Change, Store, StoreClock

Verdict = Room | Refusal
# Given the room and the time. It returns the same room if it has nothing to change.
Step = Callable[[Room, int], Verdict]
# Given the verdict, and whether it is a new version, which `on_commit` has just been given too.
Done = Callable[[Verdict, bool], None]

# How long a locked row is waited for, one try after another: about 3 seconds in all.
LOCK_PAUSES = (0.002, 0.01, 0.05, 0.1, *[0.25] * 11)

log = logging.getLogger("velha.room")


class Phase(Enum):
    STALE = auto()
    IDLE = auto()
    RUNNING = auto()
    WRITING = auto()
    READING = auto()


STALE, IDLE, RUNNING, WRITING, READING = Phase


class Job(Struct, gc=False):
    step: Step
    done: Done | None = None
    is_fresh: bool = False  # Whether the room has been read since the job arrived.
    needs_read: bool = False
    lock_waits: int = 0
    is_late: bool = False  # Whether it has let a deadline be judged first.


class Owner(Protocol):
    def reconciled(self, room: Room, now: int) -> Room:
        """Return the room with its presence and its clock brought up to date."""

    def on_commit(self, room: Room) -> None:
        """The store has confirmed this version, which is newer than the last."""

    def on_rollback(self) -> None:
        """The store no longer has the versions that `on_commit` was given, as after a restore."""

    def on_idle(self) -> None:
        """No job is left."""


class RoomWriter:
    __slots__ = (
        "_clock",
        "_code",
        "_committer",
        "_jobs",
        "_offered",
        "_owner",
        "_store",
        "_tasks",
        "phase",
        "room",
    )

    def __init__(
        self,
        code: str,
        owner: Owner,
        store: Store,
        committer: Committer,
        clock: StoreClock,
        tasks: Tasks,
    ) -> None:
        self.room: Room | None = None  # Only ever a version that the store has confirmed.
        self.phase = STALE
        self._code = code
        self._owner = owner
        self._store = store
        self._committer = committer
        self._clock = clock
        self._tasks = tasks
        self._jobs: list[Job] = []
        self._offered: Room | None = None

    def submit(self, job: Job) -> None:
        self._jobs.append(job)
        if self.phase is IDLE:
            self._run_jobs()
        elif self.phase is STALE:
            self._start_reading()

    def run(
        self, step: Step, then: Callable[[Room], None] | None = None
    ) -> asyncio.Future[Verdict]:
        """Submit a job to be awaited. `then` runs on success, before any other job does."""
        verdict, done = _awaitable(then)
        self.submit(Job(step, done))
        return verdict

    def create(self, room: Room, then: Callable[[Room], None]) -> asyncio.Future[Verdict]:
        """Store a new room. The verdict is NO_SUCH_ROOM if its code or its token is taken."""
        verdict, done = _awaitable(then)
        self._jobs.append(Job(lambda *_: NO_SUCH_ROOM, done))
        self.phase = WRITING
        self._committer.write(Change(None, room), self._on_outcome)
        return verdict

    def reconcile(self) -> None:
        """Queue the owner's `reconciled`, unless it is already waiting."""
        if not any(job.step == self._owner.reconciled for job in self._jobs[1:]):
            self.submit(Job(self._owner.reconciled, is_fresh=True))

    def read_again(self) -> None:
        """Take in whatever the store has now, even if it is older."""
        self.submit(Job(lambda room, now: room, needs_read=True))

    def offer(self, room: Room) -> None:
        """Take in a version that another node stored, after any write of ours that is under way."""
        self._offered = room
        if self.phase is IDLE:
            self._run_jobs()
        elif self.phase is STALE:
            self._start_reading()

    def _run_jobs(self) -> None:
        self.phase = RUNNING
        if (offered := self._offered) is not None:
            self._offered = None
            self._adopt(offered)
        while self._jobs:
            room, now, job = self.room, self._clock.now(), self._jobs[0]
            if room and room.is_overdue(now) and not job.is_late:
                # A move that comes too late must find the game over. But one that beats the test
                # of its broker was there before that test, and so counts.
                job.is_late = True
                job = job if job.step == self._owner.reconciled else self._reconcile_first()
            try:
                verdict = job.step(room, now) if room else NO_SUCH_ROOM
            except Exception:
                log.exception("a change to a room failed")
                return self._refuse_all()
            if verdict is not room and isinstance(verdict, Room):
                self.phase = WRITING
                return self._committer.write(Change(room, verdict), self._on_outcome)
            if (self._store.cluster or job.needs_read) and not job.is_fresh:
                return self._start_reading()
            self._finish_job(verdict, False)
        return self._rest(IDLE)

    def _on_outcome(self, change: Change, outcome: Outcome) -> None:
        if outcome is STORED:
            self._adopt(change.after)
            self._finish_job(change.after, True)
            self._run_jobs()
        elif outcome is CONFLICT:
            self._start_reading(expected=change.before)
        else:
            self._refuse_all()

    def _start_reading(self, expected: Room | None = None) -> None:
        """`expected` is the version that a write has just failed to replace."""
        self.phase = READING
        self._tasks.start(self._read(expected))

    async def _read(self, expected: Room | None) -> None:
        for job in self._jobs:
            job.is_fresh = True
        try:
            room = await self._store.load(self._code)
        except Exception as error:
            self._store.health.failed(error)
            return self._refuse_all()
        if expected and room == expected:
            job = self._jobs[0]
            if job.lock_waits == len(LOCK_PAUSES):
                return self._refuse_all()
            await asyncio.sleep(LOCK_PAUSES[job.lock_waits])
            job.lock_waits += 1
            return self._run_jobs()
        if self.room and not (room and room.may_follow(self.room)):
            self.room = self._offered = None
            call_safely(self._owner.on_rollback)
        if room:
            self._adopt(room)
            self._reconcile_first()
        return self._run_jobs()

    def _reconcile_first(self) -> Job:
        self._jobs.insert(0, Job(self._owner.reconciled, is_fresh=True))
        return self._jobs[0]

    def _refuse_all(self) -> None:
        while self._jobs:
            self._finish_job(UNAVAILABLE, False)
        self._rest(STALE)

    # These run at every move, where `call_safely`'s extra call shows in the benchmark.

    def _adopt(self, room: Room) -> None:
        if self.room is None or room.seq > self.room.seq:
            self.room = room
            try:
                self._owner.on_commit(room)
            except Exception:
                log.exception("a room's new version was not shown")

    def _finish_job(self, verdict: Verdict, is_stored: bool) -> None:
        if (done := self._jobs.pop(0).done) is not None:
            try:
                done(verdict, is_stored)
            except Exception:
                log.exception("a job's verdict was not delivered")

    def _rest(self, phase: Phase) -> None:
        self.phase = phase
        try:
            self._owner.on_idle()
        except Exception:
            log.exception("an idle room was not tidied")


def _awaitable(then: Callable[[Room], None] | None) -> tuple[asyncio.Future[Verdict], Done]:
    future: asyncio.Future[Verdict] = asyncio.get_running_loop().create_future()

    def done(verdict: Verdict, is_new: bool) -> None:
        try:
            if then and isinstance(verdict, Room):
                then(verdict)
        finally:
            if not future.cancelled():
                future.set_result(verdict)

    return future, done
