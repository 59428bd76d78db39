"""The computer's thinking. A search goes to a worker process; the rest is sliced on the loop."""

import asyncio
from collections.abc import Awaitable
from contextlib import AbstractAsyncContextManager
from math import inf
from random import random
from typing import NamedTuple, TypeVar

from velha_common.workers import WorkerFailure, Workers
from velha_game import engine
from velha_game.analysis import advise, judge_last
from velha_game.clock import Clock
from velha_game.position import Position
from velha_protocol.replies import Advice, Answer, Code, Refusal, Rules, Verdict
from velha_server.hub.thinking import find_hint, think
from velha_server.hub.timeslice import TimeSlicer
from velha_server.hub.turns import Group, Turns

T = TypeVar("T")

PATIENCE_SECONDS = 15  # For a hint or an analysis. A bot's move waits as long as it must.

_BUSY = Refusal(
    Code.RATE_LIMITED, "The computer is busy. Try again soon.", retry_after=5, limit="workers"
)

# The kinds of search, in the order that they go. The intervals keep one from shutting out the next:
# twenty lower-level moves cost about one of `hard`'s at most, and a hint lets five of those pass.
_QUICK_MOVE = Group("quick move", interval=1)
_MOVE = Group("move", interval=20)
_ADVICE = Group("hint or analysis", interval=110)


class Asker(NamedTuple):
    """Whom a search is for. It is not a connection or a room, of which one client may have many."""

    address: str
    player: str | None  # Those with no secret count as one.


class Computer:
    """Addresses take turns at the workers; within one, kinds of search; and within one, players."""

    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self.slicer = TimeSlicer()
        self._turns = Turns(workers.count)

    async def move(
        self, level: str, game: Position, clock: Clock | None, asker: Asker
    ) -> tuple[int, int]:
        """Return the cell, and the milliseconds of thought: no wait for a worker or for the CPU."""
        if not engine.needs_search(level, game.rules):
            return await self.slicer.run(engine.play(level, game, random())), 0
        seconds = clock.thinking_seconds if clock else inf
        async with self._turn(asker, _MOVE if level == "hard" else _QUICK_MOVE):
            return await self.workers.run(think, level, game, random(), seconds)

    async def hint(self, game: Position, asker: Asker) -> Answer:
        async def advice() -> Advice:
            if engine.needs_search("hard", game.rules):
                async with self._turn(asker, _ADVICE):
                    cell, reason = await self.workers.run(find_hint, game)
            else:
                cell, reason = await self.slicer.run(advise(game))
            return Advice(divmod(cell, game.rules.size), reason)

        return await unless_busy(advice())

    async def verdict(self, rules: Rules, moves: tuple[int, ...], asker: Asker) -> Verdict:
        """Judge the last of the moves."""
        async with self._turn(asker, _ADVICE):
            return await self.workers.run(judge_last, rules, moves)

    def _turn(self, asker: Asker, kind: Group) -> AbstractAsyncContextManager[None]:
        return self._turns.take(Group(asker.address), kind, Group(asker.player))


async def unless_busy(work: Awaitable[T]) -> T | Refusal:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await work
    except (TimeoutError, WorkerFailure):
        return _BUSY
