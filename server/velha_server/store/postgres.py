"""The store that several nodes share."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import asyncpg

from velha_protocol.errors import Failure
from velha_server.game.reconcile import Membership
from velha_server.game.record import Record, finished_game
from velha_server.game.room import Room
from velha_server.store import rows, schema
from velha_server.store.base import MAX_GAP_MS, Change, Heartbeat, Store, StoreError

if TYPE_CHECKING:
    Connection = asyncpg.pool.PoolConnectionProxy[asyncpg.Record]

POOL_SIZE = 4  # One for commits, one for following other nodes, two for reads.
TIMEOUT = 4.0  # Longer than a frozen node can hold its locks.
LEASE_MS = 5000  # A node that misses five beats is taken for dead.

_SCHEMA_LOCK = int.from_bytes(b"VLHA")
_RATINGS_LOCK = _SCHEMA_LOCK + 1
_FAULTS = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)
_SESSION = """
    SET application_name = 'velha';
    -- A node frozen inside a transaction is cut off before the others give up waiting for it.
    SET idle_in_transaction_session_timeout = 1500;
    -- Every query has an index. Plan each once, and never as the scan that suits an empty table.
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET jit = off;
"""

_CLUSTER_TABLES = """
    CREATE TABLE IF NOT EXISTS cluster (name TEXT, version INTEGER, beat_at TIMESTAMPTZ);
    CREATE TABLE IF NOT EXISTS nodes (id BIGINT PRIMARY KEY, seen BIGINT, lease BIGINT);
    INSERT INTO cluster SELECT left(md5(random()::text), 12), 0, '2000-01-01'
    WHERE NOT EXISTS (SELECT FROM cluster);
"""
_JOIN = """
    WITH counted AS (UPDATE clock SET last_node = last_node + 1 RETURNING last_node, ms),
    forgotten AS (DELETE FROM nodes USING counted WHERE seen < ms - 24 * 60 * 60 * 1000)
    INSERT INTO nodes SELECT last_node, ms, ms + $1 FROM counted RETURNING id
"""
_BEAT = f"""
    WITH gap AS (
        SELECT (extract(epoch FROM clock_timestamp() - beat_at) * 1000)::bigint AS ms
        FROM cluster FOR UPDATE
    ), beaten AS (
        UPDATE cluster SET beat_at = beat_at + gap.ms * interval '1 ms' FROM gap
    ), ticked AS (
        UPDATE clock
        SET ms = clock.ms + CASE WHEN gap.ms BETWEEN 0 AND {MAX_GAP_MS} THEN gap.ms ELSE 0 END
        FROM gap RETURNING clock.ms
    ), renewed AS (
        INSERT INTO nodes SELECT $1, ms, ms + $2 FROM ticked
        ON CONFLICT (id) DO UPDATE SET seen = excluded.seen, lease = excluded.lease
    )
    SELECT ms, last_node,
        ARRAY(SELECT id FROM nodes WHERE lease > ms),
        (SELECT max(seen) FROM nodes WHERE lease <= ms)
    FROM ticked, (SELECT last_node FROM clock) AS newest
"""
# All rows are locked first, and in one order, so that two nodes' batches cannot deadlock.
_UPDATE_ROOMS = """
    UPDATE rooms SET seq = new.seq, state = new.state, due = new.due, listed = new.listed,
        queued = new.queued, token0 = new.token0, token1 = new.token1
    FROM unnest(
        $1::text[], $2::bigint[], $3::bigint[], $4::text[],
        $5::bigint[], $6::int[], $7::int[], $8::text[], $9::text[]
    ) AS new (code, was, seq, state, due, listed, queued, token0, token1)
    WHERE rooms.code = new.code AND rooms.seq = new.was AND (
        SELECT count(*) FROM (SELECT FROM rooms WHERE code = ANY($1) ORDER BY code FOR UPDATE) AS _
    ) > 0
    RETURNING rooms.code
