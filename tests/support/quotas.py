"""For tests that ask faster than any person."""

import asyncio

from tests.support.wire import PATIENCE
from velha_server.hub.quotas import Quotas

NO_QUOTAS = Quotas._make(None for _ in Quotas._fields)


async def until_hit(server, limit):
    async with asyncio.timeout(PATIENCE):
        while not server.activity.limits_hit[limit]:
            await server.node.beat()
