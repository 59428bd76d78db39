"""Every screen on a small phone, at 200% zoom and in dark mode: it fits, and axe-core passes it.

With VELHA_TEST_SCREENSHOTS set to a folder, a picture of each screen is saved there.
"""

import os
from pathlib import Path

import pytest

from tests.web.pages import IN_BROWSER, close_as_host, home_of, phone, shows, stored

pytestmark = IN_BROWSER
AXE = Path(__file__).with_name("node_modules") / "axe-core/axe.min.js"
DEVICES = {
    "320": phone(320, 568),
    "zoomed": {**phone(195, 370), "device_scale_factor": 2, "locale": "pt-BR"},
    "dark": {**phone(390, 664), "color_scheme": "dark", "locale": "pt-BR"},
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
FIND_VIOLATIONS = """async () => (await axe.run()).violations.flatMap(
    ({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`))"""


@pytest.fixture
def tour(server, proxy, connect, rated_game, visit):
    """Go through every screen by ids, which do not depend on the language."""

    async def screens(device):
        ana = await connect(server)
        await ana.do("create", name="Ana Carolina", clock=300, public=True)
        page = await visit(home_of(server), **device)
        await rated_game(await stored(page, "secret"), "i" * 22)

        async def click(selector, then):
            await page.clock.run_for(500)  # A new control takes no tap until then.
            await page.locator(selector).click()
            await page.locator(then).first.wait_for()

        await click("#quick", then="#ask-name")
        yield "name", page
        await page.keyboard.press("Escape")
        await click("#create .primary", then="#sharing")
        yield "waiting", page
        await click(".brand", then="#history li")
        await page.locator("[value=medium]").check()
        await click("#create .primary", then="#board .cell")
        yield "bot", page
        await click(".brand", then="#history li")
        await click("summary", then="select")
        yield "home", page

        await page.goto(f"{proxy.home}r/ZZZZZZ")
        await shows(page, reason=".")
        yield "no-room", page
        await page.goto(f"{proxy.home}r/{ana.room}")
        await shows(page, invited="Ana")
        yield "invitation", page
        await click("#take-seat", then="#board .cell")
        await ana.do("move", row=0, col=0)
        await ana.do("chat", text="Boa sorte!")
        await click("#board [data-row='1'][data-col='0']", then="#board [data-mark=O]")
        await page.locator("#message").fill("Obrigado")
        await page.keyboard.press("Enter")
        await page.evaluate("scrollTo(0, 0)")
        await ana.do("chat", text="De nada")
        await shows(page, lines="De nada")
        yield "playing", page
        await click("#resign", then="#confirm")
        yield "confirm", page
        await click("#confirm .primary", then="#rematch")
        await ana.do("rematch")
        await shows(page, remark="Ana")
        yield "over", page
        await click("#open-review", then="#review")
        await page.keyboard.press("End")
        yield "review", page
        await page.keyboard.press("Escape")
        await click("#rematch", then="#resign")
        proxy.is_down = True
        close_as_host(server)
        await page.locator("#clock.paused").wait_for()
        yield "paused", page
        await click("#leave", then="#reason")
        yield "closed", page

    return screens


@pytest.mark.parametrize("device", DEVICES)
async def test_every_screen_fits_and_is_accessible(tour, device):
    faults = []
    async for screen, page in tour(DEVICES[device]):
        found = await page.evaluate(FIND_MISFITS)
        if AXE.exists():
            if not await page.evaluate("'axe' in window"):
                await page.evaluate(AXE.read_text("utf-8"))
            found += await page.evaluate(FIND_VIOLATIONS)
        faults += [f"{screen}: {fault}" for fault in found]
        if folder := os.environ.get("VELHA_TEST_SCREENSHOTS"):
            path = Path(folder, f"{device}-{screen}.png")
            await page.screenshot(path=path, full_page=screen == "home")
    assert faults == []
    if not AXE.exists():
        pytest.skip("the screens fit, but axe-core is missing; run: npm ci --prefix tests/web")
