"""Plays a controller in plain mode. Typed lines act at once; piped lines wait until they can."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from velha_client.channel import SeatLost
from velha_client.plain import render
from velha_client.plain.absence import AbsenceLimit
from velha_client.plain.commands import Command, help_lines, is_yes, parse_command, parse_rematch
from velha_client.plain.console import Console
from velha_client.plain.narrator import Narrator
from velha_client.play import analysis
from velha_client.play.controller import Controller
from velha_client.play.delivery import GUEST_SECONDS
from velha_client.play.situation import Situation
from velha_client.presenter import actions
from velha_client.presenter.actions import Action
from velha_client.text import ultimate, wording
from velha_client.text.analysis import progress
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_net.aio import Tasks, first_of
from velha_protocol.replies import ULTIMATE, Analysis

PROGRESS_EVERY = 10  # Moves of an analysis.
MAX_SPARE_MOVES = 81  # Piped moves that outlast their game are skipped; more means no end.


class PlainGame:
    def __init__(self, controller: Controller, console: Console, absence: AbsenceLimit) -> None:
        self.narrator = Narrator(controller, console)
        self._controller = controller
        self._console = console
        self._absence = absence
        self._has_lines_left = True
        self._ways_on = {
            "computer": controller.give_up_waiting,
            "next": controller.find_next_opponent,
        }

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
                elif command.verb in self._ways_on:
                    if await self._leave(self._ways_on[command.verb]):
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
        controller, spare_moves = self._controller, 0
        ways_out = {"leave": controller.departure.leave, **self._ways_on}
        while spare_moves <= MAX_SPARE_MOVES and (command := await self._next_command()):
            now = await self.narrator.until(self._moment_for(command))
            if command.verb == "quit":
                return
            if command.verb in ways_out:
                if await self._leave(ways_out[command.verb]):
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
            case "rematch" | "review" | "hint" | "undo" | "next":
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
                    if cell := await requests.hint():
                        say(wording.describe_hint(cell))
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
                    await self._review()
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

    async def _review(self) -> None:
        review, say = await self._controller.review(), self._console.say

        def show_progress(analyses: Sequence[Analysis]) -> None:
            if analysis.is_slow(review) and len(analyses) % PROGRESS_EVERY == 1:
                say(progress(len(analyses), len(review.steps)))

        async def until_next_game() -> None:
            await self.narrator.until(lambda now: now.state.game != review.summary.game)

        analyses: list[Analysis] | None = []
        with self._controller.notices.warning_on_failure():
            analyses = await first_of(analysis.analyse(review, show_progress), until_next_game())
        if analyses is not None:
            for page in render.review_pages(review, analyses):
                say(*page)


def _is_stuck(now: Situation) -> bool:
    """Whether the game can go no further without this terminal."""
    return now.state.status == "over" or now.is_my_turn
