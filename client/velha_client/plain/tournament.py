"""A tournament in plain mode. While the player has a game, the game takes the lines."""

import asyncio
from collections.abc import Iterator

from velha_client.channel import Reconnected, SeatLost
from velha_client.plain import render
from velha_client.plain.absence import AbsenceLimit
from velha_client.plain.commands import Command, is_yes, parse_command
from velha_client.plain.console import Console
from velha_client.plain.game import PlainGame
from velha_client.play.controller import Controller
from velha_client.play.tournament import TournamentController
from velha_client.presenter import news, standings
from velha_client.presenter.actions import Question
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_net.aio import first_of
from velha_protocol.replies import TournamentState


class PlainTournament:
    def __init__(self, controller: TournamentController, console: Console) -> None:
        self._controller = controller
        self._console = console
        self._is_in_game, self._is_between_games = asyncio.Event(), asyncio.Event()
        self._is_between_games.set()
        self._has_shown_end = asyncio.Event()

    async def run(self) -> None:
        await first_of(
            self._narrate(),
            self._show_notices(),
            self._controller.play_games(self._play),
            self._take_commands(),
        )

    async def _play(self, game: Controller) -> None:
        self._is_between_games.clear()
        self._is_in_game.set()
        try:
            await PlainGame(game, self._console, AbsenceLimit(self._console)).run()
        finally:
            self._is_in_game.clear()
            self._is_between_games.set()

    async def _narrate(self) -> None:
        controller, say = self._controller, self._console.say
        before, outage = None, None
        async for now in controller.session.tournament_changes():
            if controller.session.outage != outage:
                outage = controller.session.outage
                if self._is_between_games.is_set() and now.status != "over":
                    say(news.of_connection(outage or Reconnected(), None))
            if before is None and controller.is_organiser:
                say(*self._invitation())
            say(*standings.news(before, now))
            if now.status != "over" and (before is None or _is_new_break(before, now)):
                say(*self._advice())
            if now.status == "over" and not self._has_shown_end.is_set():
                if controller.is_hosting:
                    say(tr("The links show the results until you type quit."))
                self._has_shown_end.set()
            before = now

    async def _show_notices(self) -> None:
        while True:
            self._console.show_notice(await self._controller.notices.get())

    async def _take_commands(self) -> None:
        """An organiser's server stays until they say, or until it is over and no input is left."""
        controller = self._controller
        if controller.is_hosting:
            has_quit = await self._until_quit()
        else:
            has_quit = await first_of(self._until_quit(), self._until_over())
        if controller.now.status == "over" or not (has_quit or controller.now.you):
            await self._until_over()
        elif not has_quit:
            raise Failure("The input ran out before the tournament did.")

    async def _until_over(self) -> bool:
        await self._controller.is_wound_up.wait()
        await self._has_shown_end.wait()
        await self._is_between_games.wait()
        return False

    async def _until_quit(self) -> bool:
        """Return False if piped input ends first."""
        while (line := await self._next_line()) is not None:
            if line.strip() and (command := parse_command(line)):
                if command.verb == "quit":
                    return True
                await self._execute(command)
        return self._console.is_interactive

    async def _next_line(self) -> str | None:
        async def game_begins() -> str:
            await self._is_in_game.wait()
            return ""

        await self._is_between_games.wait()
        return await first_of(self._console.read(), game_begins())

    async def _execute(self, command: Command) -> None:
        controller, say = self._controller, self._console.say
        now, is_organiser = controller.now, controller.is_organiser
        try:
            match command.verb:
                case "table" | "board":
                    say(
                        *standings.lines(now), standings.stage(now, controller.session.seconds_left)
                    )
                case "invite":
                    say(*self._invitation())
                case "device" if link := controller.seat_link:
                    say(*render.invitation_lines(link))
                case "break" | "back" if now.you:
                    await controller.take_break(command.verb == "break")
                case "start" if is_organiser:
                    if not self._console.is_interactive:  # A piped line waits until it can act.
                        await controller.session.wait_for_tournament(lambda now: now.count > 1)
                    await controller.start()
                case "remove" if is_organiser and command.text:
                    player = controller.player_named(command.text)
                    if await self._is_confirmed(standings.removing(player)):
                        await controller.remove(player)
                case "end" if is_organiser:
                    if await self._is_confirmed(standings.ending(now)):
                        await controller.end(at_once=now.status == "finishing")
                case _:
                    say(*self._help())
        except SeatLost:
            pass  # The narrator raises the same failure.
        except Failure as failure:
            say(explain(failure))

    async def _is_confirmed(self, question: Question) -> bool:
        if not self._console.is_interactive:
            return True
        self._console.say(f"{question.text} {tr('Type yes to go on')}.")
        if is_yes(await self._console.read()):
            return True
        self._console.say(tr("Nothing was changed."))
        return False

    def _invitation(self) -> Iterator[str]:
        controller = self._controller
        yield from render.invitation_lines(controller.invitation)
        if controller.is_organiser:
            yield from ("", standings.projector_note(), "", f"    {controller.own_link}", "")

    def _advice(self) -> Iterator[str]:
        now = self._controller.now
        if not self._console.is_interactive:
            return
        if now.you and now.you.resting:
            yield tr("Type back to play again.")
        elif self._controller.is_organiser and now.status == "waiting":
            yield tr("Type start when everyone is here, or help for the commands.")
        else:
            yield tr("Type help for the commands.")

    def _help(self) -> Iterator[str]:
        if self._controller.is_organiser:
            yield tr("start        start the tournament")
            yield tr("remove NAME  put a player out")
            yield tr("end          start no more games; again, to end those in play")
        if self._controller.now.you:
            yield tr("break, back  stop being paired; be paired again")
            yield tr("device       show a link that takes your place to another device of yours")
        yield tr("table        show the players and their points")
        yield tr("invite       show the tournament's link")
        yield tr("quit         stop for now; `velha resume` comes back")


def _is_new_break(before: TournamentState, now: TournamentState) -> bool:
    return bool(now.you and now.you.resting and before.you and not before.you.resting)
