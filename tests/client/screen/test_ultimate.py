"""Ultimate, draws and learning, on the full screen."""

from tests.support.games import DEAD_4X4, WON_BY_X, cells
from velha_client.play import plans
from velha_client.screen import cursor
from velha_client.storage import preferences
from velha_protocol.requests import Create

RULE = "The cell that you pick sends your opponent"


async def play_out(bia, rui, moves):
    for ply, (row, col) in enumerate(moves):
        if ply % 2:
            await bia.see("Your turn", f"played {moves[ply - 1][0]} {moves[ply - 1][1]}")
            bia.type(f"{row}{col}")
            await rui.until(ply=ply + 1)
        else:
            await rui.do("move", row=row, col=col)


async def test_a_newcomer_sees_the_rule_where_to_play_and_where_that_leads(versus):
    async with versus(variant="ultimate") as (bia, rui):
        await rui.do("move", row=0, col=2)
        await bia.see(RULE, "1 7 sends them to the centre board.", " next ")
        assert bia.text.count("╔") == 1
        assert bia.find("╔")[1] < bia.find(" next ")[1] < bia.find("8 │")[1]
        bia.type("88")
        await bia.see("! The last move sends you to the top right board; try 2 8.")
        bia.press("down")
        await bia.see("Play in the top right board.", gone=" next ")


async def test_a_whole_game_then_its_review_and_another_kind_of_game(versus):
    async with versus(variant="ultimate") as (bia, rui):
        await play_out(bia, rui, cells(WON_BY_X))
        await bia.see("Rui (X) wins with three boards in a row.", "▀▄ ▄▀", gone=RULE)
        assert preferences.load().knows_ultimate
        bia.press("v")
        await bia.see("Analysing: ", "Who stood better")
        bia.press("home", "right")
        await bia.see("Estimate: ")
        await rui.do("rematch", size=6)
        await bia.see("Rui proposes 6x6, 4 in a row. Press r to accept.")
        bia.press("r")
        await bia.see("Game 2", "Your turn, Bia (X).", gone="╔")
        bia.press("enter")
        assert (await rui.until(game=2, ply=1))["last"] == [3, 3]


async def test_a_second_tap_does_not_play_the_cell_that_the_cursor_was_moved_to(
    versus, monkeypatch
):
    monkeypatch.setattr(cursor, "DOUBLE_TAP_SECONDS", 3600)
    async with versus(variant="ultimate") as (bia, rui):
        await rui.do("move", row=4, col=4)
        await bia.see("Your turn")
        bia.press("enter")
        row, col = (await rui.until(ply=2))["legal"][0]
        await rui.do("move", row=row, col=col)
        await bia.see(f"played {row} {col}", "Your turn")
        bia.press("enter", "g", "down", "enter")
        assert (await rui.until(status="over"))["ply"] == 3


async def test_a_hint_an_undo_and_another_level(terminal):
    async with terminal(plans.Local(Create(bot="perfect"))) as bia:
        await bia.see("Your turn", "i hint")
        bia.type("00")
        await bia.see("played 1 1")
        bia.press("i")
        await bia.see("Hint: try ")
        bia.press("u")
        await bia.see("Move taken back.", "practice")
        bia.press("g", "down", "enter")
        await bia.see("n another game")
        bia.press("n")
        await bia.see("Next game", "as on paper")
        bia.press("right", "down", "left", "enter")
        await bia.see("! The perfect bot plays only on 3x3.")
        bia.press("right", "enter")
        await bia.see("Velha · Ultimate", "Easy bot (X) played", gone="practice")


async def test_a_draw_is_offered_and_accepted_only_on_purpose(versus):
    async with versus(size=6) as (bia, rui):
        await rui.do("draw")
        await bia.see("Rui offers a draw. Press d to accept, or move to decline.")
        bia.press("d")
        await bia.see("End this game in a draw?")
        bia.press("down", "enter")
        await bia.see("It is a draw, by agreement.")


async def test_a_dead_game_says_so(versus):
    async with versus(size=4) as (bia, rui):
        await play_out(bia, rui, cells(DEAD_4X4))
        await bia.see("Nobody can complete a line any more. Press d to end the game now.")
        bia.press("d")
        await bia.see("It is a draw: nobody could complete a line.")
