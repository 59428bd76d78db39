"""A room on the screen. It draws what the presenter says, and passes on the player's keys."""

import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from textual import events, work
from textual.app import ComposeResult
from textual.widgets import Input

from velha_client.channel import Reconnecting, Refused
from velha_client.play.controller import Controller
from velha_client.play.situation import Situation
from velha_client.presenter import news
from velha_client.presenter.news import News
from velha_client.screen import status
from velha_client.screen.board import Board, windows
from velha_client.screen.commands import Commands
from velha_client.screen.cursor import Cursor
from velha_client.screen.device import DevicePage
from velha_client.screen.invite import InvitePanel
from velha_client.screen.keys import Key
from velha_client.screen.moves import MoveSender
from velha_client.screen.page import Page, title
from velha_client.screen.panels import Side
from velha_client.screen.picture import Diagram
from velha_client.screen.prose import ProseGuard
from velha_client.screen.quitting import Quitting
from velha_client.screen.review import ReviewPage
from velha_client.screen.widgets import WARNING
from velha_client.text import wording
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_net.aio import first_of
from velha_protocol.replies import Chat, State

TICK_SECONDS = 0.2  # Often enough that a countdown seems even.
REFUSAL_SECONDS = 6.0  # Long enough to read one. Soon after, it may no longer be true.


