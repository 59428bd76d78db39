"""Every screen on a small phone, at 200% zoom and in dark mode: it fits, and axe-core passes it.

With VELHA_TEST_SCREENSHOTS set to a folder, a picture of each screen is saved there.
"""

import os
from pathlib import Path

import pytest

from tests.support.clock import as_if_restarted, pass_time
from tests.support.games import WON_BY_X, cells
from tests.web.pages import IN_BROWSER, close_as_host, home_of, phone, shows, stored

pytestmark = IN_BROWSER
AXE = Path(__file__).with_name("node_modules") / "axe-core/axe.min.js"
DEVICES = {
    "320": phone(320, 568),
    "zoomed": {**phone(195, 370), "device_scale_factor": 2, "locale": "pt-BR"},
    "dark": {**phone(390, 664), "color_scheme": "dark", "locale": "pt-BR"},
    "sideways": phone(667, 331),
    "desktop": {"viewport": {"width": 1100, "height": 720}},
}
# Lists what sticks out of the window, what is cut short, and words that are broken across lines.
FIND_MISFITS = """() => {
    const root = document.querySelector("dialog[open]") ?? document.body;
    const misfits = document.documentElement.scrollWidth > document.documentElement.clientWidth
        ? ["the page"] : [];
    for (const part of root.querySelectorAll(".name, #status, button:not(.cell)")) {
        const isTooTall = part.scrollHeight > part.clientHeight + 3;
        if (isTooTall || part.scrollWidth > part.clientWidth) misfits.push(part.textContent);
    }
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const text = texts.currentNode;
        if (text.parentElement.closest(".unseen")) continue;
        for (const word of text.data.matchAll(/[\\p{L}\\d]+/gu)) {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            if (range.getClientRects().length > 1) misfits.push(word[0]);
        }
    }
    return misfits;
}"""
FIND_VIOLATIONS = """async () => {
    // Every rule runs, but axe does not describe each element that passes.
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}"""


async def click(page, selector, then):
    await page.clock.run_for(500)  # A new control takes no tap until then.
    await page.locator(selector).click()
    await page.locator(then).first.wait_for()


@pytest.fixture
def tour(server, proxy, connect, rated_game, visit):
    """Go through every screen by ids, which do not depend on the language."""

    async def screens(device):
        ana = await connect(server)
        await ana.do("create", name="Ana Carolina", clock=300, public=True)
        eva, ivo, organiser = [await connect(server) for _ in range(3)]
        await eva.do("create", name="Eva Gonçalves", size=6, time=600, public=True)
        await ivo.do("join", name="Ivo", room=eva.room)
        await organiser.do("organise", time=120, minutes=30, public=True)
        page = await visit(home_of(server), **device)
        await rated_game(await stored(page, "secret"), "i" * 22)

        await click(page, "#quick", then="#ask-name")
        yield "name", page
        await page.keyboard.press("Escape")
        await click(page, "#play-friend", then="#sharing")
        yield "waiting", page
        await click(page, ".brand", then="#history li")
        await page.locator("#ladder [value='4']").check()
        await click(page, "#play-computer", then="#board .cell")
        yield "bot", page
        await click(page, ".brand", then="#history li")
        await page.locator("#live-game").wait_for()
        await click(page, "#create summary", then="select")
        yield "home", page
        await click(page, "#organise", then="#new-tournament")
        yield "organise", page

        await page.goto(f"{proxy.home}r/ZZZZZZ")
        await shows(page, reason=".")
        yield "no-room", page
        await page.goto(f"{proxy.home}r/{ana.room}")
        await shows(page, invited="Ana")
        yield "invitation", page
        await click(page, "#take-seat", then="#board .cell")
        await ana.do("move", row=0, col=0)
        await ana.do("chat", text="Boa sorte!")
        await click(page, "#board [data-row='1'][data-col='0']", then="#board [data-mark=O]")
        await page.locator("#message").fill("Obrigado")
        await page.keyboard.press("Enter")
        await page.evaluate("scrollTo(0, 0)")
        await ana.do("chat", text="De nada")
        await shows(page, lines="De nada")
        yield "playing", page
        # Seeing the chat takes away the count of unread lines, which may move every button.
        await page.locator("#lines").evaluate("log => log.scrollIntoView({ block: 'center' })")
        await page.locator("#unread").wait_for(state="hidden")
        await click(page, "#open-device", then="#device")
        yield "device", page
        await page.keyboard.press("Escape")
        await click(page, "#resign", then="#confirm")
        yield "confirm", page
        await click(page, "#confirm [value=yes]", then="#rematch")
        await ana.do("rematch")
        await shows(page, offer="Ana")
        yield "over", page
        await click(page, "#open-review", then="#review-game")
        await page.keyboard.press("End")
        yield "review", page
        await page.keyboard.press("Escape")
        await click(page, "#accept", then="#resign")
        proxy.is_down = True
        close_as_host(server)
        await page.locator("#clock.paused").wait_for()
        yield "paused", page
        await click(page, "#leave", then="#reason")
        yield "closed", page

    return screens


