"""Runs the lighter bots, and reviews, on the event loop, a millisecond at a time."""

import asyncio
import time
from typing import TypeVar, cast

from velha_game.slicing import Sliceable

T = TypeVar("T")

SLICE_SECONDS = 0.001


class TimeSlicer:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()  # One slice for each turn of the loop, however many wait.

    async def run(self, work: Sliceable[T]) -> T:
        while True:
            async with self._turn:
                await asyncio.sleep(0)
                until = time.perf_counter() + SLICE_SECONDS
                try:
                    while time.perf_counter() < until:
                        next(work)
                except StopIteration as finished:
                    return cast(T, finished.value)
