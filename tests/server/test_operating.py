"""What a host relies on: quotas that fit real crowds, the log, metrics, and the size of the WAL."""

import asyncio
import logging
import sqlite3
from contextlib import closing

import pytest
from websockets.exceptions import InvalidStatus

from tests.support.quotas import NO_QUOTAS
from tests.support.wire import X_WINS, fetch, play
from velha_net.serving.ratelimit import Rate
from velha_server.activity import Activity
from velha_server.hub.quotas import Limiter, Quotas
from velha_server.settings import Settings
from velha_server.store import sqlite_file

ONE = Rate("things", burst=1, per_second=0.001)


async def test_two_hundred_people_at_one_address_play_round_after_round(server, connect):
    people = [await connect(server) for _ in range(200)]
    for _ in range(9):  # More rooms than the 870 of a tournament between 30 bots.
        await asyncio.gather(*(person.do("quick") for person in people))
        await asyncio.gather(*(person.do("leave") for person in people))
    assert await server.node.store.query("SELECT count(*) FROM rooms") == [(900,)]


def test_one_limit_changes_and_the_others_stay():
    usual = Settings(None)
    raised = usual.with_limit("rooms=9000/20").with_limit("chat=off").with_limit("all-rooms=7")
    assert raised.quotas == Quotas(
        rooms=usual.quotas.rooms._replace(burst=9000, per_second=20),
        all_rooms=usual.quotas.all_rooms._replace(burst=7),
        chat=None,
    )
    assert usual.with_limit("address-connections=5").listen.max_connections_per_address == 5
    assert usual.unlimited().quotas == NO_QUOTAS


@pytest.mark.parametrize(
    "text", ["", "room=5", "rooms", "rooms=0", "rooms=5/0", "rooms=5/nan", "connections=5/1"]
)
def test_a_bad_limit_gets_advice(text):
    with pytest.raises(ValueError, match=r"is not one of|write"):
        Settings(None).with_limit(text)


async def test_a_failure_of_ours_spends_nobodys_quota(start_server, connect, expected_errors):
    expected_errors.append("the store is failing")
    messages = ONE._replace(burst=3)
    quotas = Quotas(messages, rooms=ONE, all_rooms=ONE, rematches=ONE, erasures=ONE)
    server = await start_server(quotas=quotas)
    ana, store = await connect(server), server.node.store

    async def succeeds_after_an_outage(kind, **fields):
        await store.query("PRAGMA query_only = ON")
        assert [await ana.refusal(kind, **fields) for _ in range(4)] == ["unavailable"] * 4
        await store.query("PRAGMA query_only = OFF")
        await ana.do(kind, **fields)

    await succeeds_after_an_outage("create", bot="easy", secret="a" * 22)
    await ana.do("resign")
    await succeeds_after_an_outage("rematch")
    await succeeds_after_an_outage("erase", secret="a" * 22)


def test_a_full_server_spends_no_addresss_quota():
    limiter = Limiter(Quotas(rooms=ONE, all_rooms=ONE))
    assert (limiter.take_room("a"), limiter.take_room("b").limit) == (None, "all-rooms")
    limiter.give_back_room("a")
    assert limiter.take_room("b") is None


async def test_a_crowd_whose_rooms_are_gone_learns_at_once_and_locks_nobody_out(
    server, connect, pair
):
    crowd = [await connect(server) for _ in range(200)]
    for kind in ("resume", "peek"):
        answers = (wire.refusal(kind, room="222222", token="t" * 22) for wire in crowd)
        assert set(await asyncio.gather(*answers)) == {"no_such_room"}
    ana, _ = await pair(server)
    await crowd[0].do("peek", room=ana.room)
    await crowd[0].do("resume", room=ana.room, token=ana.token)


async def test_the_log_and_the_metrics_name_each_limit_and_sum_up_a_flood(
    start_server, pair, caplog
):
    caplog.set_level(logging.INFO, "velha")
    server = await start_server(quotas=Quotas(chat=ONE))
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS)
    answers = [await ana.ask("chat", text="hi") for _ in range(51)]
    assert answers[-1]["limit"] == "chat"
    await ana.ask("resign")

    lines = (await fetch(server.port, "/metrics"))[2].splitlines()
    metrics = {name: float(value) for name, value in (x.split() for x in lines if x[0] != "#")}
    assert metrics['velha_refusals_total{code="rate_limited"}'] == 50
    assert metrics['velha_refusals_total{code="not_playing"}'] == 1
    assert metrics['velha_limits_hit_total{limit="chat"}'] == 50
    assert metrics["velha_commit_seconds_count"] == metrics["velha_commits_total"] == 7
    assert metrics["velha_commit_seconds_sum"] > 0 and metrics["velha_store_bytes"] > 4096
    await server.stop()
    assert caplog.messages == [
        "the limit `chat` was hit",
        "games finished: 1",
        "the limit `chat` was hit 49 more times",
    ]


def test_an_event_is_news_again_after_a_quiet_period(caplog):
    activity = Activity()
    for _ in range(2):
        activity.limit_hit("rooms")
        activity.summarize()
    assert caplog.messages == ["the limit `rooms` was hit"] * 2


async def test_a_refused_origin_is_logged_once_and_as_text(server, connect, caplog):
    for _ in range(3):
        with pytest.raises(InvalidStatus):
            await connect(server, origin="http://a\x9b2J" + "a" * 5000)
    (message,) = caplog.messages
    assert "$http_host" in message and "\x9b" not in message and len(message) < 400


async def test_the_wal_shrinks_after_a_long_reader(server, tmp_path):
    store, path = server.node.store, tmp_path / "data" / "velha.db"
    wal = path.with_name("velha.db-wal")
    with closing(sqlite3.connect(path)) as reader:
        reader.executescript("BEGIN; SELECT * FROM clock")
        for player in "abc":
            await store.query("INSERT INTO names VALUES ($1, zeroblob(4000000))", player)
        assert wal.stat().st_size > 2 * sqlite_file.WAL_BYTES
    for _ in range(3):
        await server.node.beat()
    assert wal.stat().st_size <= sqlite_file.WAL_BYTES


async def test_a_row_that_is_not_utf8_fails_no_list(server, connect, expected_errors):
    expected_errors.append("row is damaged")
    await (ana := await connect(server)).do("create", public=True)
    await server.node.store.query("UPDATE rooms SET state = CAST(x'ff00fe' AS TEXT)")
    assert (await ana.do("list"))["rooms"] == []
