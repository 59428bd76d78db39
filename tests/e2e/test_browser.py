"""The web page in real Chromium. A console error or a policy violation fails any test."""

import asyncio
import re
from contextlib import AsyncExitStack, suppress

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.support.programs import find, program
from tests.support.wire import PATIENCE
from velha_protocol.addresses import Address

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    # Under a name that is not localhost the page is no secure context, as on a LAN.
    "--host-resolver-rules=MAP velha.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=PATIENCE * 1000)

# One browser serves the whole module, so its tests and their fixtures share one event loop.
pytestmark = pytest.mark.asyncio(loop_scope="module")
async_fixture = pytest_asyncio.fixture(loop_scope="module")


class Proxy:
    """A proxy that serves a port under /games/velha/, and can deafen or cut its websockets."""

    PREFIX = b"/games/velha"

    def __init__(self, port):
        self.is_deaf = False
        self.is_open = asyncio.Event()
        self.is_open.set()
        self._port = port
        self._writers = []

    async def carry(self, from_browser, to_browser):
        with suppress(OSError, asyncio.IncompleteReadError):
            method, path, rest = (await from_browser.readuntil(b"\r\n\r\n")).split(b" ", 2)
            await self.is_open.wait()
            if path.startswith(self.PREFIX + b"/"):
                from_server, to_server = await asyncio.open_connection("127.0.0.1", self._port)
                is_websocket = b"Sec-WebSocket-Key" in rest
                if is_websocket:
                    self._writers += [to_browser, to_server]
                to_server.write(b" ".join([method, path.removeprefix(self.PREFIX), rest]))
                await asyncio.gather(
                    self._pump(from_browser, to_server, lambda: False),
                    self._pump(from_server, to_browser, lambda: is_websocket and self.is_deaf),
                )
        to_browser.close()

    async def _pump(self, reader, writer, is_lost):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                if not is_lost():
                    writer.write(data)
        writer.close()

    def cut(self):
        for writer in self._writers:
            writer.transport.abort()
        self.is_deaf = False


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    name = next(filter(find, ["chromium", "chromium-browser", "google-chrome"]), "chromium")
    chromium = program(name, "chromium")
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
    proxy = Proxy(server.port)
    listening = await asyncio.start_server(proxy.carry, "127.0.0.1", 0)
    stack.callback(listening.close)
    stack.callback(proxy.cut)
    proxy.home = f"http://127.0.0.1:{listening.sockets[0].getsockname()[1]}/games/velha/"
    return proxy


@async_fixture
async def visit(browser, stack):
    """Open a URL in a new, phone-sized tab. Tabs of one locale share their storage."""
    contexts, errors = {}, []

    def note(message):
        # Chromium itself reports each dial that finds the server down.
        if message.type == "error" and not message.text.startswith("WebSocket connection to"):
            errors.append(f"{message.location['url']}: {message.text}")

    async def open_tab(url, locale="en-US"):
        if locale not in contexts:
            context = contexts[locale] = await browser.new_context(
                locale=locale, viewport={"width": 360, "height": 740}, reduced_motion="reduce"
            )
            context.on("console", note)
            context.on("weberror", lambda failure: errors.append(failure.error))
            await context.clock.install()
        page = await contexts[locale].new_page()
        await page.goto(url)
        return page

    yield open_tab
    for context in contexts.values():
        await context.close()
    assert errors == []


@pytest.fixture
def against_ana(connect, visit):
    """Ana opens a room over the bare protocol, and Rui takes its invite in the browser."""

    async def seat_both(server, **room):
        ana = await connect(server)
        await ana.do("create", **{"name": "Ana", **room})
        page = await visit(f"{home_of(server)}r/{ana.room}")
        await take_seat(page, "Rui")
        await ana.until(status="playing")
        return ana, page

    return seat_both


def home_of(server):
    return f"http://velha.test:{server.port}/"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def cell(page, row, col):
    return page.get_by_role("gridcell", name=f"Row {row}, column {col}:")


async def shows(page, **texts):
    for element_id, text in texts.items():
        await expect(page.locator(f"#{element_id}")).to_contain_text(text, use_inner_text=True)


async def take_seat(page, name):
    await page.get_by_role("textbox", name="Your name").fill(name)
    await page.keyboard.press("Enter")


async def move(page, row, col):
    await shows(page, status="Your turn.")
    await cell(page, row, col).click()
    await expect(cell(page, row, col)).to_have_accessible_name(re.compile(": [XO]"))


