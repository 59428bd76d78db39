"""A room on the screen. It draws what the server says, and sends what the player asks."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from textual import events, work
from textual.app import ComposeResult
from textual.widgets import Input

from velha_client.channel import Reconnecting, Refused
from velha_client.play.controller import Controller, progress
from velha_client.play.delivery import GUEST_SECONDS
from velha_client.screen import status
from velha_client.screen.board import Board, windows
from velha_client.screen.cursor import DOUBLE_TAP_SECONDS, Cursor
from velha_client.screen.dialogs import Button, Dialog
from velha_client.screen.game_help import game_help
from velha_client.screen.invite import InvitePanel
from velha_client.screen.keys import Key
from velha_client.screen.next_game import NextGameForm
from velha_client.screen.page import Page, title
from velha_client.screen.panels import Side, seconds_left
from velha_client.screen.picture import Diagram
from velha_client.screen.prose import ProseGuard
from velha_client.screen.review import ReviewPage
from velha_client.screen.widgets import WARNING
from velha_client.text import wording
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_net.aio import first_of
from velha_protocol.replies import Cell, Chat, Rules, State
from velha_protocol.requests import BotLevel

TICK_SECONDS = 0.2  # Often enough that a countdown seems even.
REFUSAL_SECONDS = 6.0  # Long enough to read one. Soon after, it may no longer be true.


class GamePage(Page):
    AUTO_FOCUS = ""

    def __init__(
        self, controller: Controller, stop: Callable[[], None], own_name: str | None
    ) -> None:
        super().__init__("")
        self.roomy, self.smallest = windows(controller.state.rules)
        self._controller = controller
        self._stop = stop
        self._own_name = own_name
        self._shown: State | None = None
        self._opened_at = self._shown_at = time.monotonic()
        self._stopped_at: float | None = None
        self._awaited_guest: str | None = None  # Whom a host who has quit is waiting for...
        self._quitting_at = 0.0  # ...and since when.
        self._refused_at: float | None = None
        self._played: Cell | None = None  # The player's last move...
        self._played_at = 0.0  # ...and when it was confirmed.
        self._has_changed_plan = asyncio.Event()
        self._prose = ProseGuard()
        self._cursor = Cursor(controller.state.rules.size, self._move, self.tell, self._prose)
        self._invite, self._board, self._side = InvitePanel(), Board(), Side(controller)
        self._chat = self._side.chat
        self._in_order = asyncio.Lock()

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
        await first_of(self._show_events(), self._show_notices(), self._has_changed_plan.wait())

    async def _show_notices(self) -> None:
        while True:
            notice = await self._controller.notices.get()
            (self.warn if notice.is_warning else self.tell)(notice.text)
            if notice.is_warning:
                self._chat.note(notice.text, WARNING)  # The next move clears the line below.

    async def _show_events(self) -> None:
        async for event in self._controller.events():
            if isinstance(event, State):
                self._announce(self._shown, event)
                self._shown, self._shown_at = event, time.monotonic()
            elif isinstance(event, Chat):
                self._side.show_chat(event)
            elif isinstance(event, Reconnecting):
                self._stopped_at = (
                    None if event.may_time_run else self._stopped_at or time.monotonic()
                )
                self.tell("")
            else:
                self._stopped_at = None
                self.tell(self._controller.connection_news(event))
            self._draw()

    def _announce(self, before: State | None, state: State) -> None:
        has_moved_on = before is not None and progress(before) != progress(state)
        if has_moved_on or self._controller.removal or state.paused != (before and before.paused):
            self.tell("")
        if self._controller.removal:
            self._set_typing(False)
            self._chat.may_chat = self._chat.entry.display = False
        if before and before.game != state.game:
            self._cursor.start_game(state.rules.size)
            self._played = None
            self.roomy, self.smallest = windows(state.rules)
            self.fit(self.size)
        if (has_moved_on or before is None) and self._controller.is_my_turn:
            self._cursor.enter(state.legal or ())
        if taken_back := wording.undo_news(before, state):
            self._played = None
            self.tell(taken_back)
        if before and (before.game, before.status) != (state.game, state.status):
            self._prose.cancel()
            self.come_back()  # A review or a question was about the game before this change.
        self._side.announce(before, state)
        is_new_offer = self._offers_in(before) != self._offers_in(state) != ()
        is_called = has_moved_on and (self._controller.is_my_turn or state.result is not None)
        if (is_called or is_new_offer) and self._chat.may_chat:
            self.app.bell()

    def _offers_in(self, state: State | None) -> tuple[object, ...]:
        """What the other side asks for."""
        others = [
            p
            for n, p in enumerate(state.players if state else ())
            if n not in self._controller.seats
        ]
        return tuple((p.draw, p.proposal) for p in others if p.draw or p.rematch)

    def tell(self, news: str) -> None:
        """With no news, the line goes back to saying why the room stands still, if it does."""
        self._refused_at = None
        if self._awaited_guest:
            super().tell(wording.waiting_for_guest(self._awaited_guest, GUEST_SECONDS))
        elif not news and (removal := self._controller.removal):
            self.warn(wording.removal_news(removal.cause))
        elif not news and (cause := self._controller.state.paused):
            super().tell(wording.pause_news(cause))
        else:
            super().tell(news)

    @property
    def _elapsed(self) -> float:
        """The seconds that the clocks have run since the last state."""
        return max(0, (self._stopped_at or time.monotonic()) - self._shown_at)

    def _draw(self) -> None:
        if self._refused_at and time.monotonic() - self._refused_at > REFUSAL_SECONDS:
            self.tell("")
        controller, state = self._controller, self._controller.state
        room = state.room if controller.invitation else ""
        self.heading.show(title(room, wording.describe_room(state)))
        self.corner.show(status.connection(controller))
        self.set_class(controller.is_inviting, "inviting")
        if controller.invitation and controller.is_inviting:
            self._invite.show(controller.invitation)
        cursor = self._cursor.cell if self._may_move and not self._chat.is_typing else None
        winning = state.result.line if state.result else None
        self._board.diagram = Diagram(
            state.board,
            state.last,
            winning,
            cursor,
            state.boards,
            state.legal or (),
            state.freeing or (),
        )
        self._side.players.show_state(
            controller, self._elapsed, is_compact=self.has_class("compact")
        )
        waited = time.monotonic() - self._opened_at
        self.status.show(status.turn(controller, waited, self._elapsed, cursor))
        self.show_banner(status.banner(controller, self._may_call_off))
        self.show_keys()
        if isinstance(review := self.app.screen, ReviewPage):
            review.show_banner(status.rematch_offer(controller))

    @property
    def _may_move(self) -> bool:
        controller = self._controller
        is_playing = bool(controller.seats) and controller.state.status == "playing"
        return is_playing and not controller.is_inviting  # Which hides the board.

    @property
    def _may_claim(self) -> bool:
        opponent = self._controller.opponent
        return opponent is not None and self._is_due(opponent.claim_in_ms)

    @property
    def _may_call_off(self) -> bool:
        opponent = self._controller.opponent
        return opponent is not None and self._is_due(opponent.call_off_in_ms)

    def _is_due(self, wait_ms: int | None) -> bool:
        is_counting = not self._controller.outage
        return is_counting and wait_ms is not None and seconds_left(wait_ms, self._elapsed) == 0

    # From the player.

    def press(self, event: events.Key) -> bool:
        if self._awaited_guest:
            if time.monotonic() - self._quitting_at > DOUBLE_TAP_SECONDS:
                self._stop()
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
        if self._awaited_guest:
            yield Key("q", tr("or any key: quit now"))
            return
        yield Key("pageup", act=self._chat.scroller.scroll_page_up)
        yield Key("pagedown", act=self._chat.scroller.scroll_page_down)
        yield Key("tab shift+tab", act=lambda: None)
        if self._chat.is_typing:
            yield Key("enter", tr("send"))
            yield Key("escape", tr("back to the board"), partial(self._set_typing, False))
            return
        yield from self._game_keys(self._controller.state)
        if self._chat.may_chat and not self._controller.is_inviting:
            label = "" if self._controller.has_player_left else tr("chat")
            yield Key("t", label, partial(self._set_typing, True))
        if invitation := self._controller.invitation:
            is_listed = self._controller.is_inviting or invitation.returns_seat
            yield Key("c", tr("copy the invite") if is_listed else "", self._copy)
        yield Key("m", act=self._prose.if_alone(self._toggle_mute))
        yield self.help_key(game_help(self._controller.state.rules))
        yield Key("q", tr("quit"), self._ask_to_quit)

    def _game_keys(self, state: State) -> Iterator[Key]:
        controller = self._controller
        if controller.seats and state.status == "playing":  # Even while an invite hides the board.
            label = tr("claim") if self._may_claim else tr("call off") if self._may_call_off else ""
            yield Key("w", label, self._prose.if_alone(self._claim))
        if self._may_move:
            yield from self._cursor.keys()
            if controller.is_against_computer:  # With a person, these may be the start of chat.
                yield Key("i", tr("hint"), self._prose.if_alone(partial(self._send, self._hint)))
                yield self._undo_key()
            yield Key("g", tr("resign"), self._ask_to_resign)
            is_useful = state.dead or not (state.rules.is_solved or controller.is_against_computer)
            yield Key("d", tr("draw") if is_useful else "", self._prose.if_alone(self._ask_to_draw))
        elif controller.is_queued:
            yield Key("b", tr("play the computer"), self._prose.if_alone(self._play_computer))
        elif state.status == "over":
            yield from self._rematch_key()
            yield Key("v", tr("review"), partial(self._send, self._review))
            if controller.may_rematch and not state.rated:
                yield Key("n", tr("another game"), self._prose.if_alone(self._ask_which_game))
            if controller.is_against_computer:
                yield self._undo_key()
            if controller.is_kept:
                yield Key("g", tr("leave"), self._ask_to_leave)

    def _rematch_key(self) -> Iterator[Key]:
        controller = self._controller
        if controller.may_rematch:
            # The offer is read now, so the key accepts what is on the screen and nothing later.
            has_asked = controller.awaits_rematch and not controller.offer
            ask = self._prose.if_alone(partial(self._rematch, controller.offer))
            yield Key("r", "" if has_asked else tr("rematch"), (lambda: None) if has_asked else ask)

    def _undo_key(self) -> Key:
        undo = partial(self._send, self._controller.undo)
        return Key("u", tr("undo"), self._prose.if_alone(undo))

    def _set_typing(self, is_typing: bool) -> None:
        self._chat.set_typing(is_typing)
        self.set_focus(self._chat.entry if is_typing else None)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._chat.entry:
            self._set_typing(True)
        elif (cell := event.style.meta.get("cell")) and self._may_move and event.chain == 1:
            self._cursor.play(cell)
        self._draw()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if text := " ".join(event.value.split()):
            self._send(partial(self._controller.chat, text))

    def _move(self, cell: Cell) -> None:
        async def move() -> None:
            async with self._in_order:
                if not self._is_second_tap(cell):
                    await self._controller.move(*cell)
                    self._played, self._played_at = cell, time.monotonic()

        # One move may wait out an outage. More would be played on boards that nobody has seen.
        if not (self._controller.outage and self._in_order.locked()):
            self._send(move)
            if self._controller.outage:
                self.tell(
                    tr(
                        "{row} {col} is played when the connection is back.",
                        row=cell[0],
                        col=cell[1],
                    )
                )

    def _is_second_tap(self, cell: Cell) -> bool:
        """The first has played that cell, so a refusal would only scold the player."""
        is_recent = time.monotonic() - self._played_at < DOUBLE_TAP_SECONDS
        return is_recent and cell == self._played

    @work
    async def _send(self, request: Callable[[], Awaitable[None]]) -> None:
        """Ask in the background, so that keys work while a request waits out an outage."""
        try:
            await request()
        except Failure as failure:
            if isinstance(failure, Refused) and failure.suggestion:
                self._cursor.suggest(failure.suggestion)
            page = self.app.screen if isinstance(self.app.screen, ReviewPage) else self
            page.warn(explain(failure, self._controller.state))
            self._refused_at = time.monotonic()
            self._draw()

    def _rematch(self, rules: Rules | None, bot: BotLevel | None = None) -> None:
        self._send(partial(self._controller.rematch, rules, bot))

    async def _hint(self) -> None:
        self.tell(tr("Thinking..."))
        if cell := await self._controller.hint():
            self._cursor.suggest(cell)
            self.tell(wording.describe_hint(cell))
            self._draw()

    async def _review(self) -> None:
        review = await self._controller.review()
        if self.app.screen is self and not self._chat.is_typing:
            self.app.push_screen(ReviewPage(review, self._rematch_key))

    def _copy(self) -> None:
        if invitation := self._controller.invitation:
            self.app.copy_to_clipboard(invitation.message(self._own_name))
            if invitation.returns_seat and not self._controller.is_inviting:
                self._chat.note(f"{invitation.heading} {invitation.line}")
                self.tell(tr("Copied a link that gives your opponent their seat back."))
            else:
                self.tell(tr("Copied, if your terminal allows it. If not, hold Shift and select."))

    def _toggle_mute(self) -> None:
        self._controller.is_muted = not self._controller.is_muted
        self.tell(tr("Chat is muted.") if self._controller.is_muted else tr("Chat is shown."))

    def _play_computer(self) -> None:
        if self._controller.is_queued:
            self._controller.give_up_waiting()
            self._has_changed_plan.set()

    def _ask_to_resign(self) -> None:
        resign = Button(tr("Resign"), partial(self._send, self._controller.resign))
        self.app.push_screen(Dialog(tr("Resign this game?"), Button(tr("Play on")), resign))

    def _claim(self) -> None:
        claim = partial(self._send, self._controller.claim)
        if not self._may_call_off:
            claim()
            return
        question = tr("Call this game off, with no winner?")  # The player may be winning it.
        self.app.push_screen(
            Dialog(question, Button(tr("Keep waiting")), Button(tr("Call it off"), claim))
        )

    def _ask_to_draw(self) -> None:
        controller, opponent = self._controller, self._controller.opponent
        if controller.state.dead or controller.is_against_computer:  # Nothing can be lost.
            self._send(controller.draw)
            return
        is_offer = opponent is not None and not opponent.draw
        question = tr("Offer a draw?") if is_offer else tr("End this game in a draw?")
        draw = Button(
            tr("Offer it") if is_offer else tr("Draw"), partial(self._send, controller.draw)
        )
        self.app.push_screen(Dialog(question, Button(tr("Play on")), draw))

    def _ask_which_game(self) -> None:
        controller = self._controller
        bot = controller.opponent.bot if controller.opponent else None
        self.app.push_screen(NextGameForm(controller.state.rules, bot, self._rematch))

    def _ask_to_leave(self) -> None:
        question = tr("Give up this room and its score? Quitting keeps them.")
        leave = Button(tr("Leave for good"), partial(self._leave_by, self._controller.leave))
        self.app.push_screen(Dialog(question, Button(tr("Stay")), leave))

    def _ask_to_quit(self) -> None:
        if not self._controller.is_resumable:
            self._send(self._quit)
            return
        keep = Button(tr("Quit, and keep my seat (q)"), self._stop, key="q")
        if self._may_call_off:
            label, request = tr("Quit, and call the game off"), self._controller.call_off_and_leave
        elif self._controller.state.status == "playing":
            label, request = tr("Quit, and resign"), self._controller.leave
        else:
            label, request = tr("Quit, and close the room"), self._controller.leave
        leave = Button(label, partial(self._leave_by, request))
        self.app.push_screen(Dialog(tr("Keep your seat for later?"), keep, leave))

    def _leave_by(self, request: Callable[[], Awaitable[None]]) -> None:
        async def leave() -> None:
            await request()
            await self._quit()

        self._send(leave)

    async def _quit(self) -> None:
        delivery = self._controller.delivery
        if delivery and (name := await delivery.unaware_guest()):
            self._awaited_guest, self._quitting_at = name, time.monotonic()
            self.tell("")
            await delivery.wait()
        self._stop()
