"""The commands that make one request, and end."""

import os
from collections.abc import AsyncIterator
from typing import get_args

import click
import msgspec

from velha_client.cli import options
from velha_client.cli.doctor import Finding, examine, examine_tunnel
from velha_client.cli.questions import is_confirmed
from velha_client.play.lookup import look_up
from velha_client.play.plans import Profile
from velha_client.session import Session
from velha_client.storage import history, totals
from velha_client.text import tables
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import ConnectError, Failure
from velha_common.output import write_bytes
from velha_net import options as net_options
from velha_net.aio import run
from velha_protocol.addresses import ServerAddress, TunnelAddress, default_tunnels
from velha_protocol.replies import CLASSIC, Games, Ranking, Review, Rooms
from velha_protocol.requests import VariantName

here_option = click.option("--here", is_flag=True, help="Use this machine's games, not a server's.")


def print_json(answer: Rooms | Games | Ranking | Review) -> None:
    fields = msgspec.structs.asdict(answer)
    del fields["id"]
    if fields.get("variant") == CLASSIC:
        del fields["variant"]
    write_bytes(msgspec.json.format(msgspec.json.encode(fields)) + b"\n")


def _print_page(
    answer: Rooms | Games | Ranking, lines: list[str], page: int, as_json: bool
) -> None:
    if as_json:
        print_json(answer)
        return
    print("\n".join(lines))
    if answer.more:
        print(tr("There is more: add --page {page}.", page=page + 1))


def history_page(server: ServerAddress | None, profile: Profile, page: int, limit: int) -> Games:
    if server is None:
        return history.page(page, limit)
    return run(look_up(server, profile, lambda session: session.history(page=page, limit=limit)))


@click.command(epilog="Example: velha rooms --server HOST")
@options.server(required=True)
@options.paging
@options.browsing
def rooms(server: ServerAddress, page: int, limit: int, as_json: bool, profile: Profile) -> None:
    """List a server's public rooms and tournaments."""
    answer = run(look_up(server, profile, lambda session: session.rooms(page=page, limit=limit)))
    _print_page(answer, [*tables.rooms(answer), *tables.open_tournaments(answer)], page, as_json)


@click.command(epilog="Example: velha top --server HOST --limit 10")
@options.server(required=True)
@options.variant
@options.paging
@options.browsing
def top(
    server: ServerAddress,
    variant: VariantName,
    page: int,
    limit: int,
    as_json: bool,
    profile: Profile,
) -> None:
    """Show a server's ratings."""
    answer = run(look_up(server, profile, lambda s: s.top(page=page, limit=limit, variant=variant)))
    _print_page(answer, tables.ranking(answer), page, as_json)


@click.command("history", epilog="Example: velha history --page 2")
@options.server(required=False)
@here_option
@options.paging
@options.browsing
def list_history(
    server: ServerAddress | None, here: bool, page: int, limit: int, as_json: bool, profile: Profile
) -> None:
    """List your finished games, here or on a server."""
    answer = history_page(None if here else server, profile, page, limit)
    _print_page(answer, tables.games(answer, first=(page - 1) * limit + 1), page, as_json)
    if (here or not server) and not as_json:
        _print_totals(answer)


def _print_totals(page: Games) -> None:
    against = filter(None, totals.against_opponents_in(page.games))
    if lines := dict.fromkeys(map(tables.total, against)):
        print("", *lines, sep="\n")


@click.command(epilog="Example: velha doctor https://HOST/velha")
@click.argument("server", type=net_options.parse_server, envvar="VELHA_SERVER", required=False)
@net_options.tunnels(envvar=None)
@options.browsing
def doctor(
    server: ServerAddress | None, tunnels: tuple[TunnelAddress, ...] | None, profile: Profile
) -> None:
    """Find out why a server cannot be reached.

    With --link or --tunnel, find out why this machine cannot get a link.
    """
    if tunnels is not None:
        _examine_tunnels(
            tunnels or net_options.parse_services([os.getenv("VELHA_TUNNEL", "")]), profile
        )
    elif server:
        run(_report(examine(server, profile.ca_file)))
    else:
        raise click.UsageError("Give a server or an invite, or --link.")


def _examine_tunnels(named: tuple[TunnelAddress, ...], profile: Profile) -> None:
    services, failures = named or default_tunnels(), 0
    for service in services:
        print(f"{service}:", flush=True)
        try:
            run(_report(examine_tunnel(service, profile.ca_file)))
        except ConnectError as error:
            print(explain(error), flush=True)
            failures += 1
    if failures == len(services):
        raise Failure("This machine cannot get a link just now.")


async def _report(findings: AsyncIterator[Finding]) -> None:
    try:
        async for step, finding in findings:
            print(f"{step:8} ok      {finding}".rstrip(), flush=True)
    except ConnectError as error:
        print(f"{error.step:8} {tr('FAILED')}", flush=True)
        raise


@click.command(epilog="Example: velha erase --server HOST")
@options.server(required=True)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@options.browsing
def erase(server: ServerAddress, yes: bool, profile: Profile) -> None:
    """Have a server forget your name, rating and history."""
    if not yes:
        question = tr(
            "{server} will forget your name, rating, history and seats, for good. "
            "Type yes to go on",
            server=server,
        )
        if not is_confirmed(question):
            raise Failure("Nothing was erased. To go ahead without being asked, pass --yes.")

    async def erase_if_known(session: Session) -> bool:
        is_known = bool((await session.history(limit=1)).games)
        for variant in get_args(VariantName):
            is_known |= (await session.top(limit=1, variant=variant)).own is not None
        await session.erase()
        return is_known

    if not run(look_up(server, profile, erase_if_known)):
        raise Failure(
            "That server has no game or rating of yours. You are a different player at each "
            "address, so write it exactly as you did when you played."
        )
    print(tr("The server has forgotten you."))


COMMANDS = (erase, rooms, top, list_history, doctor)
