"""What a hub needs of a store. Reads are the same SQL everywhere; writes are each store's own."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, ClassVar, NamedTuple, TypeVar

import msgspec

from velha_protocol.replies import Code, Refusal, Standing, Value
from velha_server.game.reconcile import Membership
from velha_server.game.record import Record
from velha_server.game.room import Room
from velha_server.store import rows

T = TypeVar("T")

# Nodes beat once a second. A longer gap than this is downtime, and the clock leaves it out.
MAX_GAP_MS = 2000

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


class Clock:
    """This node's reading of the store's clock. It runs on from the last heartbeat."""

    def __init__(self, heartbeat: Heartbeat) -> None:
        self.set(heartbeat)

    def set(self, heartbeat: Heartbeat) -> None:
        self._beat_ms, self.membership = heartbeat
        self._beat_at = time.monotonic()

    def now(self) -> int:
        gap = int((time.monotonic() - self._beat_at) * 1000)
        return self._beat_ms + gap if gap <= MAX_GAP_MS else self._beat_ms


class Rating(NamedTuple):
    player: str
    name: str
    rating: int
    games: int


class Store(ABC):
    is_shared: ClassVar[bool]  # Whether other nodes may be writing too.
    cluster = ""  # Tells this store's nodes from others that use the same broker.

    def __init__(self) -> None:
        self.health = Health()

    @abstractmethod
    async def write(self, changes: Sequence[Change]) -> set[str]:
        """Commit changes to different rooms, with the games and ratings that they finish.

        Return the codes of the rooms that were not as expected, and so were left alone.
        """

    @abstractmethod
    async def beat(self) -> Heartbeat:
        """Move the clock on, and renew this node's lease."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def query(self, sql: str, *arguments: object) -> Sequence[Any]:
        """Run one statement, whose parameters are $1, $2 and so on."""

    async def newer(self, versions: Mapping[str, int]) -> list[Room]:
        """Return the rooms that other nodes have taken past the given `seq`."""
        return []

    async def load(self, code: str) -> Room | None:
        found = await self._read(rows.decode_room, "SELECT state FROM rooms WHERE code = $1", code)
        return found[0] if found else None

    async def delete(self, room: Room) -> None:
        await self.query("DELETE FROM rooms WHERE code = $1 AND seq = $2", room.code, room.seq)

    async def due(self, now: int, limit: int) -> list[str]:
        sql = "SELECT code FROM rooms WHERE due <= $1 ORDER BY due LIMIT $2"
        return [code for (code,) in await self.query(sql, now, limit)]

    async def room_of(self, token: str) -> str | None:
        found = await self.query("SELECT code FROM rooms WHERE token0 = $1 OR token1 = $1", token)
        return found[0][0] if found else None

    async def newest_codes(self, limit: int) -> list[str]:
        sql = "SELECT code FROM rooms ORDER BY id DESC LIMIT $1"
        return [code for (code,) in await self.query(sql, limit)]

    async def queue(self) -> list[str]:
        """Return the two rooms that have waited longest for a quick match."""
        sql = "SELECT code FROM rooms WHERE queued > 0 ORDER BY id LIMIT 2"
        return [code for (code,) in await self.query(sql)]

    async def unlist(self, is_deserted: Callable[[Room], bool]) -> None:
        """Take off the list the rooms whose players were on a node that has stopped."""
        sql = "SELECT id, state FROM rooms WHERE listed = 1 AND id > $1 ORDER BY id LIMIT 100"
        last = 0
        while found := await self.query(sql, last):
            last, rooms = found[-1][0], (rows.decode_room(state) for _, state in found)
            if versions := [(room.code, room.seq) for room in rooms if is_deserted(room)]:
                pairs = (f"code = ${n} AND seq = ${n + 1}" for n in range(1, 2 * len(versions), 2))
                update = f"UPDATE rooms SET listed = 0 WHERE {' OR '.join(pairs)}"
                await self.query(update, *chain.from_iterable(versions))

    async def public_rooms(self, offset: int, limit: int) -> list[Room]:
        sql = "SELECT state FROM rooms WHERE listed = 1 ORDER BY id DESC LIMIT $1 OFFSET $2"
        return await self._read(rows.decode_room, sql, limit, offset)

    async def history(self, player: str, offset: int, limit: int) -> list[Record]:
        sql = """
            SELECT record FROM games WHERE id IN (
                SELECT id FROM (SELECT id FROM games WHERE x = $1 ORDER BY id DESC LIMIT $2) AS x
                UNION
                SELECT id FROM (SELECT id FROM games WHERE o = $1 ORDER BY id DESC LIMIT $2) AS o
                ORDER BY id DESC LIMIT $3 OFFSET $4
            ) ORDER BY id DESC
        """
        return await self._read(rows.decode_record, sql, player, offset + limit, limit, offset)

    async def record(self, code: str, number: int | None) -> Record | None:
        sql = """
            SELECT record FROM games WHERE room = $1 AND number BETWEEN $2 AND $3
            ORDER BY number DESC LIMIT 1
        """
        found = await self._read(rows.decode_record, sql, code, number or 1, number or 2**31 - 1)
        return found[0] if found else None

    async def ranking(self, offset: int, limit: int) -> list[Rating]:
        sql = """
            SELECT player, name, rating, games FROM ratings
            ORDER BY rating DESC, player LIMIT $1 OFFSET $2
        """
        return [Rating(*row) for row in await self.query(sql, limit, offset)]

    async def standing(self, player: str) -> Standing | None:
        sql = """
            SELECT 1 + (SELECT count(*) FROM ratings WHERE rating > own.rating)
                + (SELECT count(*) FROM ratings WHERE rating = own.rating AND player < own.player),
                name, rating, games
            FROM ratings AS own WHERE player = $1
        """
        for rank, name, rating, games in await self.query(sql, player):
            return Standing(rank, name, rating, games, you=True)
        return None

    async def _read(self, decode: Callable[[str], T], sql: str, *arguments: object) -> list[T]:
        try:
            return [decode(text) for (text,) in await self.query(sql, *arguments)]
        except msgspec.DecodeError as error:
            raise StoreError("a stored row is damaged; restore a backup") from error
