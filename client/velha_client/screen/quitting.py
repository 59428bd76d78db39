"""The way out of a room: whether to keep the seat, and a host's wait for their guest."""

import time
from collections.abc import Callable
from functools import partial

from velha_client.play.controller import Controller
from velha_client.play.delivery import GUEST_SECONDS
from velha_client.presenter import actions
from velha_client.presenter.actions import Action
from velha_client.screen.cursor import DOUBLE_TAP_SECONDS
from velha_client.screen.dialogs import Button, Dialog
from velha_client.screen.page import Page, Send
from velha_client.text import wording
from velha_client.text.i18n import tr


class Quitting:
    def __init__(
        self, controller: Controller, page: Page, send: Send, stop: Callable[[], None]
    ) -> None:
        self.news = ""  # Whom a host who has quit is waiting for...
        self._began_at = 0.0  # ...and since when.
        self._controller = controller
        self._page = page
        self._send = send
        self._stop = stop

    def ask(self) -> None:
        if not self._controller.departure.is_resumable:
            self._send(self._quit)
            return
        keep, leave = Button(tr("Quit, and keep my seat (q)"), self._stop, key="q"), self.leave()
        give_up = Button(leave.label, partial(self._send, leave.run))
        self._page.app.push_screen(Dialog(tr("Keep your seat for later?"), keep, give_up))

    def leave(self) -> Action:
        action = actions.leave(self._controller)

        async def leave_and_quit() -> None:
            await action.run()
            await self._quit()

        return action._replace(run=leave_and_quit)

    def skip_wait(self) -> None:
        if time.monotonic() - self._began_at > DOUBLE_TAP_SECONDS:
            self._stop()

    async def _quit(self) -> None:
        await self.wait_for_guest()
        self._stop()

    async def wait_for_guest(self) -> None:
        delivery = self._controller.delivery
        if delivery and (name := await delivery.unaware_guest()):
            self.news = wording.waiting_for_guest(name, GUEST_SECONDS)
            self._began_at = time.monotonic()
            self._page.tell(self.news)
            await delivery.wait()
