"""Whether costs stay flat as the store grows tenfold. The two sizes take turns."""

import json
from collections import defaultdict
from contextlib import AsyncExitStack, closing
from random import randrange
from statistics import median
from time import perf_counter

from bench.clients import FullPlayer, Visitor
from bench.load import seated
from bench.parts.cpu import MATCHES
from bench.processes import Server, scratch, velha
from bench.seed import player_count, secret_of, seed
from bench.trial import BenchError, Figure, Trial

FLAT = 1.25  # Growth that drift can explain. A scan would grow tenfold.
UNITS = {"CPU a move": "µs", "list": "ms", "history": "ms", "start-up": "ms"}


class PublicPlayer(FullPlayer):
    """Only rooms with a player online are listed, so these are the ones that `list` finds."""

    def identity(self) -> dict[str, object]:
        return {**super().identity(), "public": True}


async def measure(trial: Trial) -> list[Figure]:
    sizes = trial.size((100_000, 1_000_000), quick=(20_000, 60_000))
    rounds, games = trial.size((5, 8), quick=(2, 2))
    samples: defaultdict[tuple[str, int], list[float]] = defaultdict(list)
    async with AsyncExitStack() as stack:
        folders = {size: stack.enter_context(scratch()) for size in sizes}
        for size, folder in folders.items():
            await seed(trial, folder, size)

        for size in trial.steps("starting", sizes * rounds):
            began = perf_counter()
            async with velha(folders[size]):
                samples["start-up", size].append((perf_counter() - began) * 1000)

        loads = {}
        for size, folder in folders.items():
            server = await stack.enter_async_context(velha(folder))
            loads[size] = await stack.enter_async_context(
                seated(trial, server, PublicPlayer, MATCHES)
            )
            await loads[size].play_flat_out(games)
        for size in trial.steps("playing and asking", sizes * rounds):
            samples["CPU a move", size].append(await loads[size].play_flat_out(games))
            secrets = [secret_of(randrange(player_count(size))) for _ in range(50)]
            histories = [{"type": "history", "secret": secret} for secret in secrets]
            server = loads[size].server
            samples["history", size] += await _time(server, histories, "games")
            samples["list", size] += await _time(server, [{"type": "list"}] * 50, "rooms")

    figures = []
    for name, unit in UNITS.items():
        small, large = (median(samples[name, size]) for size in sizes)
        figures.append(Figure(f"{name}, {sizes[0]:,} games", small, unit))
        figures.append(Figure(f"{name}, {sizes[1]:,} games", large, unit, limit=small * FLAT))
    return figures


async def _time(server: Server, requests: list[dict[str, str]], rows: str) -> list[float]:
    times, found = [], 0
    with closing(Visitor()) as visitor:
        await visitor.connect(server.port)
        for request in requests:
            began = perf_counter()
            reply = await visitor.ask(**request)
            times.append((perf_counter() - began) * 1000)
            found += len(json.loads(reply)[rows])
    if not found:
        raise BenchError(f"the server found none of the stored {rows}")
    return times
