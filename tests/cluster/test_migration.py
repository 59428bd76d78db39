"""A database has one format at a time, and a migration brings its old rows to that format."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import asyncpg
import pytest

from tests.cluster.rooms import add, keep, touched
from tests.cluster.sessions import SESSIONS, until_no_sessions
from velha_common.errors import Failure
from velha_server.store import open_store, rewrites, schema
from velha_server.store.base import StoreError
from velha_server.store.transfer import copy_to_postgres

FIXTURES = Path(__file__).parents[1] / "fixtures"
RULES = {"size": 3, "line": 3, "diagonals": "both", "clock": None}
WON = {"winner": "X", "reason": "line", "line": [[0, 0], [0, 1], [0, 2]]}
ANA, BOT = {"name": "Ana", "player": "ana"}, {"name": "Easy bot", "bot": "easy"}


@pytest.fixture
async def db(database, stack):
    """A session on a database of format 3."""
    await until_no_sessions(database)
    db = await asyncpg.connect(database)
    stack.callback(db.terminate)
    await db.execute((FIXTURES / "postgres-3.sql").read_text())
    return db


@pytest.mark.parametrize("name", ["velha", "velha admin"])
async def test_it_refuses_beside_a_session_of_an_older_release_even_with_no_lease(
    db, open_node, name
):
    await db.execute(f"SET application_name = '{name}'")
    with pytest.raises(Failure, match="from format 3, but another node"):
        await open_node()
    assert await db.fetch("SELECT version, format FROM cluster, nodes") == [(3, 3)]

    await db.execute("SET application_name = 'psql'")
    await open_node()
    assert await db.fetchval("SELECT version FROM cluster") == schema.FORMAT


async def test_it_refuses_if_an_older_node_connects_as_it_begins(db, open_node):
    await db.execute("BEGIN; LOCK ratings")
    opening = asyncio.create_task(open_node())
    while not await db.fetch("SELECT FROM pg_locks WHERE NOT granted"):
        assert not opening.done()
    await db.execute("SET application_name = 'velha'; COMMIT")
    with pytest.raises(Failure, match="another node"):
        await opening
    assert await db.fetchval("SELECT count(*) FROM ratings") == 2


async def test_nodes_that_start_together_migrate_once_although_the_old_ones_were_killed(
    db, open_node
):
    await db.execute("UPDATE nodes SET lease = lease + 5000")
    stores = await asyncio.gather(*(open_node() for _ in range(5)))
    assert len({(await store.beat()).membership.me for store in stores}) == 5
    assert await db.fetch("SELECT FROM pg_trigger WHERE NOT tgisinternal") == []


async def test_an_older_release_cannot_open_a_session_afterwards(db, open_node):
    prepared_by_each_session = "INSERT INTO ratings VALUES ($1, $2, $3, 1)"
    await open_node()
    with pytest.raises(asyncpg.UndefinedTableError):
        await db.executemany(prepared_by_each_session, [])


async def test_a_node_that_was_cut_off_during_a_migration_writes_nothing(db, open_node):
    store = await open_node()
    room = await add(store, "A")
    await db.execute(f"SELECT pg_terminate_backend(pid, 9000) {SESSIONS}")
    await db.execute("UPDATE cluster SET version = 99")
    with pytest.raises(StoreError, match="changed to format 99"):
        await store.write([touched(room)])
    assert await db.fetchval("SELECT seq FROM rooms WHERE code = 'A'") == room.seq


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def room(code, seats=(ANA, BOT), result=None, **fields):
    game = {"rules": RULES, "board": "." * 9, "result": result}
    state = {"code": code, "seq": 1, "changed_at": 0, "seats": seats, "game": game, **fields}
    return raw_room(code, compact(state))


def raw_room(code, state):
    columns = "code, seq, state, due, listed, queued"
    return f"INSERT INTO rooms ({columns}) VALUES ('{code}', 1, '{state}', 0, 0, 0);"


def game(code, number, x, o, **fields):
    record = {
        "room": code,
        "number": number,
        "ended_at": 0,
        "rules": RULES,
        "result": WON,
        "moves": [0, 3, 1, 4, 2],
        "players": [{"name": x["name"], "mark": "X"}, {"name": o["name"], "mark": "O"}],
        "identities": [x.get("player"), o.get("player")],
    }
    return raw_game(code, number, compact(record | fields))


def raw_game(code, number, record):
    return f"INSERT INTO games (room, number, record) VALUES ('{code}', {number}, '{record}');"


@pytest.fixture(params=["sqlite", "postgres", "copy-store"])
def migrated(request, database, tmp_path, stack, monkeypatch):
    """Add rows to a store of format 3, and open it."""
    one_by_one = [
        each._replace(select=each.select.replace(f"LIMIT {rewrites.BATCH}", "LIMIT 1"))
        for each in rewrites.ALL
    ]
    monkeypatch.setattr(rewrites, "ALL", one_by_one)

    async def migrate(*inserts):
        data = shutil.copytree(FIXTURES / "format-3/server", tmp_path / "data")
        with closing(sqlite3.connect(data / "velha.db")) as file:
            file.executescript("".join(inserts))
        if request.param == "postgres":
            await until_no_sessions(database)
            db = await asyncpg.connect(database)
            await db.execute((FIXTURES / "postgres-3.sql").read_text() + "".join(inserts))
            await db.close()
        elif request.param == "copy-store":
            await copy_to_postgres(data, database)
        store = await open_store(None if request.param == "sqlite" else database, data)
        stack.push_async_callback(store.close)
        return store

    return migrate


async def test_old_rooms_say_each_thing_once_and_can_be_written(migrated):
    gone = {"name": "Rui", "has_left": True, "is_removed": True, "return_token": "back"}
    banned = {**gone, "removal": {"cause": "banned", "token": "held"}}
    store = await migrated(
        room("NO-CAUSE", is_on_hold=True),
        room("CAUSE", is_on_hold=True, hold_cause="link_lost"),
        room("OVER", result=WON, is_on_hold=True, hold_cause="link_lost"),
        room("GONE", [{**ANA, "return_token": "kept"}, gone], WON),
        room("BANNED", [ANA, banned], WON),
    )
    rooms = {each.code: each async for each in store.all_rooms()}
    causes = {code: each.hold_cause for code, each in rooms.items() if each.is_on_hold}
    assert causes == {"NO-CAUSE": "server_stopped", "CAUSE": "link_lost"}
    assert (rooms["GONE"].seat_of("kept"), rooms["GONE"].seat_of("back")) == (0, None)
    assert rooms["BANNED"].removal_cause("held") == "banned"
    assert len(rooms) == 9  # With the fixture's own, of which two are Ultimate.
    await keep(store, *map(touched, rooms.values()))


async def test_a_running_clock_keeps_its_deadline(migrated):
    day = {"rules": {**RULES, "clock": 86_400}, "board": "." * 9}
    store = await migrated(room("DAY", game=day, deadline=50_000_000), room("UNTIMED"))
    slow = await store.load("DAY")
    assert (slow.is_correspondence, slow.clock.left(10_000_000)) == (True, 40_000_000)
    assert (await store.load("UNTIMED")).clock is None


async def test_a_game_is_practice_only_if_its_ending_was_certainly_taken_back(migrated):
    namesake = {"name": BOT["name"]}
    store = await migrated(
        *(game("UNDONE", 1, ANA, BOT), game("UNDONE", 2, ANA, BOT, is_practice=True)),
        *(game("REMATCH", 1, ANA, BOT), game("REMATCH", 2, BOT, ANA, is_practice=True)),
        *(game("ALIKE", 1, namesake, BOT), game("ALIKE", 2, BOT, namesake, is_practice=True)),
        *(
            game("IN-PLAY", 1, ANA, BOT),
            room("IN-PLAY", number=2, first_seat=1, taken_back=1),
        ),
        *(game("REMATCH-NOW", 1, ANA, BOT), room("REMATCH-NOW", number=2, taken_back=2)),
        *(game("GAP", 1, ANA, BOT), room("GAP", number=3, taken_back=2)),
    )
    codes = ["UNDONE", "REMATCH", "ALIKE", "IN-PLAY", "REMATCH-NOW", "GAP"]
    marked = [code for code in codes if (await store.record(code, 1)).is_practice]
    assert marked == ["UNDONE", "IN-PLAY"]


async def test_damaged_rows_stay_as_they_are_and_stop_nothing(migrated):
    cut_room, cut_game = '{"is_on_hold":true,"taken_back":1,"se', '{"is_practice":true,"ro'
    store = await migrated(
        *(raw_room("A", cut_room), game("A", 1, ANA, BOT), raw_game("A", 2, cut_game)),
        *(raw_game("B", 1, cut_game), game("B", 2, ANA, BOT, is_practice=True)),
        room("LAST", is_on_hold=True),
    )
    assert (await store.query("SELECT state FROM rooms WHERE code = 'A'"))[0][0] == cut_room
    assert len(await store.query("SELECT id FROM games WHERE record = $1", cut_game)) == 2
    assert not (await store.record("A", 1)).is_practice
    assert (await store.load("LAST")).is_on_hold
