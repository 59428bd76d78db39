"""Limits on how often something may happen: token buckets refuse, and a throttle delays."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from velha_protocol.replies import Code, Refusal

MAX_TRACKED = 50_000  # A few megabytes; past it, the least recently used bucket is dropped.


class Rate(NamedTuple):
    """`burst` at once, then `per_second`. `what` names them in the refusal's message."""

    what: str
    burst: int
    per_second: float
    name: str | None = None  # The refusal's `limit`.


class Bucket:
    __slots__ = ("_filled_at", "_rate", "_tokens")

    def __init__(self, rate: Rate) -> None:
        self._rate = rate
        self._tokens = float(rate.burst)
        self._filled_at = time.monotonic()

    def check(self) -> Refusal | None:
        """Return the refusal that `take` would give, without taking."""
        rate, now = self._rate, time.monotonic()
        self._tokens = min(rate.burst, self._tokens + (now - self._filled_at) * rate.per_second)
        self._filled_at = now
        if self._tokens >= 1:
            return None
        wait = math.ceil((1 - self._tokens) / rate.per_second * 100) / 100
        message = f"Too many {rate.what}. Try again in {wait:g} seconds."
        return Refusal(Code.RATE_LIMITED, message, retry_after=wait, limit=rate.name)

    def take(self) -> Refusal | None:
        refusal = self.check()
        if refusal is None:
            self._tokens -= 1
        return refusal

    def give_back(self) -> None:
        self._tokens += 1


class Buckets:
    """A bucket for each address. With no rate, everything is allowed."""

    def __init__(self, rate: Rate | None) -> None:
        self._rate = rate
        self._buckets: dict[str, Bucket] = {}

    def check(self, address: str) -> Refusal | None:
        bucket = self._buckets.get(address)
        return bucket.check() if bucket else None

    def take(self, address: str) -> Refusal | None:
        if self._rate is None:
            return None
        bucket = self._buckets.pop(address) if address in self._buckets else Bucket(self._rate)
        self._buckets[address] = bucket
        if len(self._buckets) > MAX_TRACKED:
            del self._buckets[next(iter(self._buckets))]
        return bucket.take()

    def give_back(self, address: str) -> None:
        if bucket := self._buckets.get(address):
            bucket.give_back()


class Throttle:
    """Makes large replies one at a time, in the order asked, at so many bytes a second."""

    def __init__(self, bytes_per_second: int) -> None:
        self._rate = bytes_per_second
        self._turn = asyncio.Lock()
        self._free_at = 0.0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._turn:
            await asyncio.sleep(self._free_at - time.monotonic())
            yield

    def count(self, size: int) -> None:
        self._free_at = time.monotonic() + size / self._rate
