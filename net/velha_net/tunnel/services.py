"""What each tunnel service wants from ssh, and which addresses may be taken from it."""

import re
from contextlib import suppress
from typing import NamedTuple

from velha_protocol.addresses import Address, AddressError, TunnelAddress

# An address with a path is one of a banner's other links.
_ADDRESS = re.compile(r"https://[\w.:\[\]-]+(?=/?(?:[\s,]|$))", re.ASCII)


class Terms(NamedTuple):
    user: str
    remote_port: int
    domain: str


_KNOWN = {
    # Any other user is looked up on GitHub. The port is only a number that goes into the address.
    "srv.us": Terms("nomatch", 1, "srv.us"),
    "localhost.run": Terms("nokey", 80, "lhr.life"),
}


def terms_of(service: TunnelAddress) -> Terms:
    terms = _KNOWN.get(service.host) or Terms("velha", 80, service.host)
    return terms._replace(user=service.user or terms.user)


def address_in(line: str, service: TunnelAddress) -> Address | None:
    """The service is not trusted: it must not have us dial, or hand out, anyone else's address."""
    domain = terms_of(service).domain
    for text in _ADDRESS.findall(line):
        with suppress(AddressError):
            address = Address.parse(text)
            if address.host == domain or address.host.endswith(f".{domain}"):
                return address
    return None
