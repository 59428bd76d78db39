"""The write queue alone, over a store in memory whose every answer the test decides."""

import asyncio

import pytest

from velha_game.values import make_rules
from velha_net.aio import Tasks
from velha_protocol.replies import Refusal
from velha_server.hub.committer import Committer
from velha_server.hub.room_writer import Job, Phase, RoomWriter
from velha_server.rooms import seating
from velha_server.store.base import UNAVAILABLE, Health, Heartbeat, StoreClock, StoreError

FIRST = seating.open_room("K7M2QX", seating.Guest("token", node=1), make_rules(), now=0)
NO = Refusal("not_allowed", "No.")


class MemoryStore:
    def __init__(self):
        self.room, self.cluster, self.error, self.reads = FIRST, "", None, 0
        self.health = Health()

    async def load(self, code):
        self.reads += 1
        if self.error:
            raise self.error
        return self.room

    async def write(self, changes):
        (change,) = changes
        if self.error:
            raise self.error
        if change.before != self.room:
            return {change.after.code}
        self.room = change.after
        return set()


class Owner:
    def __init__(self):
        self.calls = []

    def reconciled(self, room, now):
        return room

    def on_commit(self, room):
        self.calls.append(room.seq)

    def on_rollback(self):
        self.calls.append("rollback")

    def on_idle(self):
        self.calls.append("idle")


class Rig:
    def __init__(self):
        self.store, self.owner, self.tasks = MemoryStore(), Owner(), Tasks()
        self.committer = Committer(self.store, self.tasks)
        clock = StoreClock(Heartbeat(0, None))
        self.writer = RoomWriter(
            FIRST.code, self.owner, self.store, self.committer, clock, self.tasks
        )


def change(room, now):
    return room.changed(now)


def refuse(room, now):
    return NO


def crash(*_):
    raise RuntimeError("a bug")


@pytest.fixture
async def rig():
    """The writer has read the room, and is idle."""
    rig = Rig()
    await rig.writer.run(refuse)
    rig.owner.calls.clear()
    return rig


async def test_a_first_job_reads_then_writes_then_rests():
    rig = Rig()
    phases = [rig.writer.phase]

    def step(room, now):
        phases.append(rig.writer.phase)
        return change(room, now)

    verdict = rig.writer.run(step, then=lambda room: phases.append(rig.writer.phase))
    phases.append(rig.writer.phase)
    await verdict
    assert phases == [Phase.STALE, Phase.READING, Phase.RUNNING, Phase.WRITING]
    assert (rig.writer.phase, rig.owner.calls) == (Phase.IDLE, [1, 2, "idle"])


async def test_jobs_run_in_order_each_on_the_version_before(rig):
    verdicts = await asyncio.gather(*map(rig.writer.run, [change, refuse, change]))
    assert (verdicts[0].seq, verdicts[1], verdicts[2].seq) == (2, NO, 3)
    assert (rig.owner.calls, rig.store.reads) == ([2, 3, "idle"], 1)


async def test_a_version_is_shown_only_once_it_is_stored(rig):
    verdict = rig.writer.run(change)
    assert (rig.writer.phase, rig.writer.room, rig.owner.calls) == (Phase.WRITING, FIRST, [])
    assert await verdict == rig.writer.room == rig.store.room


async def test_after_a_conflict_the_job_runs_again_on_the_stored_room(rig):
    rig.store.room = FIRST.changed(0, is_public=True)
    stored = await rig.writer.run(change)
    assert (stored.seq, stored.is_public, rig.owner.calls) == (3, True, [2, 3, "idle"])


@pytest.mark.parametrize("error", [StoreError("down"), RuntimeError("a bug")])
async def test_a_failure_refuses_every_job_and_the_next_reads_first(rig, error, expected_errors):
    expected_errors.append(str(error))
    rig.store.error = error
    assert await asyncio.gather(*map(rig.writer.run, [change, change])) == [UNAVAILABLE] * 2
    assert (await rig.writer.run(change), rig.writer.phase) == (UNAVAILABLE, Phase.STALE)
    rig.store.error = None
    assert ((await rig.writer.run(change)).seq, rig.store.reads) == (2, 3)


async def test_in_a_cluster_a_refusal_is_judged_on_a_fresh_read(rig):
    rig.store.cluster, rig.store.room = "ours", FIRST.changed(0, is_public=True)
    verdict = await rig.writer.run(lambda room, now: change(room, now) if room.is_public else NO)
    assert verdict.seq == 3


async def test_an_offered_version_is_taken_only_if_it_is_newer(rig):
    second = FIRST.changed(0)
    for room in (second, FIRST, second):
        rig.writer.offer(room)
    assert (rig.writer.room, rig.owner.calls) == (second, [2, "idle", "idle", "idle"])


async def test_a_store_that_went_back_is_a_rollback(rig):
    await rig.writer.run(change)
    rig.store.room = FIRST
    await rig.writer.run(change)
    assert rig.owner.calls == [2, "idle", "rollback", 1, 2, "idle"]


@pytest.mark.parametrize(
    "culprit", ["on_change", "on_commit", "on_idle", "on_rollback", "step", "done", "then"]
)
async def test_no_callback_that_fails_stops_the_room(rig, culprit, expected_errors, caplog):
    expected_errors.append("a bug")
    await rig.writer.run(change)
    rig.store.room = FIRST  # So that the next write meets a rollback too.
    if culprit == "on_change":
        rig.committer.on_change.append(crash)
    elif hasattr(rig.owner, culprit):
        setattr(rig.owner, culprit, crash)
    rig.writer.submit(
        Job(crash if culprit == "step" else change, crash if culprit == "done" else None)
    )
    await rig.writer.run(change, then=crash if culprit == "then" else None)
    assert await rig.writer.run(change) == rig.store.room
    await rig.tasks.finish()
    assert rig.writer.phase is Phase.IDLE
    assert "a bug" in caplog.text
