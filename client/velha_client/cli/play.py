"""The commands that put a player in a room."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import click
import msgspec

from velha_client.cli import options
from velha_client.cli.group import WithServerCommands
from velha_client.cli.questions import is_confirmed
from velha_client.play import forgetting, lines, lookup, plans
from velha_client.play.plans import Plan, Profile
from velha_client.storage import friend_rooms, preferences, seats
from velha_client.text import tables, wording
from velha_client.text.failures import print_failure
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_game.clock import TimeControl
from velha_net import options as net_options
from velha_net.aio import first_of, run, until_stopped
from velha_protocol.addresses import ServerAddress
from velha_protocol.invites import return_token_in, tidy_code
from velha_protocol.requests import BotLevel, Create, Mark, VariantName

_EXAMPLES = """\b
Examples:
  velha                                   open the menu
  velha host                              start a game, and get a line to send
  velha host --link                       the same, for a friend anywhere with a browser
  velha host --internet                   the same, for a friend anywhere with Velha
  velha join K7M2QX                       take the other seat, by code or by invite
  velha again                             play your last opponent again
  velha local --bot 3 --size 5            play the computer, at a level from 1 to 8
  velha host --variant ultimate           play on nine small boards at once
  velha quick --server HOST               play whoever is there
  velha tournament                        run one for a class or an office
  velha arena mine.py easy medium         try a bot that you wrote
  velha serve                             run a server for everyone
\b
Shell completion (bash, zsh or fish):
  eval "$(_VELHA_COMPLETE=bash_source velha)"
