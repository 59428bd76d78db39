"""Store, then tell; and what the SQLite file puts up with."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from tests.support.wire import X_WINS, fetch, play
from velha_common.errors import Failure
from velha_server.store import open_store, schema
from velha_server.store.base import StoreError


@pytest.fixture
async def stored(start_server, pair, tmp_path):
    """A stopped server's file, with a game in play."""
    server = await start_server()
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS[:2])
    await server.stop()
    return tmp_path / "data" / "velha.db", ana


def gate_writes(server):
    """Hold each commit until `opened` is set. `entered` tells that one is waiting."""
    entered, opened, batches, write = asyncio.Event(), asyncio.Event(), [], server.node.store.write

    async def gated(changes):
        batches.append(len(changes))
        entered.set()
        await opened.wait()
        return await write(changes)

    server.node.store.write = gated
    return entered, opened, batches


async def test_nobody_hears_of_a_move_before_its_commit_and_others_share_the_next(server, pair):
    games = [await pair(server) for _ in range(4)]
    entered, opened, batches = gate_writes(server)
    for ana, rui in games:
        await ana.send("move", row=0, col=0)
        await entered.wait()
        await rui.do("list")
        assert rui.state["ply"] == 0
    opened.set()
    for _, rui in games:
        await rui.until(ply=1)
    assert batches == [1, 3]


async def test_stopping_finishes_a_pending_write_and_closes_with_1001(start_server, pair):
    server = await start_server()
    ana, _ = await pair(server)
    entered, opened, _ = gate_writes(server)
    await ana.send("move", row=0, col=0, id="last")
    await entered.wait()
    asyncio.get_running_loop().call_soon(opened.set)
    await server.stop()
    assert await ana.close_code() == 1001
    assert ana.heard[-1] == {"type": "ok", "id": "last"}


async def test_a_write_that_was_kept_but_reported_failed_counts_once(server, pair, expected_errors):
    expected_errors.append("the store is failing")
    ana, rui = await pair(server)
    write = server.node.store.write

    async def lose_the_answer(changes):
        server.node.store.write = write
        await write(changes)
        raise StoreError("the connection dropped")

    server.node.store.write = lose_the_answer
    assert await ana.refusal("move", row=0, col=0, game=1, ply=0) == "unavailable"
    await ana.do("move", row=0, col=0, game=1, ply=0)
    assert (await rui.until(ply=1))["seq"] == 3


async def test_someone_who_drops_during_a_fault_is_shown_offline_after(
    server, pair, expected_errors
):
    expected_errors.append("the store is failing")
    ana, rui = await pair(server)
    await server.node.store.query("PRAGMA query_only = ON")
    await rui.close()
    assert await ana.refusal("move", row=0, col=0) == "unavailable"
    assert (await fetch(server.port, "/healthz"))[0] == 503
    await server.node.store.query("PRAGMA query_only = OFF")
    assert (await ana.until(lambda state: not state["players"][1]["online"]))["ply"] == 0


async def test_a_store_that_goes_back_in_time_sends_everyone_round_again(server, pair, connect):
    ana, rui = await pair(server)
    (old,) = await server.node.store.query("SELECT seq, state FROM rooms")
    await play(ana, rui, X_WINS[:2])
    await server.node.store.query("UPDATE rooms SET seq = $1, state = $2", *old)
    await ana.send("resign")
    assert (await ana.close_code(), await rui.close_code()) == (1012, 1012)
    again = await connect(server)
    await again.do("resume", room=ana.room, token=ana.token)
    assert (again.state["status"], again.state["ply"]) == ("playing", 0)


async def test_a_bot_carries_on_after_a_restart(start_server, connect):
    server = await start_server()
    ana = await connect(server)
    await ana.do("create", bot="perfect")
    server.node.computer.slicer.run = lambda thinking: asyncio.Future()
    await ana.do("move", row=0, col=0)
    await server.node.tasks.cancel()
    await server.stop()
    again = await connect(await start_server())
    await again.do("resume", room=ana.room, token=ana.token)
    assert (await again.until(ply=2))["last"] == [1, 1]


async def test_the_file_is_private_and_holds_no_token(stored):
    path, ana = stored
    assert path.stat().st_mode & 0o077 == 0
    assert ana.room.encode() in path.read_bytes()
    assert ana.token.encode() not in path.read_bytes()


async def test_a_second_server_on_the_folder_is_refused(server, start_server):
    with pytest.raises(Failure, match="Another server is using"):
        await start_server()


def execute(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


def scribble(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xff" * 4096 + content[8192:])


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer Velha"),
        (lambda path: execute(path, "PRAGMA application_id = 7"), "another program"),
        (lambda path: path.write_text("a shopping list\n" * 50), "Restore a backup"),
        (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "Restore a backup"),
        (scribble, "Restore a backup"),
    ],
)
async def test_a_newer_or_damaged_file_is_refused_untouched(stored, start_server, spoil, advice):
    path, _ = stored
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(Failure, match=advice):
        await start_server()
    assert path.read_bytes() == before


async def test_a_migration_runs_once_and_a_failed_one_changes_nothing(
    stored, start_server, connect, monkeypatch
):
    _, ana = stored
    released, step = schema.MIGRATIONS, "ALTER TABLE rooms ADD COLUMN note TEXT;"
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, step + "NONSENSE;"])
    with pytest.raises(Failure):
        await start_server()
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, step])
    await (await start_server()).stop()
    again = await connect(await start_server())
    await again.do("resume", room=ana.room, token=ana.token)
    assert again.state["board"] == ["X..", "O..", "..."]


@pytest.mark.parametrize("as_admin", [False, True])
async def test_a_commit_is_synced_to_disk_before_it_counts(stored, stack, as_admin):
    store = await open_store(None, stored[0].parent, as_admin=as_admin)
    stack.push_async_callback(store.close)
    names = ("journal_mode", "synchronous", "fullfsync")
    full = 2  # With NORMAL, a power cut can lose the latest commits in the log.
    assert [(await store.query(f"PRAGMA {name}"))[0][0] for name in names] == ["wal", full, 1]
