"""Plays a controller in plain mode. Typed lines act at once; piped lines wait until they can."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from velha_client.channel import SeatLost
from velha_client.plain import render, review
from velha_client.plain.absence import AbsenceLimit
from velha_client.plain.commands import Command, help_lines, is_yes, parse_command, parse_rematch
from velha_client.plain.console import Console
from velha_client.plain.narrator import Narrator
from velha_client.play import progress
from velha_client.play.analysis import Study
from velha_client.play.controller import Controller
from velha_client.play.delivery import GUEST_SECONDS
from velha_client.play.situation import Situation
from velha_client.presenter import actions
from velha_client.presenter.actions import Action
from velha_client.text import analysis, ultimate, wording
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_net.aio import Tasks, first_of
from velha_protocol.replies import ULTIMATE

PROGRESS_EVERY = 10  # Moves of an analysis.
MAX_SPARE_MOVES = 81  # Piped moves that outlast their game are skipped; more means no end.


class PlainGame:
    def __init__(self, controller: Controller, console: Console, absence: AbsenceLimit) -> None:
        self.narrator = Narrator(controller, console)
        self._controller = controller
        self._console = console
        self._absence = absence
        self._has_lines_left = True

    async def run(self) -> None:
        commands = self._take_typed if self._console.is_interactive else self._take_piped
        try:
            await first_of(self.narrator.run(self._note_absence), commands())
        finally:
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

    def _note_absence(self) -> None:
        """A script that has moves to play waits for its first opponent for as long as it takes."""
        now, state = self._controller.now, self._controller.now.state
        if state.status == "waiting":
            is_away = not self._has_lines_left
        else:
            is_needed = state.status == "playing" or self._awaits_rematch(now)
            is_here = all(player.online for player in state.players) and not now.outage
            is_away = is_needed and not is_here
        self._absence.note(is_away and bool(now.seats))

    async def _next_command(self) -> Command | None:
        while (line := await self._console.read()) is not None:
            if line.strip():
                return parse_command(line)
        return None

    async def _take_typed(self) -> None:
        # In the background, so that `quit` works while a move waits for a dead connection.
        under_way = Tasks()
        try:
            await self.narrator.until(lambda now: True)
            while (command := await self._next_command()) and command.verb != "quit":
                if command.verb == "leave":
                    leave = actions.leave(self._controller)
                    is_meant = await self._is_confirmed(leave, if_not=tr("The room is kept."))
                    if is_meant and await self._leave(leave.run):
                        return
                elif way_on := self._way_on(command):
                    if await self._leave(way_on):
                        return
                elif command.verb != "resign" or await self._is_confirmed(
                    actions.resign(self._controller), if_not=tr("You did not resign.")
                ):
                    # What is typed in an outage is refused at once, not sent just after it.
                    await under_way.finish(seconds=0 if self._controller.now.outage else 1)
                    under_way.start(self._execute(command))
            await under_way.finish(seconds=1)
        finally:
            await under_way.cancel()

    async def _take_piped(self) -> None:
        leave, spare_moves = self._controller.departure.leave, 0
        while spare_moves <= MAX_SPARE_MOVES and (command := await self._next_command()):
            now = await self.narrator.until(self._moment_for(command))
            if command.verb == "quit":
                return
            if way_out := leave if command.verb == "leave" else self._way_on(command):
                if await self._leave(way_out):
                    return
            elif command.verb in ("move", "unreadable") and now.state.result:
                spare_moves += 1
            else:
                await self._execute(command)
        self._has_lines_left = False
        self._note_absence()
        if not (await self.narrator.until(_is_stuck)).state.result:
            raise Failure("The input ran out before the game did.")

    def _moment_for(self, command: Command) -> Callable[[Situation], bool]:
        match command.verb:
            case "move" | "unreadable":
                return lambda now: _is_stuck(now) and not self._awaits_rematch(now)
            case "rematch" | "review" | "hint" | "undo" | "next" | "practice":
                return _is_stuck
            case "resign" | "draw" | "say":
                return lambda now: now.state.status != "waiting" and not self._awaits_rematch(now)
            case _:
                return lambda now: True

    def _awaits_rematch(self, now: Situation) -> bool:
        has_asked = any(player.rematch for player in now.own)
        return has_asked and not (now.has_player_left or self.narrator.has_opponent_quit)

    async def _is_confirmed(self, action: Action, if_not: str) -> bool:
        if not action.question:
            return True
        game = self._controller.now.state.game
        self._console.say(f"{action.question.text} {tr('Type yes, or anything else to stay.')}")
        if is_yes(await self._console.read()) and self._controller.now.state.game == game:
            return True
        self._console.say(if_not)
        return False

    async def _leave(self, request: Callable[[], Awaitable[None]]) -> bool:
        """Return whether this terminal is done with the room."""
        try:
            await request()
        except Failure as failure:
            self._console.say(explain(failure, self._controller.now.state))
            return False
        await self.narrator.until(lambda now: True)
        return True

    async def _execute(self, command: Command) -> None:
        controller, requests, say = self._controller, self._controller.requests, self._console.say
        try:
            match command.verb:
                case "move":
                    await requests.move(*command.cell)
                case "resign":
                    await requests.resign()
                case "rematch":
                    await self._rematch(command.text)
                case "draw":
                    await requests.draw()
                case "undo":
                    await requests.undo()
                case "hint":
                    if advice := await requests.hint():
                        say(analysis.describe_hint(advice))
                case "next":
                    await controller.play_next_level()
                case "claim":
                    await requests.claim()
                case "break" | "back" if controller.now.state.tournament:
                    await requests.take_break(command.verb == "break")
                case "say":
                    await requests.chat(command.text)
                case "mute" | "unmute":
                    controller.is_muted = command.verb == "mute"
                    say(tr("Chat is muted.") if controller.is_muted else tr("Chat is shown."))
                case "review":
                    await self._review(is_whole=bool(command.text))
                case "invite" if controller.invitation:
                    say(*render.invitation_lines(controller.invitation))
                case "invite":
                    say(tr("Nobody can be invited to this game."))
                case "device" if link := controller.seat_link:
                    say(*render.invitation_lines(link))
                case "device":
                    say(tr("There is no seat here that another device could reach."))
                case "board":
                    self.narrator.show_again()
                case "help":
                    say(*help_lines())
                    if controller.now.state.rules.variant == ULTIMATE:
                        say(*ultimate.rule_lines())
                case _:
                    say(wording.valid_range(controller.now.state.rules))
        except SeatLost:
            pass  # The narrator raises the same failure.
        except Failure as failure:
            say(explain(failure, controller.now.state))

    async def _rematch(self, text: str) -> None:
        rules, level = parse_rematch(text)
        if self._console.is_interactive:  # A script has not seen what it would be accepting.
            rules = rules or self._controller.now.next_game
        await self._controller.requests.rematch(rules, level)

    async def _review(self, *, is_whole: bool) -> None:
        study, say = Study(await self._controller.review()), self._console.say

        def show_progress() -> None:
            if study.is_slow and len(study.verdicts) % PROGRESS_EVERY == 1:
                say(analysis.progress(len(study.verdicts), len(study.review.steps)))

        def is_next_game(now: Situation) -> bool:
            return now.state.game != study.review.summary.game

        with self._controller.notices.warning_on_failure():
            await first_of(study.analyse(show_progress), self.narrator.until(is_next_game))
        if is_next_game(self._controller.now):
            return
        if is_whole:
            say(*(line for page in review.every_move(study) for line in page))
        else:
            say(*review.summary(study, _how_to_practise), tr("Type review all for every move."))

    async def _choose_practice(self, number: str) -> None:
        if not number.isdecimal():
            raise Failure("After practice, type the number of a move.")
        study = Study(await self._controller.review())
        self._controller.practise_next(study.practice(int(number[:9])))

    def _way_on(self, command: Command) -> Callable[[], Awaitable[None]] | None:
        """Return what chooses the next plan, if the command is one that leaves this room for it."""
        match command.verb:
            case "computer":
                return self._controller.give_up_waiting
            case "next" if not progress.next_level(self._controller.now):
                return self._controller.find_next_opponent
            case "practice":
                return partial(self._choose_practice, command.text)
        return None


def _how_to_practise(number: int) -> str:
    return tr("Type practice {number} to play from here, against the computer.", number=number)


def _is_stuck(now: Situation) -> bool:
    """Whether the game can go no further without this terminal."""
    return now.state.status == "over" or now.is_my_turn
