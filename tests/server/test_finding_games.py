"""Lists, quick match, history and ratings."""

import asyncio
from collections import Counter
from unittest.mock import AsyncMock

import pytest

from tests.support.wire import DRAW, X_WINS, play
from velha_net.serving.ratelimit import Rate
from velha_server.hub.quotas import Quotas

ANA, RUI = "ana-" * 6, "rui-" * 6


async def test_the_list_pages_through_public_rooms_that_are_not_over(server, pair, connect):
    (playing, _), (over, _), _ = [await pair(server, public=p) for p in (True, True, False)]
    await over.do("resign")
    waiting = await connect(server)
    await waiting.do("create", public=True)
    pages = [await over.do("list", limit=1, page=page) for page in (1, 2, 3)]
    assert [[(r["room"], r["status"]) for r in page["rooms"]] for page in pages] == [
        [(waiting.room, "waiting")],
        [(playing.room, "playing")],
        [],
    ]
    assert [page.get("more", False) for page in pages] == [True, False, False]


async def test_a_hundred_simultaneous_requests_make_fifty_games(server, connect):
    players = [await connect(server) for _ in range(100)]
    await asyncio.gather(*(player.do("quick") for player in players))
    assert set(Counter(player.room for player in players).values()) == {2}
    for player in players:
        assert (await player.until(status="playing"))["rules"]["clock"] == 30


@pytest.fixture
async def away(server, connect):
    """Ana queued for a quick match, and dropped."""
    ana, eve = await connect(server), await connect(server)
    await ana.do("quick", name="Ana", secret=ANA)
    await eve.do("watch", room=ana.room)
    await ana.close()
    await eve.until(lambda state: not state["players"][0]["online"])
    return ana


async def test_someone_offline_is_never_paired_but_may_come_back(server, connect, away):
    second, back, third = [await connect(server) for _ in range(3)]
    await second.do("quick")
    assert second.state["status"] == "waiting"
    await second.do("leave")
    await back.do("resume", room=away.room, token=away.token)
    assert await third.refusal("join", room=away.room) == "room_full"
    await third.do("quick")
    assert third.room == away.room


@pytest.mark.parametrize("way_back", ["resume", "quick"])
async def test_someone_who_comes_back_meets_whoever_queued_meanwhile(
    server, connect, away, way_back
):
    rui = await connect(server)
    await rui.do("quick", name="Rui", secret=RUI)
    for _ in range(2):  # The second time, as if the first answer had been lost.
        back = await connect(server)
        await back.do(way_back, room=away.room, token=away.token)
        assert (back.room, back.token, back.state["status"]) == (rui.room, away.token, "playing")
    assert ([p["name"] for p in back.state["players"]], back.state["rated"]) == (
        ["Rui", "Ana"],
        True,
    )


async def test_two_who_both_found_the_queue_empty_still_meet(server, connect, away, monkeypatch):
    rui, back, again = [await connect(server) for _ in range(3)]
    await rui.do("quick")
    with monkeypatch.context() as race:
        race.setattr(server.node.store, "queue", AsyncMock(return_value=[]))
        await back.do("resume", room=away.room, token=away.token)
    await server.matchmaker.sweep()
    assert await rui.close_code() == 1012
    await again.do("resume", room=rui.room, token=rui.token)
    assert (again.room, again.state["status"]) == (away.room, "playing")


async def test_nobody_is_paired_with_a_player_from_before_a_restart(start_server, connect):
    server = await start_server()
    await (await connect(server)).do("quick")
    await server.stop()
    rui = await connect(await start_server())
    await rui.do("quick")
    assert rui.state["status"] == "waiting"


async def listed(wire, **paging):
    return [room["room"] for room in (await wire.do("list", **paging))["rooms"]]


@pytest.mark.parametrize("bot", [None, "easy"])
async def test_a_room_is_listed_only_while_a_person_is_in_it(server, connect, bot):
    ana, eve, back = [await connect(server) for _ in range(3)]
    await ana.do("create", public=True, bot=bot)
    await eve.do("watch", room=ana.room)
    assert await listed(eve) == [ana.room]
    await ana.close()
    await eve.until(lambda state: not state["players"][0]["online"])
    assert await listed(eve) == []
    await back.do("resume", room=ana.room, token=ana.token)
    assert await listed(eve) == [ana.room]


async def test_rooms_deserted_in_a_restart_push_no_live_one_off_the_list(
    start_server, pair, connect
):
    server = await start_server()
    (ana, _), (eva, _), _ = [await pair(server, public=True) for _ in range(3)]
    await (await connect(server)).do("watch", room=ana.room)
    await server.stop()
    server = await start_server()
    back = await connect(server)
    await back.do("resume", room=ana.room, token=ana.token)
    (room,) = (await back.do("list", limit=1))["rooms"]
    assert ([player["online"] for player in room["players"]], room["watchers"]) == (
        [True, False],
        0,
    )
    await (await connect(server)).do("resume", room=eva.room, token=eva.token)
    assert await listed(back) == [eva.room, ana.room]


