"""What a host can look at. The fields of these classes are those of `--json`."""

from collections import Counter

from msgspec import Struct

from velha_server.rooms.reconcile import Membership, without_dead_nodes
from velha_server.rooms.room import Room
from velha_server.store import census, sanctions, schema
from velha_server.store.base import Store
from velha_server.store.tournaments import every as every_tournament
from velha_server.tournaments.tournament import Tournament


class Status(Struct):
    store: str
    format: int
    bytes: int
    nodes: int
    online: int
    playing: int
    waiting: int
    rooms: int
    games: int
    rated_players: int
    bans: int
    damaged_rooms: int


class Occupant(Struct):
    id: str | None  # None for a bot, or a client that sent no secret.
    name: str
    online: bool
    left: bool


class RoomLine(Struct):
    room: str
    status: str
    kind: str
    game: int
    watchers: int
    players: list[Occupant]


class TournamentLine(Struct):
    tournament: str
    status: str
    minutes: int
    players: int
    games: int


class PlayerLine(Struct):
    id: str
    name: str
    rating: int | None = None
    games: int = 0
    online: bool = False
    banned: bool = False


class BanLine(Struct):
    id: str | None  # None, with no name, for the ban of an address alone.
    name: str | None
    address: str | None
    until: int | None


async def status(store: Store) -> Status:
    membership = await _membership(store)
    online, statuses = 0, Counter[str]()
    async for stored in census.rooms_in_use(store):
        room = without_dead_nodes(stored, membership)
        here = sum(seat.node is not None for seat in room.seats)
        online += here
        statuses[room.status] += here > 0

    return Status(
        store="PostgreSQL" if store.cluster else "SQLite",
        format=schema.FORMAT,
        bytes=await store.size(),
        nodes=len(membership.alive),
        online=online,
        playing=statuses["playing"],
        waiting=statuses["waiting"],
        rooms=await census.count(store, "rooms"),
        games=await census.count(store, "games"),
        rated_players=len({player for player, *_ in await census.ratings(store)}),
        bans=len(await sanctions.bans(store)),
        damaged_rooms=await census.count(store, "damaged_rooms"),
    )


async def rooms(store: Store, limit: int) -> list[RoomLine]:
    """Return the newest rooms, those with a player connected first."""
    membership = await _membership(store)
    in_use: list[Room] = []
    others: list[Room] = []
    async for stored in store.all_rooms():
        room = without_dead_nodes(stored, membership)
        if len(kind := in_use if room.nodes else others) < limit:
            kind.append(room)
    return [room_line(room) for room in (in_use + others)[:limit]]


def room_line(room: Room) -> RoomLine:
    kind = "quick" if room.is_quick else "public" if room.is_public else "private"
    kind = "tournament" if room.tournament else kind
    players = [Occupant(s.player, s.name, s.is_online, s.has_left) for s in room.seats]
    watchers = sum(count for _, count in room.watchers)
    return RoomLine(room.code, room.status, kind, room.number, watchers, players)


async def tournaments(store: Store, limit: int) -> list[TournamentLine]:
    """Return the newest, those that are not over first."""
    lines: list[TournamentLine] = []
    async for each in every_tournament(store):
        if len(lines) == limit:
            break
        lines.append(tournament_line(each))
    return lines


def tournament_line(each: Tournament) -> TournamentLine:
    return TournamentLine(each.code, each.status, each.minutes, len(each.listed), len(each.games))


async def players(store: Store) -> list[PlayerLine]:
    """Return everyone whom the store knows by a secret: those online first, then by rating."""
    played = await census.players_of_games(store)
    found = {player: PlayerLine(player, name, games=games) for player, name, games in played}

    def named(player: str, name: str) -> PlayerLine:
        return found.setdefault(player, PlayerLine(player, name))

    membership = await _membership(store)
    async for player, seat in census.seats_of_known_players(store):
        line = named(player, seat.name)
        if seat.node in membership.alive:
            line.online, line.name = True, seat.name
    # The name in the ratings comes last, because that is the one that everybody sees.
    for player, name, rating in await census.ratings(store):
        line = named(player, name)
        line.name, line.rating = name, rating
    for player, name in (await sanctions.fixed_names(store)).items():
        named(player, name).name = name
    for ban in await sanctions.bans(store):
        if ban.subject != ban.address:
            named(ban.subject, "").banned = True
    return sorted(found.values(), key=lambda p: (not p.online, -(p.rating or 0), -p.games, p.id))


async def bans(store: Store) -> list[BanLine]:
    in_force = await sanctions.bans(store)
    names = {player.id: player.name for player in await players(store)} if in_force else {}
    return [
        BanLine(None if who == address else who, names.get(who) or None, address, until)
        for who, address, until, _ in in_force
    ]


async def _membership(store: Store) -> Membership:
    return Membership(me=0, alive=await store.running_nodes(), newest=2**62, last_death=0)
