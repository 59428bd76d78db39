"""Carries out a plan in plain mode, and any that the player goes on to."""

import sys
from dataclasses import replace
from functools import partial

from velha_client.plain.absence import AbsenceLimit
from velha_client.plain.console import Console
from velha_client.plain.game import PlainGame
from velha_client.plain.tournament import PlainTournament
from velha_client.play.launch import launch
from velha_client.play.plans import Plan, Profile
from velha_client.play.tournament import TournamentController
from velha_net.aio import first_of


async def play(plan: Plan | None, profile: Profile) -> None:
    console = Console()
    profile = replace(profile, is_piped=not console.is_interactive)
    with console.reading():
        while plan:
            absence = AbsenceLimit(console)
            plan = await first_of(_carry_out(plan, profile, console, absence), absence.enforce())


async def _carry_out(
    plan: Plan, profile: Profile, console: Console, absence: AbsenceLimit
) -> Plan | None:
    def on_wait(news: str) -> None:
        console.say(news)
        absence.note(is_opponent_away=True)

    async with launch(plan, profile, on_wait, partial(print, file=sys.stderr)) as controller:
        absence.note(is_opponent_away=False)
        if isinstance(controller, TournamentController):
            await PlainTournament(controller, console).run()
        else:
            game = PlainGame(controller, console, absence)
            await game.run()
            await game.wait_for_guest()
    while not controller.notices.empty():  # Such as the rating, after the last piped move.
        console.show_notice(controller.notices.get_nowait())
    return controller.next_plan
