"""Worker processes: when they start, whose turn it is, and what a death costs."""

import asyncio
import operator
import os
import signal
import sys

import pytest

from velha_protocol.common.workers import WorkerFailure, Workers


@pytest.fixture
def workers(stack):
    one = Workers(1)
    stack.push_async_callback(one.close)
    return one


async def test_one_process_serves_job_after_job_and_ends_with_its_pool(workers):
    first, second = await asyncio.gather(*(workers.run(owner, os.getpid) for owner in "ab"))
    assert first == second != os.getpid()
    await workers.close()
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)


async def test_a_killed_worker_is_replaced_and_the_job_is_done(workers):
    killed = await workers.run("", os.getpid)
    os.kill(killed, signal.SIGKILL)
    assert await workers.run("", os.getpid) != killed


async def test_a_job_that_fails_fails_alone(workers):
    with pytest.raises(WorkerFailure):
        await workers.run("", os._exit, 1)
    with pytest.raises(ZeroDivisionError):
        await workers.run("", operator.truediv, 1, 0)
    assert await workers.run("", operator.add, 1, 2) == 3


async def test_an_owner_with_many_jobs_does_not_hold_up_another(workers):
    done = []

    async def job(owner):
        done.append(await workers.run(owner, str, owner))

    await asyncio.gather(*map(job, "aaaab"))
    assert done.index("b") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs sessions")
async def test_a_worker_is_out_of_reach_of_ctrl_c_but_gets_no_share_of_the_cpu_to_itself(workers):
    assert await workers.run("", os.getpgid, 0) != os.getpgid(0)
    assert await workers.run("", os.getsid, 0) == os.getsid(0)
