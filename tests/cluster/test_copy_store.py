"""Moving a SQLite server into PostgreSQL."""

import asyncio

import asyncpg
import pytest

from tests.support.stored import contents
from tests.support.wire import PATIENCE, X_WINS, play
from velha_common.errors import Failure
from velha_server.store import open_store, transfer
from velha_server.store.transfer import copy_to_postgres

ANA, RUI = "a" * 22, "r" * 22


@pytest.fixture
async def folder(server, pair, tmp_path):
    """A stopped server's data: three rooms, of which one has finished a game."""
    await play(*await pair(server), X_WINS)
    await pair(server)
    await pair(server)
    await server.stop()
    return tmp_path / "data"


async def test_games_go_on_where_they_were(
    server, connect, pair, run, database, start_node, tmp_path
):
    await server.node.store.query("UPDATE clock SET ms = ms + $1", 10**9)
    await server.node.beat()
    winner, loser = await connect(server), await connect(server)
    await winner.do("quick", name="Ana", secret=ANA)
    await loser.do("quick", name="Rui", secret=RUI)
    await play(winner, loser, X_WINS)
    ana, rui = await pair(server, clock=600)
    before = await play(ana, rui, X_WINS[:2])
    questions = {"top": {}, "history": {"secret": ANA}, "replay": {"room": winner.room}}
    asker = await connect(server)
    answers = [await asker.do(kind, **fields) for kind, fields in questions.items()]
    await server.stop()

    copied = await run("velha", "copy-store", "--data", tmp_path / "data", "--store", database)
    assert copied == (0, "Copied 2 rooms, 1 games, 2 ratings.\n", "")

    first, second = await start_node(), await start_node()
    asker, new_ana, new_rui = await connect(first), await connect(first), await connect(second)
    assert [await asker.do(kind, **fields) for kind, fields in questions.items()] == answers
    await new_ana.do("resume", room=ana.room, token=ana.token)
    assert new_ana.state["board"] == before["board"]
    assert new_ana.state["paused"] == "server_stopped"
    assert [player["online"] for player in new_ana.state["players"]] == [True, False]
    await new_rui.do("resume", room=ana.room, token=rui.token)
    assert 0 < new_rui.state["remaining_ms"] <= 600_000
    assert (await play(new_ana, new_rui, X_WINS[2:]))["result"]["winner"] == "X"


async def test_it_copies_in_batches_and_only_into_an_empty_database(folder, database, monkeypatch):
    monkeypatch.setattr(transfer, "BATCH", 2)
    assert await copy_to_postgres(folder, database) == {"rooms": 3, "games": 1, "ratings": 0}
    with pytest.raises(Failure, match="already has rooms"):
        await copy_to_postgres(folder, database)


async def test_a_refusal_at_the_last_table_undoes_the_first(folder, database):
    store = await open_store(database, None)
    await store.query("INSERT INTO classic_ratings VALUES ('ana', 'Ana', 1500, 1, 0)")
    await store.close()
    with pytest.raises(Failure, match="already has classic_ratings"):
        await copy_to_postgres(folder, database)

    db = await asyncpg.connect(database)
    assert await db.fetchval("SELECT count(*) FROM rooms") == 0
    await db.close()


async def test_a_killed_copy_changes_neither_side_and_can_be_run_again(folder, database, spawn):
    await (await open_store(database, None)).close()
    before, db = contents(folder / "velha.db"), await asyncpg.connect(database)
    await db.execute("BEGIN; LOCK admin_log")  # The last table, so the rooms are in by then.
    copy = await spawn("velha", "copy-store", "--data", folder, "--store", database)
    async with asyncio.timeout(PATIENCE):
        while not await db.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted"):
            pass
    await copy.kill()
    await db.execute("ROLLBACK; BEGIN; LOCK rooms; COMMIT")  # Until the copy's session has ended.
    assert await db.fetchval("SELECT count(*) FROM rooms") == 0
    await db.close()
    assert contents(folder / "velha.db") == before
    assert (await copy_to_postgres(folder, database))["rooms"] == 3


async def test_a_running_node_stops_the_copy_and_a_killed_one_does_not(
    folder, database, spawn_node
):
    child = await spawn_node()
    db = await asyncpg.connect(database)
    with pytest.raises(Failure, match="Nodes are running"):
        await copy_to_postgres(folder, database)

    await child.kill()
    ended = "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = "
    await db.execute(f"{ended} current_database() AND pid <> pg_backend_pid()")
    await db.close()
    assert (await copy_to_postgres(folder, database))["rooms"] == 3


async def test_the_source_must_exist_and_be_stopped(server, database, tmp_path):
    with pytest.raises(Failure, match="There is no velha"):
        await copy_to_postgres(tmp_path / "elsewhere", database)
    with pytest.raises(Failure, match="Another server is using"):
        await copy_to_postgres(tmp_path / "data", database)
