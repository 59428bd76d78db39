"""In every state of a room, the board is in one place, and nothing hides what the player needs.

With VELHA_TEST_SCREENSHOTS set to a folder, a picture of each state is saved there.
"""

import os
from pathlib import Path

import pytest

from tests.support.clock import as_if_restarted, pass_time
from tests.web.pages import IN_BROWSER, click, close_as_host, home_of, phone, read_rules, settle
from velha_protocol.proofs import digest
from velha_server.store import edits

pytestmark = IN_BROWSER
# A sentence has all of the first name here, but only one word of the second.
NAME, LONG_NAME = "Maria Gonçalves", "Maria Aparecida Gonçalves"
SECRET = "m" * 22
MEASURE = """needed => {
    const box = id => document.getElementById(id).getBoundingClientRect();
    const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    const faults = [];
    const shown = ["board", "status", "facts", ...needed];
    for (const id of shown) {
        const { left, right, top, bottom, height } = box(id);
        const isInWindow = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
        if (!height || !isInWindow) faults.push(`${id} is out of sight`);
        if (getComputedStyle(document.getElementById(id)).opacity !== "1") {
            faults.push(`${id} is hidden`);
        }
        for (const other of shown) {
            if (other < id && overlap(box(id), box(other))) faults.push(`${id} covers ${other}`);
        }
    }
    // A long name may be cut short, but only after a line and a half of the turn.
    const status = document.getElementById("status");
    const size = parseFloat(getComputedStyle(status).fontSize);
    const isCut = status.scrollHeight > status.clientHeight + 3;
    if (size < 16 || (isCut && status.clientWidth < 7 * size)) faults.push("the turn is crushed");
    if (isCut && !status.textContent.includes("Maria")) faults.push("the turn is cut short");
    const { x, y, width } = box("board");
    return { faults, board: [x, y, width] };
}"""


@pytest.fixture
def states(server, proxy, connect, visit):
    """Take a room through its states. Each comes with the ids that the player then needs to see."""

    async def go_through(device, text_px, limit, opponent):
        clock = "totals" if "time" in limit else "clock"
        ana = await connect(server)
        await ana.do("create", name=opponent, secret=SECRET, variant="ultimate", **limit)
        page = await visit(home_of(server), **device)
        browser = await page.context.new_cdp_session(page)
        await browser.send("Page.setFontSizes", {"fontSizes": {"standard": text_px}})
        await page.goto(f"{proxy.home}r/{ana.room}")
        await click(page.locator("#take-seat"))
        await read_rules(page)

        async def has(*selectors):
            for selector in selectors:
                await page.locator(selector).wait_for()
            await settle(page)

        async def tap(row, col):
            await settle(page)
            await page.locator(f"#board [data-row='{row}'][data-col='{col}']").tap()

        await has("#board .cell >> nth=0")
        assert await page.evaluate("getComputedStyle(document.body).fontSize") == f"{text_px}px"
        yield "their-turn", page, [clock]
        await ana.do("move", row=2, col=0)
        await has("#guide:not(:empty)")
        yield "own-turn", page, [clock, "guide"]
        await tap(0, 0)
        await has("#notice:not(:empty)")
        yield "refused", page, [clock, "guide", "notice"]
        await tap(8, 0)
        await has(".chosen")
        yield "chosen", page, [clock, "guide"]
        await ana.do("draw")
        await ana.do("chat", text="Boa sorte, e que vença quem jogar melhor esta partida!")
        await (await connect(server)).do("watch", room=ana.room, variants=["ultimate"])
        await has("#accept", "#unread")
        yield "all-at-once", page, [clock, "guide", "notice"]
        await page.clock.run_for(6000)
        yield "draw-offered", page, [clock, "guide", "accept"]
        await tap(8, 0)
        await has("#notice:not(:empty)")
        yield "declined", page, [clock, "notice"]
        await edits.rename(server.node.store, digest(SECRET), "Maria")
        await has("#players >> text=/^Maria$/")
        yield "renamed", page, [clock, "notice"]

        await ana.close()
        await page.clock.run_for(6000)
        await has("#claim")
        yield "absent", page, [clock, "absence"]
        await pass_time(server, 60)
        await has("#claim:enabled")
        yield "claim", page, [clock, "claim"]
        await as_if_restarted(server, ana.room)
        await has("#remark:not(:empty)")
        yield "paused", page, ["absence"]
        proxy.is_down = True
        proxy.cut()
        await has("#trouble:not(:empty)")
        yield "cut-off", page, ["trouble"]
        proxy.is_down = False
        await page.clock.run_for(3000)
        await page.locator("#trouble:empty").wait_for(state="attached")

        back = await connect(server)
        await back.do("resume", room=ana.room, token=ana.token, variants=["ultimate"])
        await back.do("resign")
        await has("#rematch")
        yield "won", page, []
        await back.do("rematch", size=6)
        await back.do("chat", text="Outra?")
        await has("#accept", "#notice:not(:empty)")
        yield "proposed", page, ["accept", "notice"]
        await page.clock.run_for(6000)
        yield "proposal-alone", page, ["offer"]
        await click(page.locator("#accept"))
        await has("#resign")
        yield "next-game", page, [clock]
        proxy.is_down = True
        close_as_host(server)
        await has("#trouble:not(:empty)")
        yield "closed", page, [clock, "trouble"]

    return go_through


@pytest.mark.parametrize(
    ("locale", "limit", "opponent"),
    [
        ("en-US", {"clock": 600}, NAME),
        ("pt-BR", {"clock": 600}, NAME),
        ("pt-BR", {"time": 600}, NAME),
        ("en-US", {"time": 600}, LONG_NAME),
        ("pt-BR", {"clock": 600}, LONG_NAME),
    ],
    ids=["en", "pt", "pt-totals", "en-totals-long", "pt-long"],
)
@pytest.mark.parametrize("text_px", [16, 21], ids=["100", "130"])
@pytest.mark.parametrize("size", [(320, 568), (568, 320)], ids=["upright", "sideways"])
async def test_the_board_never_moves_and_the_turn_is_readable(
    states, size, text_px, locale, limit, opponent
):
    faults, places, device = [], set(), {**phone(*size), "locale": locale}
    async for name, page, needed in states(device, text_px, limit, opponent):
        await page.evaluate("scrollTo(0, 0)")
        found = await page.evaluate(MEASURE, needed)
        faults += [f"{name}: {fault}" for fault in found["faults"]]
        places.add(tuple(found["board"]))
        if folder := os.environ.get("VELHA_TEST_SCREENSHOTS"):
            await page.screenshot(
                path=Path(
                    folder, f"{size[0]}-{text_px}-{locale}-{min(limit)}-{len(opponent)}-{name}.png"
                )
            )
    assert not faults, faults
    assert len(places) == 1
