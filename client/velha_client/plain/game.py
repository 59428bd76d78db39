"""Plays a controller in plain mode. Typed lines act at once; piped lines wait until they can."""

import asyncio
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from velha_client.channel import SeatLost
from velha_client.plain import render
from velha_client.plain.absence import AbsenceLimit
from velha_client.plain.commands import Command, help_lines, parse_command, parse_rematch
from velha_client.plain.console import Console
from velha_client.play import analysis
from velha_client.play.controller import Controller
from velha_client.play.delivery import GUEST_SECONDS
from velha_client.play.invitation import Invitation
from velha_client.play.launch import launch
from velha_client.play.notices import Notice
from velha_client.play.plans import Plan, Profile
from velha_client.text import ultimate, wording
from velha_client.text.analysis import progress
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_net.aio import Tasks, first_of
from velha_protocol.replies import ULTIMATE, Analysis, Chat, State

QUEUE_REMINDER_SECONDS = 15
PROGRESS_EVERY = 10  # Moves of an analysis.
MAX_SPARE_MOVES = 81  # Piped moves that outlast their game are skipped; more means no end.


async def play(plan: Plan | None, profile: Profile) -> None:
    console = Console()
    profile = replace(profile, is_piped=not console.is_interactive)
    with console.reading():
        while plan:
            absence = AbsenceLimit(console)
            plan = await first_of(_play_room(plan, profile, console, absence), absence.enforce())


async def _play_room(
    plan: Plan, profile: Profile, console: Console, absence: AbsenceLimit
) -> Plan | None:
    def on_wait(news: str) -> None:
        console.say(news)
        absence.note(is_opponent_away=True)

    async with launch(plan, profile, on_wait, partial(print, file=sys.stderr)) as controller:
        absence.note(is_opponent_away=False)
        game = PlainGame(controller, console, absence)
        await game.run()
        await game.wait_for_guest()
    while not controller.notices.empty():  # Such as the rating, after the last piped move.
        game.show_notice(controller.notices.get_nowait())
    return controller.next_plan


