"""Runs long calculations in other processes, which start when there is work and stop when idle.

`ProcessPoolExecutor` will not do: it imports the caller's main script again, its workers outlive a
killed parent, and one worker's death fails every job that waits. A worker here reads pickled calls
from a pipe, and so ends when its parent does.
"""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

from velha_protocol.errors import Failure

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

MAX_ATTEMPTS = 3  # At one job, each in a new process.
STUCK_SECONDS = 30  # No job takes near so long, so the process has been stopped or is starved.
IDLE_SECONDS = 300


class WorkerFailure(Failure):
    pass


class _Job(NamedTuple):
    call: bytes
    result: "asyncio.Future[Any]"


class Workers:
    def __init__(self, count: int, *, uses_spare_time: bool = False) -> None:
        """With `uses_spare_time`, on Linux, they run only when the machine has nothing else to."""
        self._count = count
        self._uses_spare_time = uses_spare_time
        self._jobs: asyncio.Queue[_Job] = asyncio.Queue()
        self._unfinished = 0
        self._is_closed = False
        self._loops: set[asyncio.Task[None]] = set()
        self._shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def run(
        self, owner: str, function: Callable[[*Arguments], T], *arguments: *Arguments
    ) -> T:
        """Owners take turns, however many jobs each has. Raise WorkerFailure if none can work."""
        async with self._shares.setdefault(owner, asyncio.Semaphore(self._count)):
            if self._is_closed:
                raise asyncio.CancelledError
            result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
            self._jobs.put_nowait(_Job(pickle.dumps((function, arguments)), result))
            self._unfinished += 1
            self._loops = {loop for loop in self._loops if not loop.done()}
            if len(self._loops) < min(self._count, self._unfinished):
                self._loops.add(asyncio.create_task(self._work()))
            return await result

    async def close(self) -> None:
        """Cancel every job, and any that comes later."""
        self._is_closed = True
        for loop in self._loops:
            loop.cancel()
        await asyncio.gather(*self._loops, return_exceptions=True)
        while not self._jobs.empty():
            self._jobs.get_nowait().result.cancel()

    async def _work(self) -> None:
        process, job = _Process(self._uses_spare_time), None
        try:
            while job := await self._next_job():
                if not job.result.cancelled():
                    await _do(job, process)
                self._unfinished -= 1
        finally:
            if job:
                job.result.cancel()
            process.stop()

    async def _next_job(self) -> _Job | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(IDLE_SECONDS):
                return await self._jobs.get()
        return None if self._jobs.empty() else self._jobs.get_nowait()


async def _do(job: _Job, process: "_Process") -> None:
    for _ in range(MAX_ATTEMPTS):
        try:
            async with asyncio.timeout(STUCK_SECONDS):
                outcome = await process.call(job.call)
            break
        except (OSError, EOFError, ValueError, pickle.PickleError) as error:
            process.stop()
            cause = str(error) or type(error).__name__
            outcome = WorkerFailure("A worker process failed ({cause}).", cause=cause)
    if not job.result.cancelled():
        finish = (
            job.result.set_exception if isinstance(outcome, Exception) else job.result.set_result
        )
        finish(outcome)


class _Process:
    """It is used from a thread, since Windows' selector loop cannot wait for a pipe."""

    def __init__(self, uses_spare_time: bool) -> None:
        self._uses_spare_time = uses_spare_time
        self._child: subprocess.Popen[bytes] | None = None

    async def call(self, call: bytes) -> Any:
        self._child = self._child or self._start()
        return await asyncio.to_thread(_exchange, self._child, call)

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(OSError), child:
                child.kill()

    def _start(self) -> "subprocess.Popen[bytes]":
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Out of reach of Ctrl-C. Not a session, which Linux gives its own share of the CPU.
            process_group=None if sys.platform == "win32" else 0,
        )
        if self._uses_spare_time and sys.platform == "linux":
            with suppress(OSError):  # A sandbox may forbid it.
                os.sched_setscheduler(child.pid, os.SCHED_IDLE, os.sched_param(0))
        return child


def _exchange(child: "subprocess.Popen[bytes]", call: bytes) -> Any:
    assert child.stdin and child.stdout
    child.stdin.write(call)
    child.stdin.flush()
    return pickle.load(child.stdout)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Windows, Ctrl-C reaches it all the same.
    with suppress(EOFError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                outcome = function(*arguments)
            except Exception as error:
                outcome = error
            pickle.dump(outcome, sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
