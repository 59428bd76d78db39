"""The web page in real Chromium. A script's error or a policy violation fails any test."""

from contextlib import AsyncExitStack

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright

from tests.support.wire import PATIENCE, play
from tests.web.chromium import FLAGS, find_quickest_chromium
from tests.web.pages import home_of, read_rules, settle, shows, take_seat
from tests.web.proxy import Proxy

CONTEXT = {"locale": "en-US", "viewport": {"width": 360, "height": 740}, "reduced_motion": "reduce"}
# Chromium itself reports each attempt that finds the server down, and a page that is a 404.
BROWSERS_OWN = ("WebSocket connection to", "Failed to load resource")

async_fixture = pytest_asyncio.fixture(loop_scope="session")


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    chromium = find_quickest_chromium()
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser
        await browser.close()


@async_fixture
async def stack(expected_errors):
    async with AsyncExitStack() as stack:
        yield stack


@async_fixture
async def server(start_server):
    return await start_server()


@async_fixture
async def proxy(server, stack):
    return await stack.enter_async_context(Proxy(server.port))


@async_fixture
async def visit(browser, stack):
    """Open a URL in a new tab, after running `script`. Tabs with the same options share storage."""
    contexts, errors = {}, []

    def note(message):
        url = message.location["url"]
        is_expected = message.text.startswith(BROWSERS_OWN) and (
            "/static/" not in url or "404" not in message.text
        )
        if message.type == "error" and not is_expected:
            errors.append(f"{url}: {message.text}")

    async def open_tab(url, script=None, **options):
        if (key := repr(options)) not in contexts:
            context = contexts[key] = await browser.new_context(**{**CONTEXT, **options})
            context.set_default_timeout(PATIENCE * 1000)
            context.on("console", note)
            context.on("weberror", lambda failure: errors.append(failure.error))
            await context.clock.install()
        page = await contexts[key].new_page()
        if script:
            await page.add_init_script(script)
        await page.goto(url)
        await settle(page)
        return page

    yield open_tab
    for context in contexts.values():
        await context.close()
    assert errors == []


@pytest.fixture
def against_ana(server, connect, visit):
    """Ana opens a room over the bare protocol, and Rui takes its invite in the browser."""

    async def seat_both(home=None, device=None, **room):
        ana = await connect(server)
        await ana.do("create", **{"name": "Ana", **room})
        page = await visit(f"{home or home_of(server)}r/{ana.room}", **(device or {}))
        await take_seat(page, "Rui")
        if room.get("variant") == "ultimate":
            await read_rules(page)
        await ana.until(status="playing")
        await shows(page, players="Rui")
        return ana, page

    return seat_both


@pytest.fixture
def rated_game(server, connect):
    """Play a quick match between two secrets, which the second player resigns."""

    async def win(winner, loser, names=("Eva", "Ivo")):
        first, second = await connect(server), await connect(server)
        await first.do("quick", secret=winner, name=names[0])
        await second.do("quick", secret=loser, name=names[1])
        await play(first, second, [(0, 0), (1, 1)])
        await second.do("resign")

    return win
