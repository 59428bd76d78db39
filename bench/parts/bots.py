"""The longest turn of the event loop while bots play each other through the server's slicer."""

import asyncio
import sys
from random import Random
from time import thread_time

from bench.processes import output_of
from bench.trial import Figure, Trial
from velha_game import engine
from velha_game.position import Position
from velha_game.values import make_rules
from velha_net.aio import run
from velha_server.hub.timeslice import TimeSlicer

CASES = [("perfect", 3), ("medium", 9)]


async def measure(trial: Trial) -> list[Figure]:
    games, figures = trial.size(50, quick=5), []
    for level, size in trial.steps("thinking", CASES):
        # A process of its own, so that every cache is cold.
        stall = await output_of(sys.executable, "-m", __name__, level, str(size), str(games))
        name = f"Longest stall, {level} bots on {size}×{size} from cold"
        figures.append(Figure(name, float(stall) * 1000, "ms", limit=5))
    return figures


async def _longest_stall(level: str, size: int, games: int) -> float:
    slicer = TimeSlicer()

    async def play(chance: Random) -> None:
        game = Position.start(make_rules(size))
        while not game.result:
            game = game.after(await slicer.run(engine.play(level, game, chance.random())))

    playing = asyncio.gather(*(play(Random(number)) for number in range(games)))
    longest = 0.0
    while not playing.done():
        began = thread_time()  # Not wall time, which counts other programs too.
        await asyncio.sleep(0)
        longest = max(longest, thread_time() - began)
    await playing
    return longest


if __name__ == "__main__":
    print(run(_longest_stall(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))))
