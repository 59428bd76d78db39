"""Whether many games against `hard` hold up a game between people."""

import asyncio
import random
from contextlib import AsyncExitStack
from statistics import median

from bench.clients import FullPlayer
from bench.load import Load, seated
from bench.processes import HOST, velha
from bench.trial import BenchError, Figure, Trial, percentile
from velha_client import Game, Session

MAX_DELAY_MS = 2


async def measure(trial: Trial) -> list[Figure]:
    count, rounds = trial.size((50, 7), quick=(5, 1))
    alone, beside, answers = [], [], 0

    async def keep_it_thinking(session: Session, chance: random.Random) -> None:
        nonlocal answers
        async for state in session.turns():
            answers += state.ply > 0
            await session.move(*chance.choice(Game.from_state(state).legal_moves))

    # Two servers take turns, so that the machine's drift falls on both.
    async with (
        velha() as quiet,
        velha() as busy,
        seated(trial, quiet, FullPlayer, 1) as on_quiet,
        seated(trial, busy, FullPlayer, 1) as on_busy,
    ):
        for number in trial.steps("playing", range(rounds)):
            alone.append(await steady_p99(on_quiet))
            async with AsyncExitStack() as stack:
                for game in range(count):
                    session = await stack.enter_async_context(Session(f"{HOST}:{busy.port}"))
                    await session.create(variant="ultimate", bot="hard")
                    chance = random.Random(number * count + game)
                    stack.callback(asyncio.create_task(keep_it_thinking(session, chance)).cancel)
                beside.append(await steady_p99(on_busy))
            await asyncio.sleep(3)  # The last search ends, as nobody waits for the others.
    if not answers:
        raise BenchError("`hard` made no move")
    usual = median(alone)
    return [
        Figure("p99 with no `hard` game", usual, "ms"),
        Figure(f"p99 beside {count} `hard` games", median(beside), "ms", usual + MAX_DELAY_MS),
    ]


async def steady_p99(load: Load) -> float:
    return percentile(await load.play_steadily(moves=500, gap=0.007), 99) * 1000
