"""A cluster's store."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import groupby
from typing import TYPE_CHECKING, Any

import asyncpg

from velha_server.rooms.outages import NEVER
from velha_server.rooms.reconcile import Membership
from velha_server.rooms.record import Record, finished_game, takes_back_ending
from velha_server.rooms.room import Room
from velha_server.store import postgres_setup, postgres_url, rows, schema
from velha_server.store.base import MAX_GAP_MS, Change, Heartbeat, Statement, Store, StoreError
from velha_server.store.postgres_setup import FAULTS, describe

if TYPE_CHECKING:
    Connection = asyncpg.pool.PoolConnectionProxy[asyncpg.Record]

POOL_SIZE = 4  # One for commits, one for following other nodes, two for reads.
TIMEOUT = 4.0  # Longer than a frozen node can hold its locks.
LEASE_MS = 5000  # A node that misses five beats is taken for dead.

_RATINGS_LOCK = postgres_setup.SCHEMA_LOCK + 1
_JOIN = """
    WITH counted AS (UPDATE clock SET last_node = last_node + 1 RETURNING last_node, ms),
    forgotten AS (DELETE FROM nodes USING counted WHERE seen < ms - 24 * 60 * 60 * 1000)
    INSERT INTO nodes SELECT last_node, ms, ms + $1 FROM counted RETURNING id
"""
_END_LEASES = "UPDATE nodes SET lease = seen"
_BEAT = f"""
    WITH gap AS (
        SELECT (extract(epoch FROM clock_timestamp() - beat_at) * 1000)::bigint AS ms
        FROM cluster FOR UPDATE
    ), beaten AS (
        UPDATE cluster SET beat_at = beat_at + gap.ms * interval '1 ms' FROM gap
    ), ticked AS (
        UPDATE clock
        SET ms = clock.ms + CASE WHEN gap.ms BETWEEN 0 AND {MAX_GAP_MS} THEN gap.ms ELSE 0 END,
            last_node = greatest(last_node, $1)  -- A restored backup may not know this node.
        FROM gap RETURNING clock.ms
    ), renewed AS (
        INSERT INTO nodes SELECT $1, ms, ms + $2 FROM ticked
        ON CONFLICT (id) DO UPDATE SET seen = excluded.seen, lease = excluded.lease
    )
    SELECT ms, last_node,
        ARRAY(SELECT id FROM nodes WHERE lease > ms),
        (SELECT max(seen) FROM nodes WHERE lease <= ms),
        pg_postmaster_start_time()
    FROM ticked, (SELECT last_node FROM clock) AS newest
"""
# A locked row is skipped, so that only its own room waits, and two batches cannot deadlock.
# The whole room is compared: after a restore, one `seq` may have stood for two versions. So a row
# must hold the very text that `rows.encode` gives for its room.
_UPDATE_ROOMS = """
    WITH locked AS (
        SELECT new.* FROM unnest(
            $1::text[], $2::text[], $3::bigint[], $4::text[],
            $5::bigint[], $6::int[], $7::int[], $8::text[], $9::text[], $10::text[]
        ) AS new (code, was, seq, state, due, listed, queued, token0, token1, variant),
        LATERAL (
            SELECT FROM rooms WHERE code = new.code AND state = new.was FOR UPDATE SKIP LOCKED
        ) AS _
    )
    UPDATE rooms SET seq = new.seq, state = new.state, due = new.due, listed = new.listed,
        queued = new.queued, token0 = new.token0, token1 = new.token1, variant = new.variant
    FROM locked AS new WHERE rooms.code = new.code
    RETURNING rooms.code
"""
_INSERT_ROOM = f"{schema.INSERT_ROOM} RETURNING code"
_SELECT_RATINGS = {
    variant: f"SELECT player, rating FROM {table} WHERE player = ANY($1)"
    for variant, table in schema.RATING_TABLES.items()
}
_LOCK_RECORD = f"{schema.SELECT_RECORD} FOR UPDATE"  # Or an erased name could be written back.
_WRITES = (
    _UPDATE_ROOMS,
    _INSERT_ROOM,
    *_SELECT_RATINGS.values(),
    *schema.SAVE_RATING.values(),
    schema.INSERT_GAME,
    _LOCK_RECORD,
    schema.UPDATE_RECORD,
)
_LOCKED_IN_QUEUE = """
    SELECT code FROM rooms WHERE code = ANY($1) AND queued > 0 EXCEPT
    SELECT code FROM (SELECT code FROM rooms WHERE code = ANY($1) FOR UPDATE SKIP LOCKED) AS free