@pytest.fixture
def ultimate_tour(server, connect, visit):
    async def screens(device):
        ana, moves = await connect(server), cells(WON_BY_X)
        await ana.do("create", name="Ana Carolina", variant="ultimate")
        page = await visit(f"{home_of(server)}r/{ana.room}", **device)
        await shows(page, invited="Ana")
        yield "ultimate-invitation", page
        await click(page, "#take-seat", then="#rules")
        yield "ultimate-rules", page
        await click(page, "#rules button", then="#board .cell")
        for ply, (row, col) in enumerate(moves):
            await ana.until(ply=ply)
            if ply % 2 == 0:
                await ana.do("move", row=row, col=col)
                continue
            await page.locator("#guide:not(:empty)").wait_for()
            await page.clock.run_for(500)
            cell = page.locator(f"#board [data-row='{row}'][data-col='{col}']")
            if ply == len(moves) - 8 and device.get("has_touch"):
                await cell.tap()
                yield "ultimate-chosen", page
                await page.clock.run_for(500)
            await cell.click()
            await page.locator("#guide:empty").wait_for(state="attached")
        await ana.do("rematch", size=6)
        await shows(page, offer="Ana")
        yield "ultimate-over", page
        await click(page, "#other-game", then="#next-game")
        yield "next-game", page
        await page.keyboard.press("Escape")
        await click(page, "#open-review", then="#graph :nth-child(3) i")
        await click(page, "#all-moves summary", then="#moves")
        await click(page, "#moves button:nth-last-child(4)", then="#review")
        await page.evaluate("document.getElementById('review').scrollTop = 0")
        yield "ultimate-review", page

    return screens


@pytest.fixture
def paused_tour(server, pair, visit):
    async def screens(device):
        ana, rui = await pair(server, clock=300)
        await as_if_restarted(server, ana.room)
        await rui.close()
        await ana.close()
        await server.give_return_token(ana.room, 1, "f" * 24)
        page = await visit(f"{home_of(server)}r/{ana.room}#{'f' * 24}", **device)
        await shows(page, invited="Rui")
        yield "return-link", page
        await click(page, "#own-seats button", then="#claim")
        yield "alone", page
        await click(page, "#leave", then="#confirm")
        yield "leave-early", page
        await pass_time(server, 60)
        await page.clock.fast_forward(60_000)
        await click(page, "#leave", then="#confirm")
        yield "leave-calls-off", page
        await page.keyboard.press("Escape")
        await click(page, "#claim", then="#rematch")
        yield "called-off", page

    return screens


@pytest.fixture
def review_tour(server, visit):
    async def screens(device):
        page = await visit(f"{home_of(server)}?moves=00+10+01+11+22+21+02&move=2", **device)
        await page.locator("#moments button").first.wait_for()
        yield "review-moment", page
        await click(page, "#show-line", then="#review")
        yield "review-line", page
        await page.keyboard.press("Escape")
        await click(page, "#open-paste", then="#paste")
        await page.locator("#pasted-moves").fill("11 11")
        await click(page, "#review-pasted", then="#not-pasted:not(:empty)")
        yield "paste", page

    return screens


async def faults_of(page):
    found = await page.evaluate(FIND_MISFITS)
    if AXE.exists():
        if not await page.evaluate("'axe' in window"):
            await page.evaluate(AXE.read_text("utf-8"))
        found += await page.evaluate(FIND_VIOLATIONS)
    return found


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("game", ["classic", "ultimate", "paused", "review"])
async def test_every_screen_fits_and_is_accessible(
    tour, ultimate_tour, paused_tour, review_tour, game, device
):
    faults, tours = [], {"classic": tour, "ultimate": ultimate_tour, "paused": paused_tour}
    tours["review"] = review_tour
    async for screen, page in tours[game](DEVICES[device]):
        faults += [f"{screen}: {fault}" for fault in await faults_of(page)]
        if folder := os.environ.get("VELHA_TEST_SCREENSHOTS"):
            path = Path(folder, f"{device}-{screen}.png")
            await page.screenshot(path=path, full_page=screen == "home")
    assert faults == []
    if not AXE.exists():
        pytest.skip("the screens fit, but axe-core is missing; run: npm ci --prefix tests/web")
