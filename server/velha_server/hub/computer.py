"""The computer's thinking. A search goes to a worker process; the rest is sliced on the loop."""

import asyncio
from collections.abc import Awaitable
from random import Random

from velha_game.analysis import analyse
from velha_game.engine import levels
from velha_game.position import Position
from velha_protocol.common.workers import WorkerFailure, Workers
from velha_protocol.replies import Advice, Answer, Code, Refusal
from velha_server.hub.timeslice import TimeSlicer
from velha_server.rooms.record import Record

PATIENCE_SECONDS = 15  # For a hint or an analysis. A bot's move waits as long as it must.

_BUSY = Refusal(
    Code.RATE_LIMITED, "The computer is busy. Try again soon.", retry_after=5, limit="workers"
)


class Computer:
    """`owner` is the address that a search is for. Addresses take turns at the workers."""

    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self.slicer = TimeSlicer()
        self.chance = Random()

    async def move(self, level: str, game: Position, owner: str) -> int:
        if levels.needs_search(level, game.rules):
            seed = self.chance.random()
            return await self.workers.run(owner, levels.searched_move, level, game, seed)
        return await self.slicer.run(levels.choose(level, game, self.chance))

    async def hint(self, game: Position, owner: str) -> Answer:
        async def advice() -> Advice:
            return Advice(divmod(await self.move("hard", game, owner), game.rules.size))

        return await _unless_busy(advice())

    async def analysis(self, record: Record, step: int, owner: str) -> Answer:
        return await _unless_busy(
            self.workers.run(owner, analyse, record.rules, record.moves[:step])
        )


async def _unless_busy(work: Awaitable[Answer]) -> Answer:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await work
    except (TimeoutError, WorkerFailure):
        return _BUSY
