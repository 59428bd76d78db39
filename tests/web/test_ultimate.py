"""Ultimate, draws and learning, on the page."""

import re

from playwright.async_api import expect

from tests.support.games import DEAD_4X4, cells
from tests.web.pages import (
    IN_BROWSER,
    button,
    cell,
    centre,
    click,
    home_of,
    move,
    phone,
    read_rules,
    settle,
    shows,
    stop_time,
)

pytestmark = IN_BROWSER


async def test_a_thumb_chooses_first_and_only_a_later_tap_plays(against_ana):
    ana, page = await against_ana(variant="ultimate", device=phone(320, 568))
    await ana.do("move", row=0, col=2)
    await shows(page, guide="Play in the top right board.")
    await expect(cell(page, 1, 7)).to_have_accessible_name(re.compile("playable. It sends them"))
    await settle(page)  # Or Playwright scrolls the page, in search of a way to tap.
    await cell(page, 8, 8).tap()
    await shows(page, notice="sends you to the top right board; try row 2, column 8.")

    await settle(page)
    await stop_time(page)
    for _ in range(2):
        await page.touchscreen.tap(*await centre(cell(page, 0, 6)))
    await shows(page, guide="Tap it again to play. It sends them to the top left board.")
    await cell(page, 1, 7).tap()
    await expect(page.locator(".small-boards > :nth-child(5)")).to_have_class("next")
    await page.clock.resume()
    await cell(page, 1, 7).tap()
    assert (await ana.until(ply=2))["last"] == [1, 7]


async def test_a_game_by_name_with_a_hint_an_undo_a_review_and_another_level(server, visit):
    page = await visit(home_of(server))
    await page.get_by_role("radio", name="Ultimate").check()
    await click(button(page, "Play the computer"))
    await read_rules(page)
    await move(page, 4, 4)
    await shows(page, status="Your turn.")
    await click(button(page, "Hint"))
    await shows(page, notice="Hint: try row")
    await expect(page.locator("#board .suggested")).to_have_accessible_name(re.compile("playable"))
    await button(page, "Undo").dblclick(delay=100)
    await shows(page, notice="Move taken back.", facts="practice")
    await move(page, 0, 0)
    await click(button(page, "Resign"))
    await click(button(page.get_by_role("dialog"), "Give up"))

    await click(button(page, "Review"))
    await shows(page, review_summary="No move decided this game.")
    await page.keyboard.press("Home")
    await click(button(page, "Next"))
    await shows(page, review_step="Estimate: ")
    await page.keyboard.press("Escape")
    await click(button(page, "Another game"))
    await page.locator("#next-rules").select_option("6×6, 4 in a row")
    await page.locator("#next-level").select_option("medium")
    await click(button(page, "Start a game"))
    await shows(page, players="Medium bot")
    await expect(page.locator("#board .cell")).to_have_count(36)


async def test_a_draw_a_proposal_and_a_dead_game(against_ana):
    ana, page = await against_ana(size=4)
    for ply, (row, col) in enumerate(cells(DEAD_4X4)):
        await (move(page, row, col) if ply % 2 else ana.do("move", row=row, col=col))
    await shows(page, offer="Nobody can complete a line any more.")
    await click(button(page, "End in a draw"))
    await shows(page, status="It is a draw: no line was left.")

    await ana.do("rematch", variant="ultimate")
    await shows(page, offer="Ana proposes Ultimate.")
    await click(button(page, "Accept the rematch"))
    await read_rules(page)
    await click(button(page, "Offer a draw"))
    await click(button(page.get_by_role("dialog"), "Offer it"))
    await ana.until(lambda state: state["players"][1].get("draw"))
    await ana.do("draw")
    await shows(page, status="It is a draw, by agreement.")


async def test_ultimate_has_its_own_quick_match_and_ratings(server, connect, visit):
    eva, page = await connect(server), await visit(home_of(server))
    await eva.do("quick", variant="ultimate", secret="e" * 22, name="Eva")
    await click(button(page, "Quick Ultimate"))
    await page.locator("#rated-name").fill("Rui")
    await click(button(page, "Find an opponent"))
    await read_rules(page)
    has_first = (await eva.until(status="playing"))["players"][0]["mark"] == "X"
    for ply, (row, col) in enumerate([(4, 4), (3, 3)]):
        await (eva.do("move", row=row, col=col) if has_first != ply % 2 else move(page, row, col))
    await eva.do("resign")
    await shows(page, remark="Your rating is 1516 (+16), rank 1.")
    await click(button(page, "Leave"))
    await shows(page, ultimate_top="Eva")
    await expect(page.locator("#top")).to_be_hidden()


async def test_9x9_takes_two_taps_too_and_an_offer_is_answered_without_scrolling(against_ana):
    ana, page = await against_ana(size=9, device=phone(320, 568))
    await ana.do("move", row=0, col=0)
    await shows(page, status="Your turn.")
    await cell(page, 3, 3).tap()
    await shows(page, guide="Tap it again to play.")
    await ana.do("draw")
    await shows(page, guide="Tap it again", offer="Ana offers a draw. A move declines it.")
    await expect(button(page, "Accept the draw")).to_be_in_viewport(ratio=1)
    await button(page, "Accept the draw").tap()
    await button(page.get_by_role("dialog"), "Draw").tap()
    assert (await ana.until(status="over"))["ply"] == 1
    await ana.do("rematch")
    await page.evaluate("scrollTo(0, 300)")
    await button(page, "Accept the rematch").tap()
    await page.wait_for_function("() => scrollY === 0")
