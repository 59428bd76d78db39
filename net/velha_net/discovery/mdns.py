"""Multicast DNS, through python-zeroconf, on this machine's IPv4 addresses."""

import asyncio
import importlib
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from velha_net.interfaces import own_addresses

if TYPE_CHECKING:
    from zeroconf.asyncio import AsyncZeroconf

SERVICE = "_velha._tcp.local."
MAX_ADDRESSES = 32  # Of one server, which may have one for each of its containers' bridges.

logging.getLogger("zeroconf").setLevel(logging.CRITICAL)  # It warns where there is no multicast.


def addresses(host: str | None = None) -> list[str]:
    return [own.ip for own in own_addresses(host) if ":" not in own.ip]


@asynccontextmanager
async def opened(ips: list[str]) -> AsyncIterator["AsyncZeroconf"]:
    """Raise OSError where multicast cannot be used."""
    # The import takes a quarter of a second, which no game should wait for.
    await asyncio.to_thread(importlib.import_module, "zeroconf.asyncio")
    from zeroconf import Error, IPVersion
    from zeroconf.asyncio import AsyncZeroconf

    try:
        async with AsyncZeroconf(interfaces=ips, ip_version=IPVersion.V4Only) as zeroconf:
            yield zeroconf
    except (Error, RuntimeError) as error:
        raise OSError(error) from error