"""
_INSERT_ROOM = f"{schema.INSERT_ROOM} RETURNING code"
_SELECT_RATINGS = "SELECT player, rating FROM ratings WHERE player = ANY($1)"
_WRITES = (_UPDATE_ROOMS, _INSERT_ROOM, _SELECT_RATINGS, schema.SAVE_RATING, schema.INSERT_GAME)
_NEWER_ROOMS = """
    SELECT state FROM rooms JOIN unnest($1::text[], $2::bigint[]) AS known (code, seq) USING (code)
    WHERE rooms.seq > known.seq
"""


class PostgresStore(Store):
    is_shared = True

    def __init__(self, pool: "asyncpg.Pool[asyncpg.Record]", cluster: str, me: int) -> None:
        super().__init__()
        self.cluster = cluster
        self._pool = pool
        self._me = me

    @classmethod
    async def open(cls, url: str) -> "PostgresStore":
        db = await _connect(url)
        try:
            cluster = await _migrate(db)
            me = await db.fetchval(_JOIN, LEASE_MS)
        except _FAULTS as error:
            raise StoreError(_describe(error)) from error
        finally:
            db.terminate()
        pool = await asyncpg.create_pool(
            url,
            min_size=0,  # Or asyncpg would redial by itself, and log a traceback each time.
            max_size=POOL_SIZE,
            init=_prepare,
            reset=_skip_reset,
            max_cached_statement_lifetime=0,
        )
        return cls(pool, cluster, me)

    async def write(self, changes: Sequence[Change]) -> set[str]:
        new = [change.after for change in changes if change.before is None]
        old = [(change.before, change.after) for change in changes if change.before]
        now = int(time.time())
        records = [record for pair in old if (record := finished_game(*pair, now))]
        # Plain moves are one statement, and so one round trip.
        async with self.transaction() if new or records else self._connection() as db:
            written = await _update(db, old)
            if new:
                inserted = await db.fetchmany(_INSERT_ROOM, map(rows.new_room_row, new))
                written.update(code for (code,) in inserted)
            await _archive(db, [record for record in records if record.room in written])
        return {change.after.code for change in changes} - written

    async def beat(self) -> Heartbeat:
        ((now, newest, alive, last_death),) = await self.query(_BEAT, self._me, LEASE_MS)
        return Heartbeat(
            now, Membership(self._me, frozenset([self._me, *alive]), newest, last_death or 0)
        )

    async def newer(self, versions: Mapping[str, int]) -> list[Room]:
        return await self._read(rows.decode_room, _NEWER_ROOMS, [*versions], [*versions.values()])

    async def query(self, sql: str, *arguments: object) -> Sequence[Any]:
        async with self._connection() as db:
            return await db.fetch(sql, *arguments)

    async def has_other_nodes(self) -> bool:
        """Whether another node is running. A lease alone would not say: with every node killed,
        the clock stands still and no lease runs out."""
        sql = """
            SELECT FROM nodes, clock, pg_stat_activity
            WHERE id <> $1 AND lease > ms AND pid <> pg_backend_pid()
                AND datname = current_database() AND application_name = 'velha'
        """
        return bool(await self.query(sql, self._me))

    async def close(self) -> None:
        with suppress(StoreError, TimeoutError):
            async with asyncio.timeout(1):
                await self.query("UPDATE nodes SET lease = seen WHERE id = $1", self._me)
                await self._pool.close()
        self._pool.terminate()

    @asynccontextmanager
    async def transaction(self, *, is_long: bool = False) -> AsyncIterator["Connection"]:
        async with self._connection(is_long=is_long) as db:
            await db.execute("BEGIN")
            if is_long:
                await db.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield db
            await db.execute("COMMIT")

    @asynccontextmanager
    async def _connection(self, *, is_long: bool = False) -> AsyncIterator["Connection"]:
        try:
            async with asyncio.timeout(None if is_long else TIMEOUT), self._pool.acquire() as db:
                try:
                    yield db
                except BaseException:
                    # This rolls back, without waiting for a database that may never answer.
                    with suppress(asyncpg.InterfaceError):
                        db.terminate()
                    raise
        except _FAULTS as error:
            raise StoreError(_describe(error)) from error


def _check_url(url: str) -> None:
    """Refuse what would dial the wrong place: part of a password as a host, a port that wraps."""
    _, at, hosts = urlsplit(url).netloc.rpartition("@")
    ports = re.findall(r":(\d+)(?:,|$)", hosts)
    if url.count("@") > len(at) or any(int(port) > 65535 for port in ports):
        raise ValueError


async def _connect(url: str) -> "asyncpg.Connection[asyncpg.Record]":
    try:
        _check_url(url)
        return await asyncpg.connect(url, timeout=TIMEOUT)
    except (ValueError, IndexError):  # Their text may quote the password.
        raise Failure(
            "--store is not a URL like postgresql://USER:PASSWORD@HOST/DATABASE. "
            "Percent-encode any @ : / ? # in the password."
        ) from None
    except _FAULTS as error:
        raise Failure(
            "Cannot connect to PostgreSQL ({cause}). Check --store.", cause=_describe(error)
        ) from None


async def _migrate(db: "asyncpg.Connection[asyncpg.Record]") -> str:
    """Bring the tables up to date, one node at a time, and return the cluster's name."""
    # Otherwise one name in another script would fail every move that shares its commit.
    if (encoding := db.get_settings().server_encoding) not in ("UTF8", "SQL_ASCII"):
        raise Failure(
            "That database is in {encoding}. Velha needs one made with ENCODING 'UTF8'.",
            encoding=encoding,
        )
    await db.execute(_SESSION)
    await db.execute(f"BEGIN; SELECT pg_advisory_xact_lock({_SCHEMA_LOCK}); {_CLUSTER_TABLES}")
    ((name, version),) = await db.fetch("SELECT name, version FROM cluster")
    for step in schema.pending_migrations(version, "BIGSERIAL PRIMARY KEY", "The database"):
        await db.execute(f"{step} UPDATE cluster SET version = version + 1;")
    await db.execute("COMMIT")
    return str(name)


