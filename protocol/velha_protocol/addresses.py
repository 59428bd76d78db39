"""Room codes, server addresses and invites, read as people type and paste them."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from velha_protocol.errors import Failure
from velha_protocol.limits import DEFAULT_PORT
from velha_protocol.text import excerpt

CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # No 0, O, 1, I or L.
CODE_LENGTH = 6

_SEPARATORS = re.compile(r"[\s\u2010-\u2015-]")
_CODE = re.compile(f"[{CODE_ALPHABET}]{{{CODE_LENGTH}}}")
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+(%[\w.-]+)?")
_SCHEME_PORTS = {"ws": 80, "http": 80, "wss": 443, "https": 443}


class AddressError(Failure):
    """A server address, invite or room code cannot be read."""


def tidy_code(text: str) -> str | None:
    """Return the room code in its stored form, or None if `text` cannot be one."""
    code = _SEPARATORS.sub("", text).upper()
    return code if _CODE.fullmatch(code) else None


def parse_code(text: str) -> str:
    if code := tidy_code(text):
        return code
    raise AddressError(
        "'{text}' is not a room code. A code has six letters and digits, never 0, 1, I, L or O.",
        text=excerpt(text),
    )


@dataclass(frozen=True)
class Address:
    """Where a server is."""

    host: str
    port: int = DEFAULT_PORT
    is_secure: bool = False
    prefix: str = ""

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Read `[SCHEME://]HOST[:PORT][/PREFIX]`."""
        url = text = text.strip()
        if text.count(":") > 1 and not re.search(r"[\[/]", text):
            url = f"[{text}]"  # A bare IPv6 address.
        try:
            return cls._from_url(url if "://" in url else f"//{url}")
        except ValueError:
            raise AddressError(
                "'{text}' is not a server address. Write HOST, HOST:PORT, [IPV6]:PORT, "
                "or a URL that starts with ws, wss, http or https.",
                text=excerpt(text, 80),
            ) from None

    @classmethod
    def _from_url(cls, text: str) -> "Address":
        url = urlsplit(text)
        host = (url.hostname or "").encode("idna").decode()
        is_known = url.scheme in ("", *_SCHEME_PORTS)
        if not is_known or not _HOST.fullmatch(host) or url.port == 0 or "@" in url.netloc:
            raise ValueError(text)
        port = url.port or _SCHEME_PORTS.get(url.scheme, DEFAULT_PORT)
        prefix = quote(url.path.rstrip("/"), safe="/%")
        return cls(host, port, url.scheme in ("wss", "https"), prefix)

    @property
    def host_and_port(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def origin(self) -> str:
        """The scheme, host and port, as a browser writes them."""
        if self.is_secure:
            return "https://" + self.host_and_port.removesuffix(":443")
        return "http://" + self.host_and_port.removesuffix(":80")

    @property
    def websocket_url(self) -> str:
        return f"ws{self.origin.removeprefix('http')}{self.prefix}/"

    def __str__(self) -> str:
        return self.origin + self.prefix


@dataclass(frozen=True)
class BrokerAddress:
    """Where an MQTT broker is."""

    host: str
    port: int
    is_secure: bool
    username: str | None
    password: str | None = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> "BrokerAddress":
        with suppress(ValueError):
            url = urlsplit(text.strip())
            is_bare = url.path in ("", "/") and not url.query and not url.fragment
            if url.scheme in ("mqtt", "mqtts") and url.hostname and is_bare:
                is_secure = url.scheme == "mqtts"
                user, password = (part and unquote(part) for part in (url.username, url.password))
                port = url.port or (8883 if is_secure else 1883)
                return cls(url.hostname.encode("idna").decode(), port, is_secure, user, password)
        raise AddressError(
            "The broker is not a URL like mqtt://USER:PASSWORD@HOST:PORT, or mqtts:// for TLS. "
            "Percent-encode any @ : / ? # in the password."
        )


def room_in(text: str) -> tuple[Address | None, str]:
    """Read an invite, or a code alone, which names no server."""
    if "/" not in text and ":" not in text:
        return None, parse_code(text)
    invite = Invite.parse(text)
    return invite.server, invite.code


def server_in(text: str) -> Address:
    """Read a server's address. An invite names a server too."""
    return Invite.parse(text).server if "/r/" in text else Address.parse(text)


@dataclass(frozen=True)
class Invite:
    """A room on a server. As a string, it is the link to share."""

    server: Address
    code: str

    @classmethod
    def parse(cls, text: str) -> "Invite":
        """Read `SERVER/r/CODE`, even with the punctuation that chat programs leave around it."""
        text = text.strip().removeprefix("velha join ").strip()
        link = re.split("[?#]", text.lstrip("<('\"").rstrip(">)'\".,;!"))[0]
        parts = re.fullmatch(r"(.+)/[rR]/([^/]+)/?", link)
        if not parts:
            raise AddressError(
                "'{text}' is not an invite. An invite looks like http://HOST:7333/r/K7M2QX.",
                text=excerpt(text, 80),
            )
        return cls(Address.parse(parts[1]), parse_code(parts[2].replace("%20", "")))

    def __str__(self) -> str:
        return f"{self.server}/r/{self.code}"
