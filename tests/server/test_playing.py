"""The protocol's promises about rooms and moves, through a real server."""

import asyncio
from collections import Counter

import pytest

from tests.support.quotas import NO_QUOTAS
from tests.support.wire import DRAW, X_WINS, play
from velha_server.hub import watchers

TOKEN = "a-token-of-the-clients-own"


async def test_a_state_has_the_documented_shape(server, pair):
    ana, rui = await pair(server)
    state = await play(ana, rui, [(0, 0), (1, 1)])
    player = {"online": True, "left": False, "wins": 0, "rematch": False}
    player["can"] = ["resign", "draw", "chat", "leave"]
    assert state == {
        "type": "state",
        "room": ana.room,
        "seq": 4,
        "game": 1,
        "ply": 2,
        "status": "playing",
        "rules": {"size": 3, "line": 3, "diagonals": "both", "clock": None},
        "remaining_ms": None,
        "board": ["X..", ".O.", "..."],
        "turn": "X",
        "last": [1, 1],
        "result": None,
        "players": [{"name": "Ana", "mark": "X", **player}, {"name": "Rui", "mark": "O", **player}],
        "watchers": 0,
    }


async def test_ok_follows_the_state_and_only_with_an_id(server, connect):
    ana = await connect(server)
    await ana.send("create", bot="easy", unknown_field=1)
    await ana.send("resign")
    await ana.send("leave", id="bye")
    assert await ana.next("ok") == {"type": "ok", "id": "bye"}
    await ana.do("create", bot="easy")
    await ana.do("resign")
    kinds = [message["type"] for message in ana.heard]
    assert kinds == ["joined", "state", "state", "ok"] * 2


async def test_moves_are_checked_in_order(server, connect):
    ana, rui = await connect(server), await connect(server)
    assert await ana.refusal("move", row=9, col=9) == "not_seated"
    await ana.do("create")
    assert await ana.refusal("move", row=9, col=9, game=1, ply=5) == "stale"
    assert await ana.refusal("move", row=9, col=9) == "not_playing"
    await rui.do("join", room=f" {ana.room[:3].lower()}-{ana.room[3:]} ")
    assert await rui.refusal("move", row=9, col=9) == "not_your_turn"
    assert await ana.refusal("move", row=9, col=9) == "out_of_range"
    await play(ana, rui, [(0, 0), (1, 1)])
    assert (await ana.ask("move", row=1, col=1))["suggestion"] == [0, 1]
    assert await ana.refusal("create") == "already_in_room"
    assert await ana.refusal("rematch") == "not_allowed"
    assert await ana.refusal("resign", game=2) == "stale"
    assert (await play(ana, rui, [(0, 1)]))["seq"] == 5


async def test_a_repeated_move_changes_nothing_and_gets_the_state(server, pair):
    ana, rui = await pair(server)
    over = await play(ana, rui, X_WINS)
    await ana.do("move", row=0, col=0, game=1, ply=0)
    assert ana.heard[-2] == over
    assert await rui.refusal("move", row=0, col=0, game=1, ply=0) == "stale"
    assert await ana.refusal("move", row=0, col=2, game=1, ply=-1) == "stale"


async def test_five_clients_race_for_the_last_seat(server, connect):
    ana, *racers = [await connect(server) for _ in range(6)]
    await ana.do("create")
    codes = await asyncio.gather(*(racer.refusal("join", room=ana.room) for racer in racers))
    assert Counter(codes) == {None: 1, "room_full": 4}


async def test_a_draw_then_a_rematch_with_marks_swapped(server, pair):
    ana, rui = await pair(server)
    assert (await play(ana, rui, DRAW))["result"] == {
        "winner": None,
        "reason": "full",
        "line": None,
    }
    await ana.do("rematch")
    await ana.do("rematch", game=1)
    await rui.do("rematch")
    state = await play(rui, ana, X_WINS)
    assert (state["game"], state["result"]["line"]) == (2, [[0, 0], [0, 1], [0, 2]])
    assert [(p["mark"], p["wins"]) for p in state["players"]] == [("O", 0), ("X", 1)]


async def test_leaving_resigns_and_frees_the_connection_but_not_the_seat(server, pair):
    ana, rui = await pair(server)
    room, token = rui.room, rui.token
    await rui.do("leave")
    state = await ana.until(status="over")
    assert (state["result"]["winner"], state["players"][1]["left"]) == ("X", True)
    assert rui.state["status"] == "playing"
    assert await ana.refusal("rematch") == "not_allowed"
    assert await rui.refusal("resume", room=room, token=token) == "bad_token"
    assert await rui.refusal("join", room=room) == "room_full"
    await rui.do("create")


async def test_a_room_whose_only_player_left_is_closed(server, connect):
    ana = await connect(server)
    await ana.do("create", public=True)
    await ana.do("leave")
    assert await ana.refusal("join", room=ana.room) == "no_such_room"
    assert (await ana.do("list"))["rooms"] == []


