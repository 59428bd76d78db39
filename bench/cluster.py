"""Measures moves between players on different nodes: ./run python -m bench.cluster

It starts PostgreSQL (with fsync), Mosquitto and two nodes on loopback, and stops them all.
A move's latency runs from sending it to one node until the opponent has it from the other.
"""

import argparse
import asyncio
import itertools
import os
import statistics
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path

import msgspec
import pytest
from websockets.asyncio.client import ClientConnection, connect

from tests.support.processes import Process
from tests.support.services import Mosquitto, Postgres
from tests.support.wire import DRAW, PATIENCE
from velha_net.aio import run

WARM_UP_SECONDS = 2.0


class Heard(msgspec.Struct):
    type: str
    room: str = ""
    game: int = 0
    ply: int = 0


_decode = msgspec.json.Decoder(Heard).decode


async def send(player: ClientConnection, kind: str, **fields: object) -> None:
    await player.send(msgspec.json.encode({"type": kind, **fields}), text=True)


async def hear(player: ClientConnection, game: int, ply: int) -> Heard:
    while True:
        data = await player.recv(decode=False)
        heard = _decode(data)
        if heard.type == "error":
            raise RuntimeError(f"the server refused: {data!r}")
        if (heard.game, heard.ply) == (game, ply):
            return heard


async def play(urls: Sequence[str], is_public: bool, latencies: list[float]) -> None:
    """Draw game after game, each move as soon as its player has seen the last."""
    async with (
        connect(urls[0], proxy=None, compression=None, max_queue=None) as host,
        connect(urls[1], proxy=None, compression=None, max_queue=None) as guest,
    ):
        await send(host, "create", public=is_public)
        await send(guest, "join", room=(await hear(host, 1, 0)).room)
        await hear(guest, 1, 0)
        await hear(host, 1, 0)
        mover, waiter = host, guest
        for game in itertools.count(2):
            for ply, (row, col) in enumerate(DRAW, 1):
                began = time.perf_counter()
                await send(mover, "move", row=row, col=col)
                await hear(waiter, game - 1, ply)
                latencies.append(time.perf_counter() - began)
                mover, waiter = waiter, mover
            await send(host, "rematch")
            await send(guest, "rematch")
            await hear(mover, game, 0)


def cpu_seconds(pids: Sequence[int]) -> float:
    """Of these processes and their children. Only Linux says; elsewhere it is zero."""
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = path.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(path.parent.name) in pids or int(fields[1]) in pids:
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


async def measure(
    urls: Sequence[str], parts: dict[str, list[int]], games: int, kind: str, seconds: float
) -> str:
    def spent() -> list[float]:
        return [*map(cpu_seconds, parts.values()), time.process_time()]

    latencies: list[float] = []
    async with asyncio.timeout(seconds + PATIENCE), asyncio.TaskGroup() as group:
        pairs = [
            group.create_task(play(urls[:: 1 if n % 2 else -1], kind == "public", latencies))
            for n in range(games)
        ]
        await asyncio.sleep(WARM_UP_SECONDS)
        before, began = spent(), time.perf_counter()
        latencies.clear()
        await asyncio.sleep(seconds)
        sample, elapsed, after = latencies[:], time.perf_counter() - began, spent()
        for pair in pairs:
            pair.cancel()
    cuts = statistics.quantiles(sample, n=100)
    cells = [
        f"{games} {kind}",
        f"{len(sample) / elapsed:,.0f}",
        *(f"{cuts[n] * 1000:.1f} ms" for n in (49, 98)),
        *(f"{(b - a) / len(sample) * 1e6:.0f}" for a, b in zip(before, after, strict=True)),
    ]
    return f"| {' | '.join(cells)} |"


async def main(games: int, seconds: float) -> None:
    async with AsyncExitStack() as stack:
        database = stack.enter_context(Postgres(fsync=True))
        broker = stack.enter_context(Mosquitto())
        options = ("--store", database.url(), "--mqtt", broker.url, "--no-limits")
        nodes = []
        for _ in range(2):
            node = await Process.start("velha", "serve", "--host=127.0.0.1", "--port=0", *options)
            stack.push_async_callback(node.kill)
            nodes.append(await node.ready())
        parts = {
            "Nodes": [node.child.pid for node in nodes],
            "PostgreSQL": [database.pid],
            "Mosquitto": [broker.pid],
        }
        print(f"{os.cpu_count()} cores. The last four columns are µs of CPU a move.\n")
        print(f"| Games at once | Moves a second | Median | p99 | {' | '.join(parts)} | Players |")
        print("|---" * 8 + "|")
        urls = [node.url for node in nodes]
        for count, kind in ((1, "private"), (games, "private"), (games, "public")):
            print(await measure(urls, parts, count, kind, seconds), flush=True)
        broker.crash()
        print(await measure(urls, parts, games, "private, broker down", seconds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="at once, in the rows under load")
    parser.add_argument("--seconds", type=float, default=5, help="for each row")
    arguments = parser.parse_args()
    try:
        run(main(arguments.games, arguments.seconds))
    except pytest.skip.Exception as missing:
        parser.exit(1, f"This {missing}\n")
