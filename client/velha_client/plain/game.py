"""Plays a controller in plain mode. Typed lines act at once; piped lines wait until they can."""

import asyncio
import sys
from collections.abc import Callable

from velha_client.channel import SeatLost
from velha_client.plain import render
from velha_client.plain.commands import Command, help_lines, parse_command
from velha_client.plain.console import Console
from velha_client.play.controller import Controller
from velha_client.play.launch import launch
from velha_client.play.plans import Plan, Profile
from velha_client.text import wording
from velha_client.text.i18n import tr
from velha_protocol.errors import Failure
from velha_protocol.net.aio import Tasks, first_of
from velha_protocol.replies import Chat, State

MAX_SPARE_MOVES = 81  # Piped moves that outlast their game are skipped; more means no end.


async def play(plan: Plan, profile: Profile) -> None:
    async with launch(plan, profile) as controller:
        console = Console()
        try:
            with console.reading():
                await PlainGame(controller, console).run()
        except SeatLost:
            raise
        except BaseException:
            _say_how_to_return(controller)
            raise
        _say_how_to_return(controller)


def _say_how_to_return(controller: Controller) -> None:
    if controller.is_resumable:
        print(wording.farewell(controller.is_hosting and bool(controller.invite)), file=sys.stderr)


class PlainGame:
    def __init__(self, controller: Controller, console: Console) -> None:
        self._controller = controller
        self._console = console
        self._shown: State | None = None
        self._has_shown = asyncio.Event()
        self._claim_reminder: asyncio.TimerHandle | None = None

    async def run(self) -> None:
        commands = self._take_typed if self._console.is_interactive else self._take_piped
        try:
            await first_of(self._show_events(), commands())
        finally:
            if self._claim_reminder:
                self._claim_reminder.cancel()

    async def _show_events(self) -> None:
        async for event in self._controller.events():
            if isinstance(event, State):
                self._show_state(event)
                if self._console.is_interactive and self._controller.has_player_left:
                    return
            elif isinstance(event, Chat):
                self._console.say(tr("{name} says: {text}", name=event.name, text=event.text))
            else:
                self._console.say(wording.link_news(event))

    def _show_state(self, state: State) -> None:
        before, self._shown = self._shown, state
        self._console.say(*render.news(before, self._controller))
        if self._console.is_interactive and self._controller.seats:
            if before is None:
                self._console.say(tr("Type help for the commands."))
            if (
                state.result
                and not (before and before.result)
                and not self._controller.has_player_left
            ):
                self._console.say(tr("Type rematch, review or quit."))
        self._remind_of_claim(state)
        self._has_shown.set()

    def _remind_of_claim(self, state: State) -> None:
        if self._claim_reminder:
            self._claim_reminder.cancel()
        for player in state.players:
            if player.claim_in_ms is not None and self._controller.seats:
                reminder = tr("{name} is still offline; type claim to win.", name=player.name)
                self._claim_reminder = asyncio.get_running_loop().call_later(
                    player.claim_in_ms / 1000, self._console.say, reminder
                )

    async def _next_command(self) -> Command | None:
        while (line := await self._console.read()) is not None:
            if line.strip():
                return parse_command(line)
        return None

    async def _take_typed(self) -> None:
        # In the background, so that `quit` works while a move waits for a dead link.
        under_way = Tasks()
        try:
            await self._until(lambda state: True)
            while (command := await self._next_command()) and command.verb != "quit":
                if command.verb == "leave":
                    await self._leave()
                    return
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
            if command.verb == "leave":
                await self._leave()
                return
            if command.verb in ("move", "unreadable") and state.status == "over":
                spare_moves += 1
            else:
                await self._execute(command)
        if (await self._until(self._is_stuck)).status != "over":
            raise Failure("The input ran out before the game did.")

    def _moment_for(self, command: Command) -> Callable[[State], bool]:
        match command.verb:
            case "move" | "unreadable":
                return lambda state: self._is_stuck(state) and not self._awaits_rematch(state)
            case "rematch" | "review":
                return self._is_stuck
            case "resign" | "say":
                return lambda state: state.status != "waiting" and not self._awaits_rematch(state)
            case _:
                return lambda state: True

    def _is_stuck(self, state: State) -> bool:
        """Whether the game can go no further without this terminal."""
        return state.status == "over" or self._controller.is_my_turn

    def _awaits_rematch(self, state: State) -> bool:
        has_asked = any(state.players[seat].rematch for seat in self._controller.seats)
        return has_asked and not self._controller.has_player_left

    async def _until(self, condition: Callable[[State], bool]) -> State:
        while not (self._shown and self._controller.is_up_to_date and condition(self._shown)):
            self._has_shown.clear()
            await self._has_shown.wait()
        return self._shown

    async def _leave(self) -> None:
        await self._controller.leave()
        await self._until(lambda state: True)

    async def _execute(self, command: Command) -> None:
        controller, say = self._controller, self._console.say
        try:
            match command.verb:
                case "move":
                    await controller.move(*command.cell)
                case "resign":
                    await controller.resign()
                case "rematch":
                    await controller.rematch()
                case "claim":
                    await controller.claim()
                case "say":
                    await controller.chat(command.text)
                case "mute" | "unmute":
                    controller.is_muted = command.verb == "mute"
                    say(tr("Chat is muted.") if controller.is_muted else tr("Chat is shown."))
                case "review":
                    for page in render.review_pages(await controller.review()):
                        say(*page)
                case "board":
                    say(*render.position(controller))
                case "help":
                    say(*help_lines())
                case _:
                    say(wording.valid_range(controller.state.rules))
        except SeatLost:
            pass  # `_show_events` raises the same failure.
        except Failure as failure:
            say(wording.explain(failure, controller.state))
