"""Names as people type and paste them, and the tiles that name a game."""

import pytest
from playwright.async_api import expect

from tests.web.pages import IN_BROWSER, button, click, give_name, home_of, open_options, shows

pytestmark = IN_BROWSER


async def test_a_name_that_is_pasted_with_direction_marks_is_taken(server, visit):
    page = await visit(home_of(server))
    await give_name(page, "\u3164")
    await click(button(page, "Play a friend"))
    await shows(page, notice="That name has nothing in it that shows.")
    await give_name(page, "\u202a\u2068Rui\u2069\u202c\u200e")
    await click(button(page, "Play a friend"))
    await expect(page.locator(".player .name")).to_have_text("Rui")


async def test_a_right_to_left_name_leaves_its_rank_in_front(server, rated_game, visit):
    await rated_game("e" * 22, "i" * 22, names=("مريم", "Ivo"))
    page = await visit(home_of(server))
    await shows(page, top="مريم")
    is_rank_first = """title => {
        const text = title.firstChild;
        const left = index => {
            const range = new Range();
            range.setStart(text, index);
            range.setEnd(text, index + 1);
            return range.getBoundingClientRect().left;
        };
        return left(0) < left(text.data.indexOf("م"));
    }"""
    assert await page.locator("#top bdi").first.evaluate(is_rank_first)


async def test_a_name_that_is_changed_in_one_tab_shows_in_another(server, visit):
    first, second = await visit(home_of(server)), await visit(home_of(server))
    await give_name(second, "Rui")
    await expect(first.get_by_role("textbox", name="Your name")).to_have_value("Rui")


async def test_the_ratings_take_no_empty_name(server, visit):
    page = await visit(home_of(server))
    await click(button(page, "Quick match"))
    await page.locator("#rated-name").fill("  ")
    await click(button(page, "Find an opponent"))
    await page.locator("#rated-name").fill("Rui")
    await click(button(page, "Find an opponent"))
    await shows(page, players="Rui")


@pytest.mark.parametrize(
    ("tile", "game"), [("Five in a row", "9×9, 5 in a row ·"), ("Classic", "3×3, 3 in a row ·")]
)
async def test_a_tile_starts_the_game_that_it_names(server, visit, tile, game):
    page = await visit(home_of(server))
    await page.get_by_role("radio", name="Five in a row").check()
    await open_options(page)
    await page.get_by_label("In a row to win").select_option("4")
    await page.get_by_label("Diagonals").select_option("main")
    await expect(page.locator("[name=game]:checked")).to_have_count(0)
    await page.get_by_role("radio", name=tile).check()
    await click(button(page, "Play a friend"))
    await shows(page, facts=game)
