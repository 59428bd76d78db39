"""Readings of a whole store, for `velha admin`. They are too slow for a request."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from typing import Literal

from velha_server.rooms.room import Room, Seat
from velha_server.store import rows, schema, tournaments
from velha_server.store.base import Store

BATCH = 500


async def count(store: Store, table: Literal["rooms", "games", "damaged_rooms"]) -> int:
    return int((await store.query(f"SELECT count(*) FROM {table}"))[0][0])


def rooms_in_use(store: Store) -> AsyncIterator[Room]:
    """Only a room with someone connected names a node, though that node may have died since."""
    return store.all_rooms("""state LIKE '%"node":%'""")


async def seats_of_known_players(store: Store) -> AsyncIterator[tuple[str, Seat]]:
    """Yield each with its player's id, from rooms and from tournaments."""
    async for room in store.all_rooms("""state LIKE '%"player":%'"""):
        for seat in room.seats:
            if seat.player:
                yield seat.player, seat
    async for tournament in tournaments.every(store):
        for entrant in tournament.entrants:
            if entrant.seat.player:
                yield entrant.seat.player, entrant.seat


async def ratings(store: Store) -> Sequence[tuple[str, str, int]]:
    """Return each rated player's id, name and rating, for each variant, and classic's last."""
    tables = reversed(schema.RATING_TABLES.values())
    found = [await store.query(f"SELECT player, name, rating FROM {table}") for table in tables]
    return [row for table in found for row in table]


async def players_of_games(store: Store) -> list[tuple[str, str, int]]:
    """Return each player's id, the name in their latest game, and their number of games."""
    games, latest = Counter[str](), dict[str, int]()
    for side in "xo":
        sql = f"SELECT {side}, count(*), max(id) FROM games WHERE {side} IS NOT NULL GROUP BY 1"
        for player, played, newest in await store.query(sql):
            games[player] += played
            latest[player] = max(newest, latest.get(player, 0))
    names: dict[str | None, str] = {}
    numbers = sorted(set(latest.values()))
    for start in range(0, len(numbers), BATCH):
        listed = ", ".join(map(str, numbers[start : start + BATCH]))
        sql = f"SELECT record FROM games WHERE id IN ({listed}) ORDER BY id"
        for (text,) in await store.query(sql):
            if record := rows.read_record(text):
                names.update(zip(record.identities, (p.name for p in record.players), strict=True))
    return [(player, names.get(player, ""), played) for player, played in games.items()]


async def names_of(store: Store, player: str) -> set[str]:
    """Return every name that a player has in a room, a tournament or a finished game."""
    names = {seat.name async for own, seat in seats_of_known_players(store) if own == player}
    for index, side in enumerate("xo"):
        for (text,) in await store.query(f"SELECT record FROM games WHERE {side} = $1", player):
            if record := rows.read_record(text):
                names.add(record.players[index].name)
    return names
