"""Time from opening an invite to seeing who invites, on a slow phone link, with nothing cached."""

import shutil
import time
from statistics import median

from playwright.async_api import Browser, async_playwright

from bench.processes import HOST, velha
from bench.trial import BenchError, Figure, Trial
from velha_client import Session

BYTES_A_SECOND = 1_600_000 // 8
SLOW_LINK = {
    "offline": False,
    "latency": 250,
    "downloadThroughput": BYTES_A_SECOND,
    "uploadThroughput": BYTES_A_SECOND,
}
LOOPBACK_ONLY = ["--no-proxy-server", f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}"]


async def measure(trial: Trial) -> list[Figure]:
    if not (chromium := shutil.which("chromium")):
        raise BenchError("this needs chromium")
    async with (
        velha() as server,
        Session(f"{HOST}:{server.port}", name="Ana") as ana,
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=chromium, args=LOOPBACK_ONLY) as browser,
    ):
        await ana.create()
        visits = range(trial.size(9, quick=1))
        loads = [await _load(browser, ana.invite) for _ in trial.steps("loading", visits)]
    return [
        Figure("A cold invitation", median(seconds for seconds, _ in loads), "s", limit=1.5),
        Figure("Its HTTP requests", max(requests for _, requests in loads), ""),
    ]


async def _load(browser: Browser, invite: str) -> tuple[float, int]:
    async with await browser.new_context(locale="en-US") as context:
        page, requests = await context.new_page(), []
        page.on("request", lambda request: requests.append(request))
        devtools = await context.new_cdp_session(page)
        await devtools.send("Network.enable")
        await devtools.send("Network.emulateNetworkConditions", SLOW_LINK)
        began = time.monotonic()
        await page.goto(invite, wait_until="commit")
        await page.wait_for_function("() => document.getElementById('sit')?.offsetParent")
        return time.monotonic() - began, len(requests)
