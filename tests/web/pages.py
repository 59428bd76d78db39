"""What a visitor does on the page, and sees there."""

import json
import re

import pytest
from playwright.async_api import expect

from tests.support.wire import PATIENCE
from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.handler import frame
from velha_protocol.replies import Closing

# One browser serves every test, so they and their fixtures share one event loop.
IN_BROWSER = pytest.mark.asyncio(loop_scope="session")
GUARD_MS = 500  # How long a control that has just appeared or moved ignores taps.
POLL_MS = 5000  # How often the page asks again for what it lists.

expect.set_options(timeout=PATIENCE * 1000)


def phone(width, height):
    return {"viewport": {"width": width, "height": height}, "has_touch": True, "is_mobile": True}


def home_of(server):
    """Under a name that is not localhost the page is no secure context, as on a LAN."""
    return f"http://velha.test:{server.port}/"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def cell(page, row, col):
    return page.get_by_role("gridcell", name=f"Row {row}, column {col}:")


def rows(page, list_id):
    return page.locator(f"#{list_id} li")


async def shows(page, **texts):
    for name, text in texts.items():
        part = page.locator(f"#{name.replace('_', '-')}")
        await expect(part).to_contain_text(text, use_inner_text=True)
        await expect(part).to_be_visible()


async def settle(page):
    """Skip ahead until every control takes taps and keys."""
    guarded = page.locator("[data-guarded]")
    if await guarded.count():
        await page.clock.run_for(GUARD_MS)
        await expect(guarded).to_have_count(0)


async def click(control):
    """Playwright's own click would wait out the guard, in real time."""
    await control.wait_for()
    await settle(control.page)
    await control.click()


async def stop_time(page):
    """From here on, the page's timers run only when the test moves its clock."""
    await page.clock.pause_at(await page.evaluate("Date.now() / 1000 + 2"))


async def centre(control):
    box = await control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


async def give_name(page, name):
    await page.get_by_role("textbox", name="Your name").fill(name)


async def open_options(page):
    await click(page.locator("#create summary"))


async def choose_level(page, level):
    await settle(page)
    await page.get_by_role("radio", name=str(level), exact=True).check()


async def take_seat(page, name):
    await expect(page.locator("#take-seat")).to_be_visible()
    await give_name(page, name)
    await page.keyboard.press("Enter")


async def read_rules(page):
    """They open once, on the way into a first game of Ultimate."""
    await click(page.locator("#rules button"))


async def enter_code(page, text):
    await page.get_by_role("textbox", name="Have a code or a link?").fill(text)
    await page.keyboard.press("Enter")


async def move(page, row, col):
    await shows(page, status="Your turn.")
    await click(cell(page, row, col))
    await expect(cell(page, row, col)).to_have_accessible_name(re.compile(": [XO]"))


async def say(page, text):
    await page.get_by_role("textbox", name="Message").fill(text)
    await page.keyboard.press("Enter")


async def go_home(page):
    await click(page.get_by_role("link", name="Velha"))


def close_as_host(server):
    for connection in list(server.listener.connections):
        if isinstance(connection, WebSocketConnection):
            connection.send(frame(Closing("host_stopped")))
        connection.close(1001, "the server is stopping")


async def _storage_key(page, name):
    return f"velha:{await page.locator('.brand').evaluate('link => link.pathname')}:{name}"


async def store(page, **values):
    """Write to the page's localStorage, for its next load."""
    for name, value in values.items():
        entry = [await _storage_key(page, name), json.dumps(value)]
        await page.evaluate("entry => localStorage.setItem(...entry)", entry)


async def stored(page, name):
    key = await _storage_key(page, name)
    return await page.evaluate("key => JSON.parse(localStorage.getItem(key))", key)
