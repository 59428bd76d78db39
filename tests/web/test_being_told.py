"""The page offers what the server would take, and tells what it says has happened."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.support.events import CASES
from tests.support.games import WON_BY_X, cells
from tests.web.pages import (
    IN_BROWSER,
    POLL_MS,
    button,
    cell,
    click,
    close_as_host,
    give_name,
    go_home,
    home_of,
    move,
    rows,
    say,
    shows,
    stored,
)
from velha_protocol.proofs import digest
from velha_server.admin import commands
from velha_server.store import edits

pytestmark = IN_BROWSER


async def test_the_page_picks_the_same_events_as_the_terminal(server, visit):
    page = await visit(home_of(server))
    told = await page.evaluate(
        """async cases => {
            const { unseenEvents } = await import("/static/room/events.js");
            return cases.map(c => unseenEvents(c.before, c.now, c.seat).map(({ seq }) => seq));
        }""",
        CASES,
    )
    assert told == [case["told"] for case in CASES]


async def test_a_draw_that_was_declined_in_an_outage_is_told_and_not_offered_again(
    proxy, against_ana
):
    ana, page = await against_ana(proxy.home)
    await click(button(page, "Offer a draw"))
    await click(button(page, "Offer it"))
    await expect(button(page, "Draw offered")).to_be_disabled()
    proxy.is_down = True
    proxy.cut()
    await ana.do("move", row=0, col=0)
    proxy.is_down = False
    await shows(page, notice="Ana declined the draw.")
    await page.set_viewport_size({"width": 360, "height": 500})
    await ana.do("chat", text="not yet")
    await shows(page, unread="1", notice="Ana declined the draw.")
    await expect(page.locator("#draw")).to_be_hidden()


async def test_home_says_who_was_renamed_or_banned_while_away(server, visit):
    page = await visit(home_of(server))
    await give_name(page, "Troll")
    player = digest(await stored(page, "secret"))
    await edits.rename(server.node.store, player, "Eva")
    await server.moderator.check()
    await page.reload()
    await shows(page, home="The server's host has named you Eva.")
    await expect(page.get_by_role("textbox", name="Your name")).to_have_value("Eva")
    await commands.ban(server.node.store, player, None, 3600, False)
    await server.moderator.check()
    await page.reload()
    await shows(page, home="The host has banned you from this server until")
    await expect(button(page, "Play a friend")).to_be_hidden()
    assert await stored(page, "name") == "Troll"  # For when the host lets them choose again.


async def test_home_says_why_a_room_has_gone(server, against_ana):
    ana, page = await against_ana()
    await page.goto("about:blank")
    await commands.close(server.node.store, ana.room)
    await page.goto(home_of(server))
    await shows(page, seats="The server's host has closed this room.")
    await page.reload()
    await shows(page, seats="The server's host has closed this room.")
    await expect(rows(page, "seats").get_by_role("button")).to_be_hidden()


async def test_with_the_server_down_home_says_nothing_that_only_it_could_know(proxy, against_ana):
    _, page = await against_ana(proxy.home, clock=300, public=True)
    await go_home(page)
    await shows(page, seats="The clock is running.", rooms="Ana")
    proxy.is_down = True
    proxy.cut()
    await shows(page, no_rooms="Not known while the server is out of reach.", seats="Ana")
    await expect(page.locator("#seats")).not_to_contain_text("clock")
    proxy.is_down = False
    await shows(page, seats="The clock is running.", rooms="Ana")


@pytest.mark.parametrize("by", ["the admin", "the host"])
async def test_a_watcher_is_told_what_is_proposed_and_why_the_room_closed(
    server, proxy, pair, visit, by
):
    ana, rui = await pair(server)
    page = await visit(f"{proxy.home}r/{ana.room}?watch")
    await ana.do("resign")
    await rui.do("rematch", size=6)
    await shows(page, offer="Rui proposes 6×6, 4 in a row.")
    await expect(page.locator("#accept")).to_be_hidden()
    if by == "the admin":
        await commands.close(server.node.store, ana.room)
        await shows(page, remark="The server's host has closed this room.")
    else:
        proxy.is_down = True
        close_as_host(server)
        await expect(page.locator("#trouble")).to_have_text("The host has closed the room for now.")


async def test_an_offer_that_changes_while_the_rules_are_read_is_not_accepted(against_ana):
    ana, page = await against_ana()
    await ana.do("resign")
    await ana.do("rematch", variant="ultimate")
    await click(button(page, "Accept the rematch"))
    await ana.do("rematch", size=6)
    await shows(page, offer="Ana proposes 6×6")
    await click(button(page, "Got it"))
    await say(page, "done")
    await ana.next("chat")
    assert not ana.state["players"][1]["rematch"]


async def test_an_invitation_notices_that_a_ban_was_lifted(server, connect, visit):
    ana, page = await connect(server), await visit(home_of(server))
    await ana.do("create")
    await commands.ban(
        server.node.store, player := digest(await stored(page, "secret")), None, None, False
    )
    await server.moderator.check()
    await page.goto(f"{home_of(server)}r/{ana.room}")
    await shows(page, invitation="The host has banned you")
    await commands.unban(server.node.store, player)
    await server.moderator.check()
    await page.clock.run_for(POLL_MS)
    await expect(button(page, "Take the seat")).to_be_visible()


async def test_a_slow_hint_is_no_trouble_with_the_connection(server, visit):
    page, may_answer = await visit(home_of(server)), asyncio.Event()
    computer, hint = server.node.computer, server.node.computer.hint

    async def slow_hint(*arguments):
        await may_answer.wait()
        return await hint(*arguments)

    computer.hint = slow_hint
    await click(button(page, "Play the computer"))
    await expect(button(page, "Undo")).to_be_disabled()
    await click(button(page, "Hint"))
    await page.clock.run_for(3000)
    await expect(button(page, "Thinking...")).to_be_disabled()
    await expect(page.locator("#trouble")).to_be_empty()
    may_answer.set()
    await shows(page, notice="Hint: try row")


async def test_ultimates_rules_open_once_and_stay_a_tap_away(server, against_ana):
    _, page = await against_ana(variant="ultimate")
    await click(button(page, "Rules"))
    await shows(page, rules="Whoever is sent to a closed board may play in any open one.")
    await click(button(page, "Got it"))
    await go_home(page)
    await page.get_by_role("radio", name="Ultimate").check()
    await click(button(page, "Play a friend"))
    await shows(page, status="Waiting for an opponent")


async def test_the_last_move_is_drawn_over_the_mark_of_the_board_that_it_won(against_ana):
    ana, page = await against_ana(variant="ultimate")
    for ply, (row, col) in enumerate(cells(WON_BY_X)):
        await (move(page, row, col) if ply % 2 else ana.do("move", row=row, col=col))
        if set("".join((await ana.until(ply=ply + 1))["boards"])) != {"."}:
            break
    await expect(cell(page, row, col)).to_have_accessible_name(re.compile("last move.*won by"))
    is_on_top = """cell => {
        document.querySelector(".small-boards").style.pointerEvents = "auto";
        const { x, y, width, height } = cell.getBoundingClientRect();
        return cell.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }"""
    assert await cell(page, row, col).evaluate(is_on_top)


async def test_a_bot_is_shown_as_one_in_the_room_and_the_ratings(server, connect, visit):
    bot, page = await connect(server), await visit(home_of(server))
    await bot.do("quick", name="Dice", secret="d" * 22, automated=True)
    await give_name(page, "Rui")
    await click(button(page, "Quick match"))
    await expect(page.locator(".player .note").first).to_have_text("bot")
    await bot.do("move", row=0, col=0)
    await move(page, 1, 1)
    await bot.do("resign")
    await click(button(page, "Leave"))
    await shows(page, top="2. Dice [bot]")
