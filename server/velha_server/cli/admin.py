"""`velha admin`: looks at and changes a server's store, whether or not the server is running."""

import json
import os
import re
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click
import msgspec
from click.core import ParameterSource

from velha_common import options
from velha_common.columns import table
from velha_common.text import printable
from velha_net import options as net_options
from velha_net.aio import run
from velha_server.admin import commands, opened, reports
from velha_server.admin.backup import back_up, check_target
from velha_server.admin.reports import Occupant, PlayerLine, RoomLine
from velha_server.admin.restore import restore as restore_store
from velha_server.cli.options import MAX_DAYS, data_folder, setting
from velha_server.settings import KEY_NAMES
from velha_server.store import edits, sanctions
from velha_server.store.prune import prune as prune_store

T = TypeVar("T")

SHOWN_ID = 12  # Characters of an id in a table. Commands take any start of one.
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 60 * 60, "d": 24 * 60 * 60}


class Place(NamedTuple):
    """Where the store is. It is opened for each step, so that no question keeps it open."""

    data: Path
    url: str | None

    def do(self, work: Callable[..., Awaitable[T]], *arguments: object) -> T:
        """Call `work` with the store and the arguments."""

        async def with_store() -> T:
            async with opened(self.url, self.data) as store:
                return await work(store, *arguments)

        return run(with_store())

    def do_to_the_end(self, work: Callable[..., Awaitable[T]], *arguments: object) -> T:
        """The same, for work of many commits, which can look finished when it is not."""
        try:
            return self.do(work, *arguments)
        except KeyboardInterrupt:
            print("\nInterrupted. Run the same command again to finish.", end="", file=sys.stderr)
            raise


def _place(data: Path, store: str | None) -> Place:
    source = click.get_current_context().get_parameter_source
    if source("data") is not ParameterSource.COMMANDLINE:
        return Place(data, store)
    if source("store") is ParameterSource.COMMANDLINE:
        raise click.UsageError("Give --data or --store, not both.")
    return Place(data, None)


def _duration(text: str) -> int:
    if not (match := re.fullmatch(r"([1-9][0-9]{0,4})([smhd])", text)):
        raise ValueError("write a number and s, m, h or d, such as 30m or 7d")
    return int(match[1]) * _UNIT_SECONDS[match[2]]


_where = options.bundle(
    "place", _place, data_folder, setting("--store", metavar="URL", help="A cluster's database.")
)
_yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
_limit = click.option("--limit", type=click.IntRange(1, 10**9), default=100, help="Rows.")


def _confirm(question: str, yes: bool) -> None:
    try:
        if yes or click.confirm(printable(question), err=True):
            return
    except click.Abort:
        print(file=sys.stderr)
    raise click.ClickException("Nothing was changed. To go ahead without being asked, pass --yes.")


def _show(
    lines: Sequence[T], limit: int, as_json: bool, heading: str, cells: Callable[[T], Sequence[Any]]
) -> None:
    if as_json:
        _print_json(lines[:limit])
    elif lines:
        rows = [["-" if c is None else printable(str(c)) for c in cells(x)] for x in lines[:limit]]
        print("\n".join(table(heading.split(), rows)))
    else:
        print("None.")
    if len(lines) > limit:
        print(f"There are more than {limit}; --limit shows more.", file=sys.stderr)


def _print_json(value: object) -> None:
    print(json.dumps(msgspec.to_builtins(value)))


def _who(player: PlayerLine | Occupant) -> str:
    shown = f"{player.name} ({player.id[:SHOWN_ID]})" if player.id else player.name
    return printable(shown).lstrip()  # An erased player who is still banned has no name.


def _when(seconds: int | None) -> str | None:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(seconds)) if seconds else None


def _term(until: int | None) -> str:
    return f"until {_when(until)}" if until else "for good"


@click.group(epilog="Example: velha admin players --data /var/lib/velha")
def admin() -> None:
    """Look after a server: its rooms, players and backups.

    Each command takes the server's --data or --store. A PLAYER is an id from `players`, or a name
    that only one player has.
    """


@admin.command()
@_where
@options.as_json
def status(place: Place, as_json: bool) -> None:
    """Show what the server is doing, and what it keeps."""
    found = msgspec.structs.asdict(place.do(reports.status))
    if as_json:
        _print_json(found)
        return
    for name, value in found.items():
        shown = f"{value:,}" if isinstance(value, int) else value
        print(f"{name.replace('_', ' '):15}{shown}")


