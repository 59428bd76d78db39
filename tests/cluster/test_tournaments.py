"""A tournament on two nodes; and in `velha admin`, on either store."""

import asyncio
import json
from collections import Counter
from random import Random

import pytest

from tests.cluster.test_admin import admin, server, url  # noqa: F401 (fixtures)
from tests.cluster.time_travel import pass_time
from tests.support.tournaments import Hall, tick
from tests.support.wire import X_WINS, play
from velha_server.store import tournaments
from velha_server.store.transfer import copy_to_postgres


@pytest.fixture
def hall(server, connect):  # noqa: F811
    return Hall(server, connect)


@pytest.mark.parametrize("seed", range(2))
async def test_two_nodes_never_seat_a_player_twice_or_count_a_game_twice(nodes, connect, seed):
    chance, hall, store = Random(seed), Hall(nodes[0], connect), nodes[0].node.store
    await hall.open(time=3600, minutes=600)
    names = [f"P{number}" for number in range(9)]
    players = {name: await hall.enter(name, nodes[n % 2]) for n, name in enumerate(names)}
    await hall.organiser.do("start")

    async def act(name):
        if chance.random() < 0.15:
            players[name] = await hall.enter(name, chance.choice(nodes))
        elif chance.random() < 0.4:
            await players[name].ask("resign")
        else:
            await players[name].ask(chance.choice(["rest", "ready", "ready", "ready", "ready"]))

    # The seed fixes the choices, but not which node is first, so the number of rounds varies.
    while len((await tournaments.load(store, hall.code)).games) < 25:
        await pass_time(nodes, 7)
        await asyncio.gather(*map(tick, nodes), *map(act, chance.sample(names, 4)))
        in_play = [room async for room in store.all_rooms() if room.status == "playing"]
        seated = Counter(seat.name for room in in_play for seat in room.seats)
        assert set(seated.values()) <= {1}
    await hall.organiser.do("end", at_once=True)
    last = await hall.organiser.until_table(lambda table: table["status"] == "over")

    records = [json.loads(text) for (text,) in await store.query("SELECT record FROM games")]
    expected = dict.fromkeys(names, 0)
    for record in records:
        for side in record["players"]:
            winner = record["result"]["winner"]
            expected[side["name"]] += 1 if winner == side["mark"] else 0 if winner else 0.5
    assert {line["name"]: line["points"] for line in last["players"]} == expected
    stored = await tournaments.load(store, hall.code)
    assert sorted(game.room for game in stored.games) == sorted(each["room"] for each in records)
    assert len(records) > 15


async def test_a_node_that_stops_leaves_the_tournament_to_the_other(nodes, connect):
    hall = Hall(nodes[0], connect)
    (ana,) = await hall.open("Ana")
    rui = await hall.enter("Rui", nodes[1])
    await hall.organiser.do("start")
    await tick(*nodes)
    await pass_time(nodes, 3)
    await play(*[wire for wire in (ana, rui) if await wire.until(status="playing")], X_WINS[:2])
    await nodes[1].stop()
    await nodes[0].node.beat()
    assert await hall.column("online") == {"Ana": True, "Rui": False}
    await play(ana, await hall.enter("Rui"), X_WINS[2:])
    assert await hall.column("points") == {"Ana": 1, "Rui": 0}


async def test_admin_lists_closes_and_prunes_it(hall, admin):  # noqa: F811
    ana, rui, eva, ivo = players = await hall.open("Ana", "Rui", "Eva", "Ivo")
    await hall.start(*players)
    await play(ana, rui, X_WINS)
    (line,) = await admin("tournaments", "--json")
    assert line == {
        "tournament": hall.code,
        "status": "playing",
        "minutes": 30,
        "players": 4,
        "games": 2,
    }
    await admin("prune", "--days", 1, "--yes")

    assert "Closed" in await admin("close", f"http://box/t/{hall.code}", "--yes")
    assert (await eva.until(status="over"))["result"]["reason"] == "called_off"
    await ivo.until_table(lambda table: table["status"] == "over")
    assert await hall.column("points") == {"Ana": 1, "Rui": 0, "Eva": 0, "Ivo": 0}
    assert "closed already" in await admin("close", hall.code, "--yes")
    await admin("prune", "--days", 1, "--yes")
    assert "over" in await admin("tournaments")
    await admin("prune", "--days", 0, "--yes")
    assert await admin("tournaments", "--json") == []


async def test_a_ban_a_new_name_and_an_erasure_reach_it(hall, admin):  # noqa: F811
    ana, rui, eva = await hall.open("Ana", "Rui", "Eva")
    await admin("rename", "Eva", "Evita", "--yes")  # Who has yet to be in any room.
    await hall.start(ana, rui)
    await admin("ban", "Rui", "--yes")
    assert (await rui.next("error"))["code"] == "banned"
    assert (await ana.until(status="over"))["result"]["reason"] == "banned"
    assert await hall.column("points") == {"Ana": 1, "Evita": 0}
    assert await hall.refusal(token=rui.entered["token"]) == "banned"
    await admin("unban", "Rui")
    await (await hall.enter("Rui")).do("rest")
    assert await hall.column("losses") == {"Ana": 0, "Rui": 1, "Evita": 0}

    await admin("erase", "Evita", "--yes")
    assert (await eva.next("error"))["reason"] == "erased"
    ((text,),) = await hall.server.node.store.query("SELECT state FROM tournaments")
    assert "Ev" not in text.replace(hall.code, "")


async def test_admin_knows_a_player_with_no_secret_and_keeps_names_unique(hall, admin):  # noqa: F811
    await hall.open("Ana")
    await hall.enter("Rui", secret=None)
    await admin("rename", "Rui", "Ana", "--yes")
    assert list(await hall.column("points")) == ["Ana", "Ana (2)"]


async def test_copy_store_takes_it_along(start_server, connect, database, tmp_path):
    hall = Hall(await start_server(), connect)
    ana, rui = await hall.open("Ana", "Rui")
    await hall.start(ana, rui)
    await play(ana, rui, X_WINS)
    await hall.server.stop()
    await copy_to_postgres(tmp_path / "data", database)
    hall.server = await start_server(store_url=database)
    back = await hall.enter("Ana")
    await back.until_table(lambda table: table["you"]["points"] == 1)
