"""Totals, games of days, another device and the sound, on the page."""

import re

import pytest
import segno
from playwright.async_api import expect

from tests.client.test_times import CASES
from tests.support.clock import DAY, pass_time
from tests.support.services import Postgres
from tests.support.terminal import Terminal
from tests.web.pages import (
    IN_BROWSER,
    button,
    click,
    go_home,
    home_of,
    move,
    open_options,
    phone,
    rows,
    say,
    shows,
    take_seat,
)
from velha_client.storage import seats

pytestmark = IN_BROWSER
COUNT_ALERTS = """
    window.alerts = [];
    navigator.vibrate = () => alerts.push("vibration");
    OscillatorNode.prototype.start = () => alerts.push("sound");
    OscillatorNode.prototype.stop = () => {};
    Object.defineProperty(AudioContext.prototype, "state", { value: "running" });
"""


async def test_the_page_says_times_as_the_terminal_does(server, visit):
    page = await visit(home_of(server))
    said = await page.evaluate(
        """async ({ readings, clocks }) => {
            const { lowSeconds, nameClock, reading } = await import("/static/text/times.js");
            return {
                readings: readings.map(([seconds]) => [seconds, reading(seconds)]),
                clocks: clocks.map(({ rules }) =>
                    ({ rules, name: nameClock(rules), low: lowSeconds(rules) })),
            };
        }""",
        CASES,
    )
    assert said == CASES


async def test_both_totals_show_and_a_low_one_is_marked_without_colour(server, visit):
    page = await visit(home_of(server))
    await open_options(page)
    await page.locator("[name=clock]").select_option(label="Rapid: 10 min + 5 s")
    await click(button(page, "Play the computer"))
    await shows(page, facts="10 min + 5 s")
    await pass_time(server, 550)
    await move(page, 1, 1)
    await expect(page.locator("#totals > *")).to_have_text([re.compile("X 0:[345]"), "O 10:05"])
    marker = "line => getComputedStyle(line, '::before').content"
    assert [await line.evaluate(marker) for line in await page.locator("#totals > *").all()] == [
        '"! "',
        "none",
    ]


async def test_a_turn_sounds_until_it_is_switched_off(server, connect, visit):
    ana = await connect(server)
    await ana.do("create", size=4)
    page = await visit(f"{home_of(server)}r/{ana.room}", COUNT_ALERTS)
    await take_seat(page, "Rui")
    await ana.until(status="playing")
    await shows(page, status="Waiting for")
    assert await page.evaluate("alerts.splice(0)") == ["vibration", "sound"]  # The game starts.
    await ana.do("move", row=0, col=0)
    await move(page, 1, 1)
    assert await page.evaluate("alerts") == ["vibration", "sound"]
    await page.get_by_label("Sound").uncheck()
    await page.reload()
    await expect(page.get_by_label("Sound")).not_to_be_checked()
    await say(page, "ready")
    await ana.do("move", row=0, col=1)
    await shows(page, status="Your turn.")
    assert await page.evaluate("alerts") == []


async def test_a_quick_match_goes_on_from_a_qr_code_of_the_seats_link(server, connect, visit):
    eva, page = await connect(server), await visit(home_of(server))
    await eva.do("quick")
    await page.get_by_role("textbox", name="Your name").fill("Rui")
    await click(button(page, "Quick match"))
    await click(button(page, "Continue on another device"))
    await shows(page, device="This link is yours alone")
    link = await page.locator("#seat-link").input_value()
    drawn = re.findall(r"M(\d+) (\d+)", await page.locator("#qr path").get_attribute("d"))
    code = segno.make_qr(link, error="l", mask=0).matrix
    assert drawn == [
        (f"{x}", f"{y}") for y, row in enumerate(code) for x, bit in enumerate(row) if bit
    ]
    other = await visit(link, **phone(375, 667))
    await click(button(other, "Return as Rui"))
    await shows(page, reason="This seat was opened somewhere else")
    await eva.do("move", row=0, col=0)
    await move(other, 1, 1)


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
async def test_a_weeks_game_between_a_terminal_and_a_browser(start_server, visit, stack, store):
    url = stack.enter_context(Postgres()).empty_database() if store == "postgres" else None
    server = await start_server(store_url=url)

    async def days_later(days, *, restarts):
        nonlocal server
        if restarts:
            await server.stop()
            server = await start_server(store_url=url, port=server.port)
        await pass_time(server, days * DAY)

    async def ana_at_terminal(*command, steps):
        """Each step is what she waits to read, and then types."""
        terminal = Terminal()
        stack.push_async_callback(terminal.close)
        await terminal.start(*command, "--plain", "--name", "Ana")
        for expected, line in steps:
            await terminal.expect(expected)
            terminal.type(f"{line}\r")
        assert (await terminal.ending())[0] == 0

    new = ("new", "--server", server.url, "--clock", "2d")
    await ana_at_terminal(*new, steps=[("Waiting for an opponent", "quit")])
    [seat] = seats.unfinished()
    await days_later(1, restarts=False)
    page = await visit(f"{home_of(server)}r/{seat.room}")
    await take_seat(page, "Rui")
    await shows(page, status="Waiting for Ana.", clock=re.compile("2 days|1 day 23 h"))
    await expect(page.locator("#players")).not_to_contain_text("offline")
    await say(page, "good luck")
    await shows(page, lines="good luck")
    await go_home(page)

    await days_later(1.4, restarts=True)
    first = [
        ("with 14 h[\\s\\S]*Rui says: good luck", "0 0"),
        ("Tell Rui: Your move", "say you too"),
    ]
    await ana_at_terminal("resume", steps=[*first, ("Ana says: you too", "quit")])
    await days_later(1.15, restarts=False)
    await page.reload()
    await shows(page, seats="Your move against Ana, 20 h left")
    await click(rows(page, "seats").get_by_role("button"))
    await shows(page, lines="you too")
    await move(page, 1, 0)
    await click(button(page, "Tell Ana"))
    assert (await page.locator("#clipboard").input_value()).endswith(f"/r/{seat.room}")
    await click(button(page, "Continue on another device"))
    await shows(page, device="yours alone")
    link = await page.locator("#seat-link").input_value()
    await page.close()

    await days_later(1.5, restarts=True)
    await ana_at_terminal("resume", steps=[("Your turn", "0 1"), ("Tell Rui", "quit")])
    await days_later(1.5, restarts=True)
    page = await visit(link, **phone(375, 667))
    await click(button(page, "Return as Rui"))
    await shows(page, lines="good luck")
    await move(page, 1, 1)
    await days_later(1.5, restarts=False)
    await ana_at_terminal("resume", steps=[("Your turn", "0 2"), ("You win!", "quit")])
    await shows(page, status="You lose.")
