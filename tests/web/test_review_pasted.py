"""A game that is pasted as a line of text."""

import pytest
from playwright.async_api import expect

from tests.web.pages import IN_BROWSER, button, click, home_of, shows

pytestmark = IN_BROWSER


@pytest.fixture
def paste(server, visit):
    async def open_dialog():
        page = await visit(home_of(server))
        await click(button(page, "Review a game"))
        return page

    return open_dialog


async def submit(page, game, text):
    await page.locator("#pasted-rules").select_option(game)
    await page.locator("#pasted-moves").fill(text)
    await click(button(page.locator("#paste"), "Review"))


async def test_an_untidy_game_is_reviewed_at_a_tidy_address(server, paste):
    page = await paste()
    await submit(page, "3×3, 3 in a row", "1. 0 0, 1 0\n2. 01, 11\n3. 02")
    await shows(page, review_summary="Move 2 decided the game.")
    await expect(page).to_have_url(f"{home_of(server)}?size=3&line=3&moves=00+10+01+11+02&move=2")
    await page.go_back()
    await expect(page.get_by_role("dialog")).to_have_count(0)
    await page.go_forward()
    await shows(page, review_step="Move 2:")


async def test_a_wrong_move_is_named_and_the_text_stays_to_be_mended(paste):
    page = await paste()
    for game, text, why in [
        ("3×3, 3 in a row", ", ", "There are no moves in that."),
        ("3×3, 3 in a row", "11 <b>", "Move 2, <b>, is not a row and a column, such as 12."),
        ("3×3, 3 in a row", "11 44", "Move 2, 44, is off the board."),
        ("3×3, 3 in a row", "00 10 01 11 02 22", "Move 6, 22, comes after the end of the game."),
        ("Ultimate", "44 00", "Move 2, 00, is not in a board that may be played."),
        ("Ultimate", "4" * 100_000, "That cannot be read as a game."),
    ]:
        await submit(page, game, text)
        await shows(page, not_pasted=why)
        await expect(page.locator("#pasted-moves")).to_have_value(text)
    await click(button(page, "Cancel"))
    await expect(page.get_by_role("dialog")).to_have_count(0)
