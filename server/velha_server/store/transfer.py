"""Copies a stopped SQLite server into an empty PostgreSQL database, all or nothing."""

import sqlite3
from contextlib import AsyncExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from velha_common.errors import Failure
from velha_server.store import open_postgres
from velha_server.store.base import StoreError
from velha_server.store.schema import RATING_TABLES
from velha_server.store.sqlite_file import connected_to_export, database_in

if TYPE_CHECKING:
    from velha_server.store.postgres import Connection

BATCH = 5000
_COLUMNS = {
    "rooms": ["code", "seq", "state", "due", "listed", "queued", "token0", "token1", "variant"],
    "games": ["room", "number", "x", "o", "record", "analysis"],
    **{
        table: ["player", "name", "rating", "games", "automated"]
        for table in RATING_TABLES.values()
    },
    "tournaments": ["code", "organiser", "seq", "state", "due", "ended_at"],
    "retired_codes": ["code"],
    "damaged_rooms": ["code", "state"],
    "names": ["player", "name"],
    "bans": ["subject", "address", "until", "wants_address"],
    "admin_log": ["at", "action", "subject", "rooms"],
}


async def copy_to_postgres(folder: Path, url: str) -> dict[str, int]:
    """Return how many rooms, games and ratings were copied. The source keeps its format."""
    database_in(folder)
    async with AsyncExitStack() as stack:
        try:
            source = stack.enter_context(connected_to_export(folder))
            target = await open_postgres(url, as_admin=False, may_upgrade=False)
            stack.push_async_callback(target.close)
            if await target.has_other_nodes():
                raise Failure("Nodes are running on that database. Stop them, then copy.")
            async with target.transaction(is_long=True) as db:
                await _copy_clock(source, db)
                counts = {table: await _copy_table(source, db, table) for table in _COLUMNS}
                ratings = sum(counts[table] for table in RATING_TABLES.values())
                return {"rooms": counts["rooms"], "games": counts["games"], "ratings": ratings}
        except (StoreError, sqlite3.Error) as error:
            raise Failure("Nothing was copied ({cause}).", cause=error) from error


async def _copy_clock(source: sqlite3.Connection, db: "Connection") -> None:
    """Copy the clock, which deadlines refer to, and mark the old server's nodes as stopped."""
    ((now, last_node),) = source.execute("SELECT ms, last_node FROM clock")
    await db.execute("UPDATE clock SET ms = $1, last_node = last_node + $2", now, last_node)
    await db.execute("UPDATE nodes SET seen = $1, lease = $1", now)


async def _copy_table(source: sqlite3.Connection, db: "Connection", table: str) -> int:
    if await db.fetchval(f"SELECT EXISTS (SELECT FROM {table})"):
        raise Failure("That database already has {table}. Nothing was copied.", table=table)
    columns = _COLUMNS[table]
    sql, copied = f"SELECT {', '.join(columns)} FROM {table} ORDER BY rowid", 0
    with closing(source.execute(sql)) as rows:
        while batch := rows.fetchmany(BATCH):
            await db.copy_records_to_table(table, records=batch, columns=columns)
            copied += len(batch)
    return copied
