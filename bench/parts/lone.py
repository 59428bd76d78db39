"""Latency of the only game on a server, where every move has a commit to itself."""

from bench.clients import FullPlayer
from bench.load import seated
from bench.processes import velha
from bench.trial import Figure, Trial, percentile


async def measure(trial: Trial) -> list[Figure]:
    latencies = []
    async with velha() as server, seated(trial, server, FullPlayer, 1) as load:
        await load.play_flat_out(10)
        for _ in trial.steps("playing", range(trial.size(10, quick=2))):
            latencies += await load.play_steadily(moves=100, gap=0.01)
    return [
        Figure("A lone game, p50", percentile(latencies, 50) * 1000, "ms"),
        Figure("A lone game, p99", percentile(latencies, 99) * 1000, "ms"),
    ]
