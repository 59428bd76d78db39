"""No tap or key that was meant for one thing acts on another, and a phone keeps the game in view.

Time stands still between the two halves of a double tap, so a slow machine cannot part them.
"""

import pytest
from playwright.async_api import expect

from tests.web.pages import (
    IN_BROWSER,
    button,
    cell,
    centre,
    give_name,
    home_of,
    move,
    phone,
    say,
    settle,
    shows,
    stop_time,
)

pytestmark = IN_BROWSER
PHONE = phone(375, 553)


async def tap_and_stop_time(page, control):
    await control.scroll_into_view_if_needed()
    await settle(page)
    await stop_time(page)
    await page.touchscreen.tap(*await centre(control))


async def stray_tap(page, control):
    """Tap where a control has just appeared, wherever the layout has put it."""
    await expect(control).to_be_visible()
    await control.evaluate("control => control.scrollIntoView({ block: 'nearest' })")
    await page.touchscreen.tap(*await centre(control))
    await page.clock.resume()
    await settle(page)


async def marks(page):
    """Count the marks, once a chat line has shown that no move is on its way."""
    await say(page, "done")
    await shows(page, lines="done")
    return await page.locator("#board .cell:not([data-mark=''])").count()


@pytest.mark.parametrize("size", [(375, 553), (320, 568)], ids=str)
async def test_a_message_covers_nothing_and_moves_nothing(against_ana, size):
    ana, page = await against_ana(device=phone(*size))
    await ana.do("move", row=0, col=0)
    await shows(page, status="Your turn.")
    board = await page.locator("#board").bounding_box()
    await ana.do("chat", text="good luck, and may the better player win " * 5)
    await shows(page, notice="Ana: good luck")
    assert await page.locator("#board").bounding_box() == board
    assert board["y"] + board["height"] <= size[1]

    await settle(page)
    await page.touchscreen.tap(*await centre(page.locator("#notice")))
    assert await marks(page) == 1
    await expect(page.get_by_role("dialog")).to_be_hidden()


async def test_a_double_tap_on_keep_playing_plays_no_move(against_ana):
    ana, page = await against_ana(device=PHONE)
    await ana.do("move", row=0, col=0)
    await button(page, "Resign").tap()
    await tap_and_stop_time(page, button(page, "Keep playing"))
    await expect(page.get_by_role("dialog")).to_be_hidden()
    await stray_tap(page, cell(page, 1, 1))
    assert await marks(page) == 1


async def test_a_double_tap_on_resign_does_not_confirm_it(against_ana):
    _, page = await against_ana(device=PHONE)
    await tap_and_stop_time(page, button(page, "Resign"))
    await stray_tap(page, button(page, "Give up"))
    await button(page, "Keep playing").tap()


async def test_a_double_tap_on_start_plays_no_move_and_the_game_opens_at_its_top(server, visit):
    page = await visit(home_of(server), **PHONE)
    await page.locator("#create summary").tap()
    await tap_and_stop_time(page, button(page, "Play the computer"))
    await shows(page, status="Your turn.")
    assert await page.evaluate("scrollY") == 0
    await stray_tap(page, cell(page, 1, 1))
    assert await marks(page) == 0
    await move(page, 1, 1)


async def test_a_double_tap_on_quick_match_does_not_cancel_it(server, connect, visit):
    page = await visit(home_of(server), **PHONE)
    await give_name(page, "Rui")
    await tap_and_stop_time(page, button(page, "Quick match"))
    await stray_tap(page, button(page, "Leave"))
    await (await connect(server)).do("quick", name="Eva")
    await shows(page, players="Eva")


async def test_a_double_tap_on_a_new_button_selects_no_text(server, visit):
    page = await visit(home_of(server), **PHONE)
    await tap_and_stop_time(page, button(page, "Quick match"))
    await page.mouse.dblclick(*await centre(button(page, "Cancel")))
    assert await page.evaluate("getSelection().toString()") == ""


async def test_a_double_tap_on_a_rematch_does_not_open_resign(against_ana):
    ana, page = await against_ana(device=PHONE)
    await ana.do("resign")
    await ana.do("rematch")
    await tap_and_stop_time(page, button(page, "Accept the rematch"))
    await stray_tap(page, button(page, "Resign"))
    await expect(page.get_by_role("dialog")).to_be_hidden()


async def test_a_tap_for_resign_does_not_leave_a_game_that_has_just_ended(against_ana):
    ana, page = await against_ana(device=PHONE)
    await settle(page)
    await stop_time(page)
    await ana.do("leave")
    await shows(page, status="You win!")
    await stray_tap(page, button(page, "Leave"))
    await marks(page)


async def test_a_quick_answer_to_a_move_is_not_held_back(against_ana):
    ana, page = await against_ana(device=PHONE, clock=30)
    await settle(page)
    await stop_time(page)
    await ana.do("move", row=0, col=0)
    await shows(page, status="Your turn.")
    await page.touchscreen.tap(*await centre(cell(page, 1, 1)))
    assert (await ana.until(ply=2))["last"] == [1, 1]


async def test_enter_held_or_pressed_twice_on_a_taken_cell_does_not_play_the_suggestion(
    against_ana,
):
    ana, page = await against_ana()
    await ana.do("move", row=1, col=1)
    await shows(page, status="Your turn.")
    await settle(page)
    await stop_time(page)
    await page.keyboard.press("Enter")
    await expect(cell(page, 0, 1)).to_be_focused()
    await page.keyboard.down("Enter")
    await page.clock.resume()
    await settle(page)
    await page.keyboard.down("Enter")  # With no `up` between, this is a repeat.
    await page.keyboard.up("Enter")
    assert await marks(page) == 1


async def test_while_chatting_the_turn_the_clock_and_the_result_stay_in_view(against_ana):
    ana, page = await against_ana(device=phone(375, 553), clock=60)
    await ana.do("chat", text="one")
    await ana.do("chat", text="two")
    unread = button(page, "Unread messages: 2")
    await page.clock.run_for(7000)
    await unread.tap()
    await expect(page.locator("#lines")).to_be_in_viewport()
    await expect(page.locator("#unread")).to_be_hidden()

    await page.set_viewport_size({"width": 375, "height": 300})  # The keyboard is open.
    await page.locator("#say").evaluate("form => form.scrollIntoView({ block: 'end' })")
    await say(page, "three")
    await ana.do("move", row=0, col=0)
    await shows(page, status="Your turn.")
    for part in ("#status", "#clock", "#message"):
        await expect(page.locator(part)).to_be_in_viewport(ratio=0.9)
    await ana.do("resign")
    await shows(page, status="You win!")
    await expect(page.locator("#status")).to_be_in_viewport(ratio=0.9)


async def test_a_double_tap_with_a_wide_finger_does_not_choose_the_next_cell(against_ana):
    ana, page = await against_ana(size=9, device=phone(320, 568))
    await ana.do("move", row=0, col=0)
    await shows(page, status="Your turn.")
    await settle(page)
    await stop_time(page)
    x, y = await centre(cell(page, 4, 4))
    finger = {"x": x + 6, "y": y, "radiusX": 20, "radiusY": 20}
    browser = await page.context.new_cdp_session(page)
    for _ in range(2):
        await browser.send(
            "Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]}
        )
        await browser.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        await shows(page, guide="Tap it again to play.")
    await page.clock.resume()
    assert await marks(page) == 1
    await expect(page.locator(".chosen")).to_have_accessible_name("Row 4, column 4: empty")
