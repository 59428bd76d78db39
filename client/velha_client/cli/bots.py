"""The commands that run bots."""

import asyncio
import hmac
import math
import secrets
import sys
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

import click

from velha_client.bots import results
from velha_client.bots.arena import Arena, Played
from velha_client.bots.online import OnlineBot
from velha_client.bots.process import BotProcess, Source, check_can_play, name_of
from velha_client.channel import Reconnected, Reconnecting, Refused
from velha_client.cli import options
from velha_client.play import lookup
from velha_client.play.departure import EXIT_TIMEOUT
from velha_client.play.follower import Follower
from velha_client.play.games import BY_VARIANT
from velha_client.play.plans import Nearby, Profile, Quick
from velha_client.play.situation import Situation
from velha_client.presenter import news, standings
from velha_client.session import Session
from velha_client.storage import history, home
from velha_client.terminal_session import TerminalSession
from velha_client.text import wording
from velha_client.text.failures import print_failure
from velha_client.text.i18n import tr, tr_plural
from velha_common import options as common
from velha_common.errors import Failure
from velha_common.output import write_bytes
from velha_net import options as net_options
from velha_net.aio import first_of, run, until_stopped
from velha_protocol.addresses import ServerAddress
from velha_protocol.invites import Invite
from velha_protocol.limits import MAX_CLOCK
from velha_protocol.replies import Reason, Rules, State
from velha_protocol.requests import BotLevel, VariantName

T = TypeVar("T")

QUICK_REMATCH_SECONDS = 15.0  # Two bots would otherwise wait for each other to ask.


def _run(work: Coroutine[Any, Any, T]) -> T:
    """Let SIGTERM and SIGHUP, like Ctrl-C, stop the bots' processes on the way out."""

    async def until_terminated() -> T:
        raise click.exceptions.Exit(await until_stopped())

    return run(first_of(until_terminated(), work))


@click.command("bot", epilog="Example: velha bot mine.py K7M2QX")
@click.argument("source", type=options.BOT, metavar="FILE.py")
@click.argument("invite", nargs=-1, metavar="[INVITE]")
@options.server(required=False)
@options.variant
@click.option("--name", type=net_options.parse_name, metavar="NAME", help="By default, the file's.")
@options.browsing
def play_online(
    source: Source,
    invite: tuple[str, ...],
    server: ServerAddress | None,
    variant: VariantName,
    name: str | None,
    profile: Profile,
) -> None:
    """Let your bot play online.

    It takes the other seat of INVITE, or enters its tournament. With only --server, it plays quick
    matches of --variant until Ctrl-C. In place of a file, you can name a level, such as hard.
    """
    quick = Quick(server, variant) if server else None
    if not (where := options.parse_invite(invite, server) if invite else quick):
        raise click.UsageError("Give an invite, or --server for quick matches.")
    bot = BotProcess(source, shows_output=True)
    try:
        _run(_play_rooms(bot, name or name_of(source), where, profile))
    finally:
        bot.stop()


async def _play_rooms(
    bot: BotProcess, name: str, where: Invite | Nearby | Quick, profile: Profile
) -> None:
    while isinstance(where, Quick):
        await _play_room(bot, name, where, profile)
    await _play_room(bot, name, await lookup.locate(where), profile)


async def _play_room(bot: BotProcess, name: str, where: Invite | Quick, profile: Profile) -> None:
    server = where.server
    await bot.start()  # First, so that a file that cannot load takes nobody's seat.
    # Each bot has a rating of its own, apart from its author's.
    secret = hmac.new(home.secret_for(server).encode(), name.encode(), "sha256").hexdigest()
    session = TerminalSession(
        str(server), name=name, secret=secret, ca_file=profile.ca_file, automated=True
    )
    async with session:
        try:
            if isinstance(where, Quick):
                check_can_play(bot.source, BY_VARIANT[where.variant])
                await session.quick(variant=where.variant)
            elif rules := await _rules_of_room(session, where.code):
                check_can_play(bot.source, rules)
                await session.join(where.code)
            else:
                return await _play_tournament(session, bot, where.code)
            seconds = QUICK_REMATCH_SECONDS if isinstance(where, Quick) else None
            await first_of(OnlineBot(session, bot, print_failure).play(seconds), _narrate(session))
        finally:
            with suppress(Failure, TimeoutError):
                async with asyncio.timeout(EXIT_TIMEOUT):
                    await session.leave()


