"""Analyses games from their first move on, a little at each request, and only once.

A stored game's verdicts are kept beside it, so they outlast a restart and serve every node. Those
of any other line of moves are only in memory, or anyone could fill the disk.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from velha_game import analysis, findings, notation
from velha_game.position import Position
from velha_net.serving.ratelimit import Buckets
from velha_protocol.replies import Analysis, Answer, Lesson, Result, Verdict
from velha_server.hub.computer import Asker, Computer, unless_busy
from velha_server.rooms.record import Record
from velha_server.store import analyses
from velha_server.store.base import Store

SECONDS_PER_REQUEST = 1
GAMES_IN_MEMORY = 256


@dataclass
class _Progress:
    verdicts: list[Verdict] = field(default_factory=list)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Analyst:
    def __init__(self, store: Store, computer: Computer, searches: Buckets) -> None:
        self._store = store
        self._computer = computer
        self._searches = searches
        self._progress_of = lru_cache(GAMES_IN_MEMORY)(lambda rules, moves: _Progress())

    async def lesson(self, game: Position, address: str, record: Record | None = None) -> Answer:
        async with self._progress(game, record) as progress:
            if (known := len(progress.verdicts)) < len(game.moves):
                # The request names no player, so the game stands for whoever asks about it.
                asker = Asker(address, record.room if record else None)
                # It pays before it waits, which bounds how many requests can be waiting.
                refusal = self._searches.take(address) or await unless_busy(
                    self._advance(progress, game, asker)
                )
                if refusal and len(progress.verdicts) == known:
                    return refusal
            verdicts = progress.verdicts.copy()
        return _lesson(game, record.result if record else game.result, verdicts)

    async def one_move(self, game: Position, address: str, record: Record, step: int) -> Answer:
        async with self._progress(game, record) as progress:
            if step <= len(progress.verdicts):
                return _analysis(progress.verdicts[step - 1])

            async def search() -> Analysis:
                asker = Asker(address, record.room)
                return _analysis(await self._judge(progress, game, step, asker))

            return self._searches.take(address) or await unless_busy(search())

    @asynccontextmanager
    async def _progress(self, game: Position, record: Record | None) -> AsyncIterator[_Progress]:
        """Lend what is known of the game, and store what is added to it."""
        progress = self._progress_of(game.rules, game.moves)
        stored = await analyses.load(self._store, record) if record else []
        progress.verdicts += stored[len(progress.verdicts) :]
        yield progress
        if record and len(progress.verdicts) > len(stored):
            await analyses.save(self._store, record, progress.verdicts)

    async def _advance(self, progress: _Progress, game: Position, asker: Asker) -> None:
        """One search has been paid for."""
        loop, verdicts = asyncio.get_running_loop(), progress.verdicts
        deadline = loop.time() + SECONDS_PER_REQUEST
        async with progress.lock:
            while len(verdicts) < len(game.moves):
                await self._judge(progress, game, len(verdicts) + 1, asker)
                is_enough = len(verdicts) == len(game.moves) or loop.time() >= deadline
                if is_enough or self._searches.take(asker.address):
                    break

    async def _judge(self, progress: _Progress, game: Position, step: int, asker: Asker) -> Verdict:
        verdict = await self._computer.verdict(game.rules, game.moves[:step], asker)
        # Verdicts are kept without gaps. Meanwhile, another node's may have been read.
        if len(progress.verdicts) == step - 1:
            progress.verdicts.append(verdict)
        return verdict


def _analysis(verdict: Verdict) -> Analysis:
    return Analysis(verdict.lead, verdict.proved, verdict.mistake)


def _lesson(game: Position, result: Result | None, verdicts: list[Verdict]) -> Lesson:
    steps = analysis.steps(Position.start(game.rules), game.moves)
    moves = notation.write(step.cell for step in steps)
    found = findings.sum_up(verdicts, result) if len(verdicts) == len(steps) else None
    return Lesson(game.rules, moves, steps, result, verdicts, found)
