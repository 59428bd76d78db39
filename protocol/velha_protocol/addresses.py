"""Where servers, brokers and tunnel services are, read as people type it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from velha_common.errors import Failure
from velha_common.text import excerpt
from velha_protocol.limits import DEFAULT_PORT

# The ways in to one broker. Packets are encrypted, so the plain ports are a fair fallback.
BUILT_IN_BROKER = (
    "mqtts://test.mosquitto.org:8886 wss://test.mosquitto.org:8081/mqtt "
    "mqtt://test.mosquitto.org:1883 ws://test.mosquitto.org:8080/mqtt"
)
MAX_BROKERS = 8
BUILT_IN_TUNNELS = "srv.us localhost.run"
MAX_TUNNELS = 3  # A host may have to wait for each in turn.
SSH_PORT = 22
TICKET_LENGTH = 26  # Of base32: 130 bits.

_RELAY_SCHEME = "velha://"
_TICKET = re.compile(f"[a-z2-7]{{{TICKET_LENGTH}}}")
_BROKER_PORTS = {"mqtt": 1883, "mqtts": 8883, "ws": 80, "wss": 443}
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+(%[\w.-]+)?")
_USER = re.compile(r"\w[\w.+-]{0,127}", re.ASCII)
_SCHEME_PORTS = {"ws": 80, "http": 80, "wss": 443, "https": 443}


class AddressError(Failure):
    """A server address, invite or room code cannot be read."""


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
    """Where an MQTT broker is. Only `ws` and `wss` have a `path`."""

    scheme: str
    host: str
    port: int
    path: str = ""
    username: str | None = None
    password: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, text: str) -> "BrokerAddress":
        with suppress(ValueError):
            url = urlsplit(text.strip())
            host = (url.hostname or "").encode("idna").decode()
            path = (url.path or "/mqtt") if url.scheme.startswith("ws") else url.path.strip("/")
            is_bare = not (url.query or url.fragment or (path and url.scheme.startswith("mqtt")))
            if (
                url.scheme in _BROKER_PORTS
                and _HOST.fullmatch(host)
                and is_bare
                and "@" not in path
            ):
                user, password = (part and unquote(part) for part in (url.username, url.password))
                port = url.port or _BROKER_PORTS[url.scheme]
                return cls(url.scheme, host, port, quote(path, safe="/%"), user, password)
        raise AddressError(
            "The broker is not a URL like mqtt://USER:PASSWORD@HOST:PORT, or mqtts, ws or wss. "
            "Percent-encode any @ : / ? # in the password."
        )

    @classmethod
    def from_segment(cls, segment: str) -> "BrokerAddress":
        parts = [unquote(part.replace("+", "%")) for part in segment.split(":")]
        scheme, host, port, path, user, password = parts + [""] * (6 - len(parts))
        return cls.parse(cls(scheme, host, int(port), path, user or None, password or None).url)

    @property
    def segment(self) -> str:
        """As an invite has it. Other bytes become +XX, since % is special to Windows' shell."""
        parts = (self.scheme, self.host, str(self.port), self.path, self.username, self.password)
        encoded = ((part or "").encode() for part in parts)
        escaped = (re.sub(rb"[^A-Za-z0-9.-]", lambda c: b"+%02X" % c[0][0], p) for p in encoded)
        return b":".join(escaped).rstrip(b":").decode()

    @property
    def url(self) -> str:
        """With the password, unlike `str`."""
        login = ":".join(quote(part, safe="") for part in (self.username, self.password) if part)
        return str(self).replace("://", f"://{login}@") if login else str(self)

    @property
    def is_secure(self) -> bool:
        return self.scheme in ("mqtts", "wss")

    def __str__(self) -> str:
        return f"{self.scheme}://{Address(self.host, self.port).host_and_port}{self.path}"


@dataclass(frozen=True)
class RelayAddress:
    """A server that is reached through MQTT brokers; with none named, the built-in one."""

    ticket: str  # The fingerprint of the server's certificate.
    brokers: tuple[BrokerAddress, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "RelayAddress":
        ticket, *segments = text.strip()[len(_RELAY_SCHEME) :].rstrip("/").split("/")
        with suppress(ValueError, AddressError):
            if _TICKET.fullmatch(ticket.lower()) and len(segments) <= MAX_BROKERS:
                return cls(ticket.lower(), tuple(map(BrokerAddress.from_segment, segments)))
        # The text is not quoted, because it may hold a broker's password.
        raise AddressError("That velha:// address is damaged. Copy the whole line again.")

    def __str__(self) -> str:
        return "/".join([_RELAY_SCHEME + self.ticket, *(b.segment for b in self.brokers)])


def default_brokers() -> tuple[BrokerAddress, ...]:
    """Return the ways in to the broker of a relay address that names none."""
    urls = os.getenv("VELHA_DEFAULT_RELAY", "").replace(",", " ").split()
    return tuple(map(BrokerAddress.parse, urls or BUILT_IN_BROKER.split()))


@dataclass(frozen=True)
class TunnelAddress:
    """Where a service is that answers `ssh -R` with an https address."""

    host: str
    port: int = SSH_PORT
    user: str | None = None

    @classmethod
    def parse(cls, text: str) -> "TunnelAddress":
        """Read `[USER@]HOST[:PORT]`. No part can start with a dash, as ssh's options do."""
        with suppress(ValueError):
            url = urlsplit("//" + text.strip().removeprefix("ssh://").removesuffix("/"))
            host, user = (url.hostname or "").encode("idna").decode(), url.username
            is_bare = not (url.path or url.query or url.fragment or url.password or url.port == 0)
            is_host = _HOST.fullmatch(host) and not host.startswith("-")
            if is_bare and is_host and (user is None or _USER.fullmatch(user)):
                return cls(host, url.port or SSH_PORT, user)
        raise AddressError(
            "'{text}' is not a tunnel service. Write [USER@]HOST[:PORT], as for ssh. "
            "For a tunnel that is already running, give its address as --public-url.",
            text=excerpt(text, 80),
        )

    def __str__(self) -> str:
        place = Address(self.host, self.port).host_and_port.removesuffix(f":{SSH_PORT}")
        return f"{self.user}@{place}" if self.user else place


def parse_tunnels(text: str) -> tuple[TunnelAddress, ...]:
    """Read a list, parted by commas or spaces."""
    services = tuple(dict.fromkeys(map(TunnelAddress.parse, text.replace(",", " ").split())))
    if len(services) > MAX_TUNNELS:
        raise AddressError("Name {count} tunnel services at most.", count=MAX_TUNNELS)
    return services


def default_tunnels() -> tuple[TunnelAddress, ...]:
    return parse_tunnels(os.getenv("VELHA_DEFAULT_TUNNEL", "")) or parse_tunnels(BUILT_IN_TUNNELS)


ServerAddress = Address | RelayAddress


def parse_server(text: str) -> ServerAddress:
    is_relay = text.strip().lower().startswith(_RELAY_SCHEME)
    return RelayAddress.parse(text) if is_relay else Address.parse(text)


def identity_of(server: ServerAddress) -> ServerAddress:
    """A relayed server is the same one whichever broker leads to it."""
    return RelayAddress(server.ticket) if isinstance(server, RelayAddress) else server
