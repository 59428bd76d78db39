"""What the browser stores: seats across tabs, reloads and releases."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.web.pages import (
    IN_BROWSER,
    button,
    give_name,
    go_home,
    home_of,
    move,
    rows,
    shows,
    store,
    stored,
    take_seat,
)

pytestmark = IN_BROWSER
RELEASES = sorted((Path(__file__).parents[1] / "fixtures/browser").iterdir())
BLOCK_STORAGE = """
for (const area of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, area, { get() { throw new DOMException("", "SecurityError") } });
}"""


async def test_each_tab_keeps_its_own_seat(server, visit):
    ana = await visit(home_of(server))
    await give_name(ana, "Ana")
    await button(ana, "Play a friend").click()
    await shows(ana, status="Waiting for an opponent")
    invite = await ana.locator("#invite").input_value()
    rui = await visit(invite)
    await expect(rui.locator("#invitation .primary:visible")).to_have_text("Return as Ana")
    await take_seat(rui, "Rui")
    await move(ana, 0, 0)

    await rui.close()
    await shows(ana, players="is offline")
    rui = await visit(invite)
    await move(rui, 1, 1)

    third = await visit(invite)
    await shows(third, invited="You have a seat in this room.")
    await expect(third.locator("#take-seat")).to_be_hidden()
    await button(third, "Return as Ana").click()
    await shows(ana, reason="opened somewhere else")
    await ana.clock.fast_forward(4000)
    await move(third, 0, 1)
    await button(ana, "Continue here").click()
    await shows(ana, status="Waiting for Rui.")
    await shows(third, reason="opened somewhere else")


async def test_later_games_never_erase_an_unfinished_one(server, against_ana):
    ana, page = await against_ana()
    await go_home(page)
    finished = [{"room": "222222", "token": f"{n:022}", "isUnfinished": False} for n in range(25)]
    await store(page, seats=[*finished, *await stored(page, "seats")])
    await button(page, "Play a friend").click()
    await shows(page, status="Waiting for an opponent")
    assert len(await stored(page, "seats")) == 2 + 20

    await page.goto(f"{home_of(server)}r/{ana.room}")
    await shows(page, status="Waiting for Ana.")


async def test_a_seat_outlives_another_server_at_its_address(
    server, start_server, against_ana, tmp_path
):
    _, page = await against_ana()
    await go_home(page)
    await shows(page, seats="Waiting for Ana.")
    await server.stop()
    other = await start_server(port=server.port, data=tmp_path / "other")
    await page.reload()
    await shows(page, home="Play a friend")
    await expect(rows(page, "seats")).to_have_count(0)
    await other.stop()
    await start_server(port=server.port)
    await page.reload()
    await page.get_by_role("button", name="Return").click()
    await shows(page, status="Waiting for Ana.")


async def test_with_storage_blocked_a_game_outlasts_a_reload_and_the_page_warns(against_ana):
    ana, page = await against_ana(device={"script": BLOCK_STORAGE})
    await ana.do("move", row=0, col=0)
    await page.reload()
    await move(page, 1, 1)
    await go_home(page)
    await shows(page, unsaved="does not let the page save", seats="Ana × Rui")


@pytest.mark.parametrize("seats", [7, [None]], ids=str)
async def test_damaged_seats_do_not_stop_the_page(server, visit, seats):
    page = await visit(home_of(server))
    await store(page, seats=seats)
    await page.reload()
    await button(page, "Play a friend").click()
    await shows(page, status="Waiting for an opponent")


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
async def test_what_a_release_stored_opens_whole(release, start_server, visit, tmp_path):
    """Rui resigned against the easy bot, moved against the medium one, and chose Portuguese."""
    home = home_of(await start_server(data=shutil.copytree(release, tmp_path / "data")))
    items = json.loads((release / "local-storage.json").read_bytes())
    origin = {
        "origin": home.removesuffix("/"),
        "localStorage": [{"name": name, "value": value} for name, value in items.items()],
    }
    page = await visit(home, storage_state={"origins": [origin]})
    await expect(page.get_by_role("textbox", name="Seu nome")).to_have_value("Rui")
    await shows(page, history="Rui × Robô fácil", seats="Rui × Robô médio")
    assert len(await stored(page, "seats")) == 2
    await page.get_by_role("button", name="Voltar").click()
    await expect(page.get_by_role("gridcell", name="Linha 0, coluna 0: X")).to_be_visible()
    await shows(page, players="você")
