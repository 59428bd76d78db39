"""The server says what a player may do, what has happened, and where they stand."""

import pytest

from tests.support.wire import X_WINS, play
from velha_client import Session
from velha_protocol.proofs import digest
from velha_server.admin import commands
from velha_server.rooms import objections
from velha_server.store import edits

ANA, RUI = "a" * 22, "r" * 22


@pytest.fixture
async def players(server, connect):
    ana, rui = await connect(server), await connect(server)
    await ana.do("create", secret=ANA, name="Ana")
    await rui.do("join", room=ana.room, secret=RUI, name="Rui")
    await ana.until(status="playing")
    return ana, rui


def happened(state):
    return [(event["kind"], event["seat"]) for event in state.get("events", [])]


async def test_a_claim_that_falls_due_is_announced_unasked(server, players, connect, monkeypatch):
    monkeypatch.setattr(objections, "CLAIM_AFTER_MS", 50)
    (ana, rui), watcher = players, await connect(server)
    await watcher.do("watch", room=ana.room)
    await rui.close()
    for wire in (ana, watcher):
        await wire.until(lambda state: "claim" in state["players"][0]["can"])
    await ana.do("claim")


async def test_a_declined_draw_outlasts_a_restart_and_ends_with_the_next_game(
    server, start_server, connect, players
):
    ana, rui = players
    await rui.do("draw")
    await ana.do("move", row=0, col=0)
    await server.stop()
    server = await start_server()
    back = [await connect(server), await connect(server)]
    for wire, old in zip(back, players, strict=True):
        await wire.do("resume", room=old.room, token=old.token)
    state = await back[1].until(ply=1)
    assert happened(state) == [("draw_declined", 0)]
    assert ["draw" in player["can"] for player in state["players"]] == [True, False]
    await back[1].do("resign")
    for wire in back:
        await wire.do("rematch")
    assert happened(await back[0].until(game=2)) == []


async def test_a_rename_is_an_event_in_the_room_and_on_entering_one(server, connect, players):
    ana, _ = players
    await edits.rename(server.node.store, digest(RUI), "Eva")
    state = await ana.until(lambda state: state["players"][1]["name"] == "Eva")
    assert happened(state) == [("renamed", 1)]
    for name, events in (("Rui", [("renamed", 0)]), ("Eva", [])):
        again = await connect(server)
        await again.do("create", secret=RUI, name=name)
        state = await again.until()
        assert (state["players"][0]["name"], happened(state)) == ("Eva", events)


@pytest.mark.parametrize(("banned", "winner"), [([RUI], "X"), ([ANA, RUI], None)])
async def test_a_game_that_a_ban_ends_says_so(server, connect, players, banned, winner):
    watcher = await connect(server)
    await watcher.do("watch", room=players[0].room)
    async with server.moderator._checking:  # So that it finds both bans at once.
        for secret in banned:
            await commands.ban(server.node.store, digest(secret), None, None, False)
    state = await watcher.until(status="over")
    assert state["result"] == {"winner": winner, "reason": "banned", "line": None}
    assert (state["players"][1]["removed"], state["players"][1]["can"]) == ("banned", [])


async def test_a_player_can_ask_where_they_stand(server):
    async with Session(server.url, secret=ANA) as ana, Session(server.url) as nameless:
        you = await ana.whoami()
        assert (you.banned, you.until, you.name) == (False, None, None)
        await edits.rename(server.node.store, digest(ANA), "Eva")
        ban = await commands.ban(server.node.store, digest(ANA), None, 3600, False)
        await server.moderator.check()
        you = await ana.whoami()
        assert (you.banned, you.until, you.name) == (True, ban.until, "Eva")
        assert not (await nameless.whoami()).banned
        await commands.ban(server.node.store, "127.0.0.1/32", "127.0.0.1/32", None, False)
        await server.moderator.check()
        assert (await nameless.whoami()).banned


async def test_a_program_that_says_it_is_a_bot_is_shown_as_one(server, connect):
    ana, bot = await connect(server), await connect(server)
    await ana.do("quick", secret=ANA)
    await bot.do("quick", secret=RUI, automated=True)
    state = await play(ana, bot, X_WINS)
    ranking = await bot.do("top", secret=RUI)
    [game] = (await ana.do("history", secret=ANA))["games"]
    for listed in (state, ranking, game):
        assert [player.get("automated") for player in listed["players"]] == [None, True]
    assert ranking["own"]["automated"]
