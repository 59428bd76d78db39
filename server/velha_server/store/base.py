"""What a hub needs of a store. Reads are the same SQL everywhere; writes are each store's own."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Container, Mapping, Sequence
from typing import Any, NamedTuple

from velha_protocol.replies import CLASSIC, VARIANTS, Code, Refusal, Standing, Value
from velha_server.rooms.reconcile import Membership
from velha_server.rooms.record import Record
from velha_server.rooms.room import Room
from velha_server.store import rows, schema

Statement = tuple[str, *tuple[object, ...]]  # SQL, and then its arguments.

# Nodes beat once a second. A longer gap than this is downtime, and the clock leaves it out.
MAX_GAP_MS = 2000
RECENT_ROOMS = 5000  # As many as can be read in a few milliseconds.

UNAVAILABLE = Refusal(
    Code.UNAVAILABLE, "The server cannot reach its storage. Repeat the request.", retry_after=1
)

log = logging.getLogger("velha.store")


class StoreError(Exception):
    """The store failed. A write may or may not have been kept."""


class Health:
    """Whether the store works. An outage is logged once, however many requests it fails."""

    def __init__(self) -> None:
        self.is_good = True
        self.failures = 0

    def failed(self, error: Exception) -> Refusal:
        if not isinstance(error, StoreError):
            log.error("a bug in the store", exc_info=error)
        elif self.is_good:
            log.error("the store is failing: %s", error)
        self.is_good = False
        self.failures += 1
        return UNAVAILABLE

    def recovered(self) -> None:
        if not self.is_good:
            log.info("the store works again")
        self.is_good = True


class Change(Value, frozen=True):
    """Write `after` if the stored room is still `before`, or is new when that is None."""

    before: Room | None
    after: Room


class Heartbeat(NamedTuple):
    now: int
    membership: Membership
    may_be_restored: bool = False  # Since the last beat, the database restarted or went back.


class StoreClock:
    """This node's reading of the store's clock. It runs on from the last heartbeat."""

    def __init__(self, heartbeat: Heartbeat) -> None:
        self.set(heartbeat)

    def set(self, heartbeat: Heartbeat) -> None:
        self._beat_ms, self.membership = heartbeat.now, heartbeat.membership
        self._beat_at = time.monotonic()

    def now(self) -> int:
        gap = int((time.monotonic() - self._beat_at) * 1000)
        return self._beat_ms + gap if gap <= MAX_GAP_MS else self._beat_ms


class Rating(NamedTuple):
    player: str
    name: str
    rating: int
    games: int
    is_automated: int


class Store(ABC):
    # The name of the cluster whose nodes all write to it, which tells them from others that use
    # the same broker. It is empty if there can be no other node.
    cluster = ""
    skip_locked = ""  # Ends a SELECT, so that it does not wait for rows that others hold.

    def __init__(self) -> None:
        self.health = Health()
        self.warnings: list[str] = []  # What the host should know about how it is set up.
        self._has_damaged_games = False

    @abstractmethod
    async def write(self, changes: Sequence[Change]) -> set[str]:
        """Commit changes to different rooms, with the games and ratings that they finish.

        Return the codes of the rooms that were not as expected or were locked, and so were left.
        """

    @abstractmethod
    async def beat(self) -> Heartbeat:
        """Move the clock on, and renew this node's lease."""

    @abstractmethod
    async def running_nodes(self) -> frozenset[int]:
        """Return the nodes that are running, for a caller that is not one."""

    @abstractmethod
    async def size(self) -> int:
        """Return the bytes that the store takes on disk."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def query(self, sql: str, *arguments: object) -> Sequence[Any]:
        """Run one statement, whose parameters are $1, $2 and so on."""

    @abstractmethod
    async def commit(self, statements: Sequence[Statement]) -> None:
        """Run statements in one transaction."""

    async def changed(self, versions: Mapping[str, int]) -> dict[str, Room | None]:
        """Return the rooms that are not at the given `seq`; None for a missing or damaged one."""
        return {}

    async def now(self) -> int:
        return int((await self.query("SELECT ms FROM clock"))[0][0])

    async def load(self, code: str) -> Room | None:
        found = await self._rooms("WHERE code = $1", code)
        return found[0] if found else None

    async def load_all(self, codes: Sequence[str]) -> dict[str, Room]:
        rooms = await self._rooms(f"WHERE code IN ({_places(codes)})", *codes) if codes else []
        return {room.code: room for room in rooms}

    async def delete(self, room: Room) -> None:
        await self.commit(self._deletion(room.code, room.seq))

    async def all_rooms(self, condition: str = "TRUE", batch: int = 500) -> AsyncIterator[Room]:
        """Yield the rooms that meet an SQL condition, newest first."""
        sql = f"""
            SELECT id, {rows.ROOM_COLUMNS} FROM rooms WHERE {condition} AND id < $1
            ORDER BY id DESC LIMIT $2
        """
        last = 2**62
        while found := await self.query(sql, last, batch):
            last = found[-1][0]
            for room in await self._sound_rooms([tuple(row)[1:] for row in found]):
                yield room

    async def due(self, now: int, limit: int) -> list[str]:
        sql = "SELECT code FROM rooms WHERE due <= $1 ORDER BY due LIMIT $2"
        return [code for (code,) in await self.query(sql, now, limit)]

    async def room_of(self, token: str) -> str | None:
        found = await self.query("SELECT code FROM rooms WHERE token0 = $1 OR token1 = $1", token)
        return found[0][0] if found else None

    async def findable_codes(self, limit: int) -> list[str]:
        """Return the recent rooms that nobody has left: first those in use, and those that wait."""
        sql = f"""
            SELECT code FROM (SELECT * FROM rooms ORDER BY id DESC LIMIT {RECENT_ROOMS}) AS recent
            WHERE state NOT LIKE '%"has_left":true%' AND state NOT LIKE '%"tournament":%'
            ORDER BY state LIKE '%"node":%' DESC, token1 IS NULL DESC, id DESC LIMIT $1
        """
        return [code for (code,) in await self.query(sql, limit)]

    async def queue(self, variant: str) -> list[str]:
        """Return the two rooms that have waited longest for a quick match."""
        sql = "SELECT code FROM rooms WHERE queued > 0 AND variant = $1 ORDER BY id LIMIT 2"
        return [code for (code,) in await self.query(sql, variant)]

    async def variant_of(self, code: str) -> str | None:
        found = await self.query("SELECT variant FROM rooms WHERE code = $1", code)
        return found[0][0] if found else None

    async def unlist(self, is_deserted: Callable[[Room], bool]) -> None:
        """Take off the list the rooms whose players were on a node that has stopped."""
        sql = f"UPDATE rooms SET listed = 0 WHERE {self._at_version}"
        updates: list[Statement] = []
        async for room in self.all_rooms("listed = 1", batch=100):
            if is_deserted(room):
                updates.append((sql, room.code, room.seq))
        for start in range(0, len(updates), 100):
            await self.commit(updates[start : start + 100])

    async def public_rooms(
        self, offset: int, limit: int, variants: Container[str] = VARIANTS
    ) -> list[Room]:
        names = ", ".join(f"'{variant}'" for variant in VARIANTS if variant in variants)
        clauses = f"WHERE listed = 1 AND variant IN ({names}) ORDER BY id DESC LIMIT $1 OFFSET $2"
        return await self._rooms(clauses, limit, offset)

    async def history(self, player: str, offset: int, limit: int) -> list[Record]:
        sql = """
            SELECT record FROM games WHERE id IN (
                SELECT id FROM (SELECT id FROM games WHERE x = $1 ORDER BY id DESC LIMIT $2) AS x
                UNION
                SELECT id FROM (SELECT id FROM games WHERE o = $1 ORDER BY id DESC LIMIT $2) AS o
                ORDER BY id DESC LIMIT $3 OFFSET $4
            ) ORDER BY id DESC
        """
        return await self._records(sql, player, offset + limit, limit, offset)

    async def record(self, code: str, number: int | None) -> Record | None:
        sql = """
            SELECT record FROM games WHERE room = $1 AND number BETWEEN $2 AND $3
            ORDER BY number DESC LIMIT 1
        """
        found = await self._records(sql, code, number or 1, number or 2**31 - 1)
        return found[0] if found else None

    async def first_records(self, codes: Sequence[str]) -> dict[str, Record]:
        sql = f"SELECT record FROM games WHERE number = 1 AND room IN ({_places(codes)})"
        return {each.room: each for each in (await self._records(sql, *codes) if codes else [])}

    async def ranking(self, offset: int, limit: int, variant: str = CLASSIC) -> list[Rating]:
        sql = f"""
            SELECT player, name, rating, games, automated FROM {schema.RATING_TABLES[variant]}
            ORDER BY rating DESC, player LIMIT $1 OFFSET $2
        """
        return [Rating(*row) for row in await self.query(sql, limit, offset)]

    async def standing(self, player: str, variant: str = CLASSIC) -> Standing | None:
        table = schema.RATING_TABLES[variant]
        sql = f"""
            SELECT 1 + (SELECT count(*) FROM {table} WHERE rating > own.rating),
                name, rating, games, automated
            FROM {table} AS own WHERE player = $1
        """
        for rank, name, rating, games, automated in await self.query(sql, player):
            return Standing(rank, name, rating, games, you=True, automated=bool(automated))
        return None

    @property
    def _at_version(self) -> str:
        return f"id = (SELECT id FROM rooms WHERE code = $1 AND seq = $2 {self.skip_locked})"

    def _deletion(self, code: str, seq: int) -> list[Statement]:
        delete = f"DELETE FROM rooms WHERE {self._at_version}"
        return [(schema.RETIRE_CODE, code), (delete, code, seq)]

    async def _rooms(self, clauses: str, *arguments: object) -> list[Room]:
        sql = f"SELECT {rows.ROOM_COLUMNS} FROM rooms {clauses}"
        return await self._sound_rooms(await self.query(sql, *arguments))

    async def _sound_rooms(self, found: Sequence[Any]) -> list[Room]:
        rooms = []
        for row in found:
            if room := rows.read_room(*row):
                rooms.append(room)
            else:
                await self._set_aside(code=row[0], seq=row[1])
        return rooms

    async def _set_aside(self, code: str, seq: int) -> None:
        keep = """
            INSERT INTO damaged_rooms SELECT code, state FROM rooms WHERE code = $1
            ON CONFLICT DO NOTHING RETURNING code
        """
        if await self.query(keep, code):
            log.error("a room's row is damaged; it is set aside, in the table damaged_rooms")
        await self.commit(self._deletion(code, seq))

    async def _records(self, sql: str, *arguments: object) -> list[Record]:
        records = [rows.read_record(text) for (text,) in await self.query(sql, *arguments)]
        if None in records and not self._has_damaged_games:
            self._has_damaged_games = True
            log.error("a finished game's row is damaged; such games are left out of answers")
        return [record for record in records if record]


def _places(arguments: Sequence[object]) -> str:
    return ", ".join(f"${number}" for number in range(1, len(arguments) + 1))
