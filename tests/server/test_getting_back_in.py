"""However full a server or an address is, a player with a seat gets back to it."""

import asyncio

import pytest

from tests.support.wire import fetch
from velha_net.serving import capacity

LIMIT, SPARE = 4, 4


@pytest.fixture(params=["connections", "address-connections"])
async def server(request, start_server, monkeypatch):
    monkeypatch.setattr(capacity, "SPARE", SPARE)
    option = "max_connections" if request.param == "connections" else "max_connections_per_address"
    server = await start_server(listen={option: LIMIT})
    server.limit = request.param
    return server


async def drop(player, opponent):
    await player.close()
    await opponent.until(lambda state: not all(each["online"] for each in state["players"]))


@pytest.mark.parametrize("kind", ["websocket", "silent socket"])
async def test_the_oldest_idle_visitors_give_way(server, pair, connect, stack, kind):
    ana, rui = await pair(server)
    await drop(rui, ana)
    ends = []
    for _ in range(20):
        if kind == "websocket":
            ends.append((await connect(server)).close_code)
        else:
            reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
            stack.callback(writer.close)
            ends.append(reader.read)
    assert (await fetch(server.port, f"/r/{ana.room}"))[0] == 200
    await (await connect(server)).do("resume", room=ana.room, token=rui.token)
    await ana.do("move", row=0, col=0)
    assert not any([await end() for end in ends[:13]])
    assert len(server.listener.connections) <= LIMIT + SPARE
    assert server.activity.limits_hit[server.limit] >= 13


async def test_watchers_are_limited_and_keep_out_no_player(server, connect):
    ana = await connect(server)
    await ana.do("create")
    watchers = [await connect(server) for _ in range(LIMIT)]
    codes = [await watcher.refusal("watch", room=ana.room) for watcher in watchers]
    assert codes == [None, None, None, "server_full"]
    await watchers[0].do("leave")
    await watchers[-1].do("watch", room=ana.room)
    await (await connect(server)).do("join", room=ana.room)
    await (await connect(server)).do("create")


@pytest.mark.parametrize("way_back", ["resume", "join", "create", "quick"])
async def test_only_new_seats_are_refused(server, pair, connect, way_back):
    ana, rui = await pair(server)
    await drop(rui, ana)
    for _ in range(LIMIT - 1):
        await (waiting := await connect(server)).do("create")
    newcomer = await connect(server)
    for kind in ("create", "quick", "join"):
        refusal = await newcomer.ask(kind, room=waiting.room, token="x" * 22)
        assert (refusal["code"], refusal["limit"]) == ("server_full", server.limit)
    assert (await newcomer.do(way_back, room=ana.room, token=rui.token))["seat"] == 1


async def test_seats_that_were_hoarded_do_not_fill_the_spare_places(server, pair, connect):
    ana, rui = await pair(server)
    await drop(rui, ana)
    seats = []
    for _ in range(2 * (LIMIT + SPARE)):
        seats.append(await (eve := await connect(server)).do("create"))
        await eve.close()
    for seat in seats:
        await (await connect(server)).do("resume", room=seat["room"], token=seat["token"])
    for _ in range(SPARE):
        await connect(server)
    back = await connect(server)
    await connect(server)  # It comes before he has shown his token.
    await back.do("resume", room=ana.room, token=rui.token)
    assert len(server.listener.connections) <= LIMIT + SPARE
