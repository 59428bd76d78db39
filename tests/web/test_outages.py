"""What the page says and does when the network or the server goes away."""

import asyncio
import re

from playwright.async_api import expect

from tests.support.clock import pass_time
from tests.web.chromium import freezable_tab
from tests.web.pages import (
    IN_BROWSER,
    button,
    cell,
    click,
    close_as_host,
    give_name,
    home_of,
    move,
    say,
    shows,
    stop_time,
    take_seat,
)
from velha_server.admin import commands

pytestmark = IN_BROWSER
NOT_SENT = "There is no connection, so that was not sent."


async def is_back(page):
    await expect(page.locator("#trouble")).to_be_empty()


async def test_under_a_prefix_a_connection_that_drops_or_falls_silent_is_mended(
    server, proxy, connect, visit
):
    page, rui = await visit(proxy.home), await connect(server)
    await click(button(page, "Play a friend"))
    await expect(page).to_have_url(re.compile(f"{proxy.home}r/......$"))
    await expect(page.locator("#invite")).to_have_value(page.url)
    await shows(page, sharing="works on this machine only")
    code = page.url[-6:]
    await page.goto(f"{proxy.home}r/{code.lower()}/")
    await rui.do("join", name="Rui", room=code)
    await shows(page, status="Your turn.")

    proxy.is_deaf = True
    await click(cell(page, 0, 0))
    await rui.until(ply=1)
    await shows(page, trouble="Waiting for the server")
    proxy.cut()
    await rui.do("move", row=1, col=1)
    await shows(page, news="Rui played row 1, column 1. Your turn.")
    await expect(page.locator(".pending")).to_have_count(0)
    await expect(page.locator("#notice")).to_be_empty()

    proxy.is_deaf = proxy.is_down = True
    await page.clock.run_for(20_000)
    await shows(page, trouble="Connection lost")
    proxy.cut()
    proxy.is_down = False
    await move(page, 0, 1)
    assert (await rui.until(ply=3))["board"] == ["XX.", ".O.", "..."]


async def test_with_the_server_down_the_clock_is_in_doubt_and_one_move_waits(
    server, start_server, against_ana
):
    ana, page = await against_ana(clock=30)
    await ana.do("move", row=0, col=0)
    await shows(page, status="Your turn.")
    await server.stop()
    await shows(page, trouble="Connection lost; reconnecting. Your time may be running.", clock="?")
    await page.clock.run_for(40_000)
    await expect(page.locator("#clock")).to_have_text("0:00?")

    await click(cell(page, 2, 2))
    await shows(page, notice="Your move will be sent when the connection is back.")
    await click(cell(page, 2, 1))
    await click(cell(page, 2, 0))
    await shows(page, notice="Your last move is still on its way.")
    await expect(page.locator(".pending")).to_have_count(1)

    await start_server(port=server.port)
    await shows(page, news="Rui played row 2, column 2.", players="is offline")
    await is_back(page)
    await expect(page.locator("#clock")).not_to_contain_text("?")


async def test_with_the_connection_down_nothing_that_ends_a_game_is_kept_for_later(
    server, proxy, connect, against_ana
):
    ana, page = await against_ana(proxy.home)
    await ana.close()
    await shows(page, claim="Claim the win in")
    await pass_time(server, 61)
    await page.clock.fast_forward(61_000)
    await click(button(page, "Resign"))
    proxy.go_down()
    await expect(page.get_by_role("dialog")).to_be_hidden()

    for name in ("Leave", "Resign", "Claim the win"):
        await click(button(page, name))
        await shows(page, notice=NOT_SENT)
        await page.clock.run_for(6000)
        await expect(page.locator("#notice")).to_be_empty()
    await say(page, "hello?")
    await shows(page, notice=NOT_SENT)
    await expect(page.locator("#message")).to_have_value("hello?")

    proxy.is_down = False
    await is_back(page)
    await say(page, "back")
    await shows(page, lines="back")
    preview = await (await connect(server)).do("peek", room=ana.room)
    assert preview["state"]["status"] == "playing"


