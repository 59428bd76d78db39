"""The server says why it refused, removed or paused, so that no client has to guess."""

import pytest

from tests.support.clock import pass_time
from tests.support.wire import X_WINS, play
from velha_client import Refused, Session
from velha_protocol.proofs import digest
from velha_server.admin import commands

ANA, RUI = "a" * 22, "r" * 22


async def why_not(wire, kind):
    refusal = await wire.ask(kind)
    assert refusal["code"] == "not_allowed"
    return refusal["reason"]


@pytest.fixture
async def players(server, connect):
    ana, rui = await connect(server), await connect(server)
    await ana.do("create", secret=ANA)
    await rui.do("join", room=ana.room, secret=RUI)
    await ana.until(status="playing")
    return ana, rui


async def ban(server, *secrets, seconds=None):
    """Return when the bans end."""
    store = server.node.store
    made = [await commands.ban(store, digest(each), None, seconds, False) for each in secrets]
    await server.moderator.check()
    return [each.until for each in made]


async def test_a_rematch_or_a_claim_that_is_not_open_has_its_reason(players):
    ana, rui = players
    assert await why_not(ana, "rematch") == "game_not_over"
    assert await why_not(ana, "claim") == "opponent_online"
    await play(ana, rui, X_WINS)
    assert await why_not(ana, "claim") == "not_playing"
    await rui.do("leave")
    assert await why_not(ana, "rematch") == "opponent_left"


async def test_a_claim_that_comes_too_soon_is_told_how_long_to_wait(server, players):
    ana, rui = players
    await rui.close()
    await ana.until(lambda state: not state["players"][1]["online"])
    await pass_time(server, 30)
    refusal = await ana.ask("claim")
    assert refusal["reason"] == "too_soon" and 0 < refusal["retry_after"] <= 30


async def test_a_state_says_why_it_is_paused_for_as_long_as_it_is(server, connect):
    ana, rui, back = [await connect(server) for _ in range(3)]
    await ana.do("create")
    await rui.do("watch", room=ana.room)
    await ana.close()
    await rui.until(lambda state: not state["players"][0]["online"])
    await rui.do("leave")
    await rui.do("join", room=ana.room)
    assert (rui.state["paused"], await why_not(rui, "claim")) == ("player_away", "paused")
    await back.do("resume", room=ana.room, token=ana.token)
    assert "paused" not in back.state


async def test_a_host_says_that_it_stops_and_then_that_it_had(start_server, pair, connect):
    hosted = await start_server(is_hosted=True)
    ana, rui = await pair(hosted)
    await hosted.stop()
    assert await rui.next("closing") == {"type": "closing", "cause": "host_stopped"}
    hosted = await start_server(is_hosted=True)
    back = await connect(hosted)
    await back.do("resume", room=ana.room, token=ana.token)
    assert back.state["paused"] == "host_stopped"
    await back.do("resign")
    assert "paused" not in back.state


@pytest.mark.parametrize("cause", ["closed", "banned", "erased"])
async def test_a_removal_comes_before_the_last_state_and_is_remembered(
    server, players, connect, cause
):
    ana, rui = players
    expected = {"type": "removed", "room": ana.room, "cause": cause}
    if cause == "closed":
        await commands.close(server.node.store, ana.room)
        await server.moderator.check()
    elif cause == "banned":
        (expected["until"],) = await ban(server, ANA, seconds=3600)
    else:
        await (await connect(server)).do("erase", secret=ANA)
    await ana.until(lambda state: state["players"][0]["left"])
    assert ana.heard[-2] == expected
    await rui.until(status="over")
    assert any(message["type"] == "removed" for message in rui.heard) == (cause == "closed")

    again = await connect(server)
    if cause == "banned":
        refusal = await again.ask("resume", room=ana.room, token=ana.token)
        assert (refusal["code"], refusal["until"]) == ("banned", expected["until"])
        await commands.unban(server.node.store, digest(ANA))
        await server.moderator.check()
    refusal = await again.ask("resume", room=ana.room, token=ana.token)
    assert (refusal["code"], refusal["reason"]) == ("bad_token", cause)
    assert "reason" not in await again.ask("resume", room=ana.room, token="someone else's")


async def test_two_who_are_banned_at_once_are_each_told_of_their_ban(server, players, connect):
    ends = await ban(server, ANA, RUI, seconds=60)
    for player, until in zip(players, ends, strict=True):
        assert (await player.next("removed"))["cause"] == "banned"
        assert (await player.next("state"))["result"]["winner"] is None
        assert (await player.next("error"))["until"] == until
    assert (await (await connect(server)).ask("create", secret=ANA))["until"] == ends[0]


async def test_a_player_who_left_by_themselves_was_not_removed(server, players, connect):
    ana, _ = players
    await ana.do("leave")
    await commands.close(server.node.store, ana.room)
    assert "reason" not in await (await connect(server)).ask(
        "resume", room=ana.room, token=ana.token
    )


async def test_a_session_does_not_carry_one_rooms_cause_to_another(server, players):
    async with Session(server.url) as session:
        await commands.close(server.node.store, (await session.create()).room)
        await session.wait_for(lambda state: state.status == "over")
        with pytest.raises(Refused) as caught:
            await session.resume(players[0].room, "not its token")
        assert (session.removal.cause, caught.value.reason) == ("closed", None)
