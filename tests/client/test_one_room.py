"""A server inside `velha host` or `velha local` serves one room, whoever asks."""

import json

import pytest

from tests.support.wire import X_WINS, fetch, play
from velha_client.play import plans
from velha_client.play.launch import launch
from velha_protocol.requests import Create

SECRET = "s" * 22


class Own:
    """The server of the one saved seat."""

    def __init__(self, home):
        [file] = (home / "seats").glob("*.json")
        saved = json.loads(file.read_text())
        self.room, self.data = saved["room"], file.with_suffix("")
        self.port = saved["hosting"]["port"]
        self.url = f"ws://127.0.0.1:{self.port}"


@pytest.mark.parametrize("kind", ["host", "local", "local with a bot's file"])
async def test_nobody_else_opens_a_room_or_reads_the_metrics(kind, home, tmp_path, connect):
    (bot := tmp_path / "first.py").write_text("def choose(game):\n    return game.legal_moves[0]\n")
    plan = {
        "host": plans.Host(Create(), "127.0.0.1", 0),
        "local": plans.Local(Create()),
        "local with a bot's file": plans.LocalBot(bot, mark="O"),
    }[kind]
    for step in (plan, plans.Resume()):
        async with launch(step, plans.Profile()):
            stranger = await connect(own := Own(home))
            assert (await stranger.ask("create", bot="hard"))["reason"] == "no_new_rooms"
            assert (await stranger.ask("quick"))["reason"] == "no_new_rooms"
            assert (await fetch(own.port, "/metrics"))[0] == 404
            assert 'data-games="one"' in (await fetch(own.port, "/"))[2]
            await stranger.do("watch", room=own.room)


async def test_a_neighbour_cannot_open_the_room_before_the_host(start_server, connect):
    server = await start_server(is_hosted=True)
    neighbour = await connect(server)
    [connection] = server.listener.connections
    connection.ip = "192.168.1.9"
    assert (await neighbour.ask("create"))["reason"] == "no_new_rooms"
    ana = await connect(server)
    await ana.do("create")
    again = await (await connect(server)).do("create", token=ana.token)  # As after a lost answer.
    assert again["room"] == ana.room


async def test_strangers_rooms_in_a_saved_store_are_kept_and_not_served(
    home, start_server, connect
):
    async with launch(plans.Host(Create(), "127.0.0.1", 0), plans.Profile()):
        own = Own(home)
    older = await start_server(data=own.data)  # It lets anyone in, as a host used to.
    eve, bob, waiting = [await connect(older) for _ in range(3)]
    await eve.do("quick", secret=SECRET)
    await bob.do("quick", secret="b" * 22)
    await play(eve, bob, X_WINS)
    await waiting.do("create", public=True, bot="hard")
    await older.stop()

    async with launch(plans.Resume(), plans.Profile()):
        stranger = await connect(Own(home))
        for kind in ("join", "watch", "resume", "peek", "prove"):
            asked = {"room": waiting.room, "token": waiting.token, "nonce": "n" * 22}
            assert await stranger.refusal(kind, **asked) == "no_such_room"
        for kind in ("create", "quick"):
            assert (await stranger.ask(kind, token=waiting.token))["reason"] == "no_new_rooms"
        for kind in ("replay", "analyse"):
            assert await stranger.refusal(kind, room=eve.room, game=1, step=1) == "no_such_game"
        assert (await stranger.do("list"))["rooms"] == []
        assert (await stranger.do("history", secret=SECRET))["games"] == []
        assert (await stranger.do("top"))["players"] == []
        await stranger.do("join", room=own.room)
    await (await connect(await start_server(data=own.data))).do("replay", room=eve.room)
