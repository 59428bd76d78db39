"""Runs a program's event loop and its background tasks."""

import asyncio
import logging
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

log = logging.getLogger("velha.tasks")


def run(main: Coroutine[Any, Any, T]) -> T:
    if sys.platform == "win32":
        new_loop = asyncio.SelectorEventLoop
    else:
        from uvloop import new_event_loop as new_loop

    with asyncio.Runner(loop_factory=new_loop) as runner:
        runner.get_loop().set_exception_handler(_report)
        return runner.run(main)


def _report(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """uvloop's TLS may write to a socket that uvloop itself has closed, as on cancelling a dial.

    That connection was being given up, so its traceback would only alarm the player.
    """
    is_tls = context["message"] == "Fatal error on SSL protocol"
    if not (is_tls and str(context.get("exception")).endswith("the handler is closed")):
        loop.default_exception_handler(context)


def termination() -> asyncio.Event:
    """Return an event that SIGTERM sets from now on. Ctrl-C cancels the main task instead."""
    terminated = asyncio.Event()
    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, terminated.set)
    return terminated


def stop_signals() -> list[int]:
    """Return those that should end a player's command cleanly: a closed window sends SIGHUP."""
    if sys.platform == "win32":
        return []
    is_under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    return [signal.SIGTERM] if is_under_nohup else [signal.SIGTERM, signal.SIGHUP]


async def until_stopped() -> int:
    """Wait for one of `stop_signals`, and return the exit status that it calls for."""
    numbers: asyncio.Queue[int] = asyncio.Queue()
    for number in stop_signals():
        asyncio.get_running_loop().add_signal_handler(number, numbers.put_nowait, number)
    return 128 + await numbers.get()


def on_hangup(callback: Callable[[], None]) -> None:
    """Call this at each SIGHUP, which then no longer ends the program."""
    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, callback)


async def first_of(*works: Coroutine[Any, Any, T]) -> T:
    """Run side by side until one ends or fails, and then cancel the others."""
    tasks = [asyncio.create_task(work) for work in works]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    return next(task for task in tasks if task in done).result()


def call_safely(callback: Callable[[*Arguments], object], *arguments: *Arguments) -> None:
    """Log a callback's failure, so that it cannot leave its caller's work half done."""
    try:
        callback(*arguments)
    except Exception:
        log.exception("a callback failed")


class Tasks:
    """Background tasks that are kept alive, and whose failures are logged, not spread."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def __len__(self) -> int:
        return len(self._running)

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def finish(self, seconds: float | None = None) -> None:
        """Wait until no task is left, or for `seconds`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._running:
                    await asyncio.wait(self._running)

    async def cancel(self) -> None:
        for task in self._running:
            task.cancel()
        await self.finish()

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("a background task failed", exc_info=error)


@asynccontextmanager
async def in_background(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run `work` for as long as the block does."""
    tasks = Tasks()
    tasks.start(work)
    try:
        yield
    finally:
        await tasks.cancel()


class DaemonThreads(ThreadPoolExecutor):
    """Runs each call on a thread that the program does not wait for when it exits."""

    def submit(self, work: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        future: Future[T] = Future()

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(*arguments, **named))
                except Exception as error:
                    future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return future
