"""PostgreSQL and Mosquitto as other people set them up, lock them and restore them."""

import asyncio
import shutil
import subprocess
from pathlib import Path

import asyncpg
import pytest

from tests.support.games import check_stored_ultimate
from tests.support.programs import program
from tests.support.services import OpenBroker, Postgres
from tests.support.tournaments import check_stored_tournament
from tests.support.wire import X_WINS, fetch, play
from velha_common.errors import Failure
from velha_server.cluster import hints
from velha_server.hub import room_writer
from velha_server.store import open_store, schema
from velha_server.store.base import StoreError

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def session(stack):
    async def open_session(url):
        db = await asyncpg.connect(url)
        stack.callback(db.terminate)
        return db

    return open_session


@pytest.fixture
def default(postgres, database):
    """Change a default of the database for this test."""
    yield lambda setting: postgres.execute(f"ALTER DATABASE postgres SET {setting}")
    postgres.start()
    postgres.execute("ALTER DATABASE postgres RESET ALL")


async def test_a_crash_loses_no_move_although_commits_are_asynchronous_by_default(
    default, postgres, database, start_server, pair, caplog
):
    default("synchronous_commit = off")
    server = await start_server(store_url=database)
    assert await server.node.store.query("SHOW synchronous_commit") == [("on",)]
    assert "fsync = off" in caplog.text  # As the tests run it, and no session can change that.
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS[:2])
    postgres.crash()
    await asyncio.to_thread(postgres.start)
    assert len((await server.node.store.load(ana.room)).game.moves) == 2


async def test_a_stronger_commit_setting_is_kept(default, database, start_server):
    default("synchronous_commit = remote_apply")
    store = (await start_server(store_url=database)).node.store
    assert await store.query("SHOW synchronous_commit") == [("remote_apply",)]


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
async def test_nodes_start_and_play_whatever_the_default_isolation(
    default, start_node, pair, level
):
    default(f"default_transaction_isolation = '{level}'")
    nodes = await asyncio.gather(start_node(), start_node())
    games = await asyncio.gather(*(pair(*nodes) for _ in range(10)))
    beats = (node.node.beat() for node in nodes * 5)
    await asyncio.gather(*(play(*game, X_WINS) for game in games), *beats)
    assert [node.node.store.health.failures for node in nodes] == [0, 0]


@pytest.mark.parametrize("then", ["a move", "a beat"])
async def test_after_a_restore_one_seq_is_not_taken_for_another(start_server, stack, connect, then):
    postgres = stack.enter_context(Postgres())
    first, second = [await start_server(store_url=postgres.url()) for _ in range(2)]

    async def offline(change):
        postgres.crash()
        await asyncio.to_thread(change)
        await asyncio.to_thread(postgres.start)

    def shell(*command):
        assert postgres._spawn(command).wait() == 0

    ana, rui = await connect(first), await connect(second)
    await ana.do("create")
    await rui.do("join", room=ana.room)
    await offline(lambda: shell("cp", "-a", "data", "backup"))
    for player, (row, col) in zip((ana, rui, ana), X_WINS, strict=False):
        await player.do("move", row=row, col=col)
    await second.node.beat()
    old = await rui.until(ply=3)
    await offline(lambda: shell("sh", "-c", "rm -r data && mv backup data"))

    # The first node goes on from the backup, and reaches the same `seq` with another board.
    await ana.send("resign")
    assert await ana.close_code() == 1012
    again = await connect(first)
    await again.do("resume", room=ana.room, token=ana.token)
    await again.do("move", row=2, col=2)
    assert again.state["seq"] == old["seq"]

    await (rui.send("move", row=1, col=1) if then == "a move" else second.node.beat())
    assert await rui.close_code() == 1012
    back = await connect(second)
    await back.do("resume", room=rui.room, token=rui.token)
    assert back.state["board"] == ["...", "...", "..X"]


@pytest.mark.parametrize("restore", ["UPDATE rooms SET seq = $1, state = $2", None])
async def test_players_who_only_wait_learn_of_a_restore(nodes, pair, restore):
    ana, rui = await pair(*nodes)
    store = nodes[0].node.store
    (old,) = await store.query("SELECT seq, state FROM rooms")
    await play(ana, rui, X_WINS[:3])
    await (store.query(restore, *old) if restore else store.query("DELETE FROM rooms"))
    await asyncio.gather(*(server.node.beat() for server in nodes))
    assert (await ana.close_code(), await rui.close_code()) == (1012, 1012)


async def test_a_node_that_a_backup_lacks_does_not_share_its_number(database, start_server):
    first = await start_server(store_url=database)
    await first.node.store.query("UPDATE clock SET last_node = 0")
    await first.node.beat()
    assert (await start_server(store_url=database)).node.clock.membership.me == 2