async def _prepare(db: "asyncpg.Connection[asyncpg.Record]") -> None:
    # Between preparing a statement and running it, a session does not count as idle, so a node
    # that froze there would keep its locks for good. With no rows, this only prepares.
    for statement in _WRITES:
        await db.executemany(statement, [])
    await db.execute(_SESSION)


async def _skip_reset(_: object) -> None:
    """Sessions keep their settings, and a reset would cost every query a round trip."""


async def _update(db: "Connection", pairs: list[tuple[Room, Room]]) -> set[str]:
    if not pairs:
        return set()
    values = [
        (after.code, before.seq, after.seq, rows.encode(after), *rows.keys(after))
        for before, after in pairs
    ]
    return {code for (code,) in await db.fetch(_UPDATE_ROOMS, *zip(*values, strict=True))}


async def _archive(db: "Connection", records: list[Record]) -> None:
    ratings = {}
    if players := rows.rated_players(records):
        # A new player has no row to lock, so commits with rated games take turns.
        await db.execute(f"SELECT pg_advisory_xact_lock({_RATINGS_LOCK})")
        ratings = {row["player"]: row["rating"] for row in await db.fetch(_SELECT_RATINGS, players)}
    archive = rows.archive(records, ratings)
    if archive.ratings:
        await db.executemany(schema.SAVE_RATING, archive.ratings)
    if archive.games:
        await db.executemany(schema.INSERT_GAME, archive.games)


def _describe(error: BaseException) -> str:
    # Only the first line: a server's DETAIL may quote a row.
    return str(error).partition("\n")[0] or type(error).__name__
