"""The default store: one file, used from one thread so that the event loop never waits for it."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from velha_server.rooms.reconcile import Membership
from velha_server.rooms.record import Record, finished_game, takes_back_ending
from velha_server.rooms.room import Room
from velha_server.store import rows, schema, sqlite_file
from velha_server.store.base import MAX_GAP_MS, Change, Heartbeat, Statement, Store, StoreError
from velha_server.store.thread import WorkerThread

T = TypeVar("T")

_UPDATE_STATE = "UPDATE rooms SET seq = ?, state = ? WHERE code = ? AND seq = ?"
_UPDATE_KEYS = """
    UPDATE rooms SET due = ?, listed = ?, queued = ?, token0 = ?, token1 = ?, variant = ?
    WHERE code = ?
"""


class SqliteStore(Store):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._thread = WorkerThread("velha-store")
        self._resources = ExitStack()
        self._db: sqlite3.Connection
        self._membership: Membership
        self._beat_at = time.monotonic()

    @classmethod
    async def open(cls, folder: Path, as_admin: bool = False) -> "SqliteStore":
        store = cls(folder)
        try:
            await store._run(store._open_as_admin if as_admin else store._open)
        except BaseException:
            await store.close()
            raise
        return store

    async def write(self, changes: Sequence[Change]) -> set[str]:
        return await self._run(self._write, changes)

    async def beat(self) -> Heartbeat:
        return await self._run(self._beat)

    async def query(self, sql: str, *arguments: object) -> Sequence[Any]:
        return await self._run(lambda: self._execute(sql, *arguments).fetchall())

    async def commit(self, statements: Sequence[Statement]) -> None:
        await self._run(self._commit, statements)

    async def running_nodes(self) -> frozenset[int]:
        ((newest,),) = await self.query("SELECT last_node FROM clock")
        is_running = await self._run(sqlite_file.is_in_use, self._folder)
        return frozenset([newest] if is_running else [])

    async def size(self) -> int:
        return await self._run(sqlite_file.size, self._folder)

    async def close(self) -> None:
        with suppress(StoreError):  # Only a last checkpoint can fail, and the log outlives it.
            await self._run(self._resources.close)
        self._thread.stop()

    async def _run(self, work: Callable[..., T], *arguments: object) -> T:
        try:
            return await self._thread.run(partial(work, *arguments))
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error

    # The rest runs on the store's thread.

    def _execute(self, sql: str, *arguments: object) -> sqlite3.Cursor:
        return self._db.execute(sql.replace("$", "?"), arguments)

    def _commit(self, statements: Sequence[Statement]) -> None:
        self._execute("BEGIN IMMEDIATE")
        with self._db:
            for statement in statements:
                self._execute(*statement)

    def _open_as_admin(self) -> None:
        self._db = self._resources.enter_context(sqlite_file.connected_as_admin(self._folder))

    def _open(self) -> None:
        self._db = self._resources.enter_context(sqlite_file.connected(self._folder))
        # A server that crashed had read on from its last beat. Start after any time that it stored.
        self._execute("UPDATE clock SET last_node = last_node + 1, ms = ms + $1", MAX_GAP_MS + 1)
        now, me = self._execute("SELECT ms, last_node FROM clock").fetchone()
        self._membership = Membership(me, frozenset([me]), me, last_death=now, restarted_at=now)
        self._beat_at = time.monotonic()

    def _beat(self) -> Heartbeat:
        at = time.monotonic()
        gap = round((at - self._beat_at) * 1000)
        # Never zero: SQLite would skip the write, and a beat also tests that writes work.
        self._execute("UPDATE clock SET ms = ms + $1", gap if 0 < gap <= MAX_GAP_MS else 1)
        self._beat_at = at
        return Heartbeat(self._execute("SELECT ms FROM clock").fetchone()[0], self._membership)

    def _write(self, changes: Sequence[Change]) -> set[str]:
        self._execute("BEGIN IMMEDIATE")
        with self._db:
            conflicts, records, now = self._update_states(changes), [], int(time.time())
            for change in changes:
                before, after = change.before, change.after
                if before is None:
                    if not self._execute(schema.INSERT_ROOM, *rows.new_room_row(after)).rowcount:
                        conflicts.add(after.code)
                elif after.code not in conflicts:
                    # SQLite rewrites the index of every column that is set, changed or not.
                    if not rows.has_same_keys(before, after):
                        self._db.execute(_UPDATE_KEYS, (*rows.keys(after), after.code))
                    if after.game.result and (record := finished_game(before, after, now)):
                        records.append(record)
                    elif after.taken_back and takes_back_ending(before, after):
                        self._mark_as_practice(before)
            if records:
                self._archive(records)
            return conflicts

    def _update_states(self, changes: Sequence[Change]) -> set[str]:
        """Return the rooms that were not as expected. This must come first in its transaction."""
        values = [
            (change.after.seq, rows.encode(change.after), change.after.code, change.before.seq)
            for change in changes
            if change.before is not None
        ]
        if self._db.executemany(_UPDATE_STATE, values).rowcount == len(values):
            return set()
        # The count does not say which they are, so start again with one room at a time.
        self._db.rollback()
        self._execute("BEGIN IMMEDIATE")
        return {row[2] for row in values if not self._db.execute(_UPDATE_STATE, row).rowcount}

    def _mark_as_practice(self, ended: Room) -> None:
        key = (ended.code, ended.number)
        for (text,) in self._execute(schema.SELECT_RECORD, *key).fetchall():
            self._execute(schema.UPDATE_RECORD, *key, rows.as_practice(text))

    def _archive(self, records: list[Record]) -> None:
        ratings = {}
        for variant, players in rows.rated_players(records).items():
            sql = f"SELECT player, rating FROM {schema.RATING_TABLES[variant]} WHERE player = $1"
            ratings[variant] = dict(chain.from_iterable(self._execute(sql, p) for p in players))
        archive = rows.archive(records, ratings)
        for variant, lines in archive.ratings.items():
            self._db.executemany(schema.SAVE_RATING[variant].replace("$", "?"), lines)
        self._db.executemany(schema.INSERT_GAME.replace("$", "?"), archive.games)
