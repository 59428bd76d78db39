"""The command that goes over a game: one that was played, or a line of moves."""

import os
import re
import sys
from functools import partial
from pathlib import Path

import click

from velha_client.channel import Refused
from velha_client.cli import browse, options
from velha_client.plain import review as plain
from velha_client.play import lines
from velha_client.play.analysis import Study
from velha_client.play.lookup import look_up
from velha_client.play.plans import Profile
from velha_client.storage import history
from velha_client.text.failures import print_failure
from velha_client.text.i18n import tr
from velha_common import options as common
from velha_common.errors import ConnectError, Failure
from velha_net.aio import run
from velha_protocol.addresses import AddressError, ServerAddress
from velha_protocol.invites import CODE_LENGTH, room_in
from velha_protocol.replies import Review, Rules
from velha_protocol.requests import Create


@click.command(epilog='Example: velha replay "44 33 12" --size 9')
@click.argument("which", nargs=-1, metavar="[NUMBER|CODE|INVITE|arena|MOVES|FILE]")
@click.option(
    "--game",
    type=click.IntRange(1),
    help="Which of a room's or a tournament's; by default, the last.",
)
@options.server(required=False)
@browse.here_option
@options.game
@common.as_json
@click.option(
    "--plain", "is_plain", is_flag=True, help="Print every move, without waiting for Enter."
)
@options.browsing
def replay(
    which: tuple[str, ...],
    game: int | None,
    server: ServerAddress | None,
    here: bool,
    room: Create,
    as_json: bool,
    is_plain: bool,
    profile: Profile,
) -> None:
    """Review a game, by default your last.

    NUMBER is the game's place in `velha history`. `arena` has the games of the latest tournament.
    MOVES are rows and columns, in the game that the options name. A FILE has such moves, or what
    --json wrote.
    """
    text = " ".join(which).strip()
    review = _brought(text, room.rules, game)
    if review and game not in (None, review.summary.game):
        raise Failure("That is a single game, so leave out --game.")
    review = review or _played(text, game, None if here else server, profile)
    if as_json:
        browse.print_json(review)
        return
    study = _analysed(review)
    print("\n".join(plain.summary(study, partial(plain.practice_command, study))))
    is_stepping = not is_plain and sys.stdin.isatty() and sys.stdout.isatty()
    for number, page in enumerate(plain.every_move(study), 1):
        if is_stepping and number <= len(review.steps):
            print(
                tr("Press Enter for move {number}, or q to stop.", number=number),
                end=" ",
                flush=True,
            )
            if sys.stdin.readline() != "\n":
                return
        print("\n".join(page))


def _analysed(review: Review) -> Study:
    study = Study(review)
    with click.progressbar(
        length=len(review.steps) - len(study.verdicts),
        label=tr("Analysing"),
        hidden=not (study.is_slow and sys.stderr.isatty()),
        file=sys.stderr,
    ) as bar:
        try:
            run(study.analyse(lambda: bar.update(1)))
        except Failure as failure:
            print_failure(failure)
    return study


def _brought(text: str, rules: Rules, game: int | None) -> Review | None:
    """Return the game in a link, a file or a line of moves, but not one that was played."""
    is_game_named = bool(options.given(*options.GAME_OPTIONS))
    # `22 33 44` is also a room's code, so it counts as moves only if a game is named.
    if not is_game_named and (_is_place(text) or _in_arena(text) or _is_room(text)):
        return None
    if "moves" in (query := lines.query_in(text)):
        return lines.review_at(query)
    if os.path.exists(text) or re.search(r"\.[a-z]{2,4}$", text):  # noqa: PTH110 (Path's can raise)
        return lines.review_in(Path(text), rules, game)
    if is_game_named or re.match(r"[\d(\[]|[XO] ", text):
        return lines.review_of(rules, text)
    return None


def _is_place(text: str) -> bool:
    return not text or (text.isdecimal() and len(text) < CODE_LENGTH)


def _in_arena(text: str) -> re.Match[str] | None:
    return re.fullmatch(rf"{history.ARENA}(?: (\d{{1,9}}))?", text.lower())


def _is_room(text: str) -> bool:
    try:
        room_in(text)
    except AddressError:
        return False
    return True


def _played(text: str, game: int | None, server: ServerAddress | None, profile: Profile) -> Review:
    if arena := _in_arena(text):
        if review := history.find_in_arena(int(arena[1]) if arena[1] else game):
            return review
        raise Failure("There is no such game from the latest `velha arena`.")
    if _is_place(text):
        place = int(text or 1)
        found = browse.history_page(server, profile, place, 1).games if place else []
        if not found:
            raise _no_such_game()
        room, game = found[0].room, game or found[0].game
    else:
        named_server, room = options.parse_room((text,))
        server = named_server or server
        if in_link := re.match(r"\d{1,9}", lines.query_in(text).get("review", "")):
            game = game or int(in_link[0])
    failure = _no_such_game()
    if server:
        try:
            return run(look_up(server, profile, lambda session: session.replay(room, game)))
        except (ConnectError, Refused) as error:
            # A friend's server stops when they quit, or hosts another game; but it is kept here.
            failure = error
    if review := history.find(room, game):
        return review
    raise failure


def _no_such_game() -> Failure:
    return Failure("You have no such finished game. `velha history` lists them.")