async def _rules_of_room(session: Session, code: str) -> Rules | None:
    """None means that it is a tournament."""
    try:
        return (await session.peek(code)).state.rules
    except Refused as refused:
        if refused.reason != Reason.TOURNAMENT:
            raise
    return None


async def _play_tournament(session: TerminalSession, bot: BotProcess, code: str) -> None:
    async def narrate() -> None:
        before, outage = None, None
        async for now in session.tournament_changes():
            if outage != (outage := session.outage):
                print(news.of_connection(outage or Reconnected(), None), flush=True)
            for line in standings.news(before, now, with_results=True):
                print(line, flush=True)
            if (before := now).status == "over":
                return

    check_can_play(bot.source, (await session.follow(code)).rules)
    await session.enter(code)
    await first_of(narrate(), OnlineBot(session, bot, print_failure).play_tournament())


async def _narrate(session: TerminalSession) -> None:
    follower = Follower([session])
    before: Situation | None = None
    async for event in follower.events():
        now, lines = follower.now, []
        if isinstance(event, Reconnecting | Reconnected):
            lines.append(news.of_connection(event, now))
        elif isinstance(event, State):
            lines += news.News(before, now).of_people()
            if not before or (before.state.game, before.state.status) != (event.game, event.status):
                lines.append(_status(event))
            before = now
        for line in lines:
            print(line, flush=True)


def _status(state: State) -> str:
    if state.result:
        return wording.verdict(state)
    if state.status == "waiting":
        return tr("Waiting for an opponent.")
    x, o = (wording.name_of(state.players, mark) for mark in "XO")
    return tr(
        "Room {room}, game {game}: {x} (X) against {o} (O).",
        room=state.room,
        game=state.game,
        x=x,
        o=o,
    )


@click.command(epilog="Example: velha arena class medium --games 4")
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@click.option("--games", type=click.IntRange(1, 10_000), default=2, help="For each pair; 2.")
@options.board
@click.option(
    "--clock",
    type=click.FloatRange(0, MAX_CLOCK, min_open=True),
    default=5,
    metavar="SECONDS",
    help="For each move; 5.",
)
@click.option("--seed", type=int, help="The same seed gives the same tournament.")
@common.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print the tables for a spreadsheet.")
@options.language
def arena(
    bots: tuple[str, ...],
    games: int,
    variant: VariantName,
    size: int,
    line: int | None,
    clock: float,
    seed: int | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Play a tournament between bots, on this machine.

    A BOT is a Python file with a function choose(game), a folder of them, or a level: 1 to 8,
    easy, medium, hard or perfect.
    This is no sandbox: each file can do whatever you can.
    """
    sources = options.parse_bots(bots)
    if len(sources) < 2:
        raise click.UsageError("A tournament needs two bots or more. Add one, such as medium.")
    if as_json and as_csv:
        raise click.UsageError("Choose --json or --csv, not both.")
    if math.isnan(clock):
        raise click.UsageError("--clock must be a number of seconds.")
    level: BotLevel | None = "perfect" if "perfect" in sources else None
    rules = options.make_room(size, line, "both", None, variant, bot=level).rules
    seed = secrets.randbelow(1_000_000) if seed is None else seed

    total = math.comb(len(sources), 2) * games
    label = tr("Games: {count}; seed: {seed}", count=total, seed=seed)
    played: list[Played] = []
    is_saved = True

    def keep(game: Played) -> None:
        nonlocal is_saved
        played.append(game)
        bar.update(1)
        try:
            if is_saved:
                history.save_in_arena(game.review(), is_first=len(played) == 1)
        except Failure as failure:
            print_failure(failure)
            is_saved = False

    try:
        with click.progressbar(
            length=total, label=label, show_pos=True, file=sys.stderr, width=0
        ) as bar:
            _run(Arena(sources, rules, clock, seed).play(games, keep))
    finally:  # However it ends, what was played is shown.
        if len(played) < total:
            stopped = tr_plural(
                "Stopped after {done} of {count} game.",
                "Stopped after {done} of {count} games.",
                total,
                done=len(played),
            )
            print(stopped, file=sys.stderr)
        played.sort(key=lambda game: game.number)
        if played and (as_json or as_csv):
            write_bytes(results.as_csv(played) if as_csv else results.as_json(played, seed))
        elif played:
            hint = ["", tr("`velha replay arena --game NUMBER` steps through a game.")]
            print(*results.as_text(played), *(hint if is_saved else ()), sep="\n")


COMMANDS = (play_online, arena)
