"""A tournament on phones and on a projector."""

import asyncio
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.processes import free_port
from tests.support.tournaments import Hall
from tests.web.pages import (
    IN_BROWSER,
    button,
    click,
    enter_code,
    give_name,
    home_of,
    move,
    phone,
    read_rules,
    rows,
    shows,
)
from tests.web.test_looks import faults_of

pytestmark = IN_BROWSER
MARKUP = "<img src=x onerror=alert(1)>"
# Lists the names, numbers and codes that are too small for the back of a room, or out of sight.
FIND_UNREADABLE = """() => [...document.querySelectorAll(
    "#projector :is(h1, bdi, .points, #arrivals li:not(.cut-off), #time-left, #entry-code, .qr)"
)].filter((part) => part.getClientRects().length).filter((part) => {
    const { left, top, right, bottom } = part.getBoundingClientRect();
    const isOutside = left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
    return isOutside || parseFloat(getComputedStyle(part).fontSize) < innerHeight / 34;
}).map((part) => part.textContent)"""


@pytest.fixture
def hall(server, connect):
    return Hall(server, connect)


@pytest.fixture
def enter(visit):
    """Each name has a browser of its own."""

    async def on_a_phone(link, name, **device):
        page = await visit(link, user_agent=f"phone {name.encode().hex()}", **device)
        await expect(page.locator("#enter")).to_be_visible()
        await give_name(page, name)
        await click(button(page, "Enter the tournament"))
        return page

    return on_a_phone


def link_of(hall):
    return f"{home_of(hall.server)}t/{hall.code}"


async def test_a_whole_tournament_across_a_crash(spawn, visit, enter, home, tmp_path):
    def skip(seconds):
        with closing(sqlite3.connect(next(home.glob("seats/*/velha.db")))) as db, db:
            db.execute("UPDATE clock SET ms = ms + ?", [seconds * 1000])

    results, elsewhere = tmp_path / "results.json", {"VELHA_HOME": str(tmp_path / "other")}
    where = ("--host", "127.0.0.1", "--port", free_port())
    organiser = await spawn("velha", "tournament", *where, "--size", 3, "--results", results)
    own_link, link = (await organiser.expect(r"((http://\S+)#\S+)\n")).groups()
    projector = await visit(own_link, viewport={"width": 1280, "height": 720})
    await shows(projector, projector_stage="Nobody has come yet.")
    assert projector.url == f"{link}?watch"

    ana = await enter(link, "Ana")
    await organiser.expect("Ana joined")
    bia = await spawn("velha", "join", link, "--name", "Bia", env=elsewhere)
    await organiser.expect("Bia joined")
    rui = await enter(link, "Rui")
    await organiser.expect("Rui joined")
    bot = await spawn("velha", "bot", "perfect", link, "--name", "Robô", env=elsewhere)
    await shows(projector, arrivals="Robô [bot]")
    await click(button(projector, "Start now"))

    await shows(rui, status="Your turn.")
    await rui.close()  # He walks away.
    bia.type("1 0\n1 1\n")
    for col in range(3):
        await move(ana, 0, col)
    await shows(ana, own_place="1st of 4", own_games="You beat Bia.")
    skip(20)
    await bot.expect("You beat Rui")
    eva = await enter(link, "Eva")
    await shows(eva, players="Bia")
    await shows(ana, players="Robô")
    await expect(projector.locator("#projector-live figure")).to_have_count(2)
    bia.type("1 1\n")
    await move(eva, 2, 2)
    await shows(ana, status="Your turn.")
    await click(ana.locator("#board .cell[data-mark='']").first)
    await bia.expect("Eva .O. played")

    await organiser.kill()
    await shows(projector, trouble="reconnecting")
    organiser = await spawn("velha", "resume")
    assert (await organiser.expect(r"(http://\S+#\S+)\n"))[1] == own_link
    await expect(projector.locator("#trouble")).to_be_empty()
    await bia.expect("Reconnected")
    await expect(eva.locator("#trouble")).to_be_empty()
    bia.type("resign\n")
    await shows(eva, own_games="You beat Bia.")
    organiser.type("end\n")
    await organiser.expect("No new games start")
    organiser.type("end\n")
    await shows(projector, podium="Ana", ranking="Rui")
    await organiser.expect("The results are in")

    report = json.loads(results.read_text("utf-8"))
    points = {line["name"]: line["points"] for line in report["standings"]}
    assert points == {"Ana": 1.5, "Robô": 1.5, "Eva": 1, "Bia": 0, "Rui": 0}
    assert [game["reason"] for game in report["games"]][:2] == ["line", "timeout"]
    async with projector.expect_download() as download:
        await click(button(projector, "Download JSON"))
    await (await download.value).save_as(copy := tmp_path / "downloaded.json")
    assert copy.read_bytes() == results.read_bytes()
    await click(rows(ana, "own-games").first.get_by_role("button"))
    await shows(ana, review_title="Ana (X) × Bia (O)")
    await shows(await visit(link), standings="Robô", stage="has ended")
    assert [(await each.ending("")).status for each in (bot, bia, organiser)] == [0, 0, 0]
    await shows(projector, podium="Ana")


