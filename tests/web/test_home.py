"""The home screen: its ways into a game, and its lists."""

import re

from playwright.async_api import expect

from tests.web.pages import (
    IN_BROWSER,
    POLL_MS,
    button,
    choose_level,
    click,
    give_name,
    go_home,
    home_of,
    move,
    open_options,
    phone,
    rows,
    settle,
    shows,
    stored,
    take_seat,
)
from velha_game.values import LEVELS

pytestmark = IN_BROWSER


async def test_quick_match_asks_for_a_name_shows_no_code_and_ends_with_the_rating(
    server, connect, visit
):
    page, eva = await visit(home_of(server)), await connect(server)
    await expect(page.locator("#create").get_by_text("Quick match")).to_have_count(0)
    await click(button(page, "Quick match"))
    await page.get_by_role("dialog").get_by_label("Your name").fill("Rui")
    await page.keyboard.press("Enter")
    await shows(page, status="Waiting for an opponent", players="Rui")
    assert page.url[-6:] not in await page.locator("body").inner_text()

    await eva.do("quick", name="Eva", secret="e" * 22)
    await move(page, 0, 0)
    await shows(page, facts="rated")
    await eva.do("move", row=1, col=1)
    await eva.do("resign")
    await shows(page, status="You win!", remark="Your rating is 1516 (+16), rank 1.")
    await go_home(page)
    await shows(page, history="won (+16)", top="you")


async def test_a_quick_match_that_ends_before_both_have_moved_says_it_is_not_rated(
    server, connect, visit
):
    page, eva = await visit(home_of(server)), await connect(server)
    await eva.do("quick", name="Eva", secret="e" * 22)
    await give_name(page, "Rui")
    await click(button(page, "Quick match"))
    await eva.until(status="playing")
    await eva.do("resign")
    await shows(page, remark="Not rated")


async def test_a_rating_outside_the_top_five_shows_and_lists_grow(server, rated_game, visit):
    page = await visit(home_of(server))
    for number in range(6):
        await rated_game(str(number) * 22, await stored(page, "secret"), (f"Eva {number}", "Rui"))
    await page.reload()
    await shows(page, own_rating=re.compile(r"Your rating is 14\d\d, rank 7\."))
    await shows(page, history=re.compile(r"lost \(-\d+\) · \w+ \d+, \d{4}"))

    for list_id, more, total in [("history", "More games", 6), ("top", "More players", 7)]:
        await expect(rows(page, list_id)).to_have_count(5)
        await click(button(page, more))
        await expect(rows(page, list_id)).to_have_count(total)
        await expect(button(page, more)).to_be_hidden()
        await expect(rows(page, list_id).nth(5)).to_be_focused()


async def test_rows_stay_under_the_pointer_and_keep_the_focus(server, connect, visit):
    ana, eva, ivo = [await connect(server) for _ in range(3)]
    await ana.do("create", name="Ana", public=True)
    await eva.do("create", name="Eva", public=True)
    page = await visit(home_of(server))
    join_ana = button(page, "Join: Ana")
    await join_ana.hover()
    await join_ana.focus()
    place = await join_ana.bounding_box()

    await eva.do("leave")
    await ivo.do("create", name="Ivo", public=True)
    await page.clock.run_for(POLL_MS)
    await expect(button(page, "Join: Eva")).to_be_disabled()
    assert await join_ana.bounding_box() == place

    await page.mouse.move(0, 0)
    await page.clock.run_for(POLL_MS)
    await expect(rows(page, "rooms").locator("bdi")).to_have_text(["Ivo", "Ana"])
    await expect(join_ana).to_be_focused()
    await settle(page)
    await page.keyboard.press("Enter")
    await take_seat(page, "Rui")
    await ana.until(status="playing")


async def test_open_games_follow_the_room_until_it_ends(server, connect, visit):
    page, eva = await visit(home_of(server), **phone(360, 740)), await connect(server)
    await give_name(page, "Rui")
    await button(page, "Play a friend").tap()
    await shows(page, status="Waiting for an opponent")
    code = page.url[-6:]
    await page.go_back()
    await shows(page, seats=f"{code} · Waiting for an opponent")

    await eva.do("join", name="Eva", room=code)
    await page.clock.run_for(POLL_MS)
    await shows(page, seats=re.compile(r"Rui × Eva.*Your turn\.", re.S))
    await eva.do("resign")
    await page.clock.run_for(POLL_MS)
    await shows(page, history="won")
    await expect(page.get_by_text("Your open games")).to_be_hidden()


async def test_the_form_says_what_another_board_changes(server, visit):
    page = await visit(home_of(server))
    await choose_level(page, 8)
    await shows(page, level_name="Level 8 (perfect)")
    await open_options(page)
    board = page.get_by_role("combobox", name="Board")
    await board.select_option("7")
    await page.get_by_label("In a row to win").select_option("7")
    await board.select_option("6")
    await shows(page, adjusted="That many in a row do not fit", chosen="6×6, 4 in a row")
    await board.select_option("9")
    await choose_level(page, 8)
    await page.get_by_label("Diagonals").select_option("main")
    await shows(page, level_name="Level 8 (hard)", chosen="9×9, 5 in a row, main diagonal only")
    await click(button(page, "Play the computer"))
    await move(page, 8, 8)
    await shows(page, facts="9×9, 5 in a row, main diagonal only", news="Hard bot played")


async def test_in_portuguese_the_servers_own_names_are_translated(server, visit):
    page = await visit(home_of(server), locale="pt-BR")
    await choose_level(page, LEVELS.index("medium") + 1)
    await click(button(page, "Contra o computador"))
    await shows(page, players=re.compile("Jogador 1.*Robô médio", re.S))
    await go_home(page)
    await shows(page, seats="Jogador 1 × Robô médio")
    await click(page.get_by_role("button", name="Voltar"))
    await click(button(page, "Sair"))
    await click(button(page.get_by_role("dialog"), "Desistir"))
    await shows(page, history="Jogador 1 × Robô médio")

    await click(button(page, "English"))
    await shows(page, history="Player 1 × Medium bot")
    await page.reload()
    await expect(button(page, "Play a friend")).to_be_visible()


async def test_a_loss_that_was_taken_back_is_listed_as_practice(server, visit):
    page = await visit(home_of(server))
    await choose_level(page, 8)
    await click(button(page, "Play the computer"))
    for row, col in [(0, 0), (0, 1), (1, 0)]:  # Each has only one good reply.
        await move(page, row, col)
    await shows(page, status="You lose.")
    await click(button(page, "Undo"))
    await shows(page, facts="practice")
    await expect(page.locator(".wins")).to_have_text(["0", "0"])
    await page.goto(home_of(server))
    await expect(rows(page, "history")).to_contain_text(["practice"])
