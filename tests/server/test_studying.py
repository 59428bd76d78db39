"""Whole games analysed once, and practice from a given position."""

import asyncio

import pytest

from tests.support.tournaments import VARIANTS, Hall
from tests.support.wire import X_WINS, play
from velha_net.serving.ratelimit import Rate
from velha_server.hub import analyst
from velha_server.hub.quotas import Quotas


def count_searches(server):
    workers, jobs = server.node.computer.workers, []
    run = workers.run

    async def counted(*job):
        jobs.append(job)
        return await run(*job)

    workers.run = counted
    return jobs


async def studied(wire, **game):
    while "findings" not in (lesson := await wire.do("study", **game)):
        pass
    return lesson


@pytest.fixture
def one_move_a_request(monkeypatch):
    monkeypatch.setattr(analyst, "SECONDS_PER_REQUEST", 0)


async def test_an_analysis_goes_on_after_a_restart_and_is_done_once(
    start_server, pair, connect, one_move_a_request
):
    server = await start_server()
    ana, rui = await pair(server)
    assert await ana.refusal("study", room=ana.room) == "no_such_game"
    await play(ana, rui, X_WINS)
    assert [len((await ana.do("study", room=ana.room))["verdicts"]) for _ in range(2)] == [1, 2]
    for searches in (3, 0):
        await server.stop()
        server = await start_server()
        jobs = count_searches(server)
        lesson = await studied(await connect(server), room=ana.room, game=1)
        assert len(jobs) == searches
    assert (lesson["moves"], lesson["result"]["winner"]) == ("00 10 01 11 02", "X")
    assert (lesson["findings"]["decider"], lesson["findings"]["behind"]) == (2, "O")


async def test_moves_analysed_one_by_one_are_done_once_too(start_server, pair, connect):
    server = await start_server()
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS)
    game = {"room": ana.room, "game": 1}
    leads = [(await ana.do("analyse", step=step, **game))["lead"] for step in (4, 1, 2)]
    assert leads == [100, 0, 100]
    await server.stop()
    server = await start_server()
    jobs, eva = count_searches(server), await connect(server)
    assert (await eva.do("analyse", step=2, **game))["mistake"]["better"] == [1, 1]
    assert not jobs
    assert [each["lead"] for each in (await studied(eva, **game))["verdicts"]] == [0, *[100] * 4]
    assert len(jobs) == 3


async def test_readers_of_one_game_share_the_work(server, connect):
    jobs, wires = count_searches(server), [await connect(server) for _ in range(3)]
    lessons = await asyncio.gather(*(studied(wire, moves="1. 11 01 2. 00") for wire in wires))
    assert ({lesson["moves"] for lesson in lessons}, len(jobs)) == ({"11 01 00"}, 3)


async def test_only_new_work_counts_towards_the_limit(start_server, connect):
    ana = await connect(await start_server(quotas=Quotas(searches=Rate("searches", 3, 0.001))))
    for _ in range(5):
        assert (await studied(ana, moves="11 01"))["findings"]["decider"] == 2
    assert len((await ana.do("study", moves="00 01"))["verdicts"]) == 1
    assert (await ana.ask("study", moves="00 01"))["limit"] == "searches"


@pytest.mark.parametrize("stored", ["{", '{"moves":[4],"verdicts":[{"lead":7,"proved":false}]}'])
async def test_a_damaged_analysis_or_another_games_is_made_again(server, pair, stored):
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS)
    await server.node.store.query("UPDATE games SET analysis = $1", stored)
    assert (await studied(ana, room=ana.room))["verdicts"][0] == {"lead": 0, "proved": True}


@pytest.mark.parametrize("request_type", ["study", "create"])
async def test_a_bad_move_is_named(server, connect, request_type):
    ana = await connect(server)
    error = await ana.ask(request_type, moves="44 33 88", variant="ultimate")
    assert [error[field] for field in ("code", "reason", "step", "typed")] == [
        *("bad_moves", "wrong_board", 3, "88")
    ]
    assert await ana.refusal(request_type, moves="11 " * 400) == "bad_message"


async def test_a_hosted_game_analyses_no_strangers_line(start_server, connect):
    ana = await connect(await start_server(is_hosted=True))
    assert (await ana.ask("study", moves="11"))["reason"] == "no_new_rooms"


async def test_a_game_from_given_moves_is_practice_and_the_next_is_not(server, connect):
    ana = await connect(server)
    await ana.do("create", bot=3, moves="00 10 01 11 22", time=60)
    me, bot = ana.state["players"]
    assert (me["mark"], ana.state["turn"], ana.state["practice"]) == ("O", "O", True)
    assert (bot["name"], bot["bot"], "undo" in me["can"]) == ("Level 3 bot", "3", False)
    assert (await ana.do("hint"))["reason"] == "wins"
    await ana.do("move", row=1, col=2)
    assert (ana.state["result"]["winner"], ana.state["players"][0]["wins"]) == ("O", 0)
    review = await ana.do("replay", room=ana.room)
    assert (review["summary"]["practice"], len(review["steps"])) == (True, 6)
    await ana.do("undo")
    assert (ana.state["turn"], ana.state["players"][0]["wins"]) == ("O", 0)
    await ana.do("resign")
    await ana.do("rematch", bot="8")
    assert ("practice" in ana.state, ana.state["players"][1]["bot"]) == (False, "hard")


async def test_only_a_public_tournament_is_listed_and_only_until_its_bell(server, connect):
    async def listed(**fields):
        answer = await (await connect(server)).do("list", **{"variants": VARIANTS, **fields})
        return [(each["tournament"], each["count"]) for each in answer.get("tournaments", [])]

    private, forgotten, hall = (Hall(server, connect) for _ in range(3))
    await private.open("Eva")
    await forgotten.open(public=True)
    players = await hall.open("Ana", "Rui", public=True, variant="ultimate")
    assert await listed() == [(hall.code, 2), (forgotten.code, 0)]
    assert (await listed(variants=[]), await listed(page=2)) == ([(forgotten.code, 0)], [])
    await hall.wait(31 * 60)
    await hall.start(*players)
    assert await listed() == [(hall.code, 2)]
    await hall.organiser.do("end")
    assert await listed() == []
