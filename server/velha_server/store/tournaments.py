"""Tournaments, in either database. Like a room, each is written whole, and only over the version
that was read, so any node may change one and only one succeeds."""

import logging
import secrets
import time
from collections.abc import AsyncIterator, Callable

import msgspec
from msgspec.structs import replace

from velha_protocol.codec import UNREADABLE
from velha_protocol.replies import VARIANTS, Refusal
from velha_server.store.base import Store, StoreError
from velha_server.tournaments import progress
from velha_server.tournaments.tournament import OVER, Tournament

MAX_ATTEMPTS = 100  # Each retry means that someone else's write was stored.
# `seq` grows by a random amount. If it counted, a database that goes on from a backup would give
# one number to two versions, and a node would take the one in its memory for the stored one.
MAX_SEQ_STEP = 2**32

Step = Callable[[Tournament], Tournament | Refusal]

# The code is retired first, so that no room can ever have it.
_RESERVE = """
    INSERT INTO retired_codes SELECT $1
    WHERE NOT EXISTS (SELECT 1 FROM rooms WHERE code = $1)
        AND NOT EXISTS (SELECT 1 FROM games WHERE room = $1)
    ON CONFLICT DO NOTHING RETURNING code
"""
_INSERT = """
    INSERT INTO tournaments (code, organiser, seq, state, due) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT DO NOTHING
"""
_UPDATE = """
    UPDATE tournaments SET seq = $3, state = $4, due = $5, ended_at = coalesce(ended_at, $6)
    WHERE code = $1 AND seq = $2 RETURNING code
"""

log = logging.getLogger("velha.store")


async def create(store: Store, new: Tournament) -> None:
    """Nothing is stored if its code or its organiser's token is taken."""
    if await store.query(_RESERVE, new.code):
        await store.query(_INSERT, new.code, new.organiser, new.seq, _text(new), progress.due(new))


async def code_of(store: Store, organiser: str) -> str | None:
    found = await store.query("SELECT code FROM tournaments WHERE organiser = $1", organiser)
    return found[0][0] if found else None


async def exists(store: Store, code: str) -> bool:
    return bool(await store.query("SELECT 1 FROM tournaments WHERE code = $1", code))


async def load(store: Store, code: str, known: Tournament | None = None) -> Tournament | None:
    """It is not read again if it is still the version that is `known`."""
    sql = "SELECT CASE WHEN seq <> $2 THEN state END FROM tournaments WHERE code = $1"
    for (text,) in await store.query(sql, code, known.seq if known else 0):
        return known if text is None else await _read(store, code, text)
    return None


async def change(
    store: Store, code: str, step: Step, known: Tournament | None = None
) -> Tournament | Refusal | None:
    """Store what `step` makes of the latest version. None means that there is no such one."""
    for _ in range(MAX_ATTEMPTS):
        if (before := await load(store, code, known)) is None:
            return None
        if isinstance(after := step(before), Refusal):
            return after
        if after == before:
            return before
        after = replace(after, seq=before.seq + 1 + secrets.randbelow(MAX_SEQ_STEP))
        ended_at = int(time.time()) if after.status == OVER else None
        if await store.query(
            _UPDATE, code, before.seq, after.seq, _text(after), progress.due(after), ended_at
        ):
            return after
    raise StoreError("a tournament keeps changing")


async def edit_those_of(store: Store, player: str, step: Step) -> bool:
    """Return whether the player is in any."""
    sql = "SELECT code FROM tournaments WHERE state LIKE $1"
    found = await store.query(sql, f'%"player":"{player}"%')
    for (code,) in found:
        if await change(store, code, step) is None:  # It cannot be shown, and holds the name.
            await store.query("DELETE FROM tournaments WHERE code = $1", code)
    return bool(found)


async def due(store: Store, now: int) -> list[str]:
    sql = "SELECT code FROM tournaments WHERE due <= $1"
    return [code for (code,) in await store.query(sql, now)]


async def open_codes(store: Store, limit: int) -> list[str]:
    sql = "SELECT code FROM tournaments WHERE due IS NOT NULL ORDER BY id DESC LIMIT $1"
    return [code for (code,) in await store.query(sql, limit)]


async def public_codes(store: Store, limit: int) -> list[str]:
    sql = """
        SELECT code FROM tournaments WHERE due IS NOT NULL AND state LIKE '%"is_public":true%'
        ORDER BY id DESC LIMIT $1
    """
    return [code for (code,) in await store.query(sql, limit)]


async def every(store: Store) -> AsyncIterator[Tournament]:
    """Yield those that are not over, and then the others; the newest first."""
    for (code,) in await store.query("SELECT code FROM tournaments ORDER BY due IS NULL, id DESC"):
        if tournament := await load(store, code):
            yield tournament


async def delete_ended(store: Store, before: int) -> None:
    await store.query("DELETE FROM tournaments WHERE ended_at <= $1", before)


def _text(tournament: Tournament) -> str:
    return msgspec.json.encode(tournament).decode()


async def _read(store: Store, code: str, text: str) -> Tournament | None:
    try:
        found = msgspec.json.decode(text, type=Tournament)
    except UNREADABLE:
        found = None
    if found and found.code == code and _is_sound(found):
        return found
    sql = "UPDATE tournaments SET due = NULL WHERE code = $1 AND due IS NOT NULL RETURNING code"
    if await store.query(sql, code):
        log.error("a tournament's row is damaged; it is left as it is, and cannot be opened")
    return None


def _is_sound(tournament: Tournament) -> bool:
    numbers = range(len(tournament.entrants))
    return (
        tournament.rules.variant in VARIANTS
        and len(tournament.clock.times) == 2
        and all(game.x in numbers and game.o in numbers for game in tournament.games)
    )
