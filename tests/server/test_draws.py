"""Offering a draw, and ending a game that nobody can win."""

from tests.support.games import DEAD_4X4, cells, random_game
from tests.support.wire import DRAW, play
from velha_game.values import make_rules


async def test_an_offer_is_shown_and_accepting_it_draws(server, pair):
    ana, rui = await pair(server)
    await ana.do("draw", game=1)
    seq = ana.state["seq"]
    await ana.do("draw", game=1)
    await ana.do("move", row=0, col=0)
    assert (ana.state["seq"], ana.state["players"][0]["draw"]) == (seq + 1, True)
    await rui.do("draw", game=1)
    assert rui.state["result"] == {"winner": None, "reason": "agreed", "line": None}
    assert not any("draw" in player or player["wins"] for player in rui.state["players"])


async def test_a_move_declines_and_the_next_offer_must_wait_ten_turns(server, pair):
    ana, rui = await pair(server, size=9)
    moves = cells(random_game(make_rules(9), seed=1))
    await ana.do("draw")
    assert "draw" not in (await play(ana, rui, moves[:18]))["players"][0]
    assert (await ana.ask("draw"))["reason"] == "already_offered"
    await play(ana, rui, moves[18:20])
    await ana.do("draw")


async def test_a_dead_game_says_so_and_ends_at_one_players_word(server, pair):
    ana, rui = await pair(server, size=4)
    assert (await play(ana, rui, cells(DEAD_4X4)))["dead"]
    assert sum("dead" in message for message in ana.heard) == 1
    await rui.do("draw")
    assert rui.state["result"]["reason"] == "dead"


async def test_3x3_is_never_called_dead(server, pair):
    ana, rui = await pair(server)
    await play(ana, rui, DRAW)
    assert not any("dead" in message for message in ana.heard)


async def test_an_agreed_draw_is_rated_as_a_draw(server, connect):
    eva, ivo = await connect(server), await connect(server)
    await eva.do("quick", secret="e" * 22)
    await ivo.do("quick", secret="i" * 22)
    await play(eva, ivo, DRAW[:2])
    await eva.do("draw")
    await ivo.do("draw")
    lines = (await eva.do("top"))["players"]
    assert [(line["rating"], line["games"]) for line in lines] == [(1500, 1)] * 2


async def test_the_computer_declines(server, connect):
    ana = await connect(server)
    await ana.do("create", bot="easy")
    assert (await ana.ask("draw"))["reason"] == "declined"
