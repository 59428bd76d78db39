"""Lists, quick match, history and ratings."""

import asyncio
from collections import Counter

from tests.support.wire import DRAW, X_WINS, play
from velha_protocol.net.ratelimit import Rate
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


async def test_someone_offline_is_never_paired_but_may_come_back(server, connect):
    gone, eve, second, back, third, fourth = [await connect(server) for _ in range(6)]
    await gone.do("quick")
    await eve.do("watch", room=gone.room)
    await gone.close()
    await eve.until(lambda state: not state["players"][0]["online"])
    await second.do("quick")
    assert second.state["status"] == "waiting"
    await back.do("resume", room=gone.room, token=gone.token)
    assert await third.refusal("join", room=gone.room) == "room_full"
    await third.do("quick")
    await fourth.do("quick")
    assert (third.room, fourth.room) == (gone.room, second.room)


async def test_nobody_is_paired_with_a_player_from_before_a_restart(start_server, connect):
    server = await start_server()
    await (await connect(server)).do("quick")
    await server.stop()
    rui = await connect(await start_server())
    await rui.do("quick")
    assert rui.state["status"] == "waiting"


async def test_the_list_shows_nobody_from_before_a_restart_as_present(start_server, pair, connect):
    server = await start_server()
    ana, _ = await pair(server, public=True)
    await (await connect(server)).do("watch", room=ana.room)
    await server.stop()
    (room,) = (await (await connect(await start_server())).do("list"))["rooms"]
    assert ([player["online"] for player in room["players"]], room["watchers"]) == ([False] * 2, 0)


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
    assert await ana.refusal("peek", room=ana.room, token="wrong") == "rate_limited"
    assert (await ana.do("peek", room=ana.room, token=ana.token))["seat"] == 0