async def quick_pair(server, connect, secrets):
    ana, rui = await connect(server), await connect(server)
    await ana.do("quick", name="Ana", secret=secrets[0])
    await rui.do("quick", name="Rui", secret=secrets[1])
    return ana, rui


async def test_quick_games_are_rated_once_and_kept_in_each_history(start_server, connect):
    server = await start_server()
    ana, rui = await quick_pair(server, connect, (ANA, RUI))
    assert (await play(ana, rui, X_WINS))["rated"]
    await ana.do("rematch")
    await rui.do("rematch")
    await play(rui, ana, DRAW)
    await server.stop()

    again = await connect(await start_server())
    await again.do("resume", room=rui.room, token=rui.token)
    await again.do("move", row=2, col=2, game=2, ply=8)
    assert (await again.do("top", secret=RUI))["players"] == [
        {"rank": 1, "name": "Ana", "rating": 1515, "games": 2},
        {"rank": 2, "name": "Rui", "rating": 1485, "games": 2, "you": True},
    ]
    games = (await again.do("history", secret=RUI))["games"]
    assert [(game["game"], game["you"]) for game in games] == [(2, "X"), (1, "O")]
    assert games[1]["players"][1] == {
        "name": "Rui",
        "mark": "O",
        "rating": 1484,
        "rating_change": -16,
    }
    assert (await again.do("history", secret=RUI, page=2, limit=1))["games"] == games[1:]
    assert (await again.do("history", secret="stranger" * 3))["games"] == []


async def test_games_against_oneself_a_nameless_player_or_by_invite_are_not_rated(server, connect):
    for secrets in [(ANA, ANA), (ANA, None)]:
        await play(*await quick_pair(server, connect, secrets), X_WINS)
    ana, rui = await connect(server), await connect(server)
    await ana.do("create", secret=ANA)
    await rui.do("join", room=ana.room, secret=RUI)
    await rui.do("resign")
    assert (await ana.do("top"))["players"] == []
    assert len((await ana.do("history", secret=ANA))["games"]) == 3


async def test_the_review_opens_only_once_the_game_is_over(server, pair):
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS[:4])
    assert await ana.refusal("replay", room=ana.room) == "no_such_game"
    await play(ana, rui, X_WINS[4:])
    await ana.do("rematch")
    await rui.do("rematch")
    assert await ana.refusal("replay", room=ana.room, game=2) == "no_such_game"
    steps = (await ana.do("replay", room=ana.room.lower()))["steps"]
    assert [tuple(step["cell"]) for step in steps] == X_WINS
    assert steps[1]["mistake"] == {"before": "draw", "after": "loss", "better": [1, 1]}


async def test_a_peek_shows_a_room_and_changes_nothing(server, connect):
    ana, rui = await connect(server), await connect(server)
    await ana.do("create", name="Ana")
    seen = await rui.do("peek", room=ana.room.lower())
    assert (seen["state"], seen["joinable"], seen["seat"]) == (ana.state, True, None)
    await rui.do("join", room=ana.room)
    seen = await ana.do("peek", room=ana.room, token=rui.token)
    assert (seen["state"]["seq"], seen["joinable"], seen["seat"]) == (2, False, 1)


async def test_a_peek_is_under_the_limit_on_guesses_unless_it_has_a_token(start_server, connect):
    server = await start_server(quotas=Quotas(guesses=Rate("guesses", 1, 0.001)))
    ana = await connect(server)
    await ana.do("create")
    assert await ana.refusal("peek", room="ZZZZZZ") == "no_such_room"
    assert await ana.refusal("peek", room=ana.room) == "rate_limited"
    assert (await ana.do("peek", room=ana.room, token=ana.token))["seat"] == 0


@pytest.mark.parametrize(("moves", "is_rated"), [(0, False), (1, False), (2, True)])
@pytest.mark.parametrize("ending", ["resign", "leave"])
async def test_a_game_is_rated_only_once_each_player_has_moved(
    server, connect, ending, moves, is_rated
):
    ana, rui = await quick_pair(server, connect, (ANA, RUI))
    await play(ana, rui, X_WINS[:moves])
    await ana.do(ending)
    assert (await rui.until(status="over"))["result"] == {
        "winner": "O",
        "reason": "resign",
        "line": None,
    }
    assert bool((await rui.do("top"))["players"]) == is_rated
