"""Runs long calculations in other processes, which start when there is work and stop when idle.

`ProcessPoolExecutor` will not do: it imports the caller's main script again, its workers outlive a
killed parent, and one worker's death fails every job that waits. A worker here reads pickled calls
from a pipe, and so ends when its parent does.

On Linux, a worker can use only *spare time*, so that it delays nothing else. A busy machine has
none, and a process may not raise its priority again. So a job that gets too little of it is done
again in a new process, at the usual priority.
"""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple, cast

from velha_common.errors import Failure

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# Those that this process may use, which in a container may be fewer than the machine has.
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
MAX_ATTEMPTS = 3  # At one job, each in a new process.
SPARE_SECONDS = 2.0  # A job in spare time is starved if, in this long...
LEAST_SHARE = 1 / 3  # ...it gets less of a core than this. Being slow is not enough.
BUSY_SECONDS = 60  # After a job was starved, until spare time is tried again.
STUCK_SECONDS = 30  # No job takes near so long, so the process has been stopped.
IDLE_SECONDS = 300
EXIT_SECONDS = 0.5  # Even a killed process needs the CPU to exit, and may not get it for long.


class WorkerFailure(Failure):
    pass


class Workers:
    def __init__(self, count: int, *, prefers_spare_time: bool = False) -> None:
        self.count = count
        self._prefers_spare_time = prefers_spare_time
        self._busy_until = 0.0
        self._processes = [_Process() for _ in range(count)]
        self._free = list(self._processes)  # The last was used last, so it may still be running.
        self._turns = asyncio.Semaphore(count)
        self._jobs: set[asyncio.Task[Any]] = set()
        self._is_closed = False

    async def run(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Jobs start in the order that they came. Raise WorkerFailure if no process can work."""
        call = pickle.dumps((function, arguments))
        await self._turns.acquire()
        job = asyncio.create_task(self._do(call))
        self._jobs.add(job)
        job.add_done_callback(self._finished)
        if self._is_closed:
            job.cancel()
        # A job that has begun goes on without its caller: stopping it would cost a new process.
        if isinstance(outcome := await asyncio.shield(job), Exception):
            raise outcome
        return cast(T, outcome)

    async def close(self) -> None:
        """Cancel every job, and any that comes later."""
        self._is_closed = True
        for job in self._jobs:
            job.cancel()
        readers = filter(None, [process.stop() for process in self._processes])
        await asyncio.gather(*(asyncio.to_thread(each.join, EXIT_SECONDS) for each in readers))

    def _finished(self, job: asyncio.Task[Any]) -> None:
        self._jobs.discard(job)
        self._turns.release()

    async def _do(self, call: bytes) -> Any:
        """Return the call's result, or its exception."""
        process = self._free.pop()
        try:
            for _ in range(MAX_ATTEMPTS):
                try:
                    process.start()
                    if self._prefers_spare_time and time.monotonic() >= self._busy_until:
                        process.use_spare_time()
                    async with asyncio.timeout(STUCK_SECONDS):
                        return await process.call(call)
                except (OSError, EOFError, RuntimeError) as error:  # The last: too many threads.
                    if isinstance(error, TimeoutError):
                        self._busy_until = time.monotonic() + BUSY_SECONDS
                    process.stop()
                    cause = str(error) or type(error).__name__
            return WorkerFailure("A worker process failed ({cause}).", cause=cause)
        finally:
            self._free.append(process)


_ENDED = object()  # In place of an outcome.


class _Process:
    """A thread reads from it and waits for its end, so that the event loop does neither.

    asyncio's own subprocesses would do that, but Windows' selector loop has none.
    """

    def __init__(self) -> None:
        self._uses_spare_time = False
        self._child: subprocess.Popen[bytes] | None = None
        self._outcomes: asyncio.Queue[Any]
        self._reader: threading.Thread
        self._idle_timer: asyncio.TimerHandle | None = None

    def start(self) -> None:
        """Have it run until it has had no job for IDLE_SECONDS."""
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.stop)
        if self._child and self._child.returncode is None:
            return
        self.stop()  # Its number may be another process's by now.
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Out of reach of Ctrl-C. Not a session, which Linux gives its own share of the CPU.
            process_group=None if sys.platform == "win32" else 0,
        )
        self._uses_spare_time, self._outcomes = False, asyncio.Queue()
        arguments = (self._child, asyncio.get_running_loop(), self._outcomes)
        self._reader = threading.Thread(target=_read_then_reap, args=arguments, daemon=True)
        self._reader.start()

    def use_spare_time(self) -> None:
        if sys.platform == "linux" and self._child:
            with suppress(OSError):  # A sandbox may forbid it.
                os.sched_setscheduler(self._child.pid, os.SCHED_IDLE, os.sched_param(0))
                self._uses_spare_time = True

    async def call(self, call: bytes) -> Any:
        """The pipe is empty and a call is far smaller than it, so writing does not block."""
        assert self._child and self._child.stdin
        self._child.stdin.write(call)
        self._child.stdin.flush()
        if (outcome := await self._outcome_unless_starved(self._child.pid)) is _ENDED:
            raise EOFError
        return outcome

    async def _outcome_unless_starved(self, pid: int) -> Any:
        while self._uses_spare_time:
            before = _cpu_seconds(pid)
            with suppress(TimeoutError):
                async with asyncio.timeout(SPARE_SECONDS):
                    return await self._outcomes.get()
            if _cpu_seconds(pid) - before <= SPARE_SECONDS * LEAST_SHARE:
                raise TimeoutError
        return await self._outcomes.get()

    def stop(self) -> threading.Thread | None:
        """Kill it, if it runs. The thread that is returned ends once the process has."""
        child, self._child = self._child, None
        if child is None:
            return None
        child.kill()
        assert child.stdin
        with suppress(OSError):
            child.stdin.close()
        return self._reader


def _cpu_seconds(pid: int) -> float:
    """Return a process's time in user mode: the 14th field in proc(5), after a name in brackets."""
    fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    return int(fields[11]) / os.sysconf("SC_CLK_TCK")


def _read_then_reap(
    child: "subprocess.Popen[bytes]", loop: asyncio.AbstractEventLoop, outcomes: asyncio.Queue[Any]
) -> None:
    assert child.stdout
    with child.stdout, suppress(RuntimeError):  # The loop may have closed.
        with suppress(EOFError, ValueError, pickle.PickleError):
            while True:
                loop.call_soon_threadsafe(outcomes.put_nowait, pickle.load(child.stdout))
        loop.call_soon_threadsafe(outcomes.put_nowait, _ENDED)
    child.wait()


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