async def test_with_the_connection_down_the_home_screen_starts_nothing(server, proxy, visit):
    page = await visit(proxy.home)
    await shows(page, home="None right now.")
    proxy.go_down()
    await shows(page, trouble="Connection lost")
    await click(button(page, "Play a friend"))
    await shows(page, notice=NOT_SENT)
    proxy.is_down = False
    await is_back(page)
    await click(button(page, "Quick match"))
    await expect(page.get_by_role("dialog")).to_be_visible()
    assert server.node.rooms == {}


async def test_a_leave_whose_answer_is_lost_still_leads_home(proxy, against_ana):
    ana, page = await against_ana(proxy.home)
    proxy.is_deaf = True
    await click(button(page, "Leave"))
    await click(button(page, "Give up"))
    await ana.until(status="over")
    proxy.cut()
    await shows(page, history="lost")


async def test_a_drop_of_ones_own_network_does_not_say_that_the_room_has_closed(proxy, against_ana):
    ana, page = await against_ana(proxy.home)
    await ana.do("leave")
    await shows(page, status="Ana resigned.")
    proxy.go_down()
    await shows(page, trouble="Connection lost")
    await click(button(page, "Leave"))
    await expect(button(page, "Play a friend")).to_be_visible()


async def test_leaving_a_hosted_game_ends_on_a_closing_screen(visit, spawn):
    ana = await spawn("velha", "host", "--host", "127.0.0.1", "--port", 0, "--name", "Ana")
    page = await visit((await ana.expect(r"velha join (http\S+)\n"))[1])
    await take_seat(page, "Rui")
    await click(button(page, "Leave"))
    await click(button(page, "Give up"))
    await ana.expect("Rui has left")
    await ana.ending("")
    await shows(
        page, reason="The host has closed the game.", advice="You can close this tab, or wait here"
    )
    await expect(page.locator("#trouble")).to_be_empty()


async def test_a_game_that_its_host_closes_goes_on_when_they_resume(server, proxy, against_ana):
    _, page = await against_ana(proxy.home, clock=60)
    proxy.is_down = True
    close_as_host(server)
    await shows(page, trouble="The host has closed the game. It goes on when they resume.")
    await shows(page, clock="paused")
    await expect(page.locator("#claim")).to_be_hidden()

    await click(button(page, "Leave"))
    await shows(page, reason="The host has closed the game.", advice="Your seat is kept")
    proxy.is_down = False
    await click(page.get_by_role("button", name="Return"))
    await shows(page, status="Waiting for Ana.")


async def test_a_host_who_leaves_closes_the_room_for_good(server, proxy, against_ana):
    ana, page = await against_ana(proxy.home)
    await ana.do("leave")
    await shows(page, status="Ana resigned.")
    proxy.is_down = True
    close_as_host(server)
    await shows(page, trouble="The room has closed.")
    await click(button(page, "Leave"))
    await shows(page, advice="You can close this tab, or wait here")


async def test_the_review_stays_when_the_host_wins_and_quits(server, proxy, against_ana):
    ana, page = await against_ana(proxy.home)
    await ana.do("move", row=0, col=0)
    await ana.do("resign")
    await shows(page, status="resigned")
    await say(page, "well played")  # Its answer comes after that to the page's own `replay`.
    await shows(page, chat="well played")
    proxy.is_down = True
    close_as_host(server)
    await shows(page, trouble="This link brings you back, with the score.")
    await expect(button(page, "Rematch")).to_be_hidden()
    await click(button(page, "Review"))
    await shows(page, review_title="Ana")


async def test_a_room_that_the_server_no_longer_has_says_so(
    server, start_server, against_ana, tmp_path
):
    _, page = await against_ana()
    await server.stop()
    await start_server(port=server.port, data=tmp_path / "empty")
    await shows(page, reason="is no longer on the server")


