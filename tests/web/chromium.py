"""Headless Chromium, kept to loopback."""

from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from tests.support.processes import free_port
from tests.support.programs import find, program
from tests.web.remote_tab import RemoteTab

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP velha.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def find_chromium():
    name = next(filter(find, ["chromium", "chromium-browser", "google-chrome"]), "chromium")
    return program(name, "chromium")


def find_quickest_chromium():
    """The headless shell draws no browser around the page, which more than halves a tab's cost."""
    return find("chromium-headless-shell") or find_chromium()


class ChromiumTab(RemoteTab):
    async def open(self, url):
        await self.command("Page.navigate", url=url)

    async def evaluate(self, script):
        return await self.command("Runtime.evaluate", expression=script, awaitPromise=True)


@asynccontextmanager
async def freezable_tab(browser_type):
    """Playwright's own tabs always count as visible, and Chromium freezes only a hidden one."""
    port = free_port()
    flags = [*FLAGS, f"--remote-debugging-port={port}"]
    async with await browser_type.launch(executable_path=find_chromium(), args=flags) as browser:
        devtools = await browser.new_browser_cdp_session()
        target = (await devtools.send("Target.createTarget", {"url": "about:blank"}))["targetId"]
        async with connect(f"ws://127.0.0.1:{port}/devtools/page/{target}", proxy=None) as socket:
            yield ChromiumTab(socket)