@admin.command()
@_where
@_limit
@options.as_json
def rooms(place: Place, limit: int, as_json: bool) -> None:
    """List rooms, private ones too: those in use, then the newest."""

    def occupant(player: Occupant) -> str:
        return _who(player) + (" left" if player.left else "" if player.online else " offline")

    def cells(line: RoomLine) -> Sequence[object]:
        seated = ", ".join(map(occupant, line.players))
        return line.room, line.status, line.kind, line.game, line.watchers, seated

    lines = place.do(reports.rooms, limit + 1)
    _show(lines, limit, as_json, "Room Status Kind Game Watching Players", cells)


@admin.command()
@_where
@_limit
@options.as_json
def tournaments(place: Place, limit: int, as_json: bool) -> None:
    """List tournaments: those that are not over, then the newest."""
    lines = place.do(reports.tournaments, limit + 1)
    _show(lines, limit, as_json, "Code Status Minutes Players Games", msgspec.structs.astuple)


@admin.command()
@_where
@click.option("--name", default="", metavar="TEXT", help="Only those with this in their name.")
@_limit
@options.as_json
def players(place: Place, name: str, limit: int, as_json: bool) -> None:
    """List players: those online, then the best rated."""

    def note(player: PlayerLine) -> str:
        return "banned" if player.banned else "online" if player.online else ""

    _show(
        [p for p in place.do(reports.players) if name.casefold() in p.name.casefold()],
        limit,
        as_json,
        "Id Name Rating Games Now",
        lambda p: (p.id[:SHOWN_ID], p.name, p.rating, p.games, note(p)),
    )


@admin.command()
@_where
@options.as_json
def bans(place: Place, as_json: bool) -> None:
    """List the bans in force."""
    lines = place.do(reports.bans)
    heading = "Id Name Address Until"
    _show(lines, len(lines), as_json, heading, lambda b: (b.id, b.name, b.address, _when(b.until)))


@admin.command()
@_where
@_limit
@options.as_json
def log(place: Place, limit: int, as_json: bool) -> None:
    """List what these commands have changed, newest first."""
    lines: list[dict[str, Any]] = [
        {"at": entry.at, "action": entry.action, "subject": entry.subject}
        for entry in place.do(sanctions.newest_entries, limit + 1)
    ]
    heading = "When What Subject"
    _show(lines, limit, as_json, heading, lambda e: (_when(e["at"]), e["action"], e["subject"]))


@admin.command()
@click.argument("code", nargs=-1, required=True, metavar="CODE")
@_where
@_yes
def close(code: tuple[str, ...], place: Place, yes: bool) -> None:
    """End a room's game with no winner, and take its seats away; or end a tournament."""
    found = place.do(commands.find_room, " ".join(code))
    if isinstance(found, RoomLine):
        name, who, work = found.room, " and ".join(map(_who, found.players)), commands.close
    else:
        name, who, work = found.tournament, f"{found.players} players", commands.close_tournament
    _confirm(f"Close {name}, with {who}?", yes)
    print(f"Closed {name}." if place.do(work, name) else f"{name} was closed already.")


@admin.command()
@click.argument("player")
@click.argument("name", type=net_options.parse_name, required=False)
@click.option("--release", is_flag=True, help="With no NAME: let them choose their own again.")
@_where
@_yes
def rename(player: str, name: str | None, release: bool, place: Place, yes: bool) -> None:
    """Change a player's name everywhere, and keep it so."""
    if release == bool(name):
        raise click.UsageError("Give a new NAME, or --release.")
    found = place.do(commands.find_for_rename, player, name)
    if release:
        place.do(commands.release_name, found.id)
        print(f"{_who(found)} may choose a name again.")
        return
    _confirm(f"Rename {_who(found)} to {name}, in past games too?", yes)
    place.do_to_the_end(edits.rename, found.id, name)
    print(f"Renamed {_who(found)} to {name}.")


