"""The command that organises a tournament between people."""

from pathlib import Path

import click

from velha_client.cli import options
from velha_client.cli.play import carry_out
from velha_client.play import plans
from velha_client.play.games import BY_VARIANT
from velha_client.play.plans import Profile
from velha_game.clock import TimeControl
from velha_net import options as net_options
from velha_protocol.addresses import ServerAddress
from velha_protocol.limits import DEFAULT_MINUTES, MAX_MINUTES
from velha_protocol.replies import ULTIMATE, Rules
from velha_protocol.requests import Create

USUAL_CLOCK = TimeControl.parse("2+2")
_WAYS_IN = ("host", "port", "public_url", "internet", "relay", "link", "tunnel")


def _results_file(text: str) -> Path:
    """Find out now, and not in front of the class, whether it can be written."""
    file = Path(text).expanduser().absolute()
    if file.suffix.lower() not in (".csv", ".json"):
        raise ValueError("its name must end in .csv or .json")
    try:
        is_new = not file.exists()
        file.open("ab").close()
        if is_new:
            file.unlink()
    except OSError as error:
        raise ValueError(f"{file} cannot be written ({error.strerror})") from None
    return file


@click.command(epilog="Example: velha tournament --minutes 20 --results class.csv")
@click.option(
    "--minutes",
    type=click.IntRange(1, MAX_MINUTES),
    default=DEFAULT_MINUTES,
    help=f"How long it lasts; {DEFAULT_MINUTES}.",
)
@click.option(
    "--results", type=_results_file, metavar="FILE", help="Write them at the end: .csv or .json."
)
@click.option(
    "--public", "is_public", is_flag=True, help="With --server: show it on its home page."
)
@options.room
@options.ways_in
@click.option(
    "--server", type=net_options.parse_server, metavar="SERVER", help="Open it on a shared server."
)
@options.playing
def tournament(
    minutes: int,
    results: Path | None,
    is_public: bool,
    room: Create,
    place: plans.Host,
    server: ServerAddress | None,
    profile: Profile,
) -> int:
    """Run a tournament: one link for the players, and one for a projector.

    By default it is Ultimate, at 2+2.
    """
    if server and (given := options.given(*_WAYS_IN)):
        raise click.UsageError(f"--{given[0]} is for a server of your own, so not with --server.")
    if is_public and not server:
        raise click.UsageError("--public needs --server.")
    plan = plans.Organise(server or place, _rules(room), minutes, results, is_public)
    return carry_out(plan, profile)


def _rules(room: Create) -> Rules:
    if room.rules.is_correspondence:
        raise click.UsageError("A tournament's --clock must give less than an hour for a move.")
    clock = TimeControl.of(room.rules) if room.clock or room.time else USUAL_CLOCK
    is_named = options.given(*options.GAME_OPTIONS)
    return clock.applied_to(room.rules if is_named else BY_VARIANT[ULTIMATE])
