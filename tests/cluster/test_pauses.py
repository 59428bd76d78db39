"""What pauses a game, and how a pause ends, on either store."""

import pytest

from tests.support.clock import pass_time
from tests.support.wire import X_WINS, play
from velha_protocol.proofs import digest
from velha_server.admin.backup import back_up
from velha_server.admin.restore import restore
from velha_server.store import sanctions

ANA, RUI = "a" * 22, "r" * 22
CALLED_OFF = {"winner": None, "reason": "called_off", "line": None}


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue("database") if request.param == "postgres" else None


@pytest.fixture
async def server(start_server, url):
    return await start_server(store_url=url)


@pytest.fixture
def come_back(connect):
    async def resume(server, player):
        wire = await connect(server)
        await wire.do("resume", room=player.room, token=player.token)
        return wire

    return resume


@pytest.fixture
async def rated(server, connect):
    """Ana is to move, in a quick match that already counts."""
    ana, rui = await connect(server), await connect(server)
    await ana.do("quick", name="Ana", secret=ANA)
    await rui.do("quick", name="Rui", secret=RUI)
    await ana.until(status="playing")
    await play(ana, rui, X_WINS[:2])
    return ana, rui


async def go_offline(server, *players):
    for player in players:
        await player.close()
    store, code, seats = server.node.store, players[0].room, [p.joined["seat"] for p in players]
    while any(
        seat.is_online for n, seat in enumerate((await store.load(code)).seats) if n in seats
    ):
        pass


@pytest.mark.parametrize("were_online", [True, False])
async def test_a_game_waits_for_both_after_a_restart(
    server, start_server, url, rated, connect, come_back, were_online
):
    ana, rui = rated
    if not were_online:
        await go_offline(server, ana, rui)
    await pass_time(server, 20)
    await server.stop()
    server = await start_server(store_url=url)
    eve = await connect(server)
    seen = (await eve.do("peek", room=ana.room))["state"]
    assert (seen["paused"], seen["remaining_ms"]) == ("server_stopped", None)

    await pass_time(server, 3600)
    ana = await come_back(server, ana)
    assert (ana.state["status"], ana.state["paused"]) == ("playing", "server_stopped")
    rui = await come_back(server, rui)
    assert "paused" not in rui.state and rui.state["remaining_ms"] > 25_000
    await pass_time(server, 31)
    await ana.refusal("move", row=9, col=9)
    assert (await rui.until(status="over"))["result"]["reason"] == "timeout"


@pytest.mark.parametrize("url", [None])
async def test_a_restore_does_not_turn_a_win_into_a_loss_on_time(
    server, start_server, rated, come_back, tmp_path
):
    ana, rui = rated
    back_up(tmp_path / "data", tmp_path / "backup.db")
    assert (await play(ana, rui, X_WINS[2:]))["result"]["winner"] == "X"
    await server.stop()
    restore(tmp_path / "data", tmp_path / "backup.db", lambda: None)
    server = await start_server()
    await pass_time(server, 3600)
    ana = await come_back(server, ana)
    assert (ana.state["ply"], ana.state["paused"]) == (2, "server_stopped")
    assert (await ana.do("top"))["players"] == []


async def test_a_killed_node_is_known_to_be_dead_as_soon_as_the_server_is_back(
    database, start_server, pair, come_back
):
    server = await start_server(store_url=database)
    ana, rui = await pair(server, clock=30)
    await pass_time(server, 28)
    pool = server.node.store._pool
    server.node.store.close = pool.close  # It does not give up its lease.
    await server.stop()

    server = await start_server(store_url=database)
    assert (await come_back(server, ana)).state["paused"] == "server_stopped"
    assert (await come_back(server, rui)).state["remaining_ms"] > 25_000


async def test_a_node_that_joins_pauses_nothing_and_one_that_dies_pauses_only_its_own(
    database, start_server, pair, connect
):
    first = await start_server(store_url=database)
    ana, _ = await pair(first, clock=30)
    second = await start_server(store_url=database)
    eve = await connect(second)
    await eve.do("watch", room=ana.room)
    assert "paused" not in eve.state

    leo, eva = await connect(second), await connect(first)
    await leo.do("create", clock=30)
    await eva.do("join", room=leo.room)
    await second.stop()
    await first.node.beat()
    assert (await eva.until(paused="server_stopped"))["remaining_ms"] is None
    await ana.do("move", row=0, col=0)
    assert "paused" not in ana.state