async def test_the_page_dials_at_once_when_the_network_returns(proxy, against_ana):
    _, page = await against_ana(proxy.home)
    await page.context.set_offline(True)
    proxy.cut()
    await shows(page, trouble="This device is offline")
    await stop_time(page)
    await page.context.set_offline(False)
    await is_back(page)


async def test_a_tab_that_wakes_finds_out_at_once_that_its_connection_is_dead(
    server, proxy, pair, browser
):
    ana, _ = await pair(server)
    async with freezable_tab(browser.browser_type) as tab:
        await tab.open(f"{proxy.home}r/{ana.room}?watch")
        await tab.shows("status", "Waiting for Ana.")
        await tab.evaluate("void (window.woken = new Promise(wake => document.onresume = wake))")
        await tab.command("Page.setWebLifecycleState", state="frozen")
        proxy.is_deaf = proxy.is_down = True
        await ana.do("move", row=1, col=1)
        await tab.command("Page.setWebLifecycleState", state="active")
        await tab.evaluate("woken")

        # A page that had not noticed waking would wait at least 10 s for an answer to its ping.
        async with asyncio.timeout(9):
            await tab.shows("trouble", "Connection lost")
        proxy.is_deaf = proxy.is_down = False
        await tab.shows("status", "Waiting for Rui.")


async def test_a_room_that_an_admin_closes_says_so_and_lets_the_player_go(server, visit):
    page = await visit(home_of(server))
    await click(button(page, "Play the computer"))
    await shows(page, status="Your turn.")
    await commands.close(server.node.store, page.url[-6:])
    await shows(page, status="This room was closed, with no winner.")
    await expect(page.locator("#room button:not(.cell):visible")).to_have_text(["Leave"])
    await click(button(page, "Leave"))
    await expect(button(page, "Play a friend")).to_be_visible()


async def test_a_quick_match_that_queued_across_a_cut_finds_the_other(
    server, proxy, connect, visit
):
    page, eva = await visit(proxy.home), await connect(server)
    await give_name(page, "Rui")
    await click(button(page, "Quick match"))
    await page.wait_for_url("**/r/*")
    await eva.do("watch", room=page.url[-6:])
    proxy.go_down()
    await eva.until(lambda state: not state["players"][0]["online"])
    await eva.do("leave")
    await eva.do("quick", name="Eva")
    proxy.is_down = False
    await shows(page, status="Waiting for Eva.")
    assert page.url.endswith(eva.room)
    await eva.do("move", row=0, col=0)
    await move(page, 1, 1)


async def test_a_seat_outlasts_another_game_of_its_hosts(start_server, connect, visit, tmp_path):
    own = await start_server(data=tmp_path / "own", is_hosted=True)
    ana = await connect(own)
    await ana.do("create", name="Ana")
    page = await visit(f"{home_of(own)}r/{ana.room}")
    await take_seat(page, "Rui")
    await shows(page, status="Waiting for Ana.")
    await own.stop()
    other = await start_server(port=own.port, data=tmp_path / "other", is_hosted=True)
    async with asyncio.timeout(20):
        while not other.activity.refusals["no_such_room"]:
            await other.node.beat()
    await shows(page, trouble="It goes on when they resume.", status="Waiting for Ana.")
    await page.reload()
    await shows(page, reason="The host has another game open", advice="Your seat is kept")
    await other.stop()
    await shows(page, reason="The host has closed the game.", advice="Your seat is kept")
    await start_server(port=own.port, data=tmp_path / "own", is_hosted=True)
    await shows(page, status="Waiting for Ana.")


async def test_the_page_reconnects_without_abort_signal_timeout_as_on_ios_15(proxy, against_ana):
    ana, page = await against_ana(proxy.home, {"script": "delete AbortSignal.timeout"})
    proxy.go_down()
    await shows(page, trouble="Connection lost")
    await ana.do("move", row=0, col=0)
    proxy.is_down = False
    await move(page, 1, 1)
