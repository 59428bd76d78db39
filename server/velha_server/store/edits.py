"""Changes to stored rooms and games that come from no seat: closing, renaming and erasing.

They work a little at a time beside running servers, and each is safe to run again.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from velha_server.rooms import moderation
from velha_server.rooms.record import Record
from velha_server.rooms.room import Room
from velha_server.store import rows, sanctions, tournaments
from velha_server.store.base import Change, Statement, Store, StoreError
from velha_server.store.schema import RATING_TABLES
from velha_server.tournaments import entering

SCAN_BATCH = 2000  # Rooms searched in one query: about a millisecond.
WRITE_BATCH = 25  # Games in one commit. Each touches several indexes, at scattered pages.
REST_FACTOR = 4  # So this work has the store for a fifth of the time at most.
MAX_ATTEMPTS = 100

RoomEdit = Callable[[Room, int], Room]


@asynccontextmanager
async def then_rest() -> AsyncIterator[None]:
    """Leave the store to the players, for longer the busier it is."""
    began = time.monotonic()
    yield
    await asyncio.sleep(min(1, (time.monotonic() - began) * REST_FACTOR))


async def edit_room(store: Store, code: str, edit: RoomEdit) -> bool:
    """Make versioned writes until `edit` has nothing to change. Return whether it had any."""
    is_changed = False
    for attempt in range(MAX_ATTEMPTS):
        room = await store.load(code)
        if room is None or (edited := edit(room, await store.now())) is room:
            return is_changed
        if await store.write([Change(room, edited)]):
            await asyncio.sleep(attempt / 1000)
        else:
            is_changed = True
    raise StoreError("a room is locked, or keeps changing")


async def rename(store: Store, player: str, name: str) -> None:
    """What everybody sees changes first, and all at once. Servers rename the rooms in use."""
    in_ratings = "UPDATE {} SET name = $1 WHERE player = $2"
    await store.commit(
        [
            *sanctions.name_fixing(player, name),
            *((in_ratings.format(table), name, player) for table in RATING_TABLES.values()),
            sanctions.log_entry("renamed a player", player),
        ]
    )
    await tournaments.edit_those_of(
        store, player, lambda each: entering.named(each, {player: name})
    )
    await _edit_rooms(store, player, lambda room, now: moderation.rename(room, player, name, now))
    await _edit_games(store, player, lambda game: moderation.rename_in_record(game, player, name))


async def erase(store: Store, player: str, action: str) -> None:
    """Forget all but a ban, or a banned player could lift it. `action` is for the log."""
    was_entrant = await tournaments.edit_those_of(
        store, player, lambda each: entering.erased(each, player)
    )
    codes = await _edit_rooms(store, player, lambda room, now: moderation.erase(room, player, now))
    own_rows = [f"{table} WHERE player = $1" for table in (*RATING_TABLES.values(), "names")]
    places = ["games WHERE x = $1", "games WHERE o = $1", *own_rows]
    traces = " UNION ALL ".join(f"SELECT 1 FROM {place}" for place in places)
    if not (codes or was_entrant or await store.query(f"{traces} LIMIT 1", player)):
        return
    await store.commit(
        [
            *((f"DELETE FROM {place}", player) for place in own_rows),
            ("DELETE FROM damaged_rooms WHERE state LIKE $1", f"%{player}%"),
            ("UPDATE admin_log SET subject = NULL, rooms = '' WHERE subject = $1", player),
        ]
    )
    await sanctions.log(store, action, None, codes)
    await _edit_games(store, player, lambda game: moderation.erase_in_record(game, player))


async def codes_like(store: Store, pattern: str) -> AsyncIterator[str]:
    """Yield the rooms whose JSON fits a LIKE pattern. An index would cost every new room."""
    page = "SELECT max(id) FROM (SELECT id FROM rooms WHERE id > $1 ORDER BY id LIMIT $2) AS page"
    search = "SELECT code FROM rooms WHERE id > $1 AND id <= $2 AND state LIKE $3"
    last = 0
    while end := (await store.query(page, last, SCAN_BATCH))[0][0]:
        async with then_rest():
            found = await store.query(search, last, end, pattern)
        for (code,) in found:
            yield code
        last = end


async def _edit_rooms(store: Store, player: str, edit: RoomEdit) -> list[str]:
    """Return the codes of the rooms changed."""
    theirs = codes_like(store, f'%"player":"{player}"%')
    return [code async for code in theirs if await edit_room(store, code, edit)]


async def _edit_games(store: Store, player: str, edit: Callable[[Record], Record]) -> None:
    for side in "xo":
        sql = f"SELECT id, record FROM games WHERE {side} = $1 AND id > $2 ORDER BY id LIMIT $3"
        last = 0
        while found := await store.query(sql, player, last, WRITE_BATCH):
            # A batch is read again until it needs nothing: the opponent may be edited meanwhile.
            if updates := [each for row in found if (each := _update(row[0], row[1], edit))]:
                async with then_rest():
                    await store.commit(updates)
            else:
                last = found[-1][0]


def _update(number: int, text: str, edit: Callable[[Record], Record]) -> Statement | None:
    record = rows.read_record(text)
    if record is None:  # It cannot be shown, and may hold the name.
        return ("DELETE FROM games WHERE id = $1", number)
    if (edited := edit(record)) == record:
        return None
    sql = "UPDATE games SET x = $1, o = $2, record = $3 WHERE id = $4 AND record = $5"
    x, o = edited.identities
    return (sql, x, o, rows.encode(edited), number, text)
