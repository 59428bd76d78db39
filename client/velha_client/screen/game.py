"""A controller on the screen. It draws what the server says, and sends what the player asks."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial

from textual import events, work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input

from velha_client.channel import Reconnecting, Refused
from velha_client.play.controller import Controller, progress
from velha_client.screen.board import Board, Position, smallest_window
from velha_client.screen.cursor import Cursor
from velha_client.screen.invite import Invitation
from velha_client.screen.marks import ink
from velha_client.screen.page import Dialog, Key, Page, title
from velha_client.screen.panels import Players, Talk, seconds_left
from velha_client.screen.review import ReviewPage
from velha_client.screen.widgets import WARNING
from velha_client.text import wording
from velha_client.text.i18n import tr
from velha_protocol.errors import Failure
from velha_protocol.replies import Cell, Chat, State

TICK_SECONDS = 0.2  # Often enough that a countdown seems even.


class Connecting(Page):
    def __init__(self, stop: Callable[[], None]) -> None:
        super().__init__("")
        self._stop = stop
        self.status.show(tr("Connecting..."))

    def keys(self) -> Iterable[Key]:
        return [Key("escape q", tr("cancel"), self._stop)]


class Game(Page):
    AUTO_FOCUS = ""

    def __init__(self, controller: Controller, stop: Callable[[], None]) -> None:
        super().__init__("")
        size = controller.state.rules.size
        self.smallest = smallest_window(size)
        self._controller = controller
        self._stop = stop
        self._shown: State | None = None
        self._shown_at = time.monotonic()
        self._trouble: Reconnecting | None = None
        self._in_order = asyncio.Lock()
        self._cursor = Cursor(size, self._move, self.tell)
        has_bot = any(player.bot for player in controller.state.players)
        self._has_remote_opponent = len(controller.seats) < 2 and not has_bot
        self._board, self._players = Board(), Players()
        self._talk = Talk(may_chat=self._has_remote_opponent and bool(controller.seats))
        self._invitation = Invitation(controller)

    def body(self) -> ComposeResult:
        yield from (self._invitation, self._board, Vertical(self._players, self._talk, id="side"))

    def on_mount(self) -> None:
        self._draw()
        self.set_interval(TICK_SECONDS, self._draw)

    # From the server.

    async def follow(self) -> None:
        """Show what happens. It ends only by raising Failure."""
        async for event in self._controller.events():
            if isinstance(event, State):
                self._announce(self._shown, event)
                self._shown, self._shown_at = event, time.monotonic()
            elif isinstance(event, Chat):
                marks = {seat: p.mark for seat, p in enumerate(self._controller.state.players)}
                mark = None if event.seat is None else marks.get(event.seat)
                self._talk.quote(event.name, mark, event.text)
            else:
                self._trouble = event if isinstance(event, Reconnecting) else None
                if not self._controller.has_player_left:  # A host's server stops when they leave.
                    (self.warn if self._trouble else self.tell)(wording.link_news(event))
            self._draw()

    def _announce(self, before: State | None, state: State) -> None:
        has_moved_on = before is None or progress(before) != progress(state)
        if has_moved_on:
            self.tell("")
        if state.last and (before is None or before.board != state.board):
            mark = state.board[state.last[0]][state.last[1]]
            name = wording.name_of(state.players, mark)
            self._talk.note(wording.describe_move(name, mark, state.last))
        for news in wording.presence_news(before, state, self._controller.seats):
            self._talk.note(news)
        if before and before.game != state.game:
            self._talk.note(tr("Game {number}", number=state.game))
            self._cursor.centre()
            self.come_back()  # A clock may be running behind the review.
        if before and has_moved_on and self._controller.is_my_turn and self._has_remote_opponent:
            self.app.bell()

    def _draw(self) -> None:
        controller, state = self._controller, self._controller.state
        room = state.room if controller.invite else ""
        self.heading.show(title(room, wording.describe_room(state)))
        self.corner.show(self._link())
        self.set_class(self._is_inviting, "inviting")
        cursor = self._cursor.cell if self._may_move else None
        winning = state.result.line if state.result else None
        self._board.position = Position(state.board, state.last, winning, cursor)
        self._players.show_state(state, controller.seats, time.monotonic() - self._shown_at)
        self.status.show(self._status(state))
        self.show_keys()

    def _link(self) -> Content:
        if self._trouble and self._controller.has_player_left:
            return Content.styled(f"○ {tr('room closed')}", "dim")
        if self._trouble:
            return Content.styled(f"○ {tr('reconnecting')}", WARNING)
        word = tr("connected") if self._controller.seats else tr("watching")
        return Content.assemble(("● ", "ansi_green"), (word, "dim"))

    def _status(self, state: State) -> Content:
        if state.result:
            return Content.styled(
                wording.verdict(state.result, state.players), ink(state.result.winner)
            )
        if state.turn is None:
            return Content(tr("Waiting for an opponent."))
        name, mark = wording.name_of(state.players, state.turn), state.turn
        if self._controller.is_my_turn:
            return Content.styled(
                tr("Your turn, {name} ({mark}).", name=name, mark=mark), ink(mark)
            )
        return Content(tr("Waiting for {name} ({mark}).", name=name, mark=mark))

    @property
    def _may_move(self) -> bool:
        return bool(self._controller.seats) and self._controller.state.status == "playing"

    @property
    def _is_inviting(self) -> bool:
        controller = self._controller
        return bool(controller.invite and controller.seats) and controller.state.status == "waiting"

    # From the player.

    def press(self, event: events.Key) -> bool:
        is_handled = super().press(event)
        self._draw()
        return is_handled

    def keys(self) -> Iterator[Key]:
        if self.focused is self._talk.entry:
            yield Key("enter", tr("send"))
            yield Key("escape", tr("back to the board"), partial(self.set_focus, None))
            return
        yield from self._game_keys(self._controller.state)
        if self._talk.entry.display and not (self._is_inviting or self._controller.has_player_left):
            yield Key("t", tr("chat"), partial(self.set_focus, self._talk.entry))
        if self._controller.invite:
            yield Key("c", tr("copy the invite") if self._is_inviting else "", self._copy)
        yield Key("m", act=self._toggle_mute)
        yield Key("pageup", act=self._talk.scroller.scroll_page_up)
        yield Key("pagedown", act=self._talk.scroller.scroll_page_down)
        yield self.help_key(_help())
        yield Key("q", tr("quit"), self._ask_to_quit)

    def _game_keys(self, state: State) -> Iterator[Key]:
        controller, elapsed = self._controller, time.monotonic() - self._shown_at
        if self._may_move:
            yield from self._cursor.keys()
            waits = [p.claim_in_ms for p in state.players if p.claim_in_ms is not None]
            is_open = any(seconds_left(wait, elapsed) == 0 for wait in waits)
            yield Key("w", tr("claim") if is_open else "", partial(self._send, controller.claim))
            yield Key("g", tr("resign"), self._ask_to_resign)
        elif state.status == "over":
            if controller.seats and not controller.has_player_left:
                yield Key("r", tr("rematch"), partial(self._send, controller.rematch))
            yield Key("v", tr("review"), partial(self._send, self._review))

    def on_click(self, event: events.Click) -> None:
        if (cell := event.style.meta.get("cell")) and self._may_move:
            self.set_focus(None)
            self._cursor.play(cell)
        self._draw()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.input.clear()
        self.set_focus(None)
        if text := " ".join(event.value.split()):
            self._send(partial(self._controller.chat, text))
        self._draw()

    def _move(self, cell: Cell) -> None:
        # One move may wait for the link. More would be played on boards that nobody has seen.
        if not (self._trouble and self._in_order.locked()):
            self._send(partial(self._controller.move, *cell))

    @work
    async def _send(self, request: Callable[[], Awaitable[None]]) -> None:
        """Ask in the background, so that keys work while a request waits for a dead link."""
        try:
            async with self._in_order:
                await request()
        except Failure as failure:
            if isinstance(failure, Refused) and failure.suggestion:
                self._cursor.point_at(failure.suggestion)
            self.warn(wording.explain(failure, self._controller.state))
            self._draw()

    async def _review(self) -> None:
        review = await self._controller.review()
        if self.is_active:
            self.app.push_screen(ReviewPage(review))

    def _copy(self) -> None:
        self.app.copy_to_clipboard(self._invitation.line)
        self.tell(tr("Copied, if your terminal allows it. If not, hold Shift and select."))

    def _toggle_mute(self) -> None:
        self._controller.is_muted = not self._controller.is_muted
        self.tell(tr("Chat is muted.") if self._controller.is_muted else tr("Chat is shown."))

    def _ask_to_resign(self) -> None:
        resign = Key(tr("y s"), tr("resign"), partial(self._send, self._controller.resign))
        stay = Key("escape n q", tr("play on"))
        self.app.push_screen(Dialog(tr("Resign this game?"), resign, stay))

    def _ask_to_quit(self) -> None:
        if not self._controller.is_resumable:
            self._stop()
            return
        question = tr("Keep your seat for later? Giving it up resigns a game in play.")
        keep = Key("q enter", tr("keep it"), self._stop)
        leave = Key("g", tr("give it up"), self._leave)
        self.app.push_screen(Dialog(question, keep, leave, Key("escape", tr("play on"))))

    @work
    async def _leave(self) -> None:
        await self._controller.leave()
        self._stop()


def _help() -> list[tuple[str, str]]:
    return [
        ("←↓↑→ hjkl", tr("move the cursor")),
        (tr("enter, space"), tr("mark the cell; a click does too")),
        ("1 2", tr("mark row 1, column 2")),
        ("g", tr("resign this game")),
        ("w", tr("claim the win after a minute's absence")),
        ("r, v", tr("rematch and review, after a game")),
        ("t, m", tr("chat, and mute the others' chat")),
        ("pgup, pgdn", tr("scroll the moves and chat")),
        ("c", tr("copy the invite")),
        ("q, ctrl-c", tr("quit; an unfinished game is kept")),
    ]
