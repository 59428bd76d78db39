"""Where rooms, finished games and ratings are kept: SQLite for one node, PostgreSQL for several.

base                          what a store must do, and the SQL that is the same in both
schema, rewrites              tables and migrations; what a migration does to old rows
rows                          rooms and games as rows
tournaments, analyses         reading and writing those
sqlite, sqlite_file, thread   that store; opening its file; the thread that uses it
postgres, postgres_setup      that store; its sessions and migration
postgres_url                  its URLs
sanctions, edits, prune       bans and the admin log; renaming and erasing; deleting old games
census                        readings of the whole store
sqlite_copy, transfer         copying it to a backup, or to PostgreSQL
durable                       renaming its files
"""

from pathlib import Path
from typing import TYPE_CHECKING

from velha_common.errors import Failure
from velha_server.store.base import Store
from velha_server.store.sqlite import SqliteStore

if TYPE_CHECKING:
    from velha_server.store.postgres import PostgresStore


async def open_store(url: str | None, folder: Path, *, as_admin: bool = False) -> Store:
    """An admin is not a node: it works beside any that run, and makes or upgrades no store."""
    if url is None:
        return await SqliteStore.open(folder, as_admin)
    return await open_postgres(url, as_admin=as_admin, may_upgrade=not as_admin)


async def open_postgres(url: str, *, as_admin: bool, may_upgrade: bool) -> "PostgresStore":
    if not url.startswith(("postgresql://", "postgres://")):
        raise Failure("--store takes a postgresql:// URL. For SQLite, leave it out and use --data.")
    try:
        from velha_server.store.postgres import PostgresStore
    except ModuleNotFoundError as error:
        raise Failure(
            "PostgreSQL needs asyncpg, in the extra `cluster`. "
            "From a clone of Velha, install '.[cluster]' in the way that you installed '.'; "
            "for instance: uv tool install --reinstall '.[cluster]'"
        ) from error
    return await PostgresStore.open(url, as_admin=as_admin, may_upgrade=may_upgrade)
