"""How long `hard` takes over a move, when another program wants all of the server's core."""

import asyncio
import random
import sys
from statistics import median
from time import perf_counter

from bench.clients import FullPlayer
from bench.load import seated
from bench.parts.hard import steady_p99
from bench.processes import HOST, running, velha
from bench.trial import Figure, Trial
from velha_client import Game, Session
from velha_net.aio import in_background

MAX_WAIT_SECONDS = 5
PATIENCE_SECONDS = 60


async def measure(trial: Trial) -> list[Figure]:
    alone, beside, waits = [], [], []
    chance = random.Random(0)

    async def move_and_wait(session: Session) -> None:
        state = await session.wait_for(lambda state: state.turn != "O")
        began = perf_counter()
        await session.move(*chance.choice(Game.from_state(state).legal_moves))
        await session.wait_for(lambda later: later.ply == state.ply + 2)
        waits.append(perf_counter() - began)

    async def play(session: Session) -> None:
        for _ in range(7):  # No game of Ultimate is over so soon.
            await move_and_wait(session)

    async with (
        velha(shares_session=True) as server,
        running(sys.executable, "-c", "while True: pass", shares_session=True),
        seated(trial, server, FullPlayer, 1) as people,
    ):
        for _ in trial.steps("playing", range(trial.size(7, quick=1))):
            alone.append(await steady_p99(people))
            async with Session(f"{HOST}:{server.port}") as session:
                await session.create(variant="ultimate", bot="hard")
                await asyncio.wait_for(move_and_wait(session), PATIENCE_SECONDS)
                async with in_background(play(session)):
                    beside.append(await steady_p99(people))
            await asyncio.sleep(2)  # The last search ends.
    return [
        Figure("longest wait for `hard`", max(waits), "s", MAX_WAIT_SECONDS),
        Figure("median wait for `hard`", median(waits), "s"),
        Figure("p99 with no `hard` game", median(alone), "ms"),
        Figure("p99 beside a `hard` game", median(beside), "ms"),
    ]
