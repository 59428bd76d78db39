"""Copies a stopped SQLite server into an empty PostgreSQL database, all or nothing."""

from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, cast

from velha_protocol.errors import Failure
from velha_server.store import open_store
from velha_server.store.base import Store, StoreError
from velha_server.store.schema import RATING_TABLES
from velha_server.store.sqlite_file import FILE_NAME

if TYPE_CHECKING:
    from velha_server.store.postgres import Connection, PostgresStore

BATCH = 5000
_COLUMNS = {
    "rooms": ["code", "seq", "state", "due", "listed", "queued", "token0", "token1", "variant"],
    "games": ["room", "number", "x", "o", "record"],
    **{table: ["player", "name", "rating", "games"] for table in RATING_TABLES.values()},
    "retired_codes": ["code"],
    "damaged_rooms": ["code", "state"],
    "names": ["player", "name"],
    "bans": ["subject", "address", "until", "wants_address"],
    "admin_log": ["at", "action", "subject", "rooms"],
}


async def copy_to_postgres(folder: Path, url: str) -> dict[str, int]:
    """Return how many rooms, games and ratings were copied."""
    if not (folder / FILE_NAME).exists():
        raise Failure(
            "There is no {name} in {folder}. Check --data.", name=FILE_NAME, folder=folder
        )
    async with AsyncExitStack() as stack:
        try:
            source = await open_store(None, folder)
            stack.push_async_callback(source.close)
            target = cast("PostgresStore", await open_store(url, folder))
            stack.push_async_callback(target.close)
            if await target.has_other_nodes():
                raise Failure("Nodes are running on that database. Stop them, then copy.")
            async with target.transaction(is_long=True) as db:
                await _copy_clock(source, db)
                counts = {table: await _copy_table(source, db, table) for table in _COLUMNS}
                ratings = sum(counts[table] for table in RATING_TABLES.values())
                return {"rooms": counts["rooms"], "games": counts["games"], "ratings": ratings}
        except StoreError as error:
            raise Failure("Nothing was copied ({cause}).", cause=error) from error


async def _copy_clock(source: Store, db: "Connection") -> None:
    """Copy the clock, which deadlines refer to, and mark the old server's nodes as stopped."""
    ((now, last_node),) = await source.query("SELECT ms, last_node FROM clock")
    await db.execute("UPDATE clock SET ms = $1, last_node = last_node + $2", now, last_node)
    await db.execute("UPDATE nodes SET seen = $1, lease = $1", now)


async def _copy_table(source: Store, db: "Connection", table: str) -> int:
    if await db.fetchval(f"SELECT EXISTS (SELECT FROM {table})"):
        raise Failure("That database already has {table}. Nothing was copied.", table=table)
    columns = _COLUMNS[table]
    sql = (
        f"SELECT rowid, {', '.join(columns)} FROM {table} WHERE rowid > $1 ORDER BY rowid LIMIT $2"
    )
    copied = last = 0
    while batch := await source.query(sql, last, BATCH):
        await db.copy_records_to_table(table, records=[row[1:] for row in batch], columns=columns)
        copied, last = copied + len(batch), batch[-1][0]
    return copied
