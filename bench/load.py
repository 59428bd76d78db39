"""Many matches on one server, and the ways to pace them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from time import perf_counter

from bench.match import DRAW, Match, SimulatedPlayer
from bench.processes import Server
from bench.trial import BenchError, Trial

SEATING_BATCH = 100  # Matches at once, which a server's listen queue can hold.
PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Load:
    server: Server
    matches: list[Match]

    async def rest(self) -> list[str]:
        """Wait for every move that is due, and return the matches' errors."""
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                for match in self.matches:
                    await match.at_rest.wait()
        for match in self.matches:
            if not match.at_rest.is_set():
                match.fail(f"a game was still unanswered after {PATIENCE_SECONDS} s")
        return [match.error for match in self.matches if match.error]

    async def finish(self) -> list[float]:
        """Wait for every move that is due, allow no error, and return the moves' latencies."""
        if errors := await self.rest():
            raise BenchError(f"{len(errors)} of {len(self.matches)} games failed: {errors[0]}")
        return self.take_latencies()

    def take_latencies(self) -> list[float]:
        latencies = [latency for match in self.matches for latency in match.latencies]
        for match in self.matches:
            match.latencies.clear()
        return latencies

    async def play_flat_out(self, games: int) -> float:
        """Play whole games and their rematches, and return the server's CPU a move, in µs."""
        before = self.server.cpu_seconds()
        for match in self.matches:
            match.play([perf_counter()] * len(DRAW) * games)
        moves = len(await self.finish())
        return (self.server.cpu_seconds() - before) / moves * 1e6

    async def play_steadily(self, moves: int, gap: float) -> list[float]:
        """Time moves from the real send: a timer's own error is as large as a lone move."""
        for _ in range(moves):
            await asyncio.sleep(gap)
            for match in self.matches:
                match.play([perf_counter()])
        return await self.finish()


@asynccontextmanager
async def seated(
    trial: Trial, server: Server, kind: type[SimulatedPlayer], count: int
) -> AsyncIterator[Load]:
    async def seat(match: Match) -> None:
        for _ in range(2):
            if not match.error:
                await kind(match).sit(server.port)

    matches = [Match() for _ in range(count)]
    try:
        for start in trial.steps("taking seats", range(0, count, SEATING_BATCH)):
            async with asyncio.timeout(PATIENCE_SECONDS), asyncio.TaskGroup() as seating:
                for match in matches[start : start + SEATING_BATCH]:
                    seating.create_task(seat(match))
        load = Load(server, matches)
        await load.finish()
        yield load
    finally:
        for match in matches:
            for player in match.players:
                player.close()
