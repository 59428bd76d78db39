"""Moves a cluster's clock on, so that no test waits for it."""

import asyncio


async def pass_time(servers, seconds):
    """These servers keep their leases meanwhile. Any other node loses its own."""
    living = [server.node.clock.membership.me for server in servers]
    sql = """
        WITH renewed AS (UPDATE nodes SET seen = seen + $1, lease = lease + $1 WHERE id = ANY($2))
        UPDATE clock SET ms = ms + $1
    """
    await servers[0].node.store.query(sql, seconds * 1000, living)
    await asyncio.gather(*(server.node.beat() for server in servers))
    await asyncio.gather(*(server.node.sweep() for server in servers))