async def test_a_locked_room_makes_no_other_wait_and_leaves_no_backend_waiting(
    database, start_server, pair, session, monkeypatch
):
    server, db = await start_server(store_url=database), await session(database)
    ana, rui = await pair(server)
    await db.execute("UPDATE rooms SET due = 0")
    await db.execute("BEGIN; SELECT FROM rooms FOR UPDATE")

    with monkeypatch.context() as impatient:
        impatient.setattr(room_writer, "LOCK_PAUSES", (0, 0))
        assert await ana.refusal("move", row=0, col=0) == "unavailable"
    await server.node.store.delete(await server.node.store.load(ana.room))
    monkeypatch.setattr(room_writer, "LOCK_PAUSES", [0.01] * 10_000)
    move = asyncio.create_task(ana.do("move", row=0, col=0))
    assert (await play(*await pair(server), X_WINS))["status"] == "over"
    assert await db.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted") == 0
    assert (move.done(), (await fetch(server.port, "/healthz"))[0]) == (False, 200)

    await db.execute("ROLLBACK")
    await move
    await rui.until(ply=1)


async def test_quick_matches_go_on_past_a_locked_room_and_return_to_it(
    database, start_server, connect, session, monkeypatch
):
    server, db = await start_server(store_url=database), await session(database)
    ana, rui, eva, bia = [await connect(server) for _ in range(4)]
    await ana.do("quick")
    await db.execute("BEGIN; SELECT FROM rooms FOR UPDATE")

    with monkeypatch.context() as impatient:
        impatient.setattr(room_writer, "LOCK_PAUSES", (0, 0))
        assert await rui.refusal("quick") == "unavailable"
    await rui.do("quick")
    await eva.do("quick")
    assert rui.room == eva.room != ana.room

    await db.execute("ROLLBACK")
    await bia.do("quick")
    assert bia.room == ana.room


async def test_a_statement_that_waits_for_a_lock_is_ended_by_the_database(database, session, stack):
    store, db = await open_store(database, None), await session(database)
    stack.push_async_callback(store.close)
    await db.execute("BEGIN; LOCK rooms")
    with pytest.raises(StoreError):
        await store.load("A")
    assert await db.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted") == 0


async def test_a_url_that_works_in_psql_works(database, stack):
    options = (
        "connect_timeout=10&channel_binding=prefer&gssencmode=disable&keepalives=1&sslmode=prefer"
        "&application_name=a+b&options=-c%20work_mem%3D5MB&target_session_attrs=read-write"
    )
    store = await open_store(f"{database}?{options}", None)
    stack.push_async_callback(store.close)
    assert await store.query("SHOW work_mem") == [("5MB",)]
    with pytest.raises(Failure, match="nonsense"):
        await open_store(f"{database}?nonsense=1", None)


async def test_an_acl_that_drops_hints_is_an_error_in_the_log(
    database, start_server, stack, logged, monkeypatch, expected_errors
):
    expected_errors.append("velha-nodes/#")
    monkeypatch.setattr(hints, "PROBE_SECONDS", 0.01)
    broker = stack.enter_context(OpenBroker(acl="topic readwrite velha/#\n"))
    await start_server(store_url=database, mqtt_url=broker.url)
    await logged("its ACL must let this user read and write velha-nodes/#")


@pytest.mark.parametrize(
    "dump", sorted(FIXTURES.glob("postgres-*.sql")), ids=lambda path: path.name
)
async def test_what_each_format_stored_still_opens(dump, database, session, start_server, connect):
    await (await session(database)).execute(dump.read_text())
    server = await start_server(store_url=database)
    version = await server.node.store.query("SELECT version FROM cluster")
    assert version == [(len(schema.MIGRATIONS),)]

    wire = await connect(server)
    assert [line["rating"] for line in (await wire.do("top"))["players"]] == [1516, 1484]
    (game,) = (await wire.do("history", secret="ana-" * 6))["games"]
    assert len((await wire.do("replay", room=game["room"]))["steps"]) == 5
    await wire.do("create", token="token-" * 4)
    assert wire.state["board"] == ["X...", ".O..", "....", "...."]
    await wire.do("move", row=3, col=3)
    if dump.name >= "postgres-3":
        await check_stored_ultimate(await connect(server))
    if dump.name >= "postgres-4":
        await check_stored_tournament(await connect(server))


async def test_the_documented_dump_restores(
    postgres, database, start_server, pair, connect, tmp_path
):
    dump, restore = (program(name, "postgresql") for name in ("pg_dump", "pg_restore"))
    server, file = await start_server(store_url=database), tmp_path / "velha.dump"
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS[:2])
    await asyncio.to_thread(subprocess.check_call, [dump, "--format=custom", "-f", file, database])
    await server.stop()
    postgres.empty_database()
    await asyncio.to_thread(subprocess.check_call, [restore, f"--dbname={database}", file])

    again = await connect(await start_server(store_url=database))
    await again.do("resume", room=ana.room, token=ana.token)
    await again.do("move", row=0, col=1, game=1, ply=2)


async def test_an_admin_makes_no_tables_in_the_wrong_database(database, session):
    with pytest.raises(Failure, match="No Velha server"):
        await open_store(database, None, as_admin=True)
    assert await (await session(database)).fetchval("SELECT to_regclass('cluster')") is None


async def test_a_copy_to_postgres_keeps_bans_and_names(
    database, run, start_server, connect, tmp_path
):
    data = shutil.copytree(FIXTURES / "format-2/server", tmp_path / "old")
    assert (await run("velha", "copy-store", "--data", data, "--store", database)).status == 0
    server = await start_server(store_url=database)
    assert list(server.moderator.names.values()) == ["Rui"]
    assert await (await connect(server, local_addr=("127.9.9.9", 0))).refusal("quick") == "banned"
