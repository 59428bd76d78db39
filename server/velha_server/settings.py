"""What a server is started with."""

import re
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from velha_common.text import excerpt
from velha_common.workers import CORES
from velha_net.serving.listener import ListenOptions
from velha_protocol.addresses import Address, BrokerAddress, TunnelAddress
from velha_server.hub.hosted_game import HostedGame
from velha_server.hub.quotas import QUOTA_NAMES, Quotas

# In the data folder.
RELAY_KEY_NAME = "relay.pem"
TUNNEL_KEY_NAME = "tunnel.key"
KEY_NAMES = (RELAY_KEY_NAME, TUNNEL_KEY_NAME)
KNOWN_HOSTS_NAME = "known_hosts"

LIMIT_NAMES = ["connections", "address-connections", "uplink", "workers", *QUOTA_NAMES]

_COUNT = r"[1-9][0-9]{0,8}"
_RATE = re.compile(rf"({_COUNT})(?:/([0-9]{{1,9}}(?:\.[0-9]{{1,6}})?))?")


@dataclass(frozen=True)
class Settings:
    data: Path
    listen: ListenOptions = field(default_factory=ListenOptions)
    quotas: Quotas = field(default_factory=Quotas)
    workers: int = min(4, max(1, CORES // 2))  # Processes that search, at 30 MB each.
    public_url: Address | None = None
    store_url: str | None = field(default=None, repr=False)
    mqtt_url: str | None = field(default=None, repr=False)
    node_name: str | None = None
    relays: tuple[BrokerAddress, ...] | None = None  # Empty for the built-in broker.
    tunnels: tuple[TunnelAddress, ...] | None = None  # Empty for the built-in services.
    ssh_folder: Path | None = None  # For the services' host keys: `data`, or a folder above it.
    ca_file: Path | None = None  # Also trusted, when the server dials its own link.
    keep_days: int | None = None
    hosted_game: HostedGame | None = None

    def unlimited(self) -> "Settings":
        settings = self
        for name in LIMIT_NAMES:
            settings = settings.with_limit(f"{name}=off")
        return settings

    def with_limit(self, text: str) -> "Settings":
        """Apply one `--limit`, or raise ValueError with advice."""
        name, _, value = text.partition("=")
        if name not in LIMIT_NAMES:
            raise ValueError(f"'{excerpt(name)}' is not one of {', '.join(LIMIT_NAMES)}")
        if name in QUOTA_NAMES:
            return replace(self, quotas=_with_quota(self.quotas, name, value))
        if not re.fullmatch(f"{_COUNT}|off", value):
            raise ValueError(f"write {name}=COUNT or {name}=off")
        if name == "workers":
            return replace(self, workers=CORES if value == "off" else int(value))
        most = sys.maxsize if value == "off" else int(value)
        if name == "connections":
            return replace(self, listen=replace(self.listen, max_connections=most))
        if name == "uplink":
            return replace(self, listen=replace(self.listen, uplink=most))
        return replace(self, listen=replace(self.listen, max_connections_per_address=most))


def _with_quota(quotas: Quotas, name: str, value: str) -> Quotas:
    index = QUOTA_NAMES.index(name)
    rate = None
    if value != "off" and (usual := Quotas()[index]):
        numbers = _RATE.fullmatch(value)
        if not numbers or not (per_second := float(numbers[2] or usual.per_second)):
            raise ValueError(
                f"write {name}=BURST, {name}=BURST/PER_SECOND or {name}=off, with numbers above 0; "
                f"the default is {usual.burst}/{usual.per_second:g}"
            )
        rate = usual._replace(burst=int(numbers[1]), per_second=per_second)
    return Quotas._make(rate if n == index else old for n, old in enumerate(quotas))
