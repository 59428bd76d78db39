"""Measures what a backup and a prune cost the players: ./run python -m bench.maintenance

The soak's 50 pairs play without a pause on a store full of games, first alone, then during each
command. The server, its store and the command share one core. The players have the other, since
a real host's work takes no time from them. A move's latency runs from sending it until it is
confirmed. The status is 1 if a command fails, if a move is lost, or if any pair's p99 more than
doubles.
"""

import argparse
import asyncio
import math
import os
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from bench.processes import LOAD_CORE, SCRIPTS, SERVER_CORE, confine, scratch
from bench.seed import ending_of, seed
from bench.trial import Trial, percentile
from tests.support.processes import Process
from tests.support.programs import program
from tests.support.services import Mosquitto, Postgres
from tests.support.soak import Soak
from velha_client.session import Session
from velha_net.aio import run
from velha_server.store.transfer import copy_to_postgres

WARM_UP_SECONDS = 2
COMMAND_SECONDS = 100  # A command that takes longer is stopped, and reported as unfinished.

Latencies = list[list[float]]  # By pair.


class TimedSoak(Soak):
    def __init__(self, url: str) -> None:
        super().__init__(url, seed=1)
        self._latencies: Latencies = [[] for _ in self._moves]

    async def during(self, work: Awaitable[object]) -> Latencies:
        self._latencies = [[] for _ in self._moves]
        await work
        return [list(own) for own in self._latencies]

    async def _play_game(self, pair: int, player: Session, game: int, chance: object) -> None:
        async def timed(*cell: int, **options: object) -> object:
            began = time.perf_counter()
            state = await Session.move(player, *cell, **options)
            self._latencies[pair].append(time.perf_counter() - began)
            return state

        player.move = timed
        await super()._play_game(pair, player, game, chance)


async def complete(*command: object) -> None:
    child = await asyncio.create_subprocess_exec(
        *map(str, command), stdout=sys.stderr, preexec_fn=confine
    )
    try:
        await asyncio.wait_for(child.wait(), COMMAND_SECONDS)
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
    if child.returncode:
        raise RuntimeError(f"{Path(str(command[0])).name} ended with status {child.returncode}")


async def compare(
    soak: TimedSoak, name: str, work: Callable[[], Awaitable[None]], seconds: float
) -> bool:
    """Print a row, with the calm before and after as the baseline. Return whether it passes."""
    before = await soak.during(asyncio.sleep(seconds))
    began = time.perf_counter()
    busy = await soak.during(work())
    took = time.perf_counter() - began
    after = await soak.during(asyncio.sleep(seconds))
    calm = [first + second for first, second in zip(before, after, strict=True)]
    usual, meanwhile = ([percentile(own, 99) for own in each] for each in (calm, busy))
    worst = max(new / old for old, new in zip(usual, meanwhile, strict=True))
    cells = [
        name,
        f"{took:.1f} s",
        f"{sum(map(len, calm)) / 2 / seconds:,.0f} → {sum(map(len, busy)) / took:,.0f}",
        " → ".join(f"{statistics.median(each) * 1000:.0f}" for each in (usual, meanwhile)) + " ms",
        f"{worst:.2f}×",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return worst <= 2


async def main(options: argparse.Namespace) -> bool:
    os.sched_setaffinity(0, {SERVER_CORE})  # For the servers to inherit.
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(scratch())
        await seed(Trial(False, lambda *_: None), folder, options.games)
        where, extra = ["--data", folder], []
        admin = [SCRIPTS / "velha", "admin"]
        backup = [*admin, "backup", folder / "backup", *where]
        if options.postgres:
            url = stack.enter_context(Postgres(fsync=True)).url()
            await copy_to_postgres(folder, url)
            await complete(
                program("psql", "postgresql"), "-qc", "VACUUM ANALYZE", "-c", "CHECKPOINT", url
            )
            where, extra = ["--store", url], ["--mqtt", stack.enter_context(Mosquitto()).url]
            pg_dump = program("pg_dump", "postgresql")
            backup = ["nice", "-n", 19, pg_dump, "--format=custom", "--file", folder / "dump", url]
        os.sync()  # Or the players would wait for the seeding's own writes.
        serve = ["serve", "--host=127.0.0.1", "--port=0", "--no-limits", *where, *extra]
        server = await Process.start("velha", *serve, env={"VELHA_DISCOVERY": "0"})
        stack.push_async_callback(server.kill)
        await server.ready()
        os.sched_setaffinity(0, {LOAD_CORE})
        days = math.floor((time.time() - ending_of(options.pruned)) / 86_400)
        prune = [*admin, "prune", "--days", days, "--yes", *where]

        print(f"{options.games:,} games in {'PostgreSQL' if options.postgres else 'SQLite'}.\n")
        print("| During | Took | Moves a second | The median pair's p99 | The worst pair's rise |")
        print("|---" * 5 + "|")
        soak = TimedSoak(server.url)
        async with soak.playing():
            await asyncio.sleep(WARM_UP_SECONDS)
            # This shows how far the worst of 50 pairs strays by chance.
            await compare(soak, "nothing", lambda: asyncio.sleep(options.seconds), options.seconds)
            passes = [
                await compare(soak, "backup", lambda: complete(*backup), options.seconds),
                await compare(soak, "prune", lambda: complete(*prune), options.seconds),
            ]
        await soak.audit(server.url)
        print(f"\n{soak.ledger.moves:,} confirmed moves, none lost.")
        return all(passes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1_000_000, help="stored at the start")
    parser.add_argument("--pruned", type=int, default=10_000, help="about how many to delete")
    parser.add_argument("--seconds", type=float, default=5, help="of calm around each command")
    parser.add_argument("--postgres", action="store_true", help="instead of SQLite")
    try:
        sys.exit(not run(main(parser.parse_args())))
    except pytest.skip.Exception as missing:
        parser.exit(1, f"This {missing}\n")
    except TimeoutError:
        parser.exit(1, f"A command was unfinished after {COMMAND_SECONDS} s.\n")
