"""Ultimate on the wire, and proposing another game."""

import pytest

from tests.support.games import KNOWN, WON_BY_X, cells
from tests.support.wire import X_WINS, play

EVA, IVO = "e" * 22, "i" * 22


async def test_a_whole_game_is_judged_stored_and_replayed(start_server, pair, connect):
    server = await start_server()
    ana, rui = await pair(server, variant="ultimate")
    assert (ana.state["rules"]["variant"], len(ana.state["legal"])) == ("ultimate", 81)
    first, *rest = cells(WON_BY_X)
    await ana.do("move", row=first[0], col=first[1])
    await server.stop()

    server = await start_server()
    again = [await connect(server) for _ in range(2)]
    for wire, player in zip(again, (rui, ana), strict=True):
        await wire.do("resume", room=ana.room, token=player.token, **KNOWN)
    assert list(rest[0]) in wire.state["legal"]
    state = await play(*again, rest)
    assert (state["result"]["winner"], state["legal"]) == ("X", [])
    assert (await wire.do("replay", room=ana.room))["steps"][-1]["boards"] == state["boards"]


async def test_the_wrong_board_is_refused_with_a_legal_cell(server, pair):
    ana, rui = await pair(server, variant="ultimate")
    await ana.do("move", row=0, col=2)
    refusal = await rui.ask("move", row=8, col=8)
    assert (refusal["code"], refusal["suggestion"]) == ("wrong_board", [2, 8])


async def test_a_classic_state_has_nothing_new(server, pair):
    ana, _ = await pair(server)
    assert ana.state.keys().isdisjoint({"legal", "boards", "freeing", "dead", "practice"})
    assert ana.state["rules"].keys() == {"size", "line", "diagonals", "clock"}


@pytest.mark.parametrize("options", [{"size": 5}, {"line": 4}, {"bot": "perfect"}])
async def test_ultimate_takes_no_other_board_and_no_perfect_bot(server, connect, options):
    ana = await connect(server)
    assert await ana.refusal("create", variant="ultimate", **options) == "bad_message"


async def test_a_client_that_does_not_name_the_variant_is_kept_out(server, connect):
    ana, old = await connect(server), await connect(server)
    await ana.do("create", variant="ultimate", public=True)
    for request, fields in [("join", {}), ("watch", {}), ("resume", {"token": ana.token})]:
        assert await old.refusal(request, room=ana.room, **fields) == "unknown_variant"
    assert (await old.do("list"))["rooms"] == []
    assert len((await old.do("list", variants=["ultimate", "yet to come"]))["rooms"]) == 1
    await ana.do("ping")


async def test_quick_match_has_its_own_queue_and_ratings_and_a_random_start(server, connect):
    classic, starters = await connect(server), set()
    await classic.do("quick")
    for game in range(1, 41):  # noqa: B007 (it is read after the loop)
        eva, ivo = await connect(server), await connect(server)
        await eva.do("quick", variant="ultimate", secret=EVA, name="Eva")
        await ivo.do("quick", variant="ultimate", secret=IVO, name="Ivo")
        starters.add(mark := ivo.state["players"][0]["mark"])
        await play(*((eva, ivo) if mark == "X" else (ivo, eva)), [(4, 4), (3, 3)])
        await ivo.do("resign")
        assert (await eva.ask("rematch", size=6))["reason"] == "quick_match"
        if starters == {"X", "O"}:
            break
    assert (starters, classic.state["status"]) == ({"X", "O"}, "waiting")
    best, _ = (await eva.do("top", variant="ultimate"))["players"]
    assert (best["name"], best["games"]) == ("Eva", game)
    assert (await eva.do("top"))["players"] == []


async def test_the_next_game_starts_only_when_both_ask_for_the_same(server, pair, connect):
    ana, rui = await pair(server, clock=60)
    old_watcher = await connect(server)
    await old_watcher.do("watch", room=ana.room)
    await play(ana, rui, X_WINS)
    await ana.do("rematch", variant="ultimate")
    await rui.do("rematch")
    assert (rui.state["status"], rui.state["players"][0]["proposal"]["clock"]) == ("over", 60)
    await rui.do("rematch", variant="ultimate")
    state = await ana.until(game=2)
    assert (state["rules"]["variant"], state["players"][0]["wins"]) == ("ultimate", 1)
    await rui.do("move", row=4, col=4)
    assert await old_watcher.close_code() == 1012
    assert old_watcher.state["game"] == 1


async def test_another_level_starts_at_once_with_a_new_score(server, connect):
    ana = await connect(server)
    await ana.do("create", bot="perfect")
    await ana.do("resign")
    await ana.do("rematch", bot="easy", size=6)
    bot = ana.state["players"][1]
    assert (bot["bot"], bot["wins"], ana.state["rules"]["line"]) == ("easy", 0, 4)
