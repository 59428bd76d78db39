"""What the page says and shows when a visitor strays from the usual way."""

import pytest
from playwright.async_api import expect

from tests.support.clock import pass_time
from tests.support.wire import X_WINS
from tests.web.pages import (
    IN_BROWSER,
    POLL_MS,
    button,
    cell,
    centre,
    click,
    give_name,
    go_home,
    home_of,
    move,
    open_options,
    phone,
    read_rules,
    rows,
    settle,
    shows,
    stop_time,
    stored,
)
from velha_protocol.proofs import digest
from velha_server.admin import commands
from velha_server.store import edits

pytestmark = IN_BROWSER


@pytest.fixture
def lost_game(against_ana):
    async def lose():
        ana, page = await against_ana()
        for ply, (row, col) in enumerate(X_WINS):
            await (move(page, row, col) if ply % 2 else ana.do("move", row=row, col=col))
        await shows(page, status="You lose.")
        return ana, page

    return lose


async def test_a_player_who_was_banned_while_away_is_told_at_home(server, against_ana):
    ana, page = await against_ana()
    await ana.do("move", row=0, col=0)
    await go_home(page)
    await shows(page, seats="Your turn.")
    await commands.ban(server.node.store, digest(await stored(page, "secret")), None, None, False)
    await server.moderator.check()
    await page.clock.run_for(POLL_MS)
    await shows(page, seats="The host has banned you")
    await ana.do("resign")
    while (await stored(page, "seats"))[0]["isUnfinished"]:
        await page.clock.run_for(POLL_MS)
    await page.reload()
    await shows(page, no_rooms="None right now.")
    await expect(rows(page, "seats")).to_have_count(0)


async def test_home_tells_of_a_running_clock_an_offer_and_a_loss_on_time(server, against_ana):
    ana, page = await against_ana(clock=600, size=4)
    await ana.do("move", row=0, col=0)
    await ana.do("draw")
    await go_home(page)
    await shows(page, seats="Your turn. The clock is running. Ana offers a draw.")
    await pass_time(server, 700)
    await ana.until(status="over")
    await page.clock.run_for(POLL_MS)
    await shows(page, notice="Ana × Rui: You lose: you ran out of time.")


async def test_a_waiting_move_that_is_left_behind_is_reported(proxy, against_ana):
    ana, page = await against_ana(proxy.home)
    await ana.do("move", row=0, col=0)
    await shows(page, status="Your turn.")
    proxy.is_down = True
    proxy.cut()
    await shows(page, trouble="Connection lost")
    await click(cell(page, 1, 1))
    await go_home(page)
    proxy.is_down = False
    await shows(page, seats="Your turn.", notice="Your waiting move was not sent.")


async def test_a_renamed_player_is_told(server, visit):
    page = await visit(home_of(server))
    await edits.rename(server.node.store, digest(await stored(page, "secret")), "Eva")
    await server.moderator.check()
    await give_name(page, "Troll")
    await click(button(page, "Play a friend"))
    await shows(page, notice="The server's host has named you Eva.")


async def test_back_from_a_waiting_room_says_what_became_of_it(server, visit):
    page = await visit(home_of(server))
    await give_name(page, "Rui")
    await click(button(page, "Quick match"))
    await shows(page, status="Waiting for an opponent")
    await page.go_back()
    await open_options(page)
    await page.get_by_label("List it in the public rooms").check()
    await click(button(page, "Play a friend"))
    await shows(page, status="Waiting for an opponent")
    await page.go_back()
    await shows(page, seats="Not in the public rooms until you return.")
    await expect(rows(page, "seats")).to_have_count(1)


async def test_ones_own_public_game_offers_a_return(against_ana):
    _, page = await against_ana(public=True)
    await go_home(page)
    await click(rows(page, "rooms").get_by_role("button", name="Return"))
    await shows(page, players="you")


async def test_a_rematch_offer_and_new_ratings_reach_home(lost_game, rated_game):
    ana, page = await lost_game()
    await go_home(page)
    await shows(page, history="lost")
    await ana.do("rematch")
    await rated_game("e" * 22, "i" * 22)
    await page.mouse.move(0, 0)
    while not await page.locator("#top").is_visible():
        await page.clock.run_for(POLL_MS)
    await shows(page, seats="Ana wants a rematch.", top="Eva")


async def test_with_the_server_down_no_list_is_called_empty(server, proxy, visit):
    page = await visit(proxy.home)
    await shows(page, no_rooms="None right now.")
    proxy.is_down = True
    proxy.cut()
    await shows(page, no_rooms="Not known while the server is out of reach.")


async def test_back_closes_the_review_and_only_then_leaves_the_room(lost_game):
    _, page = await lost_game()
    entries = await page.evaluate("history.length")
    for close in (page.go_back, lambda: page.keyboard.press("Escape"), page.go_back):
        await click(button(page, "Review"))
        await shows(page, review_title="Ana")
        await close()
        await expect(page.locator("#review")).to_be_hidden()
        await shows(page, status="You lose.")
    assert await page.evaluate("history.length") == entries + 1


async def test_mute_lasts_for_its_room_and_no_other(against_ana):
    _, page = await against_ana()
    await page.get_by_label("Mute").check()
    await page.reload()
    await shows(page, players="Ana")
    await expect(page.get_by_label("Mute")).to_be_checked()
    await go_home(page)
    await click(button(page, "Play the computer"))
    await shows(page, players="Easy bot")
    await expect(page.get_by_label("Mute")).not_to_be_checked()


async def test_a_hint_leaves_the_chosen_cell_chosen(server, visit):
    page = await visit(home_of(server), **phone(375, 667))
    await page.get_by_role("radio", name="Ultimate").check()
    await button(page, "Play the computer").tap()
    await read_rules(page)
    await cell(page, 0, 1).tap()
    await button(page, "Hint").tap()
    await shows(page, notice="Hint: try row", guide="Tap it again to play.")
    await cell(page, 0, 1).tap()
    await expect(cell(page, 0, 1)).to_have_attribute("data-mark", "X")


async def test_sideways_the_whole_board_shows_and_a_double_tap_is_one_move(against_ana):
    ana, page = await against_ana(device=phone(667, 331))
    await ana.do("move", row=0, col=0)
    await shows(page, status="Your turn.")
    for part in ("#board", "#status"):
        await expect(page.locator(part)).to_be_in_viewport(ratio=1)
    await settle(page)
    await stop_time(page)
    await page.touchscreen.tap(*await centre(cell(page, 1, 1)))
    await shows(page, status="Waiting for Ana.")
    await expect(cell(page, 1, 1)).to_have_css("pointer-events", "none")


@pytest.mark.parametrize("code", ["K7M2Q", "K7M2QO", "K7M2QXX"])
async def test_a_mistyped_link_says_so_and_offers_its_code(server, visit, code):
    page = await visit(f"{home_of(server)}r/{code}")
    await shows(page, reason="has a letter wrong or missing")
    await expect(page.locator("#other-code")).to_have_value(code)