"""
_CHANGED_ROOMS = f"""
    SELECT known.code, {rows.ROOM_COLUMNS}
    FROM unnest($1::text[], $2::bigint[]) AS known (code, seq) LEFT JOIN rooms USING (code)
    WHERE rooms.seq IS DISTINCT FROM known.seq
"""


class PostgresStore(Store):
    skip_locked = "FOR UPDATE SKIP LOCKED"

    def __init__(self, pool: "asyncpg.Pool[asyncpg.Record]", cluster: str, me: int) -> None:
        """`me` is 0 for an admin."""
        super().__init__()
        self.cluster = cluster
        self._pool = pool
        self._me = me
        self._started_at: object = None  # The database's own start, as of the last beat.
        self._last_ms = 0
        self._restarted_at = NEVER
        self._skipped: set[str] = set()  # Queued rooms that a write has left, perhaps for a lock.
        self._is_queue_locked = False

    @classmethod
    async def open(cls, url: str, *, as_admin: bool, may_upgrade: bool) -> "PostgresStore":
        arguments: dict[str, Any] = {"timeout": TIMEOUT, **postgres_url.connect_arguments(url)}
        session = postgres_setup.ADMIN_SESSION if as_admin else postgres_setup.NODE_SESSION
        db = await postgres_setup.connect(arguments)
        try:
            await db.execute(postgres_setup.STARTING_SESSION)
            if as_admin:
                await postgres_setup.check_for_admin(db)
            cluster = await postgres_setup.migrate(db, may_upgrade)
            await db.execute(session)
            me, restarted_at = (0, NEVER) if as_admin else await _join(db)
            warnings = await postgres_setup.unsafe_settings(db)
        except FAULTS as error:
            raise StoreError(describe(error)) from error
        finally:
            db.terminate()
        pool = await asyncpg.create_pool(
            min_size=0,  # Or asyncpg would redial by itself, and log a traceback each time.
            max_size=POOL_SIZE,
            init=lambda db: _prepare(db, session),
            reset=_skip_reset,
            max_cached_statement_lifetime=0,
            **arguments,
        )
        store = cls(pool, cluster, me)
        store.warnings, store._restarted_at = warnings, restarted_at
        return store

    async def write(self, changes: Sequence[Change]) -> set[str]:
        new = [change.after for change in changes if change.before is None]
        old = [(change.before, change.after) for change in changes if change.before]
        now = int(time.time())
        records = [record for pair in old if (record := finished_game(*pair, now))]
        undone = [before for before, after in old if takes_back_ending(before, after)]
        # Plain moves are one statement, and so one round trip.
        async with self.transaction() if new or records or undone else self._connection() as db:
            written = await _update(db, old)
            if new:
                values = (rows.new_room_row(room, self._is_queue_locked) for room in new)
                written.update(code for (code,) in await db.fetchmany(_INSERT_ROOM, values))
            await _archive(db, [record for record in records if record.room in written])
            for ended in undone:
                if ended.code in written:
                    await _mark_as_practice(db, ended)
        self._skipped.update(
            room.code for room, _ in old if room.code not in written and room.is_queued
        )
        return {change.after.code for change in changes} - written

    async def queue(self, variant: str) -> list[str]:
        """Leave out a room while someone holds a lock on it, or every quick match would wait."""
        locked: set[str] = set()
        if suspects := set(self._skipped):
            locked = {code for (code,) in await self.query(_LOCKED_IN_QUEUE, [*suspects])}
            self._skipped -= suspects - locked
        self._is_queue_locked = bool(locked)
        sql = """
            SELECT code FROM rooms WHERE queued > 0 AND variant = $1 AND code <> ALL($2)
            ORDER BY id LIMIT 2
        """
        return [code for (code,) in await self.query(sql, variant, [*locked])]

    async def beat(self) -> Heartbeat:
        ((now, newest, alive, last_death, started_at),) = await self.query(
            _BEAT, self._me, LEASE_MS
        )
        may_be_restored = started_at != self._started_at or now < self._last_ms
        if may_be_restored and self._started_at is not None:
            self._restarted_at = now
        self._started_at, self._last_ms = started_at, now
        running = frozenset([self._me, *alive])
        membership = Membership(self._me, running, newest, last_death or 0, self._restarted_at)
        return Heartbeat(now, membership, may_be_restored)

    async def changed(self, versions: Mapping[str, int]) -> dict[str, Room | None]:
        found = await self.query(_CHANGED_ROOMS, [*versions], [*versions.values()])
        return {code: rows.read_room(*row) if row[0] else None for code, *row in found}

    async def commit(self, statements: Sequence[Statement]) -> None:
        async with self.transaction() as db:
            for sql, group in groupby(statements, key=lambda statement: statement[0]):
                await db.executemany(sql, [statement[1:] for statement in group])

    async def running_nodes(self) -> frozenset[int]:
        sql = """
            SELECT id FROM nodes, clock, cluster
            WHERE lease > ms AND beat_at > now() - $1::int * interval '1 ms'
        """
        return frozenset(node for (node,) in await self.query(sql, LEASE_MS))

    async def size(self) -> int:
        return int((await self.query("SELECT pg_database_size(current_database())"))[0][0])

    async def query(self, sql: str, *arguments: object) -> Sequence[Any]:
        async with self._connection() as db:
            return await db.fetch(sql, *arguments)

    async def has_other_nodes(self) -> bool:
        """Whether another node is running. A lease alone would not say: with every node killed,
        the clock stands still and no lease runs out."""
        return bool(await self.query(postgres_setup.OTHER_NODES, self._me))

    async def close(self) -> None:
        with suppress(StoreError, TimeoutError):
            async with asyncio.timeout(1):
                await self.query(f"{_END_LEASES} WHERE id = $1", self._me)
                await self._pool.close()
        self._pool.terminate()

    @asynccontextmanager
    async def transaction(self, *, is_long: bool = False) -> AsyncIterator["Connection"]:
        async with self._connection(is_long=is_long) as db:
            await db.execute(postgres_setup.BEGIN_LONG if is_long else "BEGIN")
            yield db
            await db.execute("COMMIT")

    @asynccontextmanager
    async def _connection(self, *, is_long: bool = False) -> AsyncIterator["Connection"]:
        seconds = None if is_long or not self._me else TIMEOUT
        try:
            async with asyncio.timeout(seconds), self._pool.acquire() as db:
                try:
                    yield db
                except BaseException:
                    # This rolls back, without waiting for a database that may never answer.
                    with suppress(asyncpg.InterfaceError):
                        db.terminate()
                    raise
        except FAULTS as error:
            raise StoreError(describe(error)) from error


async def _join(db: "postgres_setup.Session") -> tuple[int, int]:
    """Return this node's number; and the time, if the whole server is starting with it."""
    restarted_at = NEVER
    if not await db.fetch(postgres_setup.OTHER_NODES, 0):
        # Nodes that were killed would seem alive for a while yet, with their players' time running.
        await db.execute(_END_LEASES)
        restarted_at = await db.fetchval("SELECT ms FROM clock")
    return await db.fetchval(_JOIN, LEASE_MS), restarted_at


