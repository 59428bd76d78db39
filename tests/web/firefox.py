"""Headless Firefox, driven over WebDriver BiDi. Playwright drives only its own build of it."""

import asyncio
import json
import os
import re
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from tests.support.programs import find, program
from tests.support.wire import PATIENCE
from tests.web.remote_tab import RemoteTab

PREFERENCES = {
    # With no names and no proxy, only an address such as 127.0.0.1 can be reached.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "intl.accept_languages": "en-US",
    "network.websocket.delay-failed-reconnects": True,  # The default, which the test is about.
}


class FirefoxTab(RemoteTab):
    async def open(self, url):
        await self.command("session.new", capabilities={})
        self._context = (await self.command("browsingContext.create", type="tab"))["context"]
        await self.command(
            "browsingContext.navigate", context=self._context, url=url, wait="complete"
        )

    async def evaluate(self, script):
        target = {"context": self._context}
        done = await self.command(
            "script.evaluate", expression=script, target=target, awaitPromise=True
        )
        return done["result"]

    async def click(self, selector):
        node = await self.until(
            f"[...document.querySelectorAll({selector!r})]"
            ".find((node) => node.offsetWidth && !node.matches('[data-guarded]'))"
        )
        origin = {"type": "element", "element": {"sharedId": node["sharedId"]}}
        steps = [
            {"type": "pointerMove", "x": 0, "y": 0, "origin": origin},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        await self.command("input.performActions", context=self._context, actions=[mouse])


@asynccontextmanager
async def firefox_tab(profile):
    """`profile` is a new folder, which is Firefox's home as well."""
    name = next(filter(find, ["firefox-esr", "firefox"]), "firefox-esr")
    firefox = program(name, "firefox-esr")
    profile.mkdir()
    lines = (f'user_pref("{key}", {json.dumps(value)});\n' for key, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    options = ("--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
    env = {**os.environ, "HOME": str(profile)}
    process = await asyncio.create_subprocess_exec(
        firefox, *options, stdout=DEVNULL, stderr=PIPE, env=env
    )
    try:
        url = await asyncio.wait_for(_listening_url(process.stderr), 3 * PATIENCE)
        async with connect(f"{url}/session", proxy=None) as socket:
            yield FirefoxTab(socket)
    finally:
        if process.returncode is None:
            process.terminate()
        await process.communicate()


async def _listening_url(log):
    async for line in log:
        if match := re.search(r"WebDriver BiDi listening on (\S+)", line.decode()):
            return match[1]
    raise AssertionError("Firefox ended before it was listening")
