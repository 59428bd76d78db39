"""CPU a move beside Colyseus, in slices that alternate because a machine's speed drifts."""

from contextlib import AsyncExitStack
from statistics import median
from time import process_time

from bench.clients import BarePlayer, FullPlayer
from bench.load import seated
from bench.match import DRAW, SimulatedPlayer
from bench.processes import velha
from bench.rival import ColyseusPlayer, colyseus
from bench.trial import Figure, Trial

MATCHES = 200
VELHA, COLYSEUS, BARE = "Velha", "Colyseus", "Velha, bare client"
_PLAYERS: dict[str, type[SimulatedPlayer]] = {
    VELHA: FullPlayer,
    COLYSEUS: ColyseusPlayer,
    BARE: BarePlayer,
}


async def measure(trial: Trial) -> list[Figure]:
    games, rounds = trial.size((3, 60), quick=(3, 3))
    slices: dict[str, list[float]] = {name: [] for name in _PLAYERS}
    async with AsyncExitStack() as stack:
        loads = {}
        for name, kind in _PLAYERS.items():
            server = await stack.enter_async_context(colyseus() if name == COLYSEUS else velha())
            loads[name] = await stack.enter_async_context(seated(trial, server, kind, MATCHES))
        for load in trial.steps("warming up", list(loads.values())):
            await load.play_flat_out(trial.size(20, quick=6))
        began = process_time()
        for name in trial.steps("playing slices", list(loads) * rounds):
            slices[name].append(await loads[name].play_flat_out(games))
        own_cost = (process_time() - began) / (len(loads) * rounds * MATCHES * games * len(DRAW))

    def ratio(name: str) -> float:
        # Of neighbouring slices, so that drift cancels.
        return median(a / b for a, b in zip(slices[name], slices[COLYSEUS], strict=True))

    trial.cpu_slices = slices
    return [
        *(Figure(f"CPU a move, {name}", median(costs), "µs") for name, costs in slices.items()),
        Figure("CPU a move, the load generator", own_cost * 1e6, "µs"),
        Figure(f"{VELHA} / {COLYSEUS}", ratio(VELHA), "×"),
        Figure(f"{BARE} / {COLYSEUS}", ratio(BARE), "×"),
    ]
