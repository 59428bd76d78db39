import asyncio
from contextlib import asynccontextmanager

import pytest

from tests.support.wire import PATIENCE
from velha_client.cli.play import form_defaults
from velha_client.play import lookup, plans
from velha_client.screen.app import VelhaApp
from velha_protocol.addresses import Address
from velha_protocol.invites import Invite


class Terminal:
    """The app as a player meets it: keys and clicks go in, and text comes out."""

    def __init__(self, app):
        self.app = app
        self.pilot = None
        self.bells = 0
        self.has_drawn = asyncio.Event()
        app.bell = self._ring
        app.post_display_hook = self.has_drawn.set

    def _ring(self):
        self.bells += 1

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    def press(self, *keys):
        """As fast as a paste. The pilot's own `press` waits for an idle processor after each."""
        for key in keys:
            self.app.simulate_key(key)

    def type(self, text):
        self.press(*text)

    async def see(self, *texts, gone=None):
        try:
            async with asyncio.timeout(PATIENCE):
                while not all(t in self.text for t in texts) or (gone and gone in self.text):
                    self.has_drawn.clear()
                    await self.has_drawn.wait()
        except TimeoutError:
            pytest.fail(f"Wanted {texts}, without {gone!r}, on:\n{self.text}")

    def find(self, text):
        return next((s.text.index(text), y) for y, s in enumerate(self.strips) if text in s.text)

    async def click(self, text):
        await self.pilot.click(offset=self.find(text))

    async def exited(self):
        await asyncio.wait_for(self.app._task, PATIENCE)


@pytest.fixture(autouse=True)
def surroundings(home, monkeypatch):
    monkeypatch.setenv("VELHA_ASCII", "0")
    monkeypatch.setenv("VELHA_HOST", "127.0.0.1")
    monkeypatch.setenv("VELHA_PORT", "0")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(lookup, "REFRESH_SECONDS", PATIENCE)  # Or a busy server would seem away.


@pytest.fixture
def terminal():
    @asynccontextmanager
    async def open_terminal(plan=None, size=(80, 24), name="Bia"):
        defaults = form_defaults(plans.Profile(name))
        opened = Terminal(VelhaApp(plan, defaults))
        async with opened.app.run_test(size=size) as opened.pilot:
            yield opened

    return open_terminal


@pytest.fixture
def versus(terminal, server, connect):
    """Bia, at the screen, joins the room of Rui, who is X."""

    @asynccontextmanager
    async def open_game(name="Rui", **room):
        rui = await connect(server)
        await rui.do("create", name=name, **room)
        async with terminal(plans.Join(Invite(Address.parse(server.url), rui.room))) as bia:
            await bia.see("connected", "Game 1")
            yield bia, rui

    return open_game