class PlainGame:
    def __init__(self, controller: Controller, console: Console, absence: AbsenceLimit) -> None:
        self._controller = controller
        self._console = console
        self._absence = absence
        self._has_lines_left = True
        self._may_call_off = False
        self._shown: State | None = None
        self._has_shown = asyncio.Event()
        self._invited: Invitation | None = None
        self._has_opponent_quit = False  # Since we came. One who quit before may be on the way.
        self._reminder: asyncio.TimerHandle | None = None
        self._began = time.monotonic()

    async def run(self) -> None:
        commands = self._take_typed if self._console.is_interactive else self._take_piped
        try:
            await first_of(
                self._show_events(), self._show_notices(), self._show_invitations(), commands()
            )
        finally:
            self._remind(None)
            self._absence.note(is_opponent_away=False)

    async def wait_for_guest(self) -> None:
        delivery = self._controller.delivery
        if delivery and (name := await delivery.unaware_guest()):
            self._console.say(wording.waiting_for_guest(name, GUEST_SECONDS))
            await first_of(delivery.wait(), self._until_skipped())

    async def _until_skipped(self) -> None:
        if self._console.is_interactive:
            self._console.say(tr("Press Enter to quit now."))
            if await self._console.read() is not None:
                return
        await asyncio.Event().wait()

    async def _show_notices(self) -> None:
        while True:
            self.show_notice(await self._controller.notices.get())

    async def _show_invitations(self) -> None:
        while True:
            await self._controller.invitation_changed()
            self._show_new_invitation()

    def _show_new_invitation(self) -> None:
        invitation = self._controller.invitation
        if invitation and invitation != self._invited and self._controller.is_inviting:
            self._invited = invitation
            self._console.say(*render.invitation_lines(invitation))

    def show_notice(self, notice: Notice) -> None:
        if notice.is_warning:
            print(f"velha: {notice.text}", file=sys.stderr)
        else:
            self._console.say(notice.text)

    async def _show_events(self) -> None:
        async for event in self._controller.events():
            if isinstance(event, State):
                self._show_state(event)
                is_done = self._controller.has_player_left and not self._controller.is_banned
                if self._console.is_interactive and is_done:
                    return
            elif isinstance(event, Chat):
                name = wording.local_name(event.name)
                self._console.say(tr("{name} says: {text}", name=name, text=event.text))
                state, seats = self._controller.state, self._controller.seats
                self._console.say(*filter(None, [wording.undelivered(event, state, seats)]))
            elif not self._controller.has_player_left:  # A host's server stops when they leave.
                self._remind(None)  # No claim comes any nearer during an outage.
                self._console.say(self._controller.connection_news(event))
            self._note_absence()

    def _note_absence(self) -> None:
        """A script that has moves to play waits for its first opponent for as long as it takes."""
        controller, state = self._controller, self._controller.state
        if state.status == "waiting":
            is_away = not self._has_lines_left
        else:
            is_needed = state.status == "playing" or self._awaits_rematch(state)
            is_here = all(player.online for player in state.players) and not controller.outage
            is_away = is_needed and not is_here
        self._absence.note(is_away and bool(controller.seats))

    def _show_state(self, state: State) -> None:
        before, self._shown = self._shown, state
        if state.status == "waiting":
            self._show_new_invitation()
        self._console.say(*render.news(before, self._controller))
        self._show_new_invitation()
        if before and _has_anyone_quit(before) != _has_anyone_quit(state):
            self._has_opponent_quit = _has_anyone_quit(state)
        if self._console.is_interactive and self._controller.seats:
            if before is None:
                self._console.say(tr("Type help for the commands."))
            if before is None and self._controller.is_queued:
                self._console.say(tr("Type computer to play the computer instead."))
            has_ended = state.result and not (before and before.result)
            if has_ended and not (self._controller.has_player_left or self._awaits_rematch(state)):
                self._console.say(tr("Type rematch, review or quit."))
            self._console.say(*render.how_to_answer(before, self._controller))
        self._set_reminder(state)
        self._has_shown.set()

    def _set_reminder(self, state: State) -> None:
        self._remind(None)
        if self._controller.is_queued:
            self._remind(self._still_waiting, QUEUE_REMINDER_SECONDS)
        elif (opponent := self._controller.opponent) and not self._console.pipe_closed.is_set():
            name = wording.local_name(opponent.name)
            if opponent.claim_in_ms is not None:
                text = tr("{name} is still offline; type claim to win.", name=name)
                self._remind(partial(self._console.say, text), opponent.claim_in_ms / 1000)
            elif opponent.call_off_in_ms is not None:
                self._remind(partial(self._offer_call_off, name), opponent.call_off_in_ms / 1000)

    def _offer_call_off(self, name: str) -> None:
        self._may_call_off = True
        self._console.say(
            tr("{name} is still away; type claim to call the game off, with no winner.", name=name)
        )

    def _still_waiting(self) -> None:
        waited = time.monotonic() - self._began
        self._console.say(
            tr(
                "Still waiting, for {time}. Type computer to play the computer instead.",
                time=wording.duration(waited),
            )
        )
        self._remind(self._still_waiting, max(QUEUE_REMINDER_SECONDS, waited))

    def _remind(self, reminder: Callable[[], None] | None, seconds: float = 0) -> None:
        if self._reminder:
            self._reminder.cancel()
        self._may_call_off = False
        self._reminder = reminder and asyncio.get_running_loop().call_later(seconds, reminder)

    async def _next_command(self) -> Command | None:
        while (line := await self._console.read()) is not None:
            if line.strip():
                return parse_command(line)
        return None

    async def _take_typed(self) -> None:
        # In the background, so that `quit` works while a move waits for a dead connection.
        under_way = Tasks()
        try:
            await self._until(lambda state: True)
            while (command := await self._next_command()) and command.verb != "quit":
                is_calling_off = command.verb == "leave" and self._may_call_off
                if not await self._is_confirmed(command, is_calling_off):
                    continue
                if command.verb in ("leave", "computer"):
                    if await self._leave(command, is_calling_off):
                        return
                    continue
                await under_way.finish(seconds=1)
                under_way.start(self._execute(command))
            await under_way.finish(seconds=1)
        finally:
            await under_way.cancel()

    async def _take_piped(self) -> None:
        spare_moves = 0
        while spare_moves <= MAX_SPARE_MOVES and (command := await self._next_command()):
            state = await self._until(self._moment_for(command))
            if command.verb == "quit":
                return
            if command.verb in ("leave", "computer"):
                if await self._leave(command):
                    return
            elif command.verb in ("move", "unreadable") and state.status == "over":
                spare_moves += 1
            else:
                await self._execute(command)
        self._has_lines_left = False
        self._note_absence()
        if (await self._until(self._is_stuck)).status != "over":
            raise Failure("The input ran out before the game did.")

    def _moment_for(self, command: Command) -> Callable[[State], bool]:
        match command.verb:
            case "move" | "unreadable":
                return lambda state: self._is_stuck(state) and not self._awaits_rematch(state)
            case "rematch" | "review" | "hint" | "undo":
                return self._is_stuck
            case "resign" | "draw" | "say":
                return lambda state: state.status != "waiting" and not self._awaits_rematch(state)
            case _:
                return lambda state: True

    def _is_stuck(self, state: State) -> bool:
        """Whether the game can go no further without this terminal."""
        return state.status == "over" or self._controller.is_my_turn

    def _awaits_rematch(self, state: State) -> bool:
        has_asked = any(state.players[seat].rematch for seat in self._controller.seats)
        return has_asked and not (self._controller.has_player_left or self._has_opponent_quit)

    async def _until(self, condition: Callable[[State], bool]) -> State:
        while not (self._shown and self._controller.is_up_to_date and condition(self._shown)):
            self._has_shown.clear()
            await self._has_shown.wait()
        return self._shown

    async def _is_confirmed(self, command: Command, is_calling_off: bool) -> bool:
        """Ask before a game in play is ended, or a room and its score are given up."""
        if command.verb not in ("resign", "leave"):
            return True
        controller, game = self._controller, self._controller.state.game
        if is_calling_off:
            question = tr(
                "Call off this game, and give up the room? Type yes, or anything else to stay."
            )
            if_not = tr("The room is kept.")
        elif controller.is_kept and command.verb == "leave":
            question = tr("Give up this room and its score? Type yes, or anything else to stay.")
            if_not = tr("The room is kept.")
        elif controller.seats and controller.state.status == "playing" and not controller.outage:
            if controller.opponent and controller.opponent.call_off_in_ms is not None:
                self._console.say(tr("After a minute alone, claim calls the game off instead."))
            question = tr("Resign this game? Type yes to resign, or anything else to play on.")
            if_not = tr("You did not resign.")
        else:
            return True  # Nothing can be lost: the request will be harmless, or refused.
        self._console.say(question)
        answer = (await self._console.read() or "").strip()
        if answer and parse_command(answer).verb == "yes" and controller.state.game == game:
            return True
        self._console.say(if_not)
        return False

    async def _leave(self, command: Command, is_calling_off: bool = False) -> bool:
        """Return whether this terminal is done with the room."""
        try:
            if is_calling_off:
                await self._controller.call_off_and_leave()
            elif command.verb == "leave":
                await self._controller.leave()
            else:
                self._controller.give_up_waiting()
        except Failure as failure:
            self._console.say(explain(failure, self._controller.state))
            return False
        await self._until(lambda state: True)
        return True

    async def _execute(self, command: Command) -> None:
        controller, say = self._controller, self._console.say
        try:
            match command.verb:
                case "move":
                    await controller.move(*command.cell)
                case "resign":
                    await controller.resign()
                case "rematch":
                    await self._rematch(command.text)
                case "draw":
                    await controller.draw()
                case "undo":
                    await controller.undo()
                case "hint":
                    if cell := await controller.hint():
                        say(wording.describe_hint(cell))
                case "claim":
                    await controller.claim()
                case "say":
                    await controller.chat(command.text)
                case "mute" | "unmute":
                    controller.is_muted = command.verb == "mute"
                    say(tr("Chat is muted.") if controller.is_muted else tr("Chat is shown."))
                case "review":
                    await self._review()
                case "invite" if controller.invitation:
                    say(*render.invitation_lines(controller.invitation))
                case "invite":
                    say(tr("Nobody can be invited to this game."))
                case "board":
                    self._invited = None
                    self._show_new_invitation()
                    say(*render.position(controller))
                case "help":
                    say(*help_lines())
                    if controller.state.rules.variant == ULTIMATE:
                        say(*ultimate.rule_lines())
                case _:
                    say(wording.valid_range(controller.state.rules))
        except SeatLost:
            pass  # `_show_events` raises the same failure.
        except Failure as failure:
            say(explain(failure, controller.state))

    async def _rematch(self, text: str) -> None:
        rules, level = parse_rematch(text)
        if self._console.is_interactive:  # A script has not seen what it would be accepting.
            rules = rules or self._controller.offer
        await self._controller.rematch(rules, level)

    async def _review(self) -> None:
        review, say = await self._controller.review(), self._console.say

        def show_progress(analyses: Sequence[Analysis]) -> None:
            if analysis.is_slow(review) and len(analyses) % PROGRESS_EVERY == 1:
                say(progress(len(analyses), len(review.steps)))

        async def until_next_game() -> None:
            while self._controller.state.game == review.summary.game:
                self._has_shown.clear()
                await self._has_shown.wait()

        analyses: list[Analysis] | None = []
        with self._controller.notices.warning_on_failure():
            analyses = await first_of(analysis.analyse(review, show_progress), until_next_game())
        if analyses is not None:
            for page in render.review_pages(review, analyses):
                say(*page)


def _has_anyone_quit(state: State) -> bool:
    return any(player.quit for player in state.players)