async def test_a_browser_plays_a_terminal_reloads_and_finishes(visit, spawn):
    ana = await spawn("velha", "host", "--host", "127.0.0.1", "--port", 0, "--name", "Ana")
    page = await visit((await ana.expect(r"velha join (\S+)\n"))[1])
    ana.type("0 0\n0 1\n2 2\n")
    await take_seat(page, "Rui")
    await move(page, 1, 1)
    await expect(cell(page, 0, 1)).to_have_accessible_name("Row 0, column 1: X, last move")

    await page.reload()
    await move(page, 0, 2)
    await move(page, 2, 0)
    await shows(page, status="You win!")
    await expect(page.get_by_role("gridcell", name="winning line")).to_have_count(3)
    await ana.expect(r"Rui \(O\) wins with the line")

    await button(page, "Leave").click()
    await shows(page, history=re.compile(r"Ana × Rui.*won", re.S))
    await ana.expect("Rui has left")


async def test_an_invite_takes_no_seat_and_a_full_room_can_be_watched(server, connect, visit):
    ana, rui = await connect(server), await connect(server)
    await ana.do("create", name="Ana", clock=300)
    page = await visit(f"{home_of(server)}r/{ana.room}")
    await expect(button(page, "Take the seat")).to_be_visible()
    await rui.do("join", name="Rui", room=ana.room)

    await take_seat(page, "Eva")
    await shows(page, door="That room is full")
    await button(page, "Watch").click()
    await shows(page, facts=re.compile(r"300 s a move · 1\swatching"), clock=re.compile("5:00|4:"))
    await page.clock.fast_forward("02:30")
    await shows(page, clock="2:")

    await page.reload()
    await ana.do("move", row=2, col=1)
    await shows(page, news="Ana played row 2, column 1. Waiting for Rui.")
    await expect(button(page, "Resign")).to_be_hidden()
    await server.node.store.query("UPDATE clock SET ms = ms + $1", 301_000)
    await server.node.beat()
    await ana.close()
    await shows(page, status="Ana wins. Rui ran out of time.")


async def test_under_a_prefix_a_link_that_drops_or_falls_silent_is_mended(
    server, proxy, connect, visit
):
    page, rui = await visit(proxy.home), await connect(server)
    await page.get_by_label("List it in the public rooms").check()
    await expect(page.get_by_text("None right now.")).to_be_visible()
    await button(page, "Start a game").click()
    await expect(page).to_have_url(re.compile(f"{proxy.home}r/......$"))
    await expect(page.locator("#invite")).to_have_value(page.url)
    await shows(page, invitation="works on this machine only")
    code = page.url[-6:]
    await page.goto(f"{proxy.home}r/{code.lower()}/")
    await rui.do("join", name="Rui", room=code)
    await shows(page, status="Your turn.")

    proxy.is_deaf = True
    await cell(page, 0, 0).click()
    await rui.until(ply=1)
    proxy.cut()
    await rui.do("move", row=1, col=1)
    await shows(page, news="Rui played row 1, column 1. Your turn.")
    await expect(page.locator(".pending")).to_have_count(0)
    await expect(page.locator("#notice")).to_be_empty()

    proxy.is_deaf = True
    await page.clock.run_for(20_000)
    assert "Connection lost" in await page.locator("#trouble").inner_text()
    proxy.cut()
    await move(page, 0, 1)
    assert (await rui.until(ply=3))["board"] == ["XX.", ".O.", "..."]


async def test_a_move_made_while_the_server_is_down_arrives_after_its_restart(
    server, start_server, against_ana
):
    ana, page = await against_ana(server)
    await ana.do("move", row=0, col=0)
    await shows(page, status="Your turn.")
    await server.stop()
    await shows(page, trouble="Connection lost")
    await cell(page, 2, 2).click()

    await start_server(port=server.port)
    await shows(page, news="Rui played row 2, column 2.", players="is offline")
    await expect(page.locator("#trouble")).to_be_empty()


async def test_markup_stays_text_and_chat_can_be_muted(server, against_ana):
    ana, page = await against_ana(server, name=MARKUP)
    await ana.do("chat", text=f"<b>{MARKUP}")
    await shows(page, players=MARKUP, status=MARKUP, lines=f"<b>{MARKUP}", notice=MARKUP)
    await expect(page.locator("main img, .toast img")).to_have_count(0)
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    await page.get_by_label("Mute").check()
    await ana.do("chat", text="unheard")
    await page.get_by_label("Message").fill("olá")
    await page.keyboard.press("Enter")
    assert (await ana.next("chat"))["text"] == "olá"
    await shows(page, lines="olá")
    await expect(page.locator("#lines")).not_to_contain_text("unheard")


