"""Worker processes: when they start, at what priority, and what a death costs."""

import asyncio
import itertools
import operator
import os
import signal
import subprocess
import sys
import threading

import pytest

from tests.support.wire import PATIENCE
from velha_common import workers as module
from velha_common.workers import WorkerFailure, Workers

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="needs SCHED_IDLE")


@pytest.fixture
def workers(stack):
    one = Workers(1)
    stack.push_async_callback(one.close)
    return one


async def test_one_process_serves_job_after_job_and_ends_with_its_pool(workers, monkeypatch):
    monkeypatch.setattr(module, "EXIT_SECONDS", PATIENCE)
    first, second = await asyncio.gather(*(workers.run(os.getpid) for _ in range(2)))
    assert first == second != os.getpid()
    await workers.close()
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)


async def test_a_killed_worker_is_replaced_and_the_job_is_done(workers):
    killed = await workers.run(os.getpid)
    os.kill(killed, signal.SIGKILL)
    assert await workers.run(os.getpid) != killed


async def test_a_job_that_fails_fails_alone(workers):
    with pytest.raises(WorkerFailure):
        await workers.run(os._exit, 1)
    with pytest.raises(ZeroDivisionError):
        await workers.run(operator.truediv, 1, 0)
    assert await workers.run(operator.add, 1, 2) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="needs sessions")
async def test_a_worker_is_out_of_reach_of_ctrl_c_but_gets_no_share_of_the_cpu_to_itself(workers):
    assert await workers.run(os.getpgid, 0) != os.getpgid(0)
    assert await workers.run(os.getsid, 0) == os.getsid(0)


@ON_LINUX
async def test_a_job_that_gets_no_spare_time_is_done_at_the_usual_priority(stack, monkeypatch):
    workers = Workers(1, prefers_spare_time=True)
    stack.push_async_callback(workers.close)

    async def policy(spare_seconds):
        monkeypatch.setattr(module, "SPARE_SECONDS", spare_seconds)
        return await workers.run(os.sched_getscheduler, 0)

    assert await policy(PATIENCE) == os.SCHED_IDLE
    os.kill(await workers.run(os.getpid), signal.SIGSTOP)  # As on a machine with no CPU to spare.
    assert await policy(0) == os.sched_getscheduler(0)
    assert await policy(PATIENCE) == os.sched_getscheduler(0)  # The next does not wait again...
    workers._busy_until -= module.BUSY_SECONDS
    assert await policy(PATIENCE) == os.SCHED_IDLE  # ...until the machine may have calmed down.


@ON_LINUX
async def test_a_job_that_is_slow_but_gets_the_cpu_stays_in_spare_time(stack, monkeypatch):
    assert os.times().user <= module._cpu_seconds(os.getpid()) <= os.times().user
    readings = itertools.count()
    monkeypatch.setattr(module, "_cpu_seconds", lambda pid: next(readings))
    monkeypatch.setattr(module, "SPARE_SECONDS", 0.001)
    workers = Workers(1, prefers_spare_time=True)
    stack.push_async_callback(workers.close)
    assert await workers.run(os.sched_getscheduler, 0) == os.SCHED_IDLE
    assert next(readings) > 2  # It outlasted SPARE_SECONDS.


async def test_nothing_waits_for_a_killed_worker_that_is_slow_to_exit(workers, monkeypatch):
    may_exit, has_exited, wait = threading.Event(), threading.Event(), subprocess.Popen.wait

    def slow_wait(child):
        may_exit.wait(PATIENCE)
        wait(child)
        has_exited.set()

    await workers.run(os.getpid)
    monkeypatch.setattr(subprocess.Popen, "wait", slow_wait)
    monkeypatch.setattr(module, "EXIT_SECONDS", 0)
    await workers.close()
    assert not has_exited.is_set()
    may_exit.set()
    assert await asyncio.to_thread(has_exited.wait, PATIENCE)
