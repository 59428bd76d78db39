"""Games in which each player has a total of time."""

import asyncio

import pytest

from tests.support.clock import pass_time
from velha_client import Game, Refused, Session


def seconds(state):
    """Each seat's time, to the nearest five seconds, since the test's own time runs too."""
    return [5 * round(player["time_ms"] / 5000) for player in state["players"]]


async def test_each_player_spends_their_own_time_and_loses_when_it_is_gone(server, pair):
    ana, rui = await pair(server, time=300, increment=20)
    await pass_time(server, 100)
    await ana.do("move", row=0, col=0)
    await pass_time(server, 40)
    await rui.do("move", row=1, col=1)
    assert seconds(rui.state) == [220, 280]
    assert rui.state["remaining_ms"] == pytest.approx(rui.state["players"][0]["time_ms"], abs=50)
    await pass_time(server, 231)
    state = await rui.until(status="over")
    assert (state["result"]["reason"], seconds(state)) == ("timeout", [0, 280])
    for wire in (ana, rui):
        await wire.do("rematch", size=6)
    assert seconds(await ana.until(game=2)) == [300, 300]


async def test_a_restart_gives_back_the_move_that_it_interrupted(start_server, pair, connect):
    server = await start_server()
    ana, rui = await pair(server, time=300)
    await pass_time(server, 100)
    await ana.do("move", row=0, col=0)
    await pass_time(server, 50)
    await rui.do("move", row=1, col=1)
    await pass_time(server, 150)
    await server.stop()
    server = await start_server()
    for old in (ana, rui):
        await (back := await connect(server)).do("resume", room=old.room, token=old.token)
        assert seconds(await back.until()) == [200, 250]
    assert back.state["remaining_ms"] > 195_000


async def test_the_computer_pays_for_thinking_but_not_for_waiting_and_undo_gives_time_back(
    server, connect
):
    ana, is_waiting, has_worker = await connect(server), asyncio.Event(), asyncio.Event()

    async def think(function, level, game, seed, allowed):
        is_waiting.set()
        await has_worker.wait()
        assert allowed == 3
        return game.legal_moves[0], 10_000

    server.node.computer.workers.run = think
    await ana.do("create", bot="hard", size=6, time=60)
    await pass_time(server, 20)
    await ana.do("move", row=3, col=3)
    await is_waiting.wait()
    await pass_time(server, 600)
    has_worker.set()
    assert seconds(await ana.until(ply=2)) == [40, 50]
    await ana.do("undo")
    assert seconds(ana.state) == [60, 60]


async def test_a_session_takes_each_form_and_tells_a_bot_its_time(server):
    forms = {30: (30, None, 0), "3+2": (None, 180, 2), "2d": (172_800, None, 0)}
    for form, expected in forms.items():
        async with Session(server.url) as session:
            rules = (state := await session.create(clock=form, bot="easy")).rules
        game = Game.from_state(state)
        assert (rules.clock, rules.time, rules.increment) == expected
        assert game.time_left == pytest.approx(rules.clock or rules.time, abs=20)
        assert (game.increment, game.after(0, 0).time_left) == (rules.increment or None, None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"clock": "soon"}, r"30, 3\+2 or 2d"),
        ({"clock": "15d"}, "clock"),
        ({"clock": 30, "time": 60}, "not both"),
        ({"increment": 2}, "needs a `time`"),
    ],
)
async def test_a_clock_that_makes_no_sense_is_refused(server, options, cause):
    async with Session(server.url) as session:
        with pytest.raises(Refused, match=cause):
            await session.create(**options)
