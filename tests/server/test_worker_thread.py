"""The thread that SQLite's calls run on."""

import asyncio
import threading

import pytest

from velha_server.store.thread import WorkerThread


@pytest.fixture
def worker():
    worker = WorkerThread("test")
    yield worker
    worker.stop()


async def test_calls_run_in_order_and_a_failure_stops_none(worker):
    ran = []
    calls = [lambda: ran.append(1), lambda: 1 / 0, lambda: [*ran, threading.current_thread().name]]
    first, second, third = await asyncio.gather(*map(worker.run, calls), return_exceptions=True)
    assert (first, type(second), third) == (None, ZeroDivisionError, [1, "test"])


async def test_a_cancelled_call_ends_if_it_has_begun_and_is_skipped_if_not(worker):
    has_begun, may_end, ran = threading.Event(), threading.Event(), []

    def slow():
        has_begun.set()
        may_end.wait()
        ran.append("slow")

    futures = [worker.run(slow), worker.run(lambda: ran.append("queued"))]
    has_begun.wait()
    for future in futures:
        future.cancel()
    may_end.set()
    assert await worker.run(ran.copy) == ["slow"]


async def test_stopping_finishes_what_is_queued_and_refuses_more(worker):
    last = worker.run(lambda: "done")
    worker.stop()
    assert await last == "done"
    with pytest.raises(RuntimeError, match="stopped"):
        worker.run(print)
