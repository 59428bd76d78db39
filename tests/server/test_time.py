"""Clocks, claims and expiry."""

import asyncio

from tests.support.clock import DAY, pass_time
from tests.support.quotas import NO_QUOTAS
from tests.support.wire import X_WINS, Wire, play


async def test_the_server_ends_a_game_on_the_clock_unasked(server, pair):
    ana, _ = await pair(server, clock=1)
    result = (await ana.until(status="over"))["result"]
    assert result == {"winner": "O", "reason": "timeout", "line": None}


async def test_a_late_move_loses_even_before_the_alarm_rings(server, pair):
    ana, _ = await pair(server, clock=600)
    await server.node.store.query("UPDATE clock SET ms = ms + 600000")
    await server.node.beat()
    assert await ana.refusal("move", row=0, col=0) == "not_playing"
    assert ana.state["result"]["reason"] == "timeout"


async def test_a_clock_runs_out_in_a_room_that_is_not_in_memory(server, pair, connect):
    ana, rui = await pair(server, clock=600, public=True)
    await ana.close()
    await rui.close()
    while server.node.rooms:
        await server.node.beat()
    await pass_time(server, 611)
    eve = await connect(server)
    assert (await eve.do("list"))["rooms"] == []
    assert (await eve.do("replay", room=ana.room))["summary"]["result"]["reason"] == "timeout"


async def test_a_claim_opens_after_a_minute_offline(server, pair):
    ana, rui = await pair(server)
    assert await ana.refusal("claim") == "not_allowed"
    await rui.close()
    state = await ana.until(lambda state: not state["players"][1]["online"])
    assert 0 < state["players"][1]["claim_in_ms"] <= 60_000
    await pass_time(server, 30)
    assert await ana.refusal("claim") == "not_allowed"
    await pass_time(server, 30)
    await ana.do("claim")
    assert ana.state["result"] == {"winner": "X", "reason": "abandoned", "line": None}


async def test_downtime_counts_towards_neither_clocks_nor_claims(server, pair, connect):
    ana, rui = await pair(server, clock=600)
    await pass_time(server, 100)
    # As after a suspension, or an hour of failing writes.
    server.node.store._beat_at -= 3600
    server.node.clock._beat_at -= 3600
    await ana.do("chat", text="still here")
    assert await ana.refusal("move", row=9, col=9) == "out_of_range"
    await rui.close()

    again = await connect(server)
    await again.do("resume", room=ana.room, token=ana.token)
    assert 400_000 < again.state["remaining_ms"] <= 500_000
    assert await again.refusal("claim") == "not_allowed"


async def test_a_game_is_kept_for_a_week_and_while_anyone_is_there(start_server, pair, connect):
    server = await start_server()
    left, _ = await pair(server)
    await server.stop()
    server = await start_server()
    stayed, _ = await pair(server)
    await pass_time(server, 7 * DAY - 60)
    assert await server.node.store.load(left.room)
    for _ in range(2):
        await pass_time(server, 8 * DAY)
    assert await (await connect(server)).refusal("watch", room=left.room) == "no_such_room"
    await stayed.do("move", row=0, col=0)


async def abandon(server, stage):
    ana, rui = await Wire.open(server.url), await Wire.open(server.url)
    options = {1: {"bot": "perfect"}, 2: {"clock": 3600}, 3: {"public": True}}.get(stage, {})
    await ana.do("quick" if stage == 9 else "create", **options)
    if ana.joined["seat"] == 1:  # Paired, so one more room is needed for the count.
        await rui.do("create")
    if stage == 1:
        await ana.send("move", row=0, col=0)
    elif stage == 3:
        await rui.do("watch", room=ana.room)
    elif stage in (2, 4, 5, 6, 7):
        await rui.do("join", room=ana.room)
        await play(ana, rui, X_WINS[: 1 if stage < 5 else 5])
    if stage in (6, 7, 8):
        await ana.do("rematch" if stage == 6 else "leave")
    ana.socket.transport.abort()
    await rui.close()
    await ana.socket.wait_closed()


async def test_a_thousand_abandoned_rooms_leave_nothing_behind(start_server, monkeypatch):
    server = await start_server(quotas=NO_QUOTAS)
    loop, alarms = asyncio.get_running_loop(), []
    call_later = loop.call_later

    def noting(delay, callback, *arguments, **options):
        alarm = call_later(delay, callback, *arguments, **options)
        if callback.__module__.startswith("velha_"):
            alarms.append(alarm)
        return alarm

    monkeypatch.setattr(loop, "call_later", noting)
    tasks = asyncio.all_tasks()
    for _ in range(20):
        await asyncio.gather(*(abandon(server, room % 10) for room in range(50)))
    count = "SELECT count(*) FROM rooms"
    assert await server.node.store.query(count) == [(1000,)]
    while server.listener.connections or server.node.tasks:
        await server.node.beat()
    assert server.node.rooms == {}

    for _ in range(10):
        await pass_time(server, 8 * DAY)
    assert await server.node.store.query(count) == [(0,)]
    assert server.node.rooms == {}
    assert alarms
    assert all(alarm.cancelled() or alarm.when() <= loop.time() for alarm in alarms)
    assert asyncio.all_tasks() == tasks


async def test_a_first_game_waits_until_both_players_have_been_online_together(server, connect):
    ana, eve, rui, back = [await connect(server) for _ in range(4)]
    await ana.do("create", clock=10)
    await eve.do("watch", room=ana.room)
    await ana.close()
    await eve.until(lambda state: not state["players"][0]["online"])
    await rui.do("join", room=ana.room)
    await pass_time(server, 50)
    assert await rui.refusal("claim") == "not_allowed"
    assert (rui.state["status"], rui.state["remaining_ms"]) == ("playing", None)
    assert "claim_in_ms" not in rui.state["players"][0]

    await back.do("resume", room=ana.room, token=ana.token)
    assert back.state["remaining_ms"] > 0
    await back.close()
    await rui.until(lambda state: "claim_in_ms" in state["players"][0])
    await pass_time(server, 30)
    assert (await rui.until(status="over"))["result"]["reason"] == "timeout"


async def test_a_rematch_waits_for_an_asker_who_has_gone_offline(server, pair, connect):
    ana, rui = await pair(server, clock=10)
    await play(ana, rui, X_WINS)
    await rui.do("rematch")
    await rui.close()
    await ana.until(lambda state: not state["players"][1]["online"])
    await pass_time(server, 600)
    await ana.do("rematch")
    await pass_time(server, 50)
    assert (await ana.ask("claim"))["reason"] == "paused"
    assert (ana.state["game"], ana.state["paused"]) == (2, "player_away")
    back = await connect(server)
    await back.do("resume", room=rui.room, token=rui.token)
    assert back.state["remaining_ms"] > 0 and "paused" not in back.state
