"""The full screen offers what the server would take, and tells what it says has happened."""

from velha_client.play import plans
from velha_client.screen import nine_boards
from velha_client.screen.marks import NESTED_BLOCKS
from velha_client.screen.picture import Diagram
from velha_protocol.addresses import Address
from velha_protocol.invites import Invite
from velha_protocol.proofs import digest
from velha_server.admin import commands
from velha_server.store import edits


async def test_a_declined_draw_is_told_and_the_next_is_refused_without_a_question(versus):
    async with versus(size=6) as (bia, rui):
        await bia.see("d draw")
        bia.press("d")
        await bia.see("Offer a draw?")
        bia.press("down", "enter")
        await rui.until(lambda state: state["players"][-1].get("draw"))
        await rui.do("move", row=0, col=0)
        await bia.see("Rui declined the draw.", gone="d draw")
        bia.press("d")
        await bia.see("You offered a draw not long ago.")


async def test_a_bot_a_rename_and_a_ban_are_shown(versus, server):
    async with versus(secret="r" * 22, automated=True) as (bia, _):
        await bia.see("    bot")
        await edits.rename(server.node.store, digest("r" * 22), "Eva")
        await bia.see("The server's host has renamed X to Eva.")
        await commands.ban(server.node.store, digest("r" * 22), None, None, False)
        await bia.see("Bia (O) wins: Eva was banned.")


async def test_a_watcher_is_told_what_is_proposed_and_why_the_room_closed(terminal, server, pair):
    ana, rui = await pair(server)
    async with terminal(plans.Watch(Invite(Address.parse(server.url), ana.room))) as bia:
        await bia.see("watching")
        await ana.do("resign")
        await rui.do("rematch", size=6)
        await bia.see("Rui proposes 6x6, 4 in a row.", gone="Press r")
        await commands.close(server.node.store, ana.room)
        await bia.see("The server's host has closed this room.")


def test_the_last_move_shows_through_the_mark_of_the_board_that_it_won():
    rows = ["X........", ".X.......", "..X......", *["." * 9] * 6]
    diagram = Diagram(rows, last=(1, 1), boards=["X..", "...", "..."])
    for marks in NESTED_BLOCKS:
        dots = [dot for line in nine_boards.picture(diagram, *marks).dots for dot in line]
        drawn = "".join(dot.char for dot in dots if dot.cell == (1, 1))
        assert "▸" in drawn and "◂" in drawn
