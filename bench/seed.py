"""Fills a database as a long-running server would have, without playing through one."""

import asyncio
from pathlib import Path
from random import Random
from sqlite3 import Connection

from bench.trial import Trial
from velha_game.position import Position
from velha_game.values import make_rules
from velha_protocol.invites import CODE_ALPHABET, CODE_LENGTH
from velha_protocol.proofs import digest
from velha_server.rooms.record import finished_game
from velha_server.rooms.room import Room, Seat
from velha_server.store import rows, schema, sqlite_file

GAMES_A_ROOM = 4
GAMES_A_PLAYER = 40  # On average, at any size, so that pages of history are alike.
UNFINISHED_SHARE = 0.1  # Of rooms: public, and left with a game unfinished.
BATCH = 2500  # Rooms.

_START = Position.start(make_rules())
_FIRST_ENDING = 1_700_000_000
_SECONDS_A_GAME = 30
_INSERT_ROOM = schema.INSERT_ROOM.replace("$", "?")
_INSERT_GAME = schema.INSERT_GAME.replace("$", "?")


def secret_of(player: int) -> str:
    return f"benchmark-player-{player:09}"


def player_count(games: int) -> int:
    return 2 * games // GAMES_A_PLAYER


def ending_of(game: int) -> int:
    """Return when the game with this place in the store ended, in Unix seconds."""
    return _FIRST_ENDING + game * _SECONDS_A_GAME


async def seed(trial: Trial, folder: Path, games: int) -> None:
    chance = Random(games)
    endings = [_random_game(chance) for _ in range(1000)]
    players = [(f"Player {n}", digest(secret_of(n))) for n in range(player_count(games))]
    codes = _random_codes(chance, games // GAMES_A_ROOM)

    with sqlite_file.connected(folder) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000; BEGIN")
        for start in trial.steps(f"storing {games:,} games", range(0, len(codes), BATCH)):
            for index, code in enumerate(codes[start : start + BATCH], start):
                ended_at = ending_of(index * GAMES_A_ROOM)
                _store_room(db, chance, code, chance.sample(players, 2), endings, ended_at)
            await asyncio.sleep(0)  # Lets Ctrl-C in.
        db.execute("COMMIT")
        db.execute("PRAGMA journal_mode = WAL")


def _store_room(
    db: Connection,
    chance: Random,
    code: str,
    players: list[tuple[str, str]],
    endings: list[Position],
    ended_at: int,
) -> None:
    seats = tuple(
        Seat(name, chance.randbytes(16).hex(), player, connection=1, offline_since=0)
        for name, player in players
    )
    records = []
    for number in range(1, GAMES_A_ROOM + 1):
        before = Room(code, 11 * number, 0, seats, _START, number)
        room = before.with_game(chance.choice(endings), 0)
        records.append(finished_game(before, room, ended_at + number))
    if chance.random() < UNFINISHED_SHARE:
        room = room.changed(0, game=_START, number=room.number + 1, is_public=True)
    db.execute(_INSERT_ROOM, rows.new_room_row(room))
    db.executemany(_INSERT_GAME, [rows.game_row(record) for record in records if record])


def _random_game(chance: Random) -> Position:
    game = _START
    while not game.result:
        game = game.after(chance.choice(game.legal_moves))
    return game


def _random_codes(chance: Random, count: int) -> list[str]:
    codes: dict[str, None] = {}
    while len(codes) < count:
        codes["".join(chance.choices(CODE_ALPHABET, k=CODE_LENGTH))] = None
    return list(codes)