async def test_a_reload_a_break_and_another_device_keep_the_player(hall, enter, visit):
    (rui,) = await hall.open("Rui")
    ana = await enter(link_of(hall), "rui")
    await shows(ana, not_entered="has that name")
    await give_name(ana, MARKUP)
    await click(button(ana, "Enter the tournament"))
    await click(button(ana, "Take a break"))
    await shows(ana, next_step="on a break", standings=MARKUP)
    await ana.reload()
    await click(button(ana, "I am back"))
    await shows(ana, next_step="start by themselves")
    await hall.start(rui)
    await rui.do("move", row=0, col=0)
    await ana.reload()
    await move(ana, 1, 1)

    await click(ana.locator("#open-device"))
    await expect(ana.locator("#device")).to_be_visible()
    other = await visit(await ana.locator("#seat-link").input_value())
    await click(other.get_by_role("button", name="Return as"))
    await shows(ana, reason="opened somewhere else")
    await rui.do("move", row=0, col=1)
    await move(other, 0, 2)
    await hall.organiser.do("remove", player=1)
    await shows(other, not_entered="has removed you")


async def test_a_shared_servers_page_opens_one_and_its_code_leads_in(server, visit, hall):
    organiser = await visit(home_of(server), viewport={"width": 1280, "height": 720})
    await click(button(organiser, "Run a tournament"))
    await organiser.get_by_label("Minutes").fill("10")
    await click(button(organiser, "Open it"))
    await shows(organiser, projector_facts="Ultimate, 2 min + 2 s, for 10 min")
    hall.code = await organiser.locator("#entry-code").inner_text()
    await hall.enter(MARKUP)
    await organiser.reload()
    await shows(organiser, arrivals=MARKUP)
    await click(button(organiser, "5 more minutes"))
    await click(button(organiser, "Players"))
    await organiser.get_by_label("New name").fill("Rui")
    await click(button(organiser, "Rename"))
    await shows(organiser, arrivals="Rui", projector_facts="for 15 min")

    guest = await visit(home_of(server))
    await enter_code(guest, hall.code.lower())
    await shows(guest, standings="Rui")
    await click(button(guest, "Show on a big screen"))
    await shows(guest, arrivals="Rui")
    await expect(guest.locator("#controls button:visible")).to_have_count(0)


@pytest.mark.parametrize(
    ("count", "width", "height", "locale"),
    [
        (4, 1280, 720, "pt-BR"),
        (60, 1280, 720, "en"),
        (4, 1920, 1080, "en"),
        (60, 1920, 1080, "pt-BR"),
    ],
)
async def test_the_projector_and_a_phone_are_readable(
    hall, visit, enter, count, width, height, locale
):
    names = [
        f"{('Ana', 'Maria Eduarda', 'João Pedro')[(count - 2 - n) % 3]} {n}"
        for n in range(count - 1)
    ]
    players, faults = await hall.open(*names, variant="ultimate"), []
    options = {"viewport": {"width": width, "height": height}, "locale": locale}
    projector = await visit(f"{link_of(hall)}#{hall.token}", **options)
    bia = await enter(link_of(hall), "Bia", **phone(320, 568))
    await hall.organiser.until_table(lambda table: table["count"] == count)  # Before any reading.
    await read_rules(bia)

    async def look(stage, sign):
        await expect(projector.locator(sign).first).to_be_visible()
        faults.extend(await projector.evaluate(FIND_UNREADABLE))
        faults.extend([*await faults_of(projector), *await faults_of(bia)])
        if folder := os.environ.get("VELHA_TEST_SCREENSHOTS"):
            await projector.screenshot(path=Path(folder, f"projector-{count}-{width}-{stage}.png"))

    await shows(bia, own_place="You are in")
    await look("waiting", "#arrivals li:text-is('Bia')")
    await hall.start(*players)
    await asyncio.gather(*(each.ask("move", row=4, col=4) for each in players))
    await players[1].do("resign")
    await look("playing", "#ranking [data-rank='1']")
    if count > 10:  # It turns its own pages.
        first_page = await projector.locator("#ranking").inner_text()
        await projector.clock.run_for(6000)
        assert await projector.locator("#ranking").inner_text() != first_page
    await hall.organiser.do("end", at_once=True)
    await shows(bia, stage="has ended")
    await look("over", "#podium li")
    assert faults == []


async def test_next_opponent_waits_for_someone_new(server, visit, connect):
    rui, eva = await connect(server), await connect(server)
    await rui.do("quick", name="Rui", secret="r" * 22)
    page = await visit(home_of(server))
    await give_name(page, "Bia")
    await click(button(page, "Quick match"))
    await rui.until(status="playing")
    await rui.do("leave")
    await rui.do("quick", name="Rui", secret="r" * 22)
    await click(button(page, "Next opponent"))
    await shows(page, reason="Looking for someone new")
    assert (await eva.do("quick", name="Eva"))["room"] == rui.room
    await shows(page, status="Waiting for an opponent")
