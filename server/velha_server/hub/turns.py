"""Decides whose job goes next, when more are waiting than can run at once."""

import asyncio
from collections.abc import AsyncIterator, Hashable, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple, cast


class Group(NamedTuple):
    """Jobs that share their turns. With twice the `interval`, a group gets half as many."""

    name: Hashable
    interval: int = 1


class Turns:
    def __init__(self, at_once: int) -> None:
        self._free = at_once
        self._jobs = _FairQueue()

    @asynccontextmanager
    async def take(self, *groups: Group) -> AsyncIterator[None]:
        """Wait for a turn. Each of the groups lies within the one before it."""
        turn = asyncio.Event()
        path = [*groups, Group(turn)]
        self._jobs.add(path)
        try:
            self._start_next()
            await turn.wait()
            yield
        finally:
            self._jobs.remove(path, is_waiting=not turn.is_set())
            if turn.is_set():
                self._free += 1
                self._start_next()

    def _start_next(self) -> None:
        if self._free and self._jobs.waiting:
            self._free -= 1
            cast(asyncio.Event, self._jobs.choose()[-1].name).set()


class _FairQueue:
    """Weighted fair queueing among groups, each of which has such a queue within it.

    Time here is virtual: it moves on only when a turn is given. A group is due one interval after
    it came or had its last turn, so one with a long interval is overtaken, but not for ever. It is
    remembered until its last job has ended.
    """

    def __init__(self) -> None:
        self.waiting = 0
        self._now = 0
        self._within: dict[Group, _FairQueue] = {}
        # When each is due, and whether it has had a turn: of two that are level, a newcomer goes.
        self._due: dict[Group, tuple[int, bool]] = {}

    def add(self, path: Sequence[Group]) -> None:
        self.waiting += 1
        if path:
            group = path[0]
            self._due.setdefault(group, (self._now + group.interval, False))
            self._within.setdefault(group, _FairQueue()).add(path[1:])

    def remove(self, path: Sequence[Group], is_waiting: bool) -> None:
        self.waiting -= is_waiting
        if path:
            group = path[0]
            self._within[group].remove(path[1:], is_waiting)
            if not self._within[group]._within:
                del self._within[group], self._due[group]

    def choose(self) -> list[Group]:
        """Return the waiting path that is due first, and count the turn against its groups."""
        self.waiting -= 1
        if not self._within:
            return []
        waiting = (group for group, queue in self._within.items() if queue.waiting)
        group = min(waiting, key=self._due.__getitem__)
        self._now = max(self._now, self._due[group][0])
        self._due[group] = self._now + group.interval, True
        return [group, *self._within[group].choose()]