async def test_resume_replaces_a_live_connection(server, pair, connect):
    ana, rui = await pair(server)
    again = await connect(server)
    assert await again.refusal("resume", room=ana.room, token="wrong") == "bad_token"
    assert await again.refusal("resume", room="222222", token=ana.token) == "no_such_room"
    assert (await again.do("resume", room=ana.room, token=ana.token))["seat"] == 0
    assert await ana.close_code() == 4001
    await play(again, rui, [(0, 0), (1, 1)])
    states = [message for message in rui.heard if message["type"] == "state"]
    assert all(state["players"][0]["online"] for state in states)


async def test_a_delayed_resume_does_not_displace_a_later_one(server, connect):
    first, delayed, latest = [await connect(server) for _ in range(3)]
    await first.do("create", session="s", attempt=1)
    again = {"room": first.room, "token": first.token, "session": "s", "rejoin": True}
    await latest.do("resume", attempt=3, **again)
    assert await delayed.refusal("resume", attempt=2, **again) == "replaced"
    await latest.do("leave")


@pytest.mark.parametrize("kind", ["create", "join", "quick"])
async def test_entering_with_ones_own_token_is_safe_to_repeat(server, connect, kind):
    host, *tries = [await connect(server) for _ in range(4)]
    await host.do("create")
    for wire in tries:
        await wire.send(kind, room=host.room, token=TOKEN)
    seats = [await wire.next("joined") for wire in tries]
    assert seats[0] == seats[1] == seats[2]
    assert seats[0]["token"] == TOKEN


async def test_pipelined_requests_are_handled_in_order_even_after_a_close(server, connect):
    ana, rui = await connect(server), await connect(server)
    await ana.do("create")
    await rui.send("join", room=ana.room)
    await rui.send("chat", text="sorry")
    await rui.send("resign")
    await rui.close()
    state = await ana.until(lambda state: state["result"] and not state["players"][1]["online"])
    assert state["result"]["reason"] == "resign"
    assert {"type": "chat", "name": "Player 2", "text": "sorry", "seat": 1} in ana.heard


async def test_watchers_are_counted_and_cannot_act(server, pair, connect):
    ana, rui = await pair(server)
    eve = await connect(server)
    joined = await eve.do("watch", room=ana.room)
    assert (joined["seat"], joined["token"], eve.state["watchers"]) == (None, None, 1)
    assert await eve.refusal("move", row=0, col=0) == "not_seated"
    assert await eve.refusal("chat", text="1 1!") == "not_seated"
    await play(ana, rui, X_WINS)
    await eve.until(status="over")
    await eve.do("leave")
    await ana.until(watchers=0)
    assert ana.token not in str(eve.heard + rui.heard)


async def test_a_crowd_sees_the_result_and_never_an_older_state(server, pair, connect):
    ana, rui = await pair(server)
    crowd = [await connect(server) for _ in range(80)]
    await asyncio.gather(*(eve.do("watch", room=ana.room) for eve in crowd), play(ana, rui, DRAW))
    for eve in crowd:
        await eve.until(status="over", watchers=80)
        seqs = [message["seq"] for message in eve.heard if "seq" in message]
        assert seqs == sorted(seqs)
        assert len(seqs) < 50
    for eve in crowd:
        await eve.close()
    await ana.until(status="over", watchers=80)
    await ana.until(watchers=0)


async def test_a_crowd_that_falls_behind_skips_states_and_no_chat(
    start_server, pair, connect, monkeypatch
):
    server = await start_server(quotas=NO_QUOTAS)
    ana, rui = await pair(server, size=9, line=9)
    crowd = [await connect(server) for _ in range(300)]
    await asyncio.gather(*(eve.do("watch", room=ana.room) for eve in crowd))
    monkeypatch.setattr(watchers, "SLICE", 1)  # One round then outlasts the game.
    lines = [str(ply) for ply in range(40)]
    for ply, line in enumerate(lines):
        await (rui if ply % 2 else ana).do("move", row=ply // 9, col=ply % 9)
        await ana.do("chat", text=line)
    await ana.do("resign")
    for eve in crowd:
        await eve.until(status="over")
        assert [message["text"] for message in eve.heard if message["type"] == "chat"] == lines
        seqs = [message["seq"] for message in eve.heard if "seq" in message]
        assert seqs == sorted(seqs)


async def test_chat_that_went_down_a_dead_link_is_delivered_on_return(server, pair, connect):
    ana, rui = await pair(server)
    await ana.do("chat", text="arrives")
    await rui.next("chat")
    await rui.do("ping")
    await rui.do("ping")  # The receipt is ahead of this one.
    rui.socket.transport.pause_reading()
    await ana.do("chat", text="is lost")
    for expected in (["is lost"], []):
        back = await connect(server)
        await back.do("resume", room=rui.room, token=rui.token)
        await back.do("ping")
        await back.do("ping")
        assert [message["text"] for message in back.heard if "text" in message] == expected


async def test_a_bot_moves_and_accepts_a_rematch(server, connect):
    ana = await connect(server)
    await ana.do("create", bot="medium", size=9)
    await ana.do("move", row=4, col=4)
    assert (await ana.until(ply=2))["players"][1]["bot"] == "medium"
    await ana.do("resign")
    await ana.do("rematch")
    assert (await ana.until(game=2, ply=1))["turn"] == "O"
