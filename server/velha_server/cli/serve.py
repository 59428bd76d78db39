"""`velha serve`: reads a server's settings, and runs it."""

import ipaddress
import os
from collections.abc import Callable
from pathlib import Path

import click

from velha_common import options
from velha_net import options as net_options
from velha_net.aio import run
from velha_net.serving.http import Network
from velha_net.serving.listener import ListenOptions
from velha_protocol.addresses import Address, BrokerAddress, TunnelAddress
from velha_protocol.limits import DEFAULT_PORT
from velha_server.cli.options import MAX_DAYS, data_folder, setting
from velha_server.cli.running import serve_until_terminated
from velha_server.logs import log_to_stderr
from velha_server.settings import Settings


class _PortOption(click.Option):
    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        """Kubernetes sets VELHA_PORT to tcp://IP:PORT for a service named velha: not our setting.

        Platforms such as Heroku and Cloud Run say where to listen with PORT.
        """
        for name in ("VELHA_PORT", "PORT"):
            if (value := os.getenv(name)) and "://" not in value:
                if not (value.strip().isdecimal() and int(value) <= 65535):
                    raise click.UsageError(f"{name} is {value!r}, which is not a port.")
                return value
        return None


def _each(parse: Callable[[str], object]) -> Callable[..., list[object]]:
    """Read a repeated option, whose values may also be parted by commas."""

    def callback(context: click.Context, option: click.Option, values: list[str]) -> list[object]:
        try:
            return [parse(part) for value in values for part in value.replace(",", " ").split()]
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    return callback


def _origin(text: str) -> str:
    if text != "*" and "://" not in text:
        raise ValueError("write an origin with its scheme, such as https://example.org, or *")
    return text if text == "*" else net_options.parse_web_address(text).origin


def _listen(
    host: str | None,
    port: int,
    tls_cert: Path | None,
    tls_key: Path | None,
    allow_origin: list[str],
    trusted_proxy: list[Network],
) -> ListenOptions:
    if tls_key and not tls_cert:
        raise click.UsageError("--tls-key needs --tls-cert.")
    return ListenOptions(host, port, tls_cert, tls_key, allow_origin, trusted_proxy)


_listening = options.bundle(
    "listen",
    _listen,
    net_options.host,
    click.option(
        "--port",
        cls=_PortOption,
        type=net_options.PORT,
        default=DEFAULT_PORT,
        help="By default $PORT, or 7333; 0 for any.",
    ),
    setting("--tls-cert", type=options.FILE, help="Certificate chain (PEM)."),
    setting("--tls-key", type=options.FILE, help="Its private key (PEM)."),
    setting(
        "--allow-origin",
        multiple=True,
        metavar="ORIGIN",
        callback=_each(_origin),
        help="Let this site's pages connect. May be repeated.",
    ),
    setting(
        "--trusted-proxy",
        multiple=True,
        metavar="IP[/BITS]",
        callback=_each(lambda text: ipaddress.ip_network(text, strict=False)),
        help="Believe this proxy's X-Forwarded-For. May be repeated.",
    ),
)


@click.command(
    epilog="Each option but --link and --internet is also a variable: "
    "--public-url is VELHA_PUBLIC_URL.\n\n"
    "Example: velha serve --port 8000 --data /var/lib/velha"
)
@_listening
@net_options.public_url
@net_options.relays
@net_options.tunnels()
@data_folder
@setting("--store", metavar="URL", help="postgresql://..., to be one node of several.")
@setting("--mqtt", metavar="URL", help="mqtt[s]://USER:PASSWORD@HOST, for nodes and the feed.")
@setting("--node-name", metavar="NAME", help="In the feed; by default, HOSTNAME-PORT.")
@setting("--log-format", type=click.Choice(["text", "json"]), default="text")
@setting(
    "--keep-days",
    type=click.IntRange(1, MAX_DAYS),
    metavar="N",
    help="Delete older games; by default, none.",
)
@setting(
    "--limit",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_each(str),
    help="Change one limit: rooms=9000/20, connections=500, chat=off. May be repeated.",
)
@setting("--no-limits", is_flag=True, help="Lift limits on rates and counts, for benchmarks.")
def serve(
    listen: ListenOptions,
    public_url: Address | None,
    relays: tuple[BrokerAddress, ...] | None,
    tunnels: tuple[TunnelAddress, ...] | None,
    data: Path,
    store: str | None,
    mqtt: str | None,
    node_name: str | None,
    log_format: str,
    keep_days: int | None,
    limit: list[str],
    no_limits: bool,
) -> None:
    """Run a server for rooms and shapes."""
    net_options.check_one_link(public_url, tunnels)
    log_to_stderr(log_format)
    settings = Settings(
        data,
        listen,
        public_url=public_url,
        store_url=store,
        mqtt_url=mqtt,
        node_name=node_name,
        relays=relays,
        tunnels=tunnels,
        keep_days=keep_days,
    )
    settings = settings.unlimited() if no_limits else settings
    try:
        for each in limit:
            settings = settings.with_limit(each)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--limit") from None
    run(serve_until_terminated(settings))
