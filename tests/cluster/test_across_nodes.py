"""Every feature, with the people in a room on different nodes."""

import asyncio
from collections import Counter

from tests.cluster.time_travel import pass_time
from tests.support.wire import PATIENCE, X_WINS, play

ANA, RUI = "a" * 22, "r" * 22


def is_online(seat):
    return lambda state: state["players"][seat]["online"]


def is_offline(seat):
    return lambda state: not state["players"][seat]["online"]


async def test_a_room_from_listing_to_leaving(nodes, start_node, connect):
    ana, rui, eva = [await connect(node) for node in (*nodes, await start_node())]
    await ana.do("create", name="Ana", secret=ANA, public=True)
    assert [room["room"] for room in (await rui.do("list"))["rooms"]] == [ana.room]
    await rui.do("join", name="Rui", room=ana.room)
    assert await eva.refusal("join", room=ana.room) == "room_full"
    await eva.do("watch", room=ana.room)
    for player in (ana, rui):
        await player.until(status="playing", watchers=1)

    await ana.do("chat", text="olá 🎲")
    for listener in (rui, eva):
        assert (await listener.next("chat"))["text"] == "olá 🎲"
    assert await rui.refusal("move", row=0, col=0) == "not_your_turn"
    result = (await play(ana, rui, X_WINS))["result"]
    assert (await eva.until(status="over"))["result"] == result

    await asyncio.gather(ana.do("rematch"), rui.do("rematch"))
    await ana.until(game=2, status="playing")
    await rui.do("leave")
    for stayer in (ana, eva):
        state = await stayer.until(game=2, status="over")
        assert [player["wins"] for player in state["players"]] == [2, 0]
    assert [game["game"] for game in (await rui.do("history", secret=ANA))["games"]] == [2, 1]
    assert len((await rui.do("replay", room=ana.room, game=1))["steps"]) == len(X_WINS)
    assert (await rui.do("list"))["rooms"] == []
    for wire in (ana, rui, eva):
        assert sum(message["type"] == "chat" for message in wire.heard) == 1


async def test_resume_on_another_node_takes_the_seat_over(nodes, pair, connect):
    old, rui = await pair(nodes[0])
    await old.do("move", row=0, col=0, game=1, ply=0)
    new = await connect(nodes[1])
    await new.do("resume", room=old.room, token=old.token)
    assert await old.close_code() == 4001

    await new.do("move", row=0, col=0, game=1, ply=0)
    state = await play(rui, new, X_WINS[1:])
    assert (state["ply"], state["result"]["winner"]) == (5, "X")
    assert all(is_online(0)(message) for message in rui.heard if message["type"] == "state")


async def test_one_of_many_gets_the_last_seat_and_a_repeat_gets_the_same(nodes, connect):
    host, *rivals = [await connect(nodes[number % 2]) for number in range(7)]
    await host.do("create", token=ANA)
    codes = await asyncio.gather(*(rival.refusal("join", room=host.room) for rival in rivals))
    assert Counter(codes) == {None: 1, "room_full": 5}

    again = await (await connect(nodes[1])).do("create", token=ANA)
    assert (again["room"], again["seat"]) == (host.room, 0)


async def test_a_hundred_quick_requests_at_once_make_fifty_games(
    nodes, start_node, connect, monkeypatch
):
    # The requests queue for the store's connections, and on a busy machine that takes long.
    monkeypatch.setattr("velha_server.store.postgres.TIMEOUT", PATIENCE)
    three = [*nodes, await start_node()]
    players = [await connect(three[number % 3]) for number in range(100)]
    await asyncio.gather(*(player.do("quick") for player in players))
    await asyncio.gather(*(player.until(status="playing") for player in players))

    assert len({(player.room, player.joined["seat"]) for player in players}) == 100
    assert await nodes[0].node.store.query("SELECT count(*) FROM rooms") == [(50,)]


async def test_a_clock_that_runs_out_on_every_node_rates_the_game_once(nodes, connect):
    ana, rui = await connect(nodes[0]), await connect(nodes[1])
    await ana.do("quick", name="Ana", secret=ANA)
    await rui.do("quick", name="Rui", secret=RUI)
    await play(ana, rui, X_WINS[:3])
    await pass_time(nodes, 45)

    for player in (ana, rui):
        result = (await player.until(status="over"))["result"]
        assert (result["winner"], result["reason"]) == ("X", "timeout")
        table = [(p["name"], p["rating"], p["games"]) for p in (await player.do("top"))["players"]]
        assert table == [("Ana", 1516, 1), ("Rui", 1484, 1)]
    assert len((await ana.do("history", secret=RUI))["games"]) == 1


async def test_a_claim_counts_from_a_disconnection_on_another_node(nodes, pair):
    ana, rui = await pair(*nodes)
    await rui.close()
    await ana.until(is_offline(1))
    assert await ana.refusal("claim") == "not_allowed"
    await pass_time(nodes, 61)
    await ana.do("claim")
    assert ana.state["result"]["reason"] == "abandoned"


async def test_a_bot_moves_once_however_many_nodes_have_its_room(nodes, connect):
    ana, eva = await connect(nodes[0]), await connect(nodes[1])
    await ana.do("create", bot="medium", size=9, line=9)
    await eva.do("watch", room=ana.room)
    first = (await ana.until(watchers=1))["seq"]
    for ply in range(2, 14, 2):
        row, col = divmod("".join(ana.state["board"]).index("."), 9)
        await ana.do("move", row=row, col=col)
        await ana.until(ply=ply)
    await eva.until(ply=12)
    for node in nodes:
        await node.node.tasks.finish()

    room = await nodes[0].node.store.load(ana.room)
    assert (len(room.game.moves), room.seq) == (12, first + 12)


async def test_without_a_broker_moves_cross_on_the_next_beat(database, start_server, connect):
    first, second = [await start_server(store_url=database) for _ in range(2)]
    ana, rui = await connect(first), await connect(second)
    await ana.do("create")
    await rui.do("join", room=ana.room)
    await ana.do("move", row=0, col=0)  # Its node has not heard of Rui, and must not refuse.
    await second.node.beat()
    assert (await rui.until(ply=1))["board"][0] == "X.."
