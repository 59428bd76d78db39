"""The page in real Firefox, which holds a websocket back after several have failed."""

import asyncio

from tests.support.wire import PATIENCE
from tests.web.firefox import firefox_tab
from tests.web.pages import IN_BROWSER

pytestmark = IN_BROWSER


async def test_an_outage_is_waited_out_on_plain_http(server, proxy, connect, tmp_path):
    ana = await connect(server)
    await ana.do("create", name="Ana", clock=300)
    async with firefox_tab(tmp_path / "firefox") as tab:
        await tab.open(f"{proxy.home}r/{ana.room}")
        await tab.click("#take-seat")
        await tab.shows("status", "Waiting for Ana.")

        proxy.go_down()
        await tab.shows("clock", "?")
        attempts = [await asyncio.wait_for(proxy.refused.get(), PATIENCE) for _ in range(5)]
        assert set(attempts) == {"http"}
        await ana.do("move", row=0, col=0)

        proxy.is_down = False
        await tab.shows("status", "Your turn.")
        await tab.click("#board [data-row='1'][data-col='1']")
        assert (await ana.until(ply=2))["last"] == [1, 1]
