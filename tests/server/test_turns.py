"""Whose search goes next, when the workers cannot keep up."""

import asyncio
import os
import subprocess
import sys
from collections import Counter

import pytest

from tests.support.games import ULTIMATE
from tests.support.wire import PATIENCE, X_WINS, play
from velha_common import workers
from velha_game.position import Position
from velha_server.hub.computer import Asker, Computer
from velha_server.hub.turns import Group, Turns

START = Position.start(ULTIMATE)


class OneWorker:
    """It ends each search at once, but only after the others have had time to queue."""

    count = 1

    async def run(self, *job):
        await asyncio.sleep(0)
        return 0, 0


async def order_of(*searches):
    """Each is an address, a player, and a level or "hint". They all come at once."""
    computer, done = Computer(OneWorker()), []

    async def ask(search):
        address, player, kind = search.split()
        asker = Asker(address, player)
        await (
            computer.hint(START, asker)
            if kind == "hint"
            else computer.move(kind, START, None, asker)
        )
        done.append(search)

    await asyncio.gather(*map(ask, searches))
    return done


@pytest.mark.parametrize(
    ("many", "one"),
    [
        ("school ana hard", "home rui hard"),
        ("school ana hard", "home rui hint"),
        ("school ana hard", "school rui hard"),
        ("school ana hard", "school ana medium"),
        ("school ana hint", "school rui hint"),
        ("school ana hint", "school ana hard"),
    ],
)
async def test_one_search_waits_only_for_the_first_of_many(many, one):
    assert (await order_of(*[many] * 40, one)).index(one) == 1


async def test_an_address_gains_nothing_by_having_many_players():
    order = await order_of(*[f"school {n} hard" for n in range(40)], *["home rui hard"] * 5)
    assert Counter(search.split()[0] for search in order[1:11]) == {"school": 5, "home": 5}


async def test_no_kind_of_search_shuts_out_another():
    hint, hard, medium = "school rui hint", "school ana hard", "school eva medium"
    assert (await order_of(*[hard] * 40, hint)).index(hint) == 1 + 5
    assert (await order_of(*[medium] * 40, hard)).index(hard) == 20


async def test_a_job_that_is_given_up_takes_no_turn_and_keeps_none():
    turns, started = Turns(2), asyncio.Queue()

    async def job(number):
        async with turns.take(Group("")):
            started.put_nowait(number)
            await asyncio.Event().wait()

    jobs = [asyncio.create_task(job(number)) for number in range(6)]
    assert [await started.get(), await started.get()] == [0, 1]
    for number in (2, 0, 3):  # One that waits, one that runs, and one as it is given the turn.
        jobs[number].cancel()
    assert (await started.get(), started.empty()) == (4, True)
    for each in jobs:
        each.cancel()
    await asyncio.wait(jobs)


async def test_a_players_many_games_and_a_review_do_not_hold_up_a_neighbour(
    start_server, connect, pair
):
    server = await start_server(workers=1)
    is_free, searched = asyncio.Event(), asyncio.Queue()

    async def search(function, *arguments):
        await is_free.wait()
        game = arguments[1]
        searched.put_nowait(game.rules.size if isinstance(game, Position) else "analysis")
        return (game.legal_moves[0], 0) if isinstance(game, Position) else function(*arguments)

    async def move_against_hard(secret, size):
        player = await connect(server)
        await player.do("create", bot="hard", size=size, secret=secret * 8)
        await player.do("move", row=0, col=0)

    server.node.computer.workers.run = search
    await move_against_hard("ana", 6)
    eva, bia = await pair(server)
    await play(eva, bia, X_WINS)
    await eva.send("analyse", room=eva.room, game=1, step=1)
    await eva.do("replay", room=eva.room)  # So the analysis has been read, and waits.
    for _ in range(3):
        await move_against_hard("ana", 6)
    await move_against_hard("rui", 7)
    is_free.set()
    assert [await searched.get() for _ in range(6)] == [6, 7, 6, 6, 6, "analysis"]


async def test_a_game_that_has_ended_gives_up_its_search(server, connect):
    has_begun, has_ended = asyncio.Event(), asyncio.Event()

    async def search(*job):
        has_begun.set()
        try:
            await asyncio.Event().wait()
        finally:
            has_ended.set()

    server.node.computer.workers.run = search
    ana = await connect(server)
    await ana.do("create", bot="hard", size=6, mark="O")
    await has_begun.wait()
    await ana.do("resign")
    await asyncio.wait_for(has_ended.wait(), PATIENCE)


@pytest.mark.skipif(sys.platform != "linux", reason="needs SCHED_IDLE")
@pytest.mark.parametrize("kind", [{}, {"is_hosted": True}])
async def test_only_a_shared_server_searches_in_spare_time(start_server, monkeypatch, kind):
    monkeypatch.setattr(workers, "SPARE_SECONDS", PATIENCE)
    server = await start_server(**kind)
    policy = await server.node.computer.workers.run(os.sched_getscheduler, 0)
    assert policy == (os.sched_getscheduler(0) if kind else os.SCHED_IDLE)


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
def test_a_server_that_is_kept_to_one_core_has_one_worker():
    program = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
        "from velha_server.settings import Settings; "
        "print(Settings('data').workers, Settings('data').unlimited().workers)"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"1", b"1"]
