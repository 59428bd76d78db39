"""The computer's thinking. A search goes to a worker process; the rest is sliced on the loop."""

import asyncio
from collections.abc import Awaitable
from contextlib import AbstractAsyncContextManager
from math import inf
from random import random
from typing import NamedTuple

from velha_common.workers import WorkerFailure, Workers
from velha_game import engine
from velha_game.analysis import judge_last
from velha_game.clock import Clock
from velha_game.position import Position
from velha_protocol.replies import Advice, Analysis, Answer, Code, Refusal
from velha_server.hub.thinking import think
from velha_server.hub.timeslice import TimeSlicer
from velha_server.hub.turns import Group, Turns
from velha_server.rooms.record import Record

PATIENCE_SECONDS = 15  # For a hint or an analysis. A bot's move waits as long as it must.

_BUSY = Refusal(
    Code.RATE_LIMITED, "The computer is busy. Try again soon.", retry_after=5, limit="workers"
)

# The kinds of search, in the order that they go. The intervals keep one from shutting out the next:
# twenty of `medium`'s moves cost less than one of `hard`'s, and a hint lets five of those pass.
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
        kind = _MOVE if level == "hard" else _QUICK_MOVE
        return await self._choose(
            level, game, asker, kind, clock.thinking_seconds if clock else inf
        )

    async def hint(self, game: Position, asker: Asker) -> Answer:
        async def advice() -> Advice:
            cell, _ = await self._choose("hard", game, asker, _ADVICE, inf)
            return Advice(divmod(cell, game.rules.size))

        return await _unless_busy(advice())

    async def analysis(self, record: Record, step: int, address: str) -> Answer:
        async def verdict() -> Answer:
            # The request names no player, so the game's room stands for whoever asks about it.
            async with self._turn(Asker(address, record.room), _ADVICE):
                moves = record.moves[:step]
                return Analysis(*await self.workers.run(judge_last, record.rules, moves))

        return await _unless_busy(verdict())

    async def _choose(
        self, level: str, game: Position, asker: Asker, kind: Group, seconds: float
    ) -> tuple[int, int]:
        if not engine.needs_search(level, game.rules):
            return await self.slicer.run(engine.play(level, game, random())), 0
        async with self._turn(asker, kind):
            return await self.workers.run(think, level, game, random(), seconds)

    def _turn(self, asker: Asker, kind: Group) -> AbstractAsyncContextManager[None]:
        return self._turns.take(Group(asker.address), kind, Group(asker.player))


async def _unless_busy(work: Awaitable[Answer]) -> Answer:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await work
    except (TimeoutError, WorkerFailure):
        return _BUSY
