"""What the home screen leads with: a game at once, and the people who are playing."""

import pytest
from playwright.async_api import expect

from tests.support.wire import play
from tests.web.pages import (
    GUARD_MS,
    IN_BROWSER,
    POLL_MS,
    button,
    cell,
    centre,
    click,
    go_home,
    home_of,
    move,
    open_options,
    phone,
    rows,
    shows,
    stop_time,
)

pytestmark = IN_BROWSER
LIVE_POLL_MS = 1500
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def public_game(server, connect):
    async def start(names=("Ana", "Rui"), **rules):
        first, second = await connect(server), await connect(server)
        await first.do("create", name=names[0], public=True, **rules)
        await second.do("join", name=names[1], room=first.room)
        return first, second

    return start


def live_marks(page):
    return page.locator("#live-board .cell:not([data-mark=''])")


@pytest.mark.parametrize("locale", ["en-US", "pt-BR"])
@pytest.mark.parametrize("size", [(320, 568), (390, 664), (667, 331)], ids=str)
async def test_a_newcomer_moves_in_two_taps_without_scrolling(
    server, public_game, visit, size, locale
):
    await public_game()
    page = await visit(home_of(server), **phone(*size), locale=locale)
    await expect(page.locator("#to-live")).to_be_visible()
    for target in ("#play-computer", "#board [data-row='1'][data-col='1']"):
        await expect(page.locator(target)).to_be_in_viewport(ratio=1)
        await page.clock.run_for(GUARD_MS)
        await page.touchscreen.tap(*await centre(page.locator(target)))
    await expect(page.locator(target)).to_have_attribute("data-mark", "X")


async def test_own_games_come_before_the_tiles_and_are_not_the_live_board(server, connect, visit):
    page = await visit(home_of(server))
    await open_options(page)
    await page.get_by_label("List it in the public rooms").check()
    await shows(page, chosen="3×3, 3 in a row, public")
    await click(button(page, "Play a friend"))
    await shows(page, status="Waiting for an opponent")
    await (await connect(server)).do("join", name="Eva", room=page.url[-6:])
    await move(page, 0, 0)
    await go_home(page)
    await shows(page, seats="Eva", rooms="Return")
    assert (await centre(page.locator("#seats")))[1] < (await centre(page.locator("#tiles")))[1]
    await expect(page.locator("#live-game")).to_be_hidden()


async def test_the_live_board_follows_its_game_and_leads_to_watching_it(server, public_game, visit):
    ana, rui = await public_game((MARKUP, "Rui"))
    page = await visit(home_of(server), **phone(390, 664))
    await shows(page, live_board=MARKUP, to_live="1 live")
    await public_game(("Eva", "Ivo"))
    await page.clock.run_for(POLL_MS)
    await shows(page, rooms="Eva × Ivo")
    await play(ana, rui, [(0, 0), (1, 1)])
    await page.clock.run_for(LIVE_POLL_MS)
    await expect(live_marks(page)).to_have_count(2)

    await click(button(page, "2 live"))
    await expect(page.locator("#live-game")).to_be_in_viewport(ratio=1)
    await page.clock.run_for(GUARD_MS)
    await page.touchscreen.tap(*await centre(page.locator("#live-board")))
    await expect(cell(page, 1, 1)).to_have_accessible_name("Row 1, column 1: O, last move")
    assert page.url.endswith(f"{ana.room}?watch")
    await expect(page.locator("#to-live")).to_be_hidden()
    await page.go_back()
    await shows(page, live_game="Playing now")


async def test_the_live_board_shows_the_result_and_then_another_game(server, public_game, visit):
    eva, _ = await public_game(("Eva", "Ivo"), size=6)
    ana, _ = await public_game()
    page = await visit(home_of(server))
    await shows(page, live_board="Ana")
    await stop_time(page)
    await ana.do("resign")
    await page.clock.run_for(LIVE_POLL_MS)
    await shows(page, live_status="Rui wins.")
    await page.clock.resume()
    await page.clock.run_for(POLL_MS)
    await expect(page.locator("#live-board .cell")).to_have_count(36)
    await eva.do("resign")
    await page.clock.run_for(POLL_MS)
    await expect(page.locator("#live-game")).to_be_hidden()


async def test_what_is_live_goes_in_an_outage_and_comes_back(
    server, proxy, connect, public_game, visit
):
    await public_game()
    await (await connect(server)).do("organise", time=120, minutes=30, public=True)
    page = await visit(proxy.home)
    await shows(page, live_board="Ana", tournaments="30 min")
    proxy.go_down()
    for part in ("#live-game", "#to-live", "#tournaments"):
        await expect(page.locator(part)).to_be_hidden()
    proxy.is_down = False
    await page.clock.run_for(POLL_MS)
    await shows(page, live_board="Ana", tournaments="30 min")


async def test_a_tournament_is_listed_only_if_its_organiser_asks(server, visit):
    organiser = await visit(home_of(server), viewport={"width": 1280, "height": 720})
    for minutes in ("10", "20"):
        await click(button(organiser, "Run a tournament"))
        await organiser.get_by_label("Minutes").fill(minutes)
        if minutes == "20":
            await organiser.get_by_label("List it publicly").check()
        await click(button(organiser, "Open it"))
        await shows(organiser, projector_facts=f"for {minutes} min")
        await go_home(organiser)

    guest = await visit(home_of(server))
    await expect(rows(guest, "tournaments")).to_contain_text(["0 players · 20 min, not started"])
    await expect(rows(guest, "tournaments")).to_have_count(1)
    await click(button(guest, "Join: Ultimate, 2 min + 2 s"))
    await expect(button(guest, "Enter the tournament")).to_be_visible()
