"""Turns a URL that psql would take into asyncpg's arguments.

asyncpg sends each option that it does not know to the server as a setting, which refuses it.
"""

import os
import re
import ssl
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from velha_common.errors import Failure

# They tune libpq or its socket, and promise nothing about security.
_IGNORED = {
    "client_encoding", "fallback_application_name", "gssdelegation", "keepalives",
    "keepalives_count", "keepalives_idle", "keepalives_interval", "load_balance_hosts",
    "sslcompression", "sslsni", "tcp_user_timeout",
}  # fmt: skip
# asyncpg lacks these, so only the values that do not insist on them can be honoured.
_UNSUPPORTED = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "sslcertmode": ("allow",),
    "requiressl": ("0",),
    **dict.fromkeys(("hostaddr", "replication", "require_auth", "requirepeer", "sslcrldir"), ()),
}
_FILES = ("sslrootcert", "sslcert", "sslkey", "sslcrl")
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")


def malformed() -> Failure:
    return Failure(
        "--store is not a URL like postgresql://USER:PASSWORD@HOST/DATABASE. "
        "Percent-encode any @ : / ? # in the password."
    )


def connect_arguments(url: str) -> dict[str, Any]:
    _check_hosts(url)
    base, _, query = url.partition("?")
    arguments: dict[str, Any] = {}
    kept = []
    for option in filter(None, query.split("&")):
        name, _, value = map(unquote, option.partition("="))
        if name == "connect_timeout":
            if not re.fullmatch(r"-?[0-9]{1,9}", value):
                raise Failure("In --store, connect_timeout takes whole seconds.")
            arguments["timeout"] = int(value) if int(value) > 0 else None
        elif name == "sslmode" and value not in _SSL_MODES:
            raise Failure("In --store, sslmode is one of {modes}.", modes=", ".join(_SSL_MODES))
        elif (name, value) == ("sslrootcert", "system"):
            if "sslcert=" in query:
                raise Failure("In --store, sslcert needs a file as sslrootcert, not `system`.")
            arguments["ssl"] = context = ssl.create_default_context()
            # From Python 3.13 this flag refuses an authority that psql accepts.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        elif name in _UNSUPPORTED and value not in _UNSUPPORTED[name]:
            raise Failure(
                "Velha's PostgreSQL driver cannot honour {name}={value}. Take it out of --store; "
                "sslmode=verify-full checks who the server is.",
                name=name,
                value=value,
            )
        elif name not in _IGNORED and name not in _UNSUPPORTED:
            kept.append(option.replace("+", "%2B"))  # For libpq, a plus is not a space.
    return {"dsn": f"{base}?{'&'.join(kept)}", **arguments}


def check_files(url: str) -> None:
    for name, path in parse_qsl(urlsplit(url).query):
        if name in _FILES and not os.access(path, os.R_OK):
            raise Failure(
                "In --store, {name} is {path}, which cannot be read.", name=name, path=path
            )


def _check_hosts(url: str) -> None:
    """Refuse what would dial the wrong place: part of a password as a host, a port that wraps."""
    try:
        _, at, hosts = urlsplit(url).netloc.rpartition("@")
    except ValueError:
        raise malformed() from None
    ports = re.findall(r":(\d+)(?:,|$)", hosts)
    if url.count("@") > len(at) or any(int(port) > 65535 for port in ports):
        raise malformed()