async def test_keyboard_play_then_resign_rematch_and_claim(server, against_ana):
    ana, page = await against_ana(server)
    await ana.do("move", row=1, col=1)
    await shows(page, status="Your turn.")
    await page.keyboard.press("Enter")
    await shows(page, notice="That cell is taken; try row 0, column 1.")
    await expect(cell(page, 0, 1)).to_be_focused()
    for key in ("ArrowUp", "ArrowRight", "ArrowDown", "Enter"):
        await page.keyboard.press(key)
    assert (await ana.until(ply=2))["last"] == [1, 2]

    await button(page, "Resign").click()
    await page.keyboard.press("Escape")
    await ana.do("move", row=0, col=0)
    await button(page, "Resign").click()
    await button(page, "Give up").click()
    await shows(page, status="Ana wins. Rui resigned.")
    await ana.do("rematch")
    await button(page, "Accept the rematch").click()
    await shows(page, status="Your turn.", players=re.compile(r"Ana\s+O\s+Wins:\s+1"))

    await ana.close()
    await expect(page.get_by_role("button", name="Claim the win in")).to_be_disabled()
    await server.node.store.query("UPDATE clock SET ms = ms + $1", 61_000)
    await server.node.beat()
    await page.clock.fast_forward(61_000)
    await button(page, "Claim the win").click()
    await shows(page, status="You win! Ana did not come back.")


async def test_each_tab_keeps_its_own_seat(server, visit):
    ana = await visit(home_of(server))
    await take_seat(ana, "Ana")
    await shows(ana, status="Waiting for an opponent")
    invite = await ana.locator("#invite").input_value()
    rui = await visit(invite)
    await take_seat(rui, "Rui")
    await move(ana, 0, 0)

    await rui.close()
    await shows(ana, players="is offline")
    rui = await visit(invite)
    await move(rui, 1, 1)

    usurper = await visit(invite)
    await button(usurper, "Return as Ana").click()
    await shows(ana, ended="opened somewhere else")
    await ana.clock.fast_forward(4000)
    await move(usurper, 0, 1)
    await button(ana, "Continue here").click()
    await shows(ana, status="Waiting for Rui.")
    await shows(usurper, ended="opened somewhere else")


async def test_home_leads_to_codes_public_rooms_quick_match_and_bots(server, connect, visit):
    ana, eva = await connect(server), await connect(server)
    await ana.do("create", name="Ana", public=True)
    page = await visit(home_of(server))
    await page.get_by_label("Have a code?").fill("222222")
    await page.keyboard.press("Enter")
    await shows(page, notice="There is no such room here.")
    await page.locator("#rooms").get_by_role("button", name="Join").click()
    await ana.until(status="playing")
    await shows(page, status="Waiting for Ana.")

    await page.go_back()
    await shows(page, seats=ana.room)
    await eva.do("quick", name="Eva", secret="e" * 22)
    await button(page, "Quick match").click()
    await shows(page, status="Waiting for Eva.", facts="rated")
    await eva.do("resign")
    await shows(page, status="You win! Eva resigned.")

    await page.get_by_role("link", name="Velha").click()
    await shows(page, history="won (+", top="you")
    await page.get_by_label("Perfect bot").check()
    await page.get_by_text("Board and clock").click()
    await page.get_by_role("combobox", name="Board").select_option("9")
    await page.get_by_label("Diagonals").select_option("main")
    await button(page, "Start a game").click()
    await move(page, 8, 8)
    await shows(page, facts="9×9, 5 in a row, main diagonal only", news="Medium bot played")


async def test_a_quick_match_that_queued_across_a_cut_finds_the_other(
    server, proxy, connect, visit
):
    page, eva = await visit(proxy.home), await connect(server)
    await button(page, "Quick match").click()
    await page.wait_for_url("**/r/*")
    await eva.do("watch", room=page.url[-6:])
    proxy.is_open.clear()
    proxy.cut()
    await eva.until(lambda state: not state["players"][0]["online"])
    await eva.do("leave")
    await eva.do("quick", name="Eva")
    proxy.is_open.set()
    await shows(page, status="Waiting for Eva.", facts=eva.room)


async def test_a_host_who_leaves_closes_the_room_without_an_alarm(server, proxy, connect, visit):
    ana = await connect(server)
    await ana.do("create", name="Ana")
    page = await visit(f"{proxy.home}r/{ana.room}")
    await button(page, "Take the seat").click()
    await ana.until(status="playing")
    await ana.do("leave")
    await shows(page, status="Ana resigned.")
    proxy.is_open.clear()
    proxy.cut()
    await shows(page, trouble="The room has closed.")
    proxy.is_open.set()


async def test_the_browsers_language_and_the_servers_public_invite(start_server, visit):
    server = await start_server(public_url=Address.parse("https://velha.example/play"))
    page = await visit(home_of(server), locale="pt-BR")
    await button(page, "Começar uma partida").click()
    await shows(page, status="Esperando um adversário")
    await expect(page.locator("#invite")).to_have_value(
        f"https://velha.example/play/r/{page.url[-6:]}"
    )
    await button(page, "English").click()
    await shows(page, status="Waiting for an opponent")
    await page.reload()
    await button(page, "Copy the link").click()
    await shows(page, notice="Link copied.")
