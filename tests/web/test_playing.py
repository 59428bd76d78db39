"""Whole games in the browser, with their chat and their review."""

import re

from playwright.async_api import expect

from tests.support.clock import pass_time
from tests.web.pages import (
    IN_BROWSER,
    button,
    cell,
    click,
    give_name,
    go_home,
    home_of,
    move,
    rows,
    say,
    settle,
    shows,
    take_seat,
)

pytestmark = IN_BROWSER
MARKUP = "<img/src='x'onerror=alert(1)>"  # One word, since a sentence uses a long name's first.


async def test_a_browser_plays_a_terminal_reloads_and_finishes(visit, spawn):
    ana = await spawn("velha", "host", "--host", "127.0.0.1", "--port", 0, "--name", "Ana")
    page = await visit((await ana.expect(r"velha join (http\S+)\n"))[1])
    ana.type("0 0\n0 1\n2 2\n")
    await take_seat(page, "Rui")
    await move(page, 1, 1)
    await expect(cell(page, 0, 1)).to_have_accessible_name("Row 0, column 1: X, last move")

    await page.reload()
    await move(page, 0, 2)
    await move(page, 2, 0)
    await shows(page, status="You win!")
    await expect(page.get_by_role("gridcell", name="winning line")).to_have_count(3)
    await ana.expect(r"Rui \(O\) wins")


async def test_a_watcher_follows_the_clock_to_its_end(server, pair, visit):
    ana, _ = await pair(server, clock=300)
    page = await visit(f"{home_of(server)}r/{ana.room}?watch")
    await shows(
        page, facts=re.compile(r"1\swatching · .*5 min a move"), clock=re.compile("5:00|4:")
    )
    await page.clock.fast_forward("02:30")
    await shows(page, clock="2:")

    await page.reload()
    await ana.do("move", row=2, col=1)
    await shows(page, news="Ana played row 2, column 1. Waiting for Rui.")
    await expect(button(page, "Resign")).to_be_hidden()
    await pass_time(server, 301)
    await ana.close()
    await shows(page, status="Ana wins. Rui ran out of time.")


async def test_keyboard_play_then_resign_rematch_and_claim(server, against_ana):
    ana, page = await against_ana()
    await ana.do("move", row=1, col=1)
    await shows(page, status="Your turn.")
    await settle(page)
    await page.keyboard.press("Enter")
    await shows(page, notice="That cell is taken; try row 0, column 1.")
    await expect(cell(page, 0, 1)).to_be_focused()
    for key in ("ArrowUp", "ArrowRight", "ArrowDown", "Enter"):
        await page.keyboard.press(key)
    assert (await ana.until(ply=2))["last"] == [1, 2]

    await click(button(page, "Resign"))
    await page.keyboard.press("Escape")
    await ana.do("move", row=0, col=0)
    await click(button(page, "Resign"))
    await click(button(page, "Give up"))
    await shows(page, status="You lose: you resigned.")
    await ana.do("rematch")
    await click(button(page, "Accept the rematch"))
    await shows(page, status="Your turn.", players=re.compile(r"Ana\s+O\s+Wins:\s+1"))

    await ana.close()
    await expect(page.get_by_role("button", name="Claim the win in")).to_be_disabled()
    await pass_time(server, 61)
    await page.clock.fast_forward(61_000)
    await click(button(page, "Claim the win"))
    await shows(page, status="You win! Ana did not come back.")


async def test_no_clock_runs_until_both_players_have_been_here(server, connect, visit):
    ana = await connect(server)
    await ana.do("create", name="Ana", clock=30)
    await ana.close()
    page = await visit(f"{home_of(server)}r/{ana.room}")
    await shows(page, invited_to="Ana is offline just now.")
    await take_seat(page, "Rui")
    await shows(page, remark="The clock starts when both players are here.")
    await shows(page, claim="Call off the game in")
    await expect(page.locator("#clock")).to_be_hidden()

    await (await connect(server)).do("resume", room=ana.room, token=ana.token)
    await shows(page, clock="0:")
    await expect(page.locator("#remark")).to_be_empty()


async def test_markup_stays_text_and_chat_can_be_muted(against_ana):
    ana, page = await against_ana(name=MARKUP)
    await ana.do("chat", text=f"<b>{MARKUP}")
    await shows(page, players=MARKUP, status=MARKUP, lines=f"<b>{MARKUP}")
    await expect(page.locator("main img")).to_have_count(0)
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    await page.get_by_label("Mute").check()
    await ana.do("chat", text="unheard")
    await say(page, "olá")
    assert (await ana.next("chat"))["text"] == "olá"
    await shows(page, lines="olá")
    await expect(page.locator("#lines")).not_to_contain_text(re.compile("unheard|Not delivered"))


async def test_chat_to_an_offline_opponent_says_that_it_was_not_delivered(against_ana):
    ana, page = await against_ana()
    await ana.close()
    await shows(page, players="is offline")
    await say(page, "still there?")
    await shows(page, lines=re.compile(r"still there\?\s+Not delivered: Ana is offline."))


async def test_a_game_is_reviewed_at_its_end_and_from_the_home_screen(against_ana):
    ana, page = await against_ana()
    for ana_plays, rui_plays in [((0, 0), (1, 0)), ((0, 1), (1, 1))]:
        await ana.do("move", row=ana_plays[0], col=ana_plays[1])
        await move(page, *rui_plays)
    await ana.do("move", row=0, col=2)
    await click(button(page, "Review"))
    await shows(page, review_title="Ana (X) × Rui (O)", review_summary="Move 2 decided the game.")
    await page.keyboard.press("Home")
    await shows(page, review_step="3×3, 3 in a row")
    await click(button(page, "Next"))
    await page.keyboard.press("ArrowRight")
    await shows(page, review_step="That turned a draw into a loss. Row 1, column 1 was better.")
    await click(page.locator("#all-moves summary"))
    await shows(page, moves="2. O 1 0 · mistake")
    await expect(page.locator("#review .suggested")).to_have_accessible_name(
        "Row 1, column 1: empty"
    )
    await page.keyboard.press("End")
    await shows(page, review_step="Ana wins.")
    await expect(page.locator("#review .winning")).to_have_count(3)
    await ana.do("rematch")
    await shows(page, review_offer="Ana wants a rematch.")

    await click(button(page, "Close"))
    await click(button(page, "Leave"))
    await shows(page, question="Closing the tab keeps them.")
    await click(button(page, "Leave for good"))
    await click(rows(page, "history").get_by_role("button", name="Review"))
    await click(page.locator("#all-moves summary"))
    await click(button(page, "3. X 0 1"))
    await shows(page, review_step="Ana played row 0, column 1.")


async def test_a_new_game_closes_the_review(against_ana):
    ana, page = await against_ana()
    await ana.do("move", row=0, col=0)
    await ana.do("resign")
    await click(button(page, "Rematch"))
    await click(button(page, "Review"))
    await shows(page, review_title="Ana (X) × Rui (O)")
    await ana.do("rematch")
    await expect(page.locator("#review")).to_be_hidden()
    await move(page, 1, 1)


async def test_nothing_of_one_room_shows_in_the_next(against_ana):
    ana, page = await against_ana(size=4)
    await ana.do("chat", text="from the first room")
    await shows(page, lines="from the first room")
    await go_home(page)
    await ana.until(lambda state: not state["players"][1]["online"])
    await give_name(page, "Eva")
    await click(button(page, "Play the computer"))
    await move(page, 2, 2)
    await expect(page.get_by_role("gridcell")).to_have_count(9)
    await expect(page.locator("#lines")).to_be_empty()
