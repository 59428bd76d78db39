"""Options that say where a server is reached, and by what name a player comes.

A usage error here is raised from the Failure that it quotes, so that `velha` can translate it.
"""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

import click

from velha_common.options import Decorator, bundle
from velha_common.text import check_text
from velha_protocol import limits
from velha_protocol.addresses import (
    MAX_BROKERS,
    Address,
    AddressError,
    BrokerAddress,
    TunnelAddress,
    parse_tunnels,
)
from velha_protocol.invites import server_in

T = TypeVar("T")

PORT = click.IntRange(0, 65535)


def _parsing(parse: Callable[[str], T]) -> Callable[[str], T]:
    def convert(text: str) -> T:
        try:
            return parse(text)
        except AddressError as error:
            raise click.BadParameter(str(error)) from error

    return convert


def _web_address(text: str) -> Address:
    server = server_in(text)
    return server if isinstance(server, Address) else Address.parse(text)  # Which refuses it.


parse_server = _parsing(server_in)
parse_web_address = _parsing(_web_address)


def _relays(internet: bool, relay: tuple[str, ...]) -> tuple[BrokerAddress, ...] | None:
    return parse_brokers(relay) if internet or relay else None


def parse_brokers(values: Sequence[str]) -> tuple[BrokerAddress, ...]:
    urls = [url for value in values for url in re.split(r"[\s,]+(?=\w+://)", value)]
    if len(urls) > MAX_BROKERS:
        raise click.UsageError(f"--relay takes {MAX_BROKERS} brokers at most.")
    try:
        return tuple(dict.fromkeys(map(BrokerAddress.parse, urls)))
    except AddressError as error:
        raise click.UsageError(str(error)) from error


def _tunnels(link: bool, tunnel: tuple[str, ...]) -> tuple[TunnelAddress, ...] | None:
    return parse_services(tunnel) if link or tunnel else None


def parse_services(values: Sequence[str]) -> tuple[TunnelAddress, ...]:
    try:
        return parse_tunnels(" ".join(values))
    except AddressError as error:
        raise click.UsageError(str(error)) from error


def check_one_link(public_url: Address | None, tunnels: tuple[TunnelAddress, ...] | None) -> None:
    if public_url and tunnels is not None:
        raise click.UsageError(
            "--link and --tunnel make an address for the invite, and --public-url "
            "(or VELHA_PUBLIC_URL) gives one. Choose one of them."
        )


def parse_name(text: str) -> str:
    check_text("name", text, limits.MAX_NAME)
    return text.strip()


host = click.option("--host", envvar="VELHA_HOST", help="Address to listen on; by default, all.")
public_url = click.option(
    "--public-url",
    type=parse_web_address,
    envvar="VELHA_PUBLIC_URL",
    metavar="URL",
    help="Where others reach this server, such as a tunnel or a proxy; invites use it.",
)
relays = bundle(
    "relays",
    _relays,
    click.option(
        "--internet", is_flag=True, help="Be reachable from anywhere, through a public broker."
    ),
    click.option(
        "--relay",
        multiple=True,
        envvar="VELHA_RELAY",
        metavar="URL",
        help="The same, through your own broker: mqtt, mqtts, ws or wss. May be repeated.",
    ),
)


def tunnels(envvar: str | None = "VELHA_TUNNEL") -> Decorator:
    return bundle(
        "tunnels",
        _tunnels,
        click.option(
            "--link", is_flag=True, help="Get an https link for any browser, from a public service."
        ),
        click.option(
            "--tunnel",
            multiple=True,
            envvar=envvar,
            metavar="[USER@]HOST[:PORT]",
            help="The same, from your own ssh -R service. May be repeated.",
        ),
    )
