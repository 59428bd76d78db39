"""Starts what is measured on a core of its own, reads its costs, and stops it."""

import asyncio
import ctypes
import os
import signal
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from bench.trial import BenchError

HOST = "127.0.0.1"
BENCH = Path(__file__).parent
SCRIPTS = Path(sys.executable).parent
CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, LOAD_CORE = CORES[-1], CORES[0]

_PR_SET_PDEATHSIG = 1
_libc = ctypes.CDLL(None)


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    def cpu_seconds(self) -> float:
        """User and system time, of all threads. /proc counts only in hundredths of a second."""
        clock = ctypes.c_int()
        if _libc.clock_getcpuclockid(self.pid, ctypes.byref(clock)):
            raise BenchError("the server has ended")
        return time.clock_gettime(clock.value)

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")


@contextmanager
def scratch() -> Iterator[Path]:
    # Not in /tmp, which is often in memory, where a commit costs nothing.
    with TemporaryDirectory(prefix="scratch-", dir=BENCH) as folder:
        yield Path(folder)


@asynccontextmanager
async def velha(data: Path | None = None, *, shares_session: bool = False) -> AsyncIterator[Server]:
    with scratch() as empty:
        options = ["--no-limits", "--host", HOST, "--port", "0", "--data", str(data or empty)]
        async with serving(
            SCRIPTS / "velha", "serve", *options, shares_session=shares_session
        ) as server:
            yield server


@asynccontextmanager
async def serving(*command: str | Path, shares_session: bool = False) -> AsyncIterator[Server]:
    async with running(*command, shares_session=shares_session) as process:
        assert process.stdout
        line = await asyncio.wait_for(process.stdout.readline(), 60)
        if not line.startswith(f"listening on ws://{HOST}:".encode()):
            raise BenchError(f"{Path(command[0]).name} did not start")
        yield Server(process.pid, int(line.rpartition(b":")[2]))


async def output_of(*command: str | Path) -> str:
    async with running(*command) as process:
        output, _ = await asyncio.wait_for(process.communicate(), 60)
        if process.returncode:
            raise BenchError(f"{Path(command[0]).name} ended with status {process.returncode}")
        return output.decode()


@asynccontextmanager
async def running(*command: str | Path, shares_session: bool = False) -> AsyncIterator[Process]:
    """Linux divides the CPU among sessions first, so priorities count only within one."""
    with TemporaryFile() as log:
        process = await asyncio.create_subprocess_exec(
            *map(str, command),
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=log,
            cwd=BENCH.parent,
            # Nothing else is inherited: a variable such as VELHA_STORE would change the server.
            env={"PATH": os.environ["PATH"], "NODE_ENV": "production", "VELHA_DISCOVERY": "0"},
            start_new_session=not shares_session,
            preexec_fn=confine,
        )
        try:
            yield process
        except Exception as error:
            log.seek(0)
            error.add_note(log.read()[-1500:].decode(errors="replace").strip())
            raise
        finally:
            await _stop(process)


def confine() -> None:
    os.sched_setaffinity(0, {SERVER_CORE})
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # Even a killed benchmark leaves no server.


async def _stop(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.terminate()
        try:
            await asyncio.wait_for(process.wait(), 10)
        except TimeoutError:
            process.kill()
            await process.wait()
