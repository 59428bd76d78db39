"""A session outlasts its client by a moment, and a migration refuses while there is one."""

import asyncio

import asyncpg

from tests.support.wire import PATIENCE

SESSIONS = "FROM pg_stat_activity WHERE application_name LIKE 'velha%'"


async def until_no_sessions(url):
    db = await asyncpg.connect(url)
    async with asyncio.timeout(PATIENCE):
        while await db.fetch(f"SELECT {SESSIONS}"):
            pass
    await db.close()
