"""A thread that runs blocking calls for an event loop, one at a time and in order.

`run_in_executor` would do, but its locks and its second future show in a lone move's CPU.
"""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class WorkerThread:
    def __init__(self, name: str) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], Any], asyncio.Future[Any]] | None]
        self._calls = SimpleQueue()
        self._thread = threading.Thread(target=self._run_calls, name=name, daemon=True)
        self._thread.start()

    def run(self, call: Callable[[], T]) -> asyncio.Future[T]:
        """Cancelling the future skips the call, unless it has begun."""
        if not self._thread.is_alive():
            raise RuntimeError("the thread has been stopped")
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._calls.put((call, future))
        return future

    def stop(self) -> None:
        """Wait for the calls that are queued, and end the thread."""
        self._calls.put(None)
        self._thread.join()

    def _run_calls(self) -> None:
        for call, future in iter(self._calls.get, None):
            if future.cancelled():
                continue
            try:
                result, error = call(), None
            except Exception as raised:
                result, error = None, raised
            with suppress(RuntimeError):  # The loop has closed.
                future.get_loop().call_soon_threadsafe(_settle, future, result, error)


def _settle(future: asyncio.Future[T], result: T, error: Exception | None) -> None:
    if future.cancelled():
        return
    if error:
        future.set_exception(error)
    else:
        future.set_result(result)