@admin.command()
@click.argument("subject", metavar="PLAYER|IP[/BITS]", required=False)
@click.option("--address", metavar="IP[/BITS]", help="Ban this address, alone or with the player.")
@click.option("--with-address", is_flag=True, help="Ban the address they play from, now or next.")
@click.option("--for", "seconds", type=_duration, metavar="TIME", help="Such as 30m, 12h or 7d.")
@_where
@_yes
def ban(
    subject: str | None,
    address: str | None,
    with_address: bool,
    seconds: int | None,
    place: Place,
    yes: bool,
) -> None:
    """Keep a player out of all seats, or an address out of all rooms."""
    network = None if address is None else commands.network_in(address)
    if address is not None and not network:
        raise click.BadParameter("write one like 192.0.2.7 or 192.0.2.0/24", param_hint="--address")
    alone = commands.network_in(subject) if subject else None
    if bool(alone) + bool(network) + with_address > 1:
        raise click.UsageError("A ban covers one address or network.")
    if alone:
        place.do(commands.refuse_if_a_name, subject)
        subject, network = None, alone
    if subject is not None:
        found = place.do(commands.find_player, subject)
        where = "their address" if with_address else network
        subject, who = found.id, _who(found) + (f" and everyone at {where}" if where else "")
    elif network:
        subject, who = network, f"everyone at {network}"
    else:
        raise click.UsageError("Name a PLAYER, or an address.")
    for old in place.do(sanctions.bans):
        if old.subject == subject:
            covers = f"covers {old.address} and " if old.address not in (None, subject) else ""
            print(f"This replaces a ban that {covers}lasts {_term(old.until)}.", file=sys.stderr)
    term = _term(int(time.time()) + seconds if seconds else None)
    _confirm(f"Ban {who} {term}? A game that they are playing is resigned.", yes)
    made = place.do(commands.ban, subject, network, seconds, with_address)
    print(f"Banned {who} {_term(made.until)}.")


@admin.command()
@click.argument("subject", metavar="PLAYER|IP[/BITS]")
@_where
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)  # As `ban` takes.
def unban(subject: str, place: Place) -> None:
    """Lift a ban."""
    still_banned = place.do(commands.unban, subject)
    print("The ban is lifted.")
    for player in still_banned:
        print(f"The player {player[:SHOWN_ID]}, who was banned with that address, stays banned.")


@admin.command()
@click.argument("player")
@_where
@_yes
def erase(player: str, place: Place, yes: bool) -> None:
    """Remove a player's name and identity. Opponents keep their games."""
    found = place.do(commands.find_player, player)
    _confirm(f"Erase {_who(found)} from ratings, rooms, tournaments and past games, for good?", yes)
    place.do_to_the_end(edits.erase, found.id, "erased a player")
    print(f"Erased {_who(found)}." + (" The ban stays." if found.banned else ""))


@admin.command()
@click.option(
    "--days",
    type=click.IntRange(0, MAX_DAYS),
    required=True,
    metavar="N",
    help="Keep the last N days; 0 keeps no game.",
)
@_where
@_yes
def prune(days: int, place: Place, yes: bool) -> None:
    """Delete old games and tournaments. Ratings stay."""
    place.do(lambda store: store.now())  # A wrong --data is reported before the question.
    _confirm(f"Delete every game that ended before {_when(int(time.time()) - days * 86_400)}?", yes)
    print(f"Games deleted: {place.do_to_the_end(prune_store, days):,}.")


@admin.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@_where
@_yes
def backup(file: Path, place: Place, yes: bool) -> None:
    """Copy a SQLite store to FILE. It is safe during play."""
    if place.url:
        raise click.ClickException(
            'For PostgreSQL, run: nice -n 19 pg_dump --format=custom --file=FILE "$VELHA_STORE"'
        )
    if str(file) == "-":
        raise click.ClickException("A backup cannot go to standard output. Name a file.")
    check_target(place.data, file)
    if file.exists():
        _confirm(f"Replace {file}?", yes)
    if sys.platform != "win32":
        os.nice(19)  # The server comes first.
    print(printable(f"Wrote {file} ({back_up(place.data, file):,} bytes)."))
    for key in filter(Path.exists, (place.data / name for name in KEY_NAMES)):
        print(printable(f"Keep {key} with it: one of the server's addresses comes from that key."))


@admin.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_where
@_yes
def restore(file: Path, place: Place, yes: bool) -> None:
    """Put a backup in place of a stopped server's SQLite store."""
    if place.url:
        raise click.ClickException(
            'For PostgreSQL, run on an empty database: pg_restore --dbname="$VELHA_STORE" FILE'
        )
    question = f"Replace the store in {place.data} with {file}? The old one is set aside."
    aside = restore_store(place.data, file, lambda: _confirm(question, yes))
    old = f"The old data is in {aside}." if aside else "That folder had no store."
    print(printable(f"Restored {file} to {place.data}. {old}"))
