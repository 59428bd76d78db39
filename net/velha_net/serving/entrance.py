"""Where a connection came in: at one of this machine's addresses, by a broker, or by a link."""

from functools import lru_cache
from typing import NamedTuple

from velha_protocol.addresses import Address


class Keepalive(NamedTuple):
    """Ticks of silence from the peer."""

    ping_after: int
    drop_after: int


DIRECT = Keepalive(ping_after=5, drop_after=17)
TUNNELLED = DIRECT._replace(ping_after=3)  # sish cuts a connection that is idle for 5 s.


class Entrance(NamedTuple):
    address: Address | None = None  # This machine's end of a TCP connection.
    broker: str | None = None
    keepalive: Keepalive = DIRECT
    is_link: bool = False  # Through the tunnel or proxy that gives the server its public address.


UNKNOWN = Entrance()
LINK = Entrance(keepalive=TUNNELLED, is_link=True)


@lru_cache(256)
def at_address(ip: str, port: int) -> Entrance:
    """All the connections to one address share the value."""
    return Entrance(Address(ip, port))
