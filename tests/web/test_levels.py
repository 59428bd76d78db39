"""The computer's levels: choosing one, earning the next, and being remembered."""

import pytest
from playwright.async_api import expect

from tests.web.pages import (
    IN_BROWSER,
    button,
    choose_level,
    click,
    go_home,
    home_of,
    move,
    shows,
    store,
    stored,
)
from velha_game.values import LEVELS
from velha_server.hub.computer import Computer

pytestmark = IN_BROWSER


@pytest.fixture
def feeble_computer(monkeypatch):
    """At every level it takes the first free cell, so the bottom row wins."""

    async def first_free(self, level, game, clock, asker):
        return game.legal_moves[0], 0

    monkeypatch.setattr(Computer, "move", first_free)


async def win(page):
    for col in range(3):
        await move(page, 2, col)
    await shows(page, status="You win!")


async def test_the_page_numbers_the_levels_as_the_server_does(server, visit):
    page = await visit(home_of(server))
    assert await page.evaluate("import('/static/levels.js').then((m) => m.LEVELS)") == list(LEVELS)


async def test_a_win_offers_the_next_level_which_is_remembered_for_that_game(
    feeble_computer, server, visit
):
    page = await visit(home_of(server))
    await shows(page, level_name="Level 1 (easy)")
    await click(button(page, "Play the computer"))
    await win(page)
    await expect(page.locator("#room .actions .primary:visible")).to_have_text(["Play level 2"])
    await expect(button(page, "Rematch")).to_be_visible()
    home = await visit(home_of(server))
    await shows(home, level_name="Level 2", tiles="Level 2")
    await home.get_by_role("radio", name="Four in a row").check()
    await shows(home, level_name="Level 1")

    await page.reload()
    await click(button(page, "Play level 2"))
    await shows(page, players="Level 2 bot")
    await click(button(page, "Resign"))
    await click(button(page, "Give up"))
    await expect(page.locator("#room .actions .primary:visible")).to_have_text(["Rematch"])
    await click(button(page, "Português"))
    await shows(page, players="Robô nível 2")
    await go_home(page)
    await shows(page, level_name="Nível 2")


@pytest.mark.parametrize(("level", "takes_back"), [(3, True), (8, False)])
async def test_practice_and_the_top_level_lead_no_further(
    feeble_computer, server, visit, level, takes_back
):
    page = await visit(home_of(server))
    await choose_level(page, level)
    await page.keyboard.press("Enter")
    if takes_back:
        await move(page, 1, 1)
        await shows(page, status="Your turn.")
        await click(button(page, "Undo"))
        await shows(page, facts="practice")
    await win(page)
    await expect(page.locator("#room .actions .primary:visible")).to_have_text(["Rematch"])
    await go_home(page)
    await shows(page, level_name=f"Level {level}")


async def test_another_game_starts_from_its_own_level(server, visit):
    page = await visit(home_of(server))
    await store(page, levels={"6/4": 6})
    await choose_level(page, 8)
    await click(button(page, "Play the computer"))
    await click(button(page, "Resign"))
    await click(button(page, "Give up"))
    await click(button(page, "Another game"))
    await expect(page.locator("#next-level option")).to_have_count(8)
    await expect(page.locator("#next-level :checked")).to_have_text("Level 8 (perfect)")
    await page.locator("#next-rules").select_option("6×6, 4 in a row")
    await expect(page.locator("#next-level :checked")).to_have_text("Level 6")
    await page.locator("#next-level").select_option("3")
    await click(button(page, "Start a game"))
    await shows(page, players="Level 3 bot")
    assert await stored(page, "levels") == {"3/3": 8, "6/4": 3}


@pytest.mark.parametrize("levels", [{"3/3": 9}, {"3/3": "2"}, 7])
async def test_a_stored_level_that_makes_no_sense_is_level_1(server, visit, levels):
    page = await visit(home_of(server))
    await store(page, levels=levels)
    await page.reload()
    await shows(page, level_name="Level 1")
