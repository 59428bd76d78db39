"""Options that the player's commands share. Each group reaches its command as one value."""

import glob
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click
from click.core import ParameterSource
from click.shell_completion import CompletionItem

from velha_client.play.games import NO_CLOCK
from velha_client.play.plans import Host, Nearby, Profile, Resume
from velha_client.storage import preferences
from velha_client.text.i18n import LANGUAGES, tr, use_language
from velha_common.options import FILE, Decorator, as_json, bundle, together
from velha_common.text import printable
from velha_game.clock import TimeControl
from velha_game.values import level_named
from velha_net import discovery
from velha_net import options as net_options
from velha_net.options import PORT, check_one_link, parse_name, parse_server, public_url, tunnels
from velha_protocol import limits
from velha_protocol.addresses import (
    Address,
    AddressError,
    BrokerAddress,
    ServerAddress,
    TunnelAddress,
)
from velha_protocol.invites import Invite, room_in
from velha_protocol.requests import BotLevel, Create, Diagonals, Mark, VariantName

SIZE = click.IntRange(limits.MIN_SIZE, limits.MAX_SIZE)


def _is_level(word: str) -> bool:
    """A class may have a numbered folder for each pupil."""
    return word.lower() in get_args(BotLevel) and not (word.isdecimal() and Path(word).exists())


class _Bot(click.Path):
    """A built-in level, or a file."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if _is_level(str(value)):
            return level_named(str(value).lower())
        if not os.path.exists(value):  # noqa: PTH110 (Path's raises in a forbidden folder)
            self.fail(
                f"{value!r} is not a file, nor a level: 1 to 8, easy, medium, hard or perfect.",
                param,
                ctx,
            )
        return super().convert(value, param, ctx)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        levels = click.Choice(get_args(BotLevel)).shell_complete(ctx, param, incomplete)
        return levels or super().shell_complete(ctx, param, incomplete)


# A file that cannot be read is the bot's failure, so that it does not stop a tournament.
BOT = _Bot(dir_okay=False, readable=False, path_type=Path)


def parse_bots(words: Sequence[str]) -> list[Path | BotLevel]:
    """Windows' shells leave *.py for the program to expand."""
    found = (sorted(glob.glob(word)) if "*" in word else [] for word in words)  # noqa: PTH207
    names = [name for word, paths in zip(words, found, strict=True) for name in paths or [word]]
    return [bot for name in names for bot in _bots_named(name)]


def _bots_named(name: str) -> Iterator[Path | BotLevel]:
    if _is_level(name) or not os.path.isdir(name):  # noqa: PTH112
        yield BOT.convert(name, None, None)
        return
    folder = Path(name)
    files = sorted([*folder.glob("[!.]*.py"), *folder.glob("[!.]*/[!.]*.py")])
    if not (bots := list(filter(_may_be_a_bot, files))):
        raise click.UsageError(f"{name!r} has no Python file with a function choose(game).")
    for file in files:
        if file not in bots:
            note = tr("{file} has no choose(game), so it is left out.", file=printable(str(file)))
            print(note, file=sys.stderr)
    yield from bots


def _may_be_a_bot(file: Path) -> bool:
    """A folder also holds the modules that its bots import.

    Zeros are skipped so that a bot saved as UTF-16 is entered, and then refused with the cause.
    """
    with suppress(OSError):
        return re.search(rb"\bchoose\b", file.read_bytes().replace(b"\0", b"")) is not None
    return file.is_file()


def parse_room(words: tuple[str, ...]) -> tuple[ServerAddress | None, str]:
    """Read an invite, or a code, which may have been typed with spaces."""
    try:
        return room_in(" ".join(words))
    except AddressError as error:
        raise click.UsageError(str(error)) from error


def parse_invite(words: tuple[str, ...], default_server: ServerAddress | None) -> Invite | Nearby:
    server, code = parse_room(words)
    server = server or default_server
    if not (server or discovery.is_enabled()):
        raise click.UsageError(
            tr("A code needs --server, as VELHA_DISCOVERY is off. Or give the whole invite.")
        )
    return Invite(server, code) if server else Nearby(code)


def _parse_clock(text: str) -> TimeControl:
    try:
        clock, time, increment = control = TimeControl.parse(text)
    except ValueError:
        raise click.BadParameter(
            tr(
                "write 30 for seconds a move, 3+2 for minutes each and seconds added a move, "
                "or 2d or 12h for a game of days"
            )
        ) from None
    if (
        (clock or 0) > limits.MAX_CLOCK
        or (time or 0) > limits.MAX_TIME
        or increment > limits.MAX_INCREMENT
    ):
        raise click.BadParameter(tr("the most is 14d for each move, or a total of 180+180"))
    return control


def _set_language(context: click.Context, parameter: click.Parameter, value: str | None) -> None:
    if value and not value.lower().startswith(LANGUAGES):
        raise click.BadParameter("choose en or pt")
    if value:
        use_language(value)