async def _prepare(db: "postgres_setup.Session", session: str) -> None:
    # Between preparing a statement and running it, a session does not count as idle, so a node
    # that froze there would keep its locks for good. With no rows, this only prepares.
    for statement in _WRITES:
        await db.executemany(statement, [])
    await db.execute(session)
    # A node that had no session, as when it was cut off, may have missed a migration. A migration
    # that starts after this sees the session's name, and one that is under way holds the lock.
    await db.execute(f"SELECT pg_advisory_xact_lock_shared({postgres_setup.SCHEMA_LOCK})")
    if (found := await db.fetchval("SELECT version FROM cluster")) != len(schema.MIGRATIONS):
        raise StoreError(f"the database has changed to format {found}; stop this node")


async def _skip_reset(_: object) -> None:
    """Sessions keep their settings, and a reset would cost every query a round trip."""


async def _update(db: "Connection", pairs: list[tuple[Room, Room]]) -> set[str]:
    """Return the codes of the rooms that were as expected, and so were written."""
    if not pairs:
        return set()
    values = [
        (after.code, rows.encode(before), after.seq, rows.encode(after), *rows.keys(after))
        for before, after in pairs
    ]
    return {code for (code,) in await db.fetch(_UPDATE_ROOMS, *zip(*values, strict=True))}


async def _mark_as_practice(db: "Connection", ended: Room) -> None:
    key = (ended.code, ended.number)
    for (text,) in await db.fetch(_LOCK_RECORD, *key):
        await db.execute(schema.UPDATE_RECORD, *key, rows.as_practice(text))


async def _archive(db: "Connection", records: list[Record]) -> None:
    ratings = {}
    if players := rows.rated_players(records):
        # A new player has no row to lock, so commits with rated games take turns.
        await db.execute(f"SELECT pg_advisory_xact_lock({_RATINGS_LOCK})")
    for variant, identities in players.items():
        found = await db.fetch(_SELECT_RATINGS[variant], identities)
        ratings[variant] = {row["player"]: row["rating"] for row in found}
    archive = rows.archive(records, ratings)
    for variant, lines in archive.ratings.items():
        await db.executemany(schema.SAVE_RATING[variant], lines)
    if archive.games:
        await db.executemany(schema.INSERT_GAME, archive.games)