"""


def _has_screen(profile: Profile) -> bool:
    is_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    return is_terminal and not profile.is_plain and os.getenv("TERM") != "dumb"


def _open_screen(plan: Plan | None, defaults: plans.FormDefaults) -> int:
    from velha_client.screen import open_screen  # Textual takes a while to load.

    return open_screen(plan, defaults)


def form_defaults(profile: Profile) -> plans.FormDefaults:
    """The menu obeys the same variables as the commands, so let `host` read them."""
    given = host.make_context("velha host", []).params
    relays = net_options.parse_brokers(given["relay"])
    server = os.getenv("VELHA_SERVER") or preferences.load().server or ""
    tunnels = net_options.parse_services(given["tunnel"])
    place = (given["host"], given["port"], given["public_url"])
    hosted = plans.Host(Create(), *place, relays, tunnels)
    return plans.FormDefaults(profile, server, hosted)


def carry_out(plan: Plan, profile: Profile) -> int:
    if _has_screen(profile):
        return _open_screen(plan, plans.FormDefaults(profile))
    from velha_client.plain.run import play

    terminals = list(filter(os.isatty, range(3)))
    try:
        return run(first_of(until_stopped(), play(plan, profile))) or 0
    finally:
        if not all(map(os.isatty, terminals)):  # It has closed, and nothing more can be printed.
            for output in {1, 2}.intersection(terminals):
                os.dup2(os.open(os.devnull, os.O_WRONLY), output)
            raise click.exceptions.Exit(129)


@click.group(
    cls=WithServerCommands,
    invoke_without_command=True,
    epilog=_EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="velha", message="velha %(version)s")
@options.playing
def menu(profile: Profile) -> int:
    """Tic-tac-toe between terminals. With no command, opens the menu."""
    context = click.get_current_context()
    if context.invoked_subcommand:
        # Options before the command mean what they would after it.
        given = {name: value for name, value in context.params.items() if value}
        context.default_map = {context.invoked_subcommand: given}
    elif _has_screen(profile):
        return _open_screen(None, form_defaults(profile))
    else:
        click.echo(context.get_help())
    return 0


@click.command(epilog="Example: velha host --name Ana --size 5 --clock 3+2")
@options.ways_in
@options.public
@options.room
@options.playing
def host(place: plans.Host, room: Create, profile: Profile) -> int:
    """Start a server, take a seat, and get an invite."""
    return carry_out(replace(place, room=room), profile)


@click.command(epilog="Example: velha new --server HOST --public")
@options.server(required=True)
@options.public
@options.bot
@options.room
@options.playing
def new(server: ServerAddress, room: Create, profile: Profile) -> int:
    """Open a room on a running server, and get an invite."""
    return carry_out(plans.New(server, room), profile)


@click.command(epilog="Example: velha join K7M2QX")
@click.argument("invite", nargs=-1, required=True, metavar="INVITE")
@options.server(required=False)
@options.playing
def join(invite: tuple[str, ...], server: ServerAddress | None, profile: Profile) -> int:
    """Take the other seat, or enter a tournament, by invite or by code."""
    room = options.parse_invite(invite, server)
    token = return_token_in(" ".join(invite))
    if token and sys.stdin and sys.stdin.isatty():
        question = f"{wording.seat_link_warning()} {tr('Type yes to go on')}"
        if not is_confirmed(question):
            raise Failure("The seat was not taken.")
    return carry_out(plans.Join(room, token), profile)


@click.command(epilog="Example: velha watch http://HOST:7333/r/K7M2QX")
@click.argument("invite", nargs=-1, required=True, metavar="INVITE")
@options.server(required=False)
@options.playing
def watch(invite: tuple[str, ...], server: ServerAddress | None, profile: Profile) -> int:
    """Follow a game or a tournament, by invite or by code."""
    return carry_out(plans.Watch(options.parse_invite(invite, server)), profile)


@click.command(epilog="Example: velha quick --server HOST")
@options.server(required=True)
@options.variant
@options.playing
def quick(server: ServerAddress, variant: VariantName, profile: Profile) -> int:
    """Play a rated game with a stranger, 30 s a move."""
    return carry_out(plans.Quick(server, variant), profile)


@click.command(epilog="Example: velha local --bot perfect")
@click.option(
    "--bot",
    "source",
    type=options.BOT,
    metavar="LEVEL|FILE.py",
    help="Play the computer (1 to 8, easy, medium, hard or perfect), or a bot that you wrote.",
)
@options.mark("own_mark")
@click.option("--opponent", type=net_options.parse_name, metavar="NAME", help="The second player.")
@click.option("--from", "moves", metavar="MOVES", help='Practise from these, such as "11 01 00".')
@options.room
@options.playing
def local(
    source: Path | BotLevel | None,
    own_mark: Mark,
    opponent: str | None,
    moves: str | None,
    room: Create,
    profile: Profile,
) -> int:
    """Play at one keyboard, or against the computer."""
    if not isinstance(source, Path):
        rules = (room.size, room.line, room.diagonals, TimeControl.of(room.rules), room.variant)
        room = options.make_room(*rules, bot=source, mark=own_mark)
    if moves is not None:
        if options.given("own_mark"):
            raise click.UsageError("With --from you play whoever is to move, so leave out --mark.")
        room = msgspec.structs.replace(room, moves=lines.tidied(room.rules, moves))
    if isinstance(source, Path):
        return carry_out(plans.LocalBot(source, room, own_mark, opponent), profile)
    return carry_out(plans.Local(room, opponent), profile)


@click.command(epilog="Example: velha resume K7M2QX")
@click.argument("invite", nargs=-1, metavar="[INVITE]")
@click.option("--list", "is_listing", is_flag=True, help="List the games that can be resumed.")
@click.option("--forget", is_flag=True, help="Give the seat up, and a hosted game with it.")
@options.rehosting
@options.playing
def resume(
    invite: tuple[str, ...], is_listing: bool, forget: bool, plan: plans.Resume, profile: Profile
) -> int:
    """Return to your last unfinished game.

    Give a code to pick one, or a new invite if its address has changed.
    """
    if forget and seats.forget_unreadable(" ".join(invite).removesuffix(".json")):
        print(tr("The seat is dropped."))
        return 0
    server, room = options.parse_room(invite) if invite else (None, None)
    for failure in seats.unreadable() if is_listing else ():
        print_failure(failure)
    if is_listing and sys.stdout.isatty():
        print("\n".join(tables.unfinished(run(lookup.unfinished_games()))))
    elif is_listing:
        invites = "\n".join(seat.invite for seat in seats.unfinished())
        print(invites or tr("There is no unfinished game to resume."))
    elif forget:
        if room is None:
            raise click.UsageError("--forget needs the room's code.")
        _forget(room, None, profile, is_by_code=True)
        print(tr("The seat is dropped."))
    else:
        return carry_out(replace(plan, room=room, server=server), profile)
    return 0


@click.command(epilog="Example: velha again Rui")
@click.argument("who", nargs=-1, metavar="[NAME]")
@click.option("--list", "is_listing", is_flag=True, help="List your rooms with friends.")
@click.option("--forget", is_flag=True, help="Give up the room with NAME, and its score.")
@options.rehosting
@options.playing
def again(
    who: tuple[str, ...], is_listing: bool, forget: bool, plan: plans.Resume, profile: Profile
) -> int:
    """Play your last opponent again, in the same room.

    Give a name, or a room's code, to pick another. Whoever comes first waits for the other.
    """
    if is_listing:
        print("\n".join(tables.with_friends(friend_rooms.recent())))
        return 0
    wanted = " ".join(who).strip()
    if forget and not wanted:
        raise click.UsageError("--forget needs a name, or the room's code.")
    try:
        seat = friend_rooms.find(wanted)
    except friend_rooms.SeveralRooms as several:
        print("\n".join(tables.with_friends(several.rooms)), file=sys.stderr)
        raise
    if forget:
        _forget(seat.room, seat.tokens, profile, is_by_code=tidy_code(wanted) == seat.room)
        name = wording.local_name(seat.opponent or "?")
        print(tr("Room {room}, with {name}, is dropped.", room=seat.room, name=name))
        return 0
    return carry_out(replace(plan, room=seat.room, is_again=True), profile)


def _forget(
    room: str, tokens: tuple[str, ...] | None, profile: Profile, *, is_by_code: bool
) -> None:
    with seats.held(room, tokens) as (file, seat):
        if profile.ca_file:
            seat = msgspec.structs.replace(seat, ca_file=str(profile.ca_file))
        # A game may have begun or ended since the seat was saved.
        seat = run(lookup.refreshed(seat, forgetting.SERVER_SECONDS))
        if not seat.is_over:
            _confirm_dropping(seat, is_by_code)
        is_told = run(
            forgetting.leave(
                seat, not seat.is_over, lambda game: print(wording.earlier_result(game))
            )
        )
        file.forget()
    if seat.is_with_friend and not is_told:
        print(wording.not_told(seat.opponent or "?"), file=sys.stderr)


def _confirm_dropping(seat: seats.SavedSeat, is_by_code: bool) -> None:
    """A script cannot be asked, so it must say exactly which unfinished game it means."""
    if sys.stdin and sys.stdin.isatty():
        print("\n".join(tables.unfinished([seat])), file=sys.stderr)
        question = tr("This game is unfinished, and may count as a loss. Type yes to give it up")
        if not is_confirmed(question):
            raise Failure("The game is kept.")
    elif not is_by_code:
        raise Failure(
            "The game in room {room} is unfinished, so it is kept. "
            "To give it up without being asked, give that code instead of a name.",
            room=seat.room,
        )


@click.command("help", hidden=True)
def show_help() -> None:
    click.echo(click.get_current_context().find_root().get_help())


COMMANDS = (show_help, host, new, join, watch, quick, local, resume, again)