def given(*names: str) -> list[str]:
    """Return those of these options that were typed, as they are typed."""
    source = click.get_current_context().get_parameter_source
    return [name.replace("_", "-") for name in names if source(name) is ParameterSource.COMMANDLINE]


def server(*, required: bool) -> Decorator:
    return click.option(
        "--server",
        type=parse_server,
        required=required,
        envvar="VELHA_SERVER",
        show_envvar=True,
        metavar="SERVER",
        help="HOST, HOST:PORT or a URL.",
    )


def mark(name: str) -> Decorator:
    return click.option(
        "--mark",
        name,
        type=click.Choice(get_args(Mark), case_sensitive=False),
        default="X",
        help="Yours; O lets the computer start.",
    )


language = click.option(
    "--lang",
    envvar="VELHA_LANG",
    metavar="en|pt",
    is_eager=True,
    expose_value=False,
    callback=_set_language,
    help="Language; by default, the locale's.",
)
ca = click.option("--ca", type=FILE, envvar="VELHA_CA", help="Also trust this authority (PEM).")
public = click.option("--public", is_flag=True, help="Show the room in `velha rooms`.")
bot = together(
    click.option(
        "--bot",
        type=click.Choice(get_args(BotLevel), case_sensitive=False),
        metavar="LEVEL",
        help="Play the computer: 1 to 8, easy, medium, hard or perfect.",
    ),
    mark("mark"),
)


def _profile(
    name: str | None = None, ca: Path | None = None, mute: bool = False, plain: bool = False
) -> Profile:
    return Profile(name or preferences.load().name, ca, mute, plain)


def make_room(
    size: int,
    line: int | None,
    diagonals: Diagonals,
    clock: TimeControl | None,
    variant: VariantName,
    public: bool = False,
    bot: BotLevel | None = None,
    mark: Mark = "X",
) -> Create:
    try:
        return Create(
            size=size,
            line=line,
            diagonals=diagonals,
            **(clock or NO_CLOCK)._asdict(),
            public=public,
            bot=bot,
            mark=mark,
            variant=variant,
        )
    except ValueError as error:
        # The message names fields of the protocol, which are options here.
        raise click.UsageError(
            re.sub(r"`(line|size|diagonals|mark|bot)`", r"--\1", f"{error}.")
        ) from None


def _place(
    host: str | None,
    port: int | None,
    public_url: Address | None,
    relays: tuple[BrokerAddress, ...] | None,
    tunnels: tuple[TunnelAddress, ...] | None,
) -> Host:
    check_one_link(public_url, tunnels)
    return Host(Create(), host, port, public_url, relays, tunnels)


def _rehosting(
    port: int | None, public_url: Address | None, tunnels: tuple[TunnelAddress, ...] | None
) -> Resume:
    check_one_link(public_url, tunnels)
    return Resume(port=port, public_url=public_url, tunnels=tunnels)


# Not `_profile` itself, which would also take the --name that `velha bot` has for its bot.
browsing = bundle("profile", lambda ca: _profile(ca=ca), ca, language)
playing = bundle(
    "profile",
    _profile,
    click.option("--name", type=parse_name, envvar="VELHA_NAME", metavar="NAME", help="Your name."),
    click.option("--plain", is_flag=True, envvar="VELHA_PLAIN", help="Lines, not a full screen."),
    click.option("--mute", is_flag=True, help="Hide other people's chat."),
    ca,
    language,
)
variant = click.option(
    "--variant",
    type=click.Choice(get_args(VariantName), case_sensitive=False),
    default="classic",
    help="ultimate: nine small boards in one.",
)
board = together(
    variant,
    click.option("--size", type=SIZE, default=3, help="The board's side."),
    click.option("--line", type=SIZE, help="Marks in a row to win; by default 3, 4 or 5 by size."),
)
GAME_OPTIONS = ("variant", "size", "line", "diagonals")
_game = together(
    board,
    click.option(
        "--diagonals",
        type=click.Choice(get_args(Diagonals), case_sensitive=False),
        default="both",
        help="main: only from top left to bottom right.",
    ),
)
game = bundle("room", partial(make_room, clock=None), _game)
room = bundle(
    "room",
    make_room,
    _game,
    click.option(
        "--clock",
        type=_parse_clock,
        metavar="30|3+2|2d",
        help="Seconds a move; minutes each, plus seconds a move; or hours or days a move.",
    ),
)
ways_in = together(
    net_options.host,
    click.option("--port", type=PORT, envvar="VELHA_PORT", help="By default 7333, if free."),
    public_url,
    net_options.relays,
    tunnels(),
    bundle("place", _place),
)
rehosting = together(
    tunnels(envvar=None),  # A variable must not put on the internet a game that was kept off it.
    bundle(
        "plan",
        _rehosting,
        click.option("--port", type=PORT, help="For a hosted game whose port is now taken."),
        public_url,
    ),
)
paging = together(
    click.option("--page", type=click.IntRange(1, limits.MAX_PAGE), default=1, help="From 1."),
    click.option("--limit", type=click.IntRange(1, limits.MAX_PAGE_SIZE), default=20, help="Rows."),
    as_json,
)
