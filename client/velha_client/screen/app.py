"""The application. It owns the controller, so that every way out saves or gives up the seat."""

import asyncio
import signal
import sys
from collections.abc import Sequence
from functools import partial

from rich.console import RenderableType
from textual import events
from textual.app import App
from textual.driver import Driver
from textual.filter import LineFilter
from textual.screen import Screen

from velha_client.play.launch import launch
from velha_client.play.plans import FormDefaults, Plan
from velha_client.play.tournament import TournamentController
from velha_client.screen.arriving import Connecting, NameForm, needs_name
from velha_client.screen.charset import AsciiFilter
from velha_client.screen.game import GamePage
from velha_client.screen.keys import Keyed, names_of
from velha_client.screen.menu import MainMenu
from velha_client.screen.page import Page
from velha_client.screen.tournament import TournamentPage
from velha_client.screen.widgets import JoinerFilter
from velha_client.text.drawing import needs_ascii
from velha_client.text.failures import explain
from velha_common.errors import Failure
from velha_net.aio import first_of


class VelhaApp(App[None]):
    TITLE = "Velha"
    CSS_PATH = "velha.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, plan: Plan | None, defaults: FormDefaults) -> None:
        super().__init__(_driver(), ansi_color=True)
        self.theme = "ansi-dark"  # The terminal's own colours, so it suits light ones as well.
        self.animation_level = "none"
        self.farewell: str | None = None
        self.error: Exception | None = None
        self.has_crashed = False
        self._plan = plan
        self._defaults = defaults
        self._fallback = [AsciiFilter()] if needs_ascii() else []
        self._stop = asyncio.Event()
        self._playing: asyncio.Task[None] | None = None

    def get_default_screen(self) -> Screen[None]:
        return Page("") if self._plan else MainMenu(self._defaults, self.play)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), JoinerFilter(), *self._fallback]

    def on_mount(self) -> None:
        # From Python 3.12 Textual starts tasks eagerly, which a hosted server does not expect.
        asyncio.get_running_loop().set_task_factory(None)
        if self._plan and needs_name(self._plan, self._defaults.profile):
            self.push_screen(NameForm(self._defaults, partial(self.play, self._plan)))
        elif self._plan:
            self.play(self._plan)

    async def on_unmount(self) -> None:
        self._stop.set()
        if self._playing:
            await self._playing

    async def on_event(self, event: events.Event) -> None:
        """Handle keys here, in order: the next one may be meant for the page this one opens."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            if "ctrl+c" in names_of(event):
                return self.exit_by(signal.SIGINT)
            if "ctrl+z" in names_of(event):
                return self.action_suspend_process()
            if isinstance(self.screen, Keyed) and self.screen.press(event):
                return None
        return await super().on_event(event)

    def on_text_selected(self) -> None:
        if text := self.screen.get_selected_text():  # Ctrl-C quits, so selecting has to copy.
            self.copy_to_clipboard(text)

    def on_hung_up(self) -> None:
        self.exit_by(1)  # SIGHUP, which Windows does not name.

    def panic(self, *renderables: RenderableType) -> None:
        self.has_crashed = True  # Textual sets no exit status when its input thread fails.
        super().panic(*renderables)

    def exit_by(self, signal_number: int) -> None:
        self.exit(return_code=128 + signal_number)

    def play(self, plan: Plan) -> None:
        if self._playing is None or self._playing.done():
            self._stop.clear()
            # Not a worker: Textual cancels those on exit, and does not wait for their clean-up.
            self._playing = asyncio.create_task(self._play(plan))

    async def _play(self, plan: Plan) -> None:
        pages = [screen for screen in self.screen_stack if isinstance(screen, Page)]
        origin, self.farewell = pages[-1], None
        try:
            next_plan: Plan | None = plan
            while next_plan:
                origin.come_back()
                next_plan = await first_of(self._launch(next_plan), self._until_stopped())
        except Exception as error:
            self.error = error
        if self._plan or not self.is_running or not isinstance(self.error, Failure | None):
            self.exit(return_code=self.return_code or 0)
        elif failure := self.error:
            self.error = None
            origin.come_back()  # To the form that asked, where a typing slip can be mended.
            origin.warn(explain(failure))
        else:
            pages[0].come_back()
            pages[0].tell(self.farewell or "")

    async def _until_stopped(self) -> Plan | None:
        await self._stop.wait()
        return None

    async def _launch(self, plan: Plan) -> Plan | None:
        profile, connecting = self._defaults.profile, Connecting(self._stop.set)
        self.push_screen(connecting)

        def on_wait(news: str) -> None:
            connecting.come_back()
            connecting.progress.show(news)
            connecting.show_keys()

        async with launch(plan, profile, on_wait, self._note_farewell) as controller:
            connecting.is_serving = True  # It is seen again only if a host's seat goes elsewhere.
            page = (
                TournamentPage(controller, self._stop.set)
                if isinstance(controller, TournamentController)
                else GamePage(controller, self._stop.set, profile.name)
            )
            await asyncio.shield(self.push_screen(page))
            await page.follow()
        return controller.next_plan

    def _note_farewell(self, farewell: str) -> None:
        """A player who went on to practise has left two rooms."""
        self.farewell = "\n".join(filter(None, [self.farewell, farewell]))


def _driver() -> type[Driver] | None:
    if sys.platform == "win32":
        return None
    from velha_client.screen.driver import TolerantDriver

    return TolerantDriver
