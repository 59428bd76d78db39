"""Connects to PostgreSQL, sets what a session relies on, and brings the tables up to date."""

import logging
import ssl
from typing import TYPE_CHECKING, Any

import asyncpg

from velha_common.errors import Failure
from velha_server.store import postgres_url, rewrites, schema

if TYPE_CHECKING:
    Session = asyncpg.Connection[asyncpg.Record]

FAULTS = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)
SCHEMA_LOCK = int.from_bytes(b"VLHA")

log = logging.getLogger("velha.store")

# Whatever the database's defaults are.
_ANY_SESSION = """
    -- A commit is on disk when it is confirmed. Every other value already promises that.
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';
    -- A versioned write must see the latest row. A stricter level would fail instead.
    SET default_transaction_isolation = 'read committed';
    -- A process frozen inside a transaction is cut off before the others give up waiting for it.
    SET idle_in_transaction_session_timeout = 1500;
    SET lock_timeout = 0;
    SET jit = off;
"""
# Until it has seen the format, so that nodes which start together do not refuse each other.
STARTING_SESSION = f"{_ANY_SESSION} SET application_name = 'velha starting';"
NODE_SESSION = f"""
    {_ANY_SESSION}
    SET application_name = 'velha';
    -- Shorter than a node waits. A backend that waits for a lock does not notice its client go.
    SET statement_timeout = 3500;
    -- Every query has an index. Plan each once, and never as the scan that suits an empty table.
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
"""
ADMIN_SESSION = f"""
    {_ANY_SESSION}
    SET application_name = 'velha admin';
    SET statement_timeout = 0;
    SET lock_timeout = 10000;
"""
BEGIN_LONG = """
    BEGIN; SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;
"""
OTHER_NODES = """
    SELECT FROM nodes, clock, pg_stat_activity
    WHERE id <> $1 AND lease > ms AND pid <> pg_backend_pid()
        AND datname = current_database() AND application_name = 'velha'
"""
# Whatever their leases say: a frozen node has lost its own, and goes on when it thaws.
_SESSIONS_IN_USE = """
    SELECT FROM pg_stat_activity
    WHERE datname = current_database() AND application_name IN ('velha', 'velha admin')
"""
_CLUSTER_TABLES = """
    CREATE TABLE IF NOT EXISTS cluster (name TEXT, version INTEGER, beat_at TIMESTAMPTZ);
    CREATE TABLE IF NOT EXISTS nodes (id BIGINT PRIMARY KEY, seen BIGINT, lease BIGINT);
    INSERT INTO cluster SELECT left(md5(random()::text), 12), 0, '2000-01-01'
    WHERE NOT EXISTS (SELECT FROM cluster);
"""
# Format 3 had these, so that nodes of two formats could run at once. The function takes its
# trigger with it.
_DROP_MIXED_FORMATS = """
    DROP FUNCTION IF EXISTS skip_row CASCADE;
    ALTER TABLE nodes DROP COLUMN IF EXISTS format;
"""


async def connect(arguments: dict[str, Any]) -> "Session":
    try:
        db: Session = await asyncpg.connect(**arguments)
    except ssl.SSLError as error:  # Some of these are ValueErrors too.
        raise _tls_failure(error) from None
    except (ValueError, IndexError) as error:  # Their text may quote the password.
        if str(error).startswith("root certificate file"):
            raise _tls_failure(error) from None
        raise postgres_url.malformed() from None
    except FAULTS as error:
        if isinstance(error, FileNotFoundError | PermissionError):  # Which names no file.
            postgres_url.check_files(arguments["dsn"])
        raise Failure(
            "Cannot connect to PostgreSQL ({cause}). Check --store.", cause=describe(error)
        ) from None
    return db


def _tls_failure(error: Exception) -> Failure:
    return Failure(
        "TLS to PostgreSQL failed ({cause}). In --store, the host must be a name in the "
        "certificate, and sslrootcert the PEM file of its authority, or `system`.",
        cause=describe(error),
    )


async def migrate(db: "Session", may_upgrade: bool) -> str:
    """Bring the tables up to date, one node at a time, and return the cluster's name.

    Without `may_upgrade`, it only sets up a database that has no tables yet.
    """
    # Otherwise one name in another script would fail every move that shares its commit.
    if (encoding := db.get_settings().server_encoding) not in ("UTF8", "SQL_ASCII"):
        raise Failure(
            "That database is in {encoding}. Velha needs one made with ENCODING 'UTF8'.",
            encoding=encoding,
        )
    await db.execute(
        "BEGIN; SET LOCAL statement_timeout = 0; "
        f"SELECT pg_advisory_xact_lock({SCHEMA_LOCK}); {_CLUSTER_TABLES}"
    )
    ((name, version),) = await db.fetch("SELECT name, version FROM cluster")
    if version and not may_upgrade:
        schema.check_current(version, "The database")
    if steps := schema.pending_migrations(version, "BIGSERIAL PRIMARY KEY", "The database"):
        await _refuse_if_in_use(db, version)
        log.info("bringing the database to format %d", version + len(steps))
        await db.execute("".join(steps) + _DROP_MIXED_FORMATS)
        # Again: a node of format 3 or less could open a session until the steps took their locks.
        await _refuse_if_in_use(db, version)
        for rewrite in rewrites.ALL:
            last = 0
            while found := await db.fetch(rewrite.select, last):
                await db.executemany(rewrite.update, rewrite.changes(found))
                last = found[-1][0]
        await db.execute("UPDATE cluster SET version = $1", version + len(steps))
    await db.execute("COMMIT")
    return str(name)


async def _refuse_if_in_use(db: "Session", version: int) -> None:
    await db.execute("SELECT pg_stat_clear_snapshot()")  # Or a transaction sees one list only.
    if version and await db.fetch(_SESSIONS_IN_USE):
        raise Failure(
            "This Velha must migrate the database from format {found}, but another node or "
            "`velha admin` is connected to it. It is untouched. Stop them all, then start again.",
            found=version,
        )


async def check_for_admin(db: "Session") -> None:
    """Refuse a database that no server has used."""
    if not await db.fetchval("SELECT to_regclass('cluster') IS NOT NULL"):
        raise Failure("No Velha server has used that database. Check --store.")


async def unsafe_settings(db: "Session") -> list[str]:
    """Return a warning for each setting that can lose a move, and that a session cannot change."""
    return [
        f"PostgreSQL has {name} = off, so a power cut can lose confirmed moves"
        for name in ("fsync", "full_page_writes")
        if await db.fetchval("SELECT current_setting($1)", name) == "off"
    ]


def describe(error: BaseException) -> str:
    # Only the first line: a server's DETAIL may quote a row.
    return str(error).partition("\n")[0] or type(error).__name__
