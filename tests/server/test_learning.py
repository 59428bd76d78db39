"""Hints, taking back, analysis, and the workers that search for them."""

import asyncio
import os
import signal

import pytest

from tests.support.clock import pass_time
from tests.support.wire import X_WINS, play
from velha_net.serving.ratelimit import Rate
from velha_server.hub import computer
from velha_server.hub.quotas import Quotas


@pytest.fixture
def versus(server, connect):
    async def seat(bot, **room):
        ana = await connect(server)
        await ana.do("create", bot=bot, **room)
        return ana

    return seat


@pytest.fixture
def busy(server):
    """Keep every search waiting until the event is set."""
    workers, free = server.node.computer.workers, asyncio.Event()
    run = workers.run

    async def later(*job):
        await free.wait()
        return await run(*job)

    workers.run = later
    return free


async def move_and_wait(ana, row, col):
    await ana.do("move", row=row, col=col)
    return await ana.until(lambda state: state["turn"] != "O")


async def test_neither_is_available_against_a_person(server, pair):
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS[:2])
    assert [(await ana.ask(kind))["reason"] for kind in ("hint", "undo")] == ["computer_only"] * 2


async def test_a_hint_is_a_legal_move_and_changes_nothing(versus):
    ana = await versus("easy", variant="ultimate")
    state = await move_and_wait(ana, 0, 0)
    assert (await ana.do("hint"))["cell"] in state["legal"]
    assert ana.state is state


async def test_undo_counts_once_and_no_older_request_acts_after_it(versus):
    ana = await versus("perfect")
    assert (await ana.ask("undo"))["reason"] == "nothing_to_undo"
    await move_and_wait(ana, 0, 0)
    await ana.do("undo", game=1, ply=2)
    assert (ana.state["board"], ana.state["practice"]) == (["..."] * 3, True)
    assert await ana.refusal("undo", game=1, ply=2) == "stale"
    assert await ana.refusal("move", row=0, col=0, game=1, ply=0) == "stale"
    ply = ana.state["ply"]
    for _ in range(2):
        await ana.do("move", row=2, col=2, game=1, ply=ply)
    assert "".join((await ana.until(turn="X"))["board"]).count("X") == 1


async def test_a_lost_game_can_be_taken_back_and_is_then_out_of_the_score(versus):
    async def lose():
        while not ana.state["result"]:
            await move_and_wait(ana, *divmod("".join(ana.state["board"]).index("."), 3))
        return ana.state["result"]["winner"], ana.state["players"][1]["wins"]

    ana = await versus("perfect")
    assert await lose() == ("O", 1)
    await ana.do("undo")
    assert (ana.state["turn"], ana.state["players"][0]["mark"]) == ("X", "X")
    assert await lose() == ("O", 0)
    assert (await ana.do("replay", room=ana.room))["summary"]["practice"]
    await ana.do("rematch")
    assert (ana.state["players"][0]["mark"], "practice" in ana.state) == ("O", False)


async def test_the_bot_does_not_answer_a_move_that_was_taken_back(versus, busy):
    ana = await versus("medium", variant="ultimate")
    await ana.do("move", row=0, col=0)
    await ana.do("undo")
    await ana.do("move", row=8, col=8)
    busy.set()
    assert min((await ana.until(turn="X"))["last"]) >= 6


async def test_a_busy_worker_costs_no_time_and_holds_up_no_move(server, versus, busy):
    ana = await versus("medium", variant="ultimate", clock=10)
    await ana.send("hint", id="slow")
    await ana.do("move", row=4, col=4)
    await pass_time(server, 60)
    busy.set()
    state = await ana.until(ply=2)
    assert (state["status"], state["remaining_ms"] > 9000) == ("playing", True)


async def test_a_hint_gives_up_on_a_busy_worker(versus, busy, monkeypatch):
    monkeypatch.setattr(computer, "PATIENCE_SECONDS", 0)
    assert (await (await versus("easy", size=6)).ask("hint"))["limit"] == "workers"


async def test_a_killed_worker_costs_no_game(server, versus):
    ana = await versus("hard", size=6)
    os.kill(await server.node.computer.workers.run(os.getpid), signal.SIGKILL)
    assert (await move_and_wait(ana, 2, 2))["ply"] == 2


async def test_a_classic_game_starts_no_worker(server, versus):
    server.node.computer.workers.run = None
    ana = await versus("hard")
    assert (await move_and_wait(ana, 0, 0))["last"] == [1, 1]


async def test_analysis_is_by_the_move_and_limited(start_server, pair):
    server = await start_server(quotas=Quotas(searches=Rate("searches", 1, 0.001)))
    ana, rui = await pair(server)
    game = {"room": ana.room, "game": 1}
    assert await ana.refusal("analyse", step=1, **game) == "no_such_game"
    await play(ana, rui, X_WINS)
    assert await ana.refusal("analyse", step=6, **game) == "out_of_range"
    verdict = await ana.do("analyse", step=2, **game)
    assert (verdict["lead"], verdict["proved"], verdict["mistake"]["better"]) == (100, True, [1, 1])
    assert (await ana.ask("analyse", step=3, **game))["limit"] == "searches"
