"""Games of an hour or more for a move, whose players are seldom there together."""

import pytest

from tests.support.clock import DAY, pass_time
from tests.support.quotas import NO_QUOTAS
from velha_client import Chat, Session, channel
from velha_protocol.proofs import digest
from velha_server.admin import commands
from velha_server.hub import ways

HOUR = 60 * 60


async def until_nobody_is_there(server, *wires):
    for wire in wires:
        await wire.close()
    while server.node.rooms:
        await server.node.beat()


@pytest.fixture
def come_back(connect):
    async def resume(server, old):
        wire = await connect(server)
        await wire.do("resume", room=old.room, token=old.token)
        await wire.until()
        return wire

    return resume


def hours_left(wire):
    return round(wire.state["remaining_ms"] / HOUR / 1000)


async def test_only_the_deadline_loses_and_the_room_outlasts_a_week(server, pair, come_back):
    ana, rui = await pair(server, clock=14 * DAY)
    await ana.do("move", row=0, col=0)
    await ana.close()
    await rui.until(lambda state: not state["players"][0]["online"])
    await pass_time(server, HOUR)
    assert (await rui.ask("claim"))["reason"] == "correspondence"
    assert not {"claim_in_ms", "call_off_in_ms"} & set(rui.state["players"][0])
    await until_nobody_is_there(server, rui)
    await pass_time(server, 13 * DAY)
    await (ana := await come_back(server, ana)).close()
    assert (ana.state["status"], hours_left(ana)) == ("playing", 23)
    await until_nobody_is_there(server)
    await pass_time(server, DAY)
    result = (await come_back(server, ana)).state["result"]
    assert (result["winner"], result["reason"]) == ("X", "timeout")


async def test_a_restart_waits_for_nobody_and_gives_nothing_back(start_server, pair, come_back):
    server = await start_server()
    ana, _ = await pair(server, clock=DAY)
    await pass_time(server, 4 * HOUR)
    await server.stop()
    server = await start_server()
    await pass_time(server, HOUR)
    ana = await come_back(server, ana)
    assert ("paused" in ana.state, hours_left(ana)) == (False, 19)


async def test_an_outage_is_left_off_the_clock_of_a_room_that_nobody_is_in(
    server, pair, come_back, monkeypatch
):
    async def set_address(is_there):
        monkeypatch.setattr(ways, "has_address", lambda ip: is_there)
        await server.node.check_ways()
        while (await server.node.store.load(ana.room)).is_on_hold == is_there:
            await server.node.follow_ways()

    monkeypatch.setattr(ways, "reach", lambda host: "network")
    ana, rui = await pair(server, clock=DAY)
    await until_nobody_is_there(server, ana, rui)
    await pass_time(server, 4 * HOUR)
    await set_address(False)
    await pass_time(server, 9 * DAY)
    await set_address(True)
    await pass_time(server, HOUR)
    assert hours_left(await come_back(server, ana)) == 19


@pytest.mark.parametrize(("has_looked", "reason"), [(True, "timeout"), (False, "called_off")])
async def test_a_game_starts_at_once_but_nobody_loses_one_that_they_never_saw(
    server, connect, come_back, has_looked, reason
):
    ana, rui = await connect(server), await connect(server)
    await ana.do("create", clock=DAY)
    await until_nobody_is_there(server, ana)
    await rui.do("join", room=ana.room)
    await rui.until(status="playing")
    assert ("paused" in rui.state, hours_left(rui)) == (False, 24)
    if has_looked:
        await (await come_back(server, ana)).close()
    await pass_time(server, DAY + 11)
    assert (await rui.until(status="over"))["result"]["reason"] == reason


async def test_a_ban_of_an_absent_opponent_comes_before_the_deadline(server, connect, come_back):
    ana, rui = await connect(server), await connect(server)
    await ana.do("create", clock=DAY)
    await rui.do("join", room=ana.room, secret="r" * 22)
    await until_nobody_is_there(server, ana, rui)
    await commands.ban(server.node.store, digest("r" * 22), None, None, False)
    await server.moderator.check()
    await pass_time(server, 2 * DAY)
    result = (await come_back(server, ana)).state["result"]
    assert (result["winner"], result["reason"]) == ("X", "banned")


async def kept_chat(connect, server, old):
    wire = await connect(server)
    await wire.do("resume", room=old.room, token=old.token)
    await wire.send("ping", id="last")
    lines = []
    while (reply := await wire.receive()).get("id") != "last":
        lines += [reply["text"]] if reply["type"] == "chat" else []
    return lines


async def test_the_last_lines_of_chat_are_kept_until_an_erasure(start_server, connect):
    server = await start_server(quotas=NO_QUOTAS)
    ana, rui = await connect(server), await connect(server)
    await ana.do("create", clock=DAY, secret="a" * 22)
    await rui.do("join", room=ana.room)
    for number in range(21):
        await ana.do("chat", text=f"line {number}")
    await server.stop()
    server = await start_server()
    assert await kept_chat(connect, server, rui) == [f"line {n}" for n in range(1, 21)]
    await (await connect(server)).do("erase", secret="a" * 22)
    assert await kept_chat(connect, server, rui) == []


async def test_no_other_room_stores_its_chat(server, pair):
    ana, _ = await pair(server, clock=HOUR - 1)
    await ana.do("chat", text="only now")
    assert "only now" not in str(await server.node.store.query("SELECT state FROM rooms"))


async def test_a_session_hears_each_kept_line_once(start_server, connect, monkeypatch):
    monkeypatch.setattr(channel, "LONGEST_DELAY", 0.05)
    server = await start_server()
    async with Session(server.url) as ana:
        await ana.create(clock="1d")
        await ana.chat("first")
        await server.stop()
        await start_server(port=server.port)
        await ana.wait_for(lambda state: state.seq > 2)
        await ana.chat("second")
        heard = []
        async for event in ana.events():
            heard += [event.text] if isinstance(event, Chat) else []
            if "second" in heard:
                break
    assert heard == ["first", "second"]