class GamePage(Page):
    AUTO_FOCUS = ""

    def __init__(
        self, controller: Controller, stop: Callable[[], None], own_name: str | None
    ) -> None:
        super().__init__("")
        rules = controller.now.state.rules
        self.roomy, self.smallest = windows(rules)
        self._controller = controller
        self._shown: Situation | None = None
        self._opened_at = self._shown_at = time.monotonic()
        self._stopped_at: float | None = None
        self._refused_at: float | None = None
        self._invite, self._board, self._side = InvitePanel(), Board(), Side(controller.now)
        self._chat = self._side.chat
        self._prose = ProseGuard()
        self._moves = MoveSender(controller, self._send, self.tell)
        self._cursor = Cursor(rules.size, self._moves.play, self.tell, self._prose)
        self._quitting = Quitting(controller, self, self._send, stop)
        self._commands = Commands(
            controller, self, self._send, self._quitting, self._chat, self._cursor, own_name
        )

    def body(self) -> ComposeResult:
        yield from (self._invite, self._board, self._side)

    def on_mount(self) -> None:
        self._draw()
        self.set_interval(TICK_SECONDS, self._draw)

    def on_unmount(self) -> None:
        self._prose.cancel()

    # From the server.

    async def follow(self) -> None:
        """Show what happens, until the player chooses another plan. It may raise Failure."""
        await first_of(self._show_events(), self._show_notices(), self._commands.new_plan.wait())

    async def _show_notices(self) -> None:
        while True:
            notice = await self._controller.notices.get()
            (self.warn if notice.is_warning else self.tell)(notice.text)
            if notice.is_warning:
                self._chat.note(notice.text, WARNING)  # The next move clears the line below.

    async def _show_events(self) -> None:
        async for event in self._controller.events():
            now = self._controller.now
            if isinstance(event, State):
                self._announce(self._shown, now)
                self._shown, self._shown_at = now, time.monotonic()
            elif isinstance(event, Chat):
                self._side.show_chat(event, now)
            elif isinstance(event, Reconnecting):
                self._stopped_at = (
                    None if event.may_time_run else self._stopped_at or time.monotonic()
                )
                self.tell("")
            else:
                self._stopped_at = None
                self.tell(news.of_connection(event, now))
            self._draw()

    def _announce(self, before: Situation | None, now: Situation) -> None:
        latest, state, last = News(before, now), now.state, (before or now).state
        if (
            (before and latest.has_moved_on)
            or now.removal
            or state.paused != (before and last.paused)
        ):
            self.tell("")
        if now.removal:
            self._chat.close_entry()
        if last.game != state.game:
            self._cursor.start_game(state.rules.size)
            self.roomy, self.smallest = windows(state.rules)
            self.fit(self.size)
        if latest.has_moved_on and now.is_my_turn:
            self._cursor.enter(state.legal or ())
        if told := " ".join(latest.of_events()):
            self.tell(told)
        if (last.game, last.status) != (state.game, state.status):
            self._prose.cancel()
            self.come_back()  # A review or a question was about the game before this change.
        self._side.announce(latest, state.game)
        if latest.calls_player and self._chat.may_chat:
            self.app.bell()

    def tell(self, news: str) -> None:
        """With no news, the line goes back to saying why the room stands still, if it does."""
        self._refused_at, now = None, self._controller.now
        if self._quitting.news:
            super().tell(self._quitting.news)
        elif not news and now.removal:
            self.warn(wording.removal_news(now.removal))
        elif not news and now.state.paused:
            super().tell(wording.pause_news(now.state.paused))
        else:
            super().tell(news)

    def _draw(self) -> None:
        if self._refused_at and time.monotonic() - self._refused_at > REFUSAL_SECONDS:
            self.tell("")
        controller, now = self._controller, self._controller.now
        state = now.state
        room = state.room if controller.invitation else ""
        self.heading.show(title(room, wording.describe_room(state)))
        self.corner.show(status.connection(controller))
        self.set_class(controller.is_inviting, "inviting")
        if controller.invitation and controller.is_inviting:
            self._invite.show(controller.invitation)
        cursor = self._cursor.cell if self._has_board and not self._chat.is_typing else None
        self._board.diagram = Diagram.of(state, cursor)
        # The seconds that the clocks have run since the last state.
        elapsed = max(0, (self._stopped_at or time.monotonic()) - self._shown_at)
        self._side.players.show_state(now, elapsed, is_compact=self.has_class("compact"))
        waited = time.monotonic() - self._opened_at
        self.status.show(status.turn(controller, waited, elapsed, cursor))
        self.show_banner(status.banner(controller))
        self.show_keys()
        if isinstance(review := self.app.screen, ReviewPage):
            review.show_offer(status.prompt(now))
            review.show_keys()
        elif isinstance(cover := self.app.screen, DevicePage):
            cover.corner.show(status.clocks(now, elapsed))

    @property
    def _has_board(self) -> bool:
        """Whether there is a game in play here for the player, and no invitation hides it."""
        now = self._controller.now
        return bool(now.seats and now.state.turn) and not self._controller.is_inviting

    # From the player.

    def press(self, event: events.Key) -> bool:
        if self._quitting.news:
            self._quitting.skip_wait()
            return True
        if self._chat.is_typing:
            # The focus is lost to a click, or with the window's. The keyboard is not.
            self.set_focus(self._chat.entry)
            is_handled = super().press(event)
        else:
            self._prose.before(event)
            is_handled = super().press(event)
            self._prose.after(event, is_command=is_handled)
        self._draw()
        return is_handled

    def keys(self) -> Iterator[Key]:
        if self._quitting.news:
            yield Key("q", tr("or any key: quit now"))
            return
        yield Key("pageup", act=self._chat.scroller.scroll_page_up)
        yield Key("pagedown", act=self._chat.scroller.scroll_page_down)
        yield Key("tab shift+tab", act=lambda: None)
        if self._chat.is_typing:
            yield Key("enter", tr("send"))
            yield Key("escape", tr("back to the board"), partial(self._chat.set_typing, False))
        else:
            yield from self._commands.keys(self._has_board)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._chat.entry:
            self._chat.set_typing(True)
        elif (cell := event.style.meta.get("cell")) and self._has_board and event.chain == 1:
            self._cursor.play(cell)
        self._draw()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if text := " ".join(event.value.split()):
            self._send(partial(self._controller.requests.chat, text))

    @work
    async def _send(self, request: Callable[[], Awaitable[None]]) -> None:
        """Ask in the background, so that keys work while a request waits out an outage."""
        try:
            await request()
        except Failure as failure:
            if isinstance(failure, Refused) and failure.suggestion:
                self._cursor.suggest(failure.suggestion)
            page = self.app.screen if isinstance(self.app.screen, ReviewPage) else self
            page.warn(explain(failure, self._controller.now.state))
            self._refused_at = time.monotonic()
            self._draw()