@pytest.mark.parametrize("has_crashed", [True, False])
async def test_a_player_who_changes_node_loses_on_time_only_if_the_first_is_alive(
    database, start_server, connect, come_back, has_crashed
):
    first, second = [await start_server(store_url=database) for _ in range(2)]
    ana, rui = await connect(first), await connect(second)
    await ana.do("create", clock=30)
    await rui.do("join", room=ana.room)
    await second.node.store.query("UPDATE nodes SET lease = lease + 60000")
    ana = await come_back(second, ana)
    await pass_time(second, 31)
    assert (await second.node.store.load(ana.room)).status == "playing"

    if has_crashed:
        await first.stop()
        await second.node.beat()
        assert (await ana.next("state"))["remaining_ms"] > 25_000
    else:
        await first.node.beat()
        while (await first.node.store.load(ana.room)).status == "playing":
            pass
        await second.node.beat()
        assert (await ana.until(status="over"))["result"]["reason"] == "timeout"


@pytest.mark.parametrize("request_name", ["claim", "leave"])
async def test_a_minute_alone_lets_a_player_call_a_rated_game_off(
    server, start_server, url, rated, connect, come_back, request_name
):
    await server.stop()
    server = await start_server(store_url=url)
    await pass_time(server, 3600)  # With nobody here, which is nobody's wait.
    ana = await come_back(server, rated[0])
    assert 55_000 < ana.state["players"][1]["call_off_in_ms"] <= 60_000
    assert "call_off_in_ms" not in ana.state["players"][0]
    await pass_time(server, 40)
    refusal = await ana.ask("claim")
    assert refusal["reason"] == "paused" and 15 < refusal["retry_after"] <= 20

    await go_offline(server, ana)  # As a reload does.
    ana = await come_back(server, ana)
    await pass_time(server, 20)
    await ana.do(request_name)

    rui = await come_back(server, rated[1])
    assert rui.state["result"] == CALLED_OFF
    assert [player["wins"] for player in rui.state["players"]] == [0, 0]
    assert (await rui.do("top"))["players"] == []
    (game,) = (await rui.do("history", secret=RUI))["games"]
    assert game["result"] == CALLED_OFF


async def test_time_away_is_not_time_spent_waiting(server, start_server, url, rated, come_back):
    await server.stop()
    server = await start_server(store_url=url)
    await go_offline(server, await come_back(server, rated[0]))
    await pass_time(server, 600)
    assert (await (await come_back(server, rated[0])).ask("claim"))["retry_after"] > 50


async def test_the_opponents_visit_starts_the_minute_again(
    server, start_server, url, rated, come_back
):
    await server.stop()
    server = await start_server(store_url=url)
    ana = await come_back(server, rated[0])
    await pass_time(server, 60)
    await go_offline(server, ana)
    await go_offline(server, await come_back(server, rated[1]))
    ana = await come_back(server, ana)
    assert (await ana.ask("claim"))["retry_after"] > 55


async def ban(server, secret):
    await sanctions.save_ban(server.node.store, sanctions.Ban(digest(secret), None, None, False))
    await sanctions.log(server.node.store, "banned a player", digest(secret))
    await server.moderator.check()


async def test_a_banned_players_invite_is_withdrawn(server, connect):
    ana, rui = await connect(server), await connect(server)
    await ana.do("create", secret=ANA)
    await go_offline(server, ana)
    await ban(server, ANA)
    assert not (await rui.do("peek", room=ana.room))["joinable"]
    assert await rui.refusal("join", room=ana.room) == "no_such_room"


async def test_a_banned_player_loses_a_paused_game(server, start_server, url, rated, come_back):
    await server.stop()
    server = await start_server(store_url=url)
    rui = await come_back(server, rated[1])
    await ban(server, ANA)
    assert (await rui.until(status="over"))["result"]["winner"] == "O"


@pytest.mark.parametrize("is_opponent_here", [True, False])
async def test_a_banned_players_rematch_request_is_withdrawn(
    server, connect, come_back, is_opponent_here
):
    ana, rui = await connect(server), await connect(server)
    await ana.do("create", secret=ANA)
    await rui.do("join", room=ana.room, secret=RUI)
    await ana.do("resign")
    await ana.do("rematch")
    await rui.until(lambda state: state["players"][0]["rematch"])
    await go_offline(server, *([ana] if is_opponent_here else [ana, rui]))
    await ban(server, ANA)
    rui = rui if is_opponent_here else await come_back(server, rui)
    await rui.until(lambda state: not state["players"][0]["rematch"])
    await rui.do("rematch")
    assert (rui.state["status"], rui.state["game"]) == ("over", 1)


async def test_an_ending_that_is_taken_back_is_practice_in_the_history(server, connect):
    ana = await connect(server)
    await ana.do("create", bot="perfect", secret=ANA)
    while (await ana.until(lambda state: state["turn"] != "O"))["status"] == "playing":
        row, col = divmod("".join(ana.state["board"]).index("."), 3)
        await ana.do("move", row=row, col=col)
    (lost,) = (await ana.do("history", secret=ANA))["games"]
    assert lost["result"]["winner"] == "O" and "practice" not in lost

    await ana.do("undo")
    assert (await ana.do("history", secret=ANA))["games"] == [lost | {"practice": True}]
