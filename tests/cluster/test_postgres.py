"""What only a cluster's store has to get right."""

import asyncio
import sys

import pytest

from tests.cluster.rooms import add, add_game, joined, keep, touched, won
from tests.cluster.sessions import until_no_sessions
from tests.support.services import lasting_port
from velha_common.errors import Failure
from velha_server.store import open_store, schema
from velha_server.store.base import StoreError


async def test_nodes_that_start_together_set_up_one_schema(open_node):
    stores = await asyncio.gather(*(open_node() for _ in range(6)))

    censuses = [(await store.beat()).membership for store in stores]
    assert sorted(membership.me for membership in censuses) == [1, 2, 3, 4, 5, 6]
    assert censuses[-1].alive >= {membership.me for membership in censuses}
    assert len({store.cluster for store in stores}) == 1
    assert await stores[0].query("SELECT version FROM cluster") == [(len(schema.MIGRATIONS),)]


async def test_an_older_schema_is_migrated_and_a_newer_one_refused(
    open_node, database, monkeypatch
):
    old = await open_node()
    room = await add(old, "A")
    await old.close()
    await until_no_sessions(database)
    with monkeypatch.context() as future:
        future.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE extra (id {id});"])
        new = await open_node()
        assert (await new.load("A"), await new.query("SELECT * FROM extra")) == (room, [])

    before = await new.query("SELECT * FROM cluster, clock")
    with pytest.raises(Failure, match="newer Velha"):
        await open_node()
    assert await new.query("SELECT * FROM cluster, clock") == before


async def test_a_node_reads_only_the_rooms_that_others_have_changed(open_node):
    reader, writer = await open_node(), await open_node()
    same, changed = await add(writer, "A"), await keep(writer, touched(await add(writer, "B")))
    known = {"A": same.seq, "B": changed.seq - 1, "GONE": 1}
    assert await reader.changed(known) == {"B": changed, "GONE": None}


async def test_downtime_is_left_out_of_the_clock(open_node):
    first, second = await open_node(), await open_node()
    before = await first.beat()
    await first.query("UPDATE cluster SET beat_at = beat_at - interval '1 hour'")

    after = await first.beat()
    assert after.now == before.now
    assert not after.membership.is_dead((await second.beat()).membership.me)


async def test_batches_that_meet_head_on_skip_a_locked_room_and_write_the_others_once(open_node):
    first, second, blocker = [await open_node() for _ in range(3)]
    changes = [touched(await add(first, code)) for code in "ABC"]

    async with blocker.transaction(is_long=True) as db:
        await db.execute("SELECT FROM rooms WHERE code = 'B' FOR UPDATE")
        left = await asyncio.gather(first.write(changes), second.write(changes[::-1]))
    assert sorted([*left[0], *left[1]]) == ["A", "B", "B", "C"]


async def test_one_players_games_ending_on_several_nodes_are_all_rated(open_node):
    stores = [await open_node() for _ in range(3)]
    for turn in range(4):
        codes = [f"R{turn}{number}" for number in range(3)]
        rooms = [await add_game(stores[0], code, guest=code, is_quick=True) for code in codes]
        await asyncio.gather(*map(keep, stores, map(won, rooms)))

    table = await stores[0].ranking(0, 99)
    assert (table[0].player, table[0].games) == ("ana", 12)
    assert sum(line.rating for line in table) == 13 * 1500


async def test_a_node_frozen_inside_a_transaction_loses_its_locks_and_its_write(open_node):
    frozen, other = await open_node(), await open_node()
    room = await add(other, "A")

    with pytest.raises(StoreError):
        async with frozen.transaction() as db:
            await db.execute("UPDATE rooms SET state = 'overwritten'")
            while await other.write([joined(room)]):
                pass
    assert await frozen.load("A") == joined(room).after


async def test_no_statement_is_first_prepared_while_locks_are_held(open_node):
    store = await open_node()
    prepared = "SELECT statement FROM pg_prepared_statements ORDER BY 1"
    before = await store.query(prepared)
    await keep(store, won(await add_game(store, "A", is_quick=True)))
    assert await store.query(prepared) == before


async def test_a_database_that_cannot_hold_every_name_is_refused(postgres, database):
    postgres.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    with pytest.raises(Failure, match="UTF8"):
        await open_store(postgres.url("latin"), None)


async def test_without_asyncpg_the_advice_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "asyncpg", None)
    monkeypatch.delitem(sys.modules, "velha_server.store.postgres", raising=False)
    with pytest.raises(Failure, match=r"asyncpg.*\[cluster\]"):
        await open_store("postgresql://127.0.0.1/velha", None)


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("postgresql://velha:hush@127.0.0.1:{port}/velha", "password authentication failed"),
        ("postgresql://velha:hush@127.0.0.1:{closed}/velha", "Cannot connect"),
        ("postgresql://velha:a@hush@127.0.0.1:{port}/velha", "Percent-encode"),
        ("postgresql://velha:hush/a@127.0.0.1:{port}/velha", "Percent-encode"),
        ("postgresql://velha:hush@127.0.0.1:port/velha", "not a URL"),
        ("postgresql://velha:hush@127.0.0.1:{port}/velha?sslmode=maybe", "sslmode is one of"),
        ("postgresql://velha:hush@127.0.0.1:{port}/velha?connect_timeout=x", "connect_timeout"),
        ("postgresql://velha:hush@127.0.0.1:{port}/v?channel_binding=require", "channel_binding"),
        ("postgresql://velha:a?hostaddr=hush@127.0.0.1:{port}/velha", "Percent-encode"),
        ("postgresql://velha:hush@127.0.0.1:{wrapped}/velha", "not a URL"),
        ("mysql://velha:hush@127.0.0.1:{port}/velha", "postgresql://"),
    ],
)
async def test_a_bad_url_gets_advice_without_its_password(postgres, url, advice):
    postgres.start()
    ports = {"port": postgres.port, "wrapped": postgres.port + 65536, "closed": lasting_port()}
    with pytest.raises(Failure, match=advice) as failure:
        await open_store(url.format(**ports), None)
    assert "hush" not in str(failure.value)
