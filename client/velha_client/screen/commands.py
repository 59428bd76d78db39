"""The keys that work in a room just now, and what each one does."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from velha_client.play import progress
from velha_client.play.controller import Controller
from velha_client.play.plans import Local
from velha_client.presenter import actions
from velha_client.presenter.actions import Action, Question, Reminder
from velha_client.screen.cursor import Cursor
from velha_client.screen.device import DevicePage
from velha_client.screen.game_help import game_help
from velha_client.screen.keys import Key
from velha_client.screen.next_game import NextGameForm
from velha_client.screen.page import Page, Send
from velha_client.screen.panels import ChatLog
from velha_client.screen.quitting import Quitting
from velha_client.screen.review import ReviewPage
from velha_client.text import analysis
from velha_client.text.i18n import tr
from velha_protocol.replies import Rules
from velha_protocol.requests import BotLevel


class Commands:
    def __init__(
        self,
        controller: Controller,
        page: Page,
        send: Send,
        quitting: Quitting,
        chat: ChatLog,
        cursor: Cursor,
        own_name: str | None,
    ) -> None:
        self.new_plan = asyncio.Event()  # The player has chosen to go on to something else.
        self._controller = controller
        self._page = page
        self._send = send
        self._quitting = quitting
        self._chat = chat
        self._cursor = cursor
        self._own_name = own_name

    def keys(self, has_board: bool) -> Iterator[Key]:
        controller, now = self._controller, self._controller.now
        if now.seats and now.state.turn:  # Even while an invite hides the board.
            yield self._action_key("w", actions.claim)
        if has_board:
            yield from self._keys_in_play()
        elif now.is_queued:
            go_on = partial(self._go_on, controller.give_up_waiting)
            yield self._letter("b", tr("play the computer"), partial(self._send, go_on))
        elif now.state.result:
            yield from self._keys_after_game()
        if self._chat.may_chat and not controller.is_inviting:
            label = "" if now.has_player_left else tr("chat")
            yield Key("t", label, partial(self._chat.set_typing, True))
        if not controller.is_inviting and (reminder := actions.reminder(controller)):
            yield Key("c", tr("tell {name}", name=reminder.name), partial(self._tell, reminder))
        elif invitation := controller.invitation:
            is_listed = controller.is_inviting or invitation.returns_seat
            yield Key("c", tr("copy the invite") if is_listed else "", self._copy)
        if now.seats:
            # Not a letter: each of those that is a command makes prose harder to notice.
            yield Key("ctrl+o", "", self._show_seat_link)
        yield self._letter("m", "", self._toggle_mute)
        yield self._page.help_key(game_help(now.state.rules))
        yield Key("q", tr("quit"), self._quitting.ask)

    def _keys_in_play(self) -> Iterator[Key]:
        controller = self._controller
        yield from self._cursor.keys()
        if self._is_against_computer:
            yield self._letter(
                "i",
                tr("hint") if controller.now.can("hint") else "",
                partial(self._send, self._hint),
            )
            yield self._action_key("u", actions.undo)
        resign = actions.resign(controller)
        yield Key("g", resign.label, partial(self._do, resign))
        yield self._action_key("d", actions.draw)

    def _keys_after_game(self) -> Iterator[Key]:
        controller = self._controller
        if controller.now.state.tournament:
            return  # Its table comes back in a moment.
        if controller.now.seats:
            yield from self._next_game_keys()
        yield Key("v", tr("review"), partial(self._send, self._review))
        if actions.may_change_game(controller):
            yield self._letter("n", tr("another game"), self._ask_which_game)
        elif controller.may_find_next_opponent:
            go_on = partial(self._go_on, controller.find_next_opponent)
            yield self._letter("n", tr("next opponent"), partial(self._send, go_on))
        if self._is_against_computer:
            yield self._action_key("u", actions.undo)
        if controller.departure.is_kept:
            leave = self._quitting.leave()
            yield Key("g", leave.label, partial(self._do, leave))

    def _next_game_keys(self) -> Iterator[Key]:
        if progress.next_level(self._controller.now):  # Its prompt names the key.
            yield self._letter("x", "", partial(self._send, self._controller.play_next_level))
        rematch = actions.rematch(self._controller)
        if rematch.label or not self._controller.now.awaits_rematch:
            yield self._letter("r", rematch.label, partial(self._do, rematch))
        else:  # Asking again would replace a proposal.
            yield Key("r", act=lambda: None)

    @property
    def _is_against_computer(self) -> bool:
        """With a person, `i` and `u` are more likely the start of a line of chat."""
        opponent = self._controller.now.opponent
        return opponent is not None and opponent.bot is not None

    def _letter(self, name: str, label: str, act: Callable[[], object]) -> Key:
        return Key(name, label, self._cursor.prose.if_alone(act))

    def _action_key(self, name: str, action: Callable[[Controller], Action]) -> Key:
        """A letter acts after a moment, by when there may be a question to ask."""
        controller = self._controller
        return self._letter(name, action(controller).label, lambda: self._do(action(controller)))

    def _do(self, action: Action) -> None:
        send = partial(self._send, action.run)
        if question := action.question:
            self._page.ask(question, send)
        else:
            send()

    async def _hint(self) -> None:
        self._page.tell(tr("Thinking..."))
        if advice := await self._controller.requests.hint():
            self._cursor.suggest(advice.cell)
            self._page.tell(analysis.describe_hint(advice))

    async def _review(self) -> None:
        review = await self._controller.review()
        if self._page.app.screen is self._page and not self._chat.is_typing:
            self._page.app.push_screen(ReviewPage(review, self._practise, self._next_game_keys))

    def _practise(self, plan: Local) -> None:
        async def choose() -> None:
            self._page.come_back()
            await self._quitting.wait_for_guest()
            self._controller.practise_next(plan)

        go_on, now = partial(self._send, partial(self._go_on, choose)), self._controller.now
        if self._is_against_computer or not now.opponent or now.has_player_left:
            go_on()
        else:
            text = tr("Quit this room, to practise against the computer?")
            if self._controller.departure.place == "host":
                text += " " + tr("It closes for everyone, until you run `velha again`.")
            self._page.ask(Question(text, tr("Stay"), tr("Practise")), go_on)

    def _ask_which_game(self) -> None:
        def ask(rules: Rules, bot: BotLevel | None) -> None:
            self._send(partial(self._controller.requests.rematch, rules, bot))

        now = self._controller.now
        bot = now.opponent.bot if now.opponent else None
        self._page.app.push_screen(NextGameForm(now.state.rules, bot, ask))

    def _copy(self) -> None:
        if invitation := self._controller.invitation:
            self._page.copy(invitation.message(self._own_name))
            if invitation.returns_seat and not self._controller.is_inviting:
                self._chat.note(f"{invitation.heading} {invitation.line}")
                self._page.tell(tr("Copied a link that gives your opponent their seat back."))

    def _tell(self, reminder: Reminder) -> None:
        self._page.app.copy_to_clipboard(reminder.line)
        self._chat.note(reminder.line)
        self._page.tell(tr("Copied a line to send to {name}.", name=reminder.name))

    def _show_seat_link(self) -> None:
        if link := self._controller.seat_link:
            self._page.app.push_screen(DevicePage(link))
        else:
            self._page.tell(tr("There is no seat here that another device could reach."))

    def _toggle_mute(self) -> None:
        self._controller.is_muted = is_muted = not self._controller.is_muted
        self._page.tell(tr("Chat is muted.") if is_muted else tr("Chat is shown."))

    async def _go_on(self, choose_plan: Callable[[], Awaitable[None]]) -> None:
        await choose_plan()
        self.new_plan.set()
