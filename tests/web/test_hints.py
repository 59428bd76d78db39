"""A hint: its reason, and its staying in view."""

import pytest
from playwright.async_api import expect

from tests.web.pages import IN_BROWSER, button, cell, click, home_of, move, phone, shows

pytestmark = IN_BROWSER
TOKEN = "f" * 24


@pytest.fixture
def playing_on(server, connect, visit):
    """The browser takes over a seat against the computer, after some moves."""

    async def take_over(moves, **device):
        wire = await connect(server)
        await wire.do("create", bot="easy", token=TOKEN, moves=moves)
        page = await visit(f"{home_of(server)}r/{wire.room}#{TOKEN}", **device)
        await click(page.locator("#own-seats button"))
        await shows(page, status="Your turn.")
        return page

    return take_over


async def test_a_hint_gives_its_reason_and_outlasts_a_reload_but_not_a_move(playing_on):
    page = await playing_on("00 11 01")
    await click(button(page, "Hint"))
    for _ in range(2):
        await shows(page, notice="Hint: try row 0, column 2. It blocks your opponent's line.")
        await expect(cell(page, 0, 2)).to_contain_class("suggested")
        await page.reload()
    await move(page, 0, 2)
    await page.reload()
    await shows(page, status="Your turn.")
    await expect(page.locator(".suggested")).to_have_count(0)


async def test_a_hint_is_scrolled_into_view(playing_on):
    page = await playing_on("00 10 01 11", **phone(320, 400))
    await button(page, "Hint").evaluate("hint => hint.scrollIntoView({ block: 'center' })")
    await click(button(page, "Hint"))
    await shows(page, notice="row 0, column 2. It wins the game.")
    bar, hinted = await page.locator("#bar").bounding_box(), await cell(page, 0, 2).bounding_box()
    assert hinted["y"] >= bar["y"] + bar["height"]
    await expect(cell(page, 0, 2)).to_be_in_viewport(ratio=1)
