"""A host's standing decisions, which are bans and fixed names, and the log of what was done."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from velha_server.store.base import Statement, Store


class Ban(NamedTuple):
    subject: str  # A player's id; or the address, when that is all that is banned.
    address: str | None  # A network, such as 192.0.2.7/32.
    until: int | None  # Unix seconds.
    wants_address: bool = False  # The first node to see the player fills in `address`.


class LogEntry(NamedTuple):
    id: int
    at: int  # Unix seconds.
    action: str  # With no name, code or address, so that a server may print it in its own log.
    subject: str | None
    rooms: str  # The codes of the rooms that it changed, with spaces between.


async def bans(store: Store) -> list[Ban]:
    """Return the bans in force. The others are deleted, with their addresses."""
    now = int(time.time())
    found = await store.query("SELECT subject, address, until, wants_address FROM bans")
    current = [
        Ban(subject, address, until, bool(wants_address))
        for subject, address, until, wants_address in found
        if until is None or until > now
    ]
    if len(current) < len(found):
        await store.query("DELETE FROM bans WHERE until <= $1", now)
    return current


async def save_ban(store: Store, ban: Ban) -> None:
    sql = """
        INSERT INTO bans VALUES ($1, $2, $3, $4) ON CONFLICT (subject) DO UPDATE SET
        address = excluded.address, until = excluded.until, wants_address = excluded.wants_address
    """
    await store.query(sql, ban.subject, ban.address, ban.until, int(ban.wants_address))


async def add_address(store: Store, player: str, address: str) -> None:
    sql = "UPDATE bans SET address = $1, wants_address = 0 WHERE subject = $2 AND wants_address = 1"
    await store.query(sql, address, player)


async def lift_ban(store: Store, subject: str) -> None:
    await store.query("DELETE FROM bans WHERE subject = $1", subject)


async def fixed_names(store: Store) -> dict[str, str]:
    return dict(map(tuple, await store.query("SELECT player, name FROM names")))


def name_fixing(player: str, name: str | None) -> list[Statement]:
    """With None, the player chooses their own name again."""
    insert = [("INSERT INTO names VALUES ($1, $2)", player, name)] if name else []
    return [("DELETE FROM names WHERE player = $1", player), *insert]


def log_entry(action: str, subject: str | None = None, rooms: Iterable[str] = ()) -> Statement:
    sql = "INSERT INTO admin_log (at, action, subject, rooms) VALUES ($1, $2, $3, $4)"
    return (sql, int(time.time()), action, subject, " ".join(rooms))


async def log(
    store: Store, action: str, subject: str | None = None, rooms: Iterable[str] = ()
) -> None:
    """Record what was done. Running servers then read those rooms, the bans and the names again."""
    await store.query(*log_entry(action, subject, rooms))


async def newest_entries(store: Store, limit: int) -> list[LogEntry]:
    sql = "SELECT id, at, action, subject, rooms FROM admin_log ORDER BY id DESC LIMIT $1"
    return [LogEntry(*row) for row in await store.query(sql, limit)]
