"""`velha admin` beside a running server, on either store."""

import asyncio
import json
import logging
import time

import pytest
from click.testing import CliRunner

from tests.cluster.rooms import add, add_game, keep, waiting, won
from tests.support.wire import X_WINS, fetch, play
from velha_net.serving.ratelimit import Rate
from velha_protocol.proofs import digest
from velha_server.cli.admin import admin as admin_command
from velha_server.hub import moderator
from velha_server.hub.quotas import Quotas
from velha_server.store import edits, prune, rows, sanctions
from velha_server.store.base import Change

ANA, RUI, EVA = "a" * 22, "r" * 22, "e" * 22
TABLES = ("rooms", "games", "classic_ratings", "names", "bans", "admin_log", "damaged_rooms")


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue("database") if request.param == "postgres" else None


@pytest.fixture
async def server(start_server, url, monkeypatch):
    monkeypatch.setattr(moderator, "POLL_SECONDS", 0.02)
    server = await start_server(store_url=url)
    server.store = server.node.store
    return server


@pytest.fixture
def admin(server, url, tmp_path):
    """Run a command on connections of its own, and return its output once the server has acted."""

    async def command(*words, status=0, stdin=None):
        where = ["--store", url] if url else ["--data", str(tmp_path / "data")]
        runner = CliRunner()
        result = await asyncio.to_thread(
            runner.invoke, admin_command, [*map(str, words), *where], input=stdin
        )
        assert result.exit_code == status, (result.output, result.exception)
        if server.listener.connections:
            await server.moderator.check()
        if "--json" in words:
            return json.loads(result.stdout)
        return result.output or str(result.exception)

    return command


@pytest.fixture
def quick(server, connect):
    async def match(first=ANA, second=RUI, names=("Ana", "Rui")):
        ana, rui = await connect(server), await connect(server)
        await ana.do("quick", name=names[0], secret=first)
        await rui.do("quick", name=names[1], secret=second)
        await ana.until(status="playing")
        return ana, rui

    return match


def names(message):
    return [player["name"] for player in message["players"]]


async def everything(store):
    return str([tuple(row) for t in TABLES for row in await store.query(f"SELECT * FROM {t}")])


async def test_status_rooms_and_players_on_a_running_and_a_stopped_server(
    server, admin, quick, connect
):
    ana, rui = await quick()
    await play(ana, rui, X_WINS)
    await (eva := await connect(server)).do("create", name="Eva", secret=EVA)
    await server.node.beat()

    expected = {"nodes": 1, "online": 3, "waiting": 1, "rooms": 2, "games": 1, "rated_players": 2}
    assert expected.items() <= (await admin("status", "--json")).items()
    assert [room["room"] for room in await admin("rooms", "--json")] == [eva.room, ana.room]
    players = await admin("players", "--json")
    assert [(p["id"], p["name"], p["rating"], p["games"]) for p in players] == [
        (digest(ANA), "Ana", 1516, 1),
        (digest(RUI), "Rui", 1484, 1),
        (digest(EVA), "Eva", None, 0),
    ]
    assert names({"players": await admin("players", "--name", "U", "--json")}) == ["Rui"]
    assert f"Eva ({digest(EVA)[:12]})" in await admin("rooms")
    assert "--limit shows more" in await admin("players", "--limit", 1)

    await server.stop()
    assert {"nodes": 0, "online": 0}.items() <= (await admin("status", "--json")).items()
    assert "Closed" in await admin("close", eva.room.lower(), "--yes")


async def test_closing_ends_the_game_for_everyone_and_rates_nobody(
    server, admin, quick, connect, caplog
):
    caplog.set_level(logging.INFO, "velha")
    (ana, rui), watcher = await quick(), await connect(server)
    await play(ana, rui, X_WINS[:2])
    await watcher.do("watch", room=ana.room)

    await admin("close", ana.room, stdin="y\n")
    for wire in (ana, rui, watcher):
        state = await wire.until(status="over")
        assert state["result"] == {"winner": None, "reason": "abandoned", "line": None}
        assert [player["left"] for player in state["players"]] == [True, True]
    assert await ana.refusal("rematch") == "not_seated"
    assert await ana.refusal("resume", room=ana.room, token=ana.token) == "bad_token"
    assert (await ana.do("top"))["players"] == []
    assert "closed a room" in caplog.messages and ana.room not in caplog.text
    assert (await admin("log", "--json"))[0]["subject"] == ana.room
    assert "closed already" in await admin("close", ana.room, "--yes")


async def test_closing_leaves_a_finished_games_result_alone(admin, quick):
    ana, rui = await quick()
    result = (await play(ana, rui, X_WINS))["result"]
    await admin("close", ana.room, "--yes")
    assert (await rui.until(lambda state: state["players"][1]["left"]))["result"] == result


@pytest.mark.parametrize("answer", ["", "n\n"])
async def test_whatever_destroys_asks_first(server, admin, quick, answer):
    ana, rui = await quick()
    await play(ana, rui, X_WINS)
    before = await everything(server.store)
    for words in (
        ("close", ana.room),
        ("erase", "Ana"),
        ("ban", "Ana"),
        ("rename", "Ana", "Bea"),
        ("prune", "--days", 1),
    ):
        assert "--yes" in await admin(*words, status=1, stdin=answer)
    assert await everything(server.store) == before


async def test_a_new_name_shows_everywhere_and_stays_until_it_is_released(server, admin, quick):
    ana, rui = await quick(names=("Insult", "Rui"))
    await play(ana, rui, X_WINS)

    await admin("rename", digest(ANA)[:6], "Bea", "--yes")
    await rui.until(lambda state: names(state) == ["Bea", "Rui"])
    assert names((await rui.do("replay", room=rui.room))["summary"]) == ["Bea", "Rui"]
    await play(*await quick(names=("Insult", "Rui")), X_WINS)
    assert names(await rui.do("top")) == ["Bea", "Rui"]
    assert "Insult" not in await everything(server.store)

    await admin("rename", "bea", "--release")
    assert names((await quick())[0].state) == ["Ana", "Rui"]


async def test_a_player_is_named_by_a_name_only_if_it_is_theirs_alone(admin, quick):
    await quick(names=("Ana", "ana"))
    assert digest(RUI) in await admin("erase", "Ana", "--yes", status=1)
    for nobody in ("Eva", "", digest(ANA)[:2], "%"):
        assert "No player" in await admin("erase", nobody, "--yes", status=1)


async def test_a_ban_ends_the_game_and_closes_every_way_back(server, admin, quick, connect):
    away = await connect(server)
    await away.do("create", secret=ANA)
    await (await connect(server)).do("join", room=away.room)
    await away.close()
    ana, rui = await quick()

    await admin("ban", "Ana", "--yes")
    assert (await rui.until(status="over"))["result"]["winner"] == "O"
    assert "banned you" in (await ana.next("error"))["message"]
    for kind, fields in (
        ("quick", {"secret": ANA}),
        ("join", {"secret": ANA, "room": away.room}),
        ("resume", {"room": away.room, "token": away.token}),
        ("create", {"token": away.token}),
    ):
        assert await ana.refusal(kind, **fields) == "banned"
    await (await connect(server)).do("create", secret=EVA)

    await admin("unban", "Ana")
    await ana.do("resume", room=away.room, token=away.token)
    assert "is not banned" in await admin("unban", digest(ANA), status=1)


@pytest.mark.parametrize(
    "words", [("Ana", "--with-address"), ("Ana", "--address", "127.0.0.0/24"), ("127.0.0.1",)]
)
async def test_a_ban_may_cover_an_address_and_expire(
    server, admin, quick, connect, words, monkeypatch
):
    _, rui = await quick()
    await admin("ban", *words, "--for", "1h", "--yes")
    if "--with-address" not in words:  # Both are banned at once, so neither wins.
        assert (await rui.until(status="over"))["result"]["winner"] is None
    await server.node.tasks.finish()
    await server.moderator.check()
    assert (await admin("bans", "--json"))[0]["address"].startswith("127.0.0.")
    newcomer = await connect(server)
    assert "until" in (await newcomer.ask("create", secret=EVA))["message"]
    await (await connect(server, local_addr=("127.0.1.1", 0))).do("create", secret=EVA)

    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    await server.moderator.check()
    await newcomer.do("create", secret=ANA)
    assert await server.store.query("SELECT * FROM bans") == []


async def test_lifting_an_addresss_ban_leaves_the_players(server, admin, quick, connect):
    await quick()
    await admin("ban", "Ana", "--address", "127.0.0.1", "--yes")
    assert "stays banned" in await admin("unban", "127.0.0.1")
    wire = await connect(server)
    assert [await wire.refusal("create", secret=each) for each in (ANA, EVA)] == ["banned", None]


async def test_a_name_that_looks_like_an_address_bans_nobody_by_mistake(admin, quick):
    await quick(names=("0.0.0.0/0", "Rui"))
    assert digest(ANA) in await admin("ban", "0.0.0.0/0", "--yes", status=1)
    assert await admin("bans", "--json") == []
    await admin("ban", digest(ANA), "--yes")
    await admin("ban", "--address", "192.0.2.7", "--yes")
    assert {(ban["name"], ban["address"]) for ban in await admin("bans", "--json")} == {
        ("0.0.0.0/0", None),
        (None, "192.0.2.7/32"),
    }
    assert "Name a PLAYER" in await admin("ban", "--with-address", "--yes", status=2)


async def test_a_name_that_is_another_players_id_names_neither(admin, quick):
    await quick(names=("Ana", digest(ANA)[:12]))
    assert "fits 2 players" in await admin("ban", digest(ANA)[:12], "--yes", status=1)
    await admin("rename", digest(RUI), digest(ANA), "--yes")
    assert "Banned Ana" in await admin("ban", digest(ANA), "--yes")


@pytest.mark.parametrize("address", ["10.0.0.300", "10.0.0.1/33"])
async def test_a_mistyped_address_is_called_one(admin, address):
    assert "no valid address" in await admin("ban", address, "--yes", status=1)


async def test_banning_an_address_drops_its_watchers(server, admin, quick, connect):
    ana, rui = await quick()
    watchers = [await connect(server, local_addr=(f"127.0.1.{n}", 0)) for n in (1, 2)]
    for watcher in watchers:
        await watcher.do("watch", room=ana.room)
    await rui.until(watchers=2)
    await admin("ban", "127.0.1.1", "--yes")
    assert (await watchers[0].next("removed"))["cause"] == "banned"
    assert (await watchers[0].next("error"))["code"] == "banned"
    await rui.until(watchers=1)
    await play(ana, rui, X_WINS)
    await watchers[1].until(status="over")


async def test_a_second_ban_says_what_it_replaces(admin, quick):
    await quick()
    assert "replaces" not in await admin("ban", "Ana", "--address", "::2", "--for", "1h", "--yes")
    said = await admin("ban", "Ana", "--yes")
    assert "replaces a ban that covers ::/64 and lasts until 20" in said
    assert ") for good." in said


async def test_the_public_port_has_no_admin_command(server, quick):
    ana, _ = await quick()
    for command in admin_command.commands:
        assert await ana.refusal(command, room=ana.room, player=digest(RUI)) == "bad_message"
        assert (await fetch(server.port, f"/admin/{command}"))[0] == 404


@pytest.mark.parametrize("by", ["host", "player"])
async def test_erasing_leaves_no_trace_and_the_opponents_games_whole(
    server, admin, quick, connect, by, monkeypatch
):
    monkeypatch.setattr(edits, "SCAN_BATCH", 2)
    monkeypatch.setattr(edits, "WRITE_BATCH", 1)
    for _ in range(2):
        await play(*await quick(), X_WINS)
    await play(*await quick(RUI, ANA, ("Rui", "Ana")), X_WINS)
    await admin("rename", "Ana", "Anabela", "--yes")
    ana, rui = await quick()
    await play(ana, rui, X_WINS[:2])

    if by == "host":
        await admin("erase", "Anabela", "--yes")
    else:
        await (await connect(server)).do("erase", secret=ANA)

    state = await rui.until(lambda state: names(state) == ["(erased)", "Rui"])
    assert state["result"]["winner"] == "O"
    await ana.until(status="over")
    assert (await rui.do("history", secret=ANA))["games"] == []
    games = (await rui.do("history", secret=RUI))["games"]
    assert [sorted(names(game)) for game in games] == [["(erased)", "Rui"]] * 4
    assert len((await rui.do("replay", room=games[-1]["room"]))["steps"]) == 5
    assert [(line["name"], line["games"]) for line in (await rui.do("top"))["players"]] == [
        ("Rui", 4)
    ]
    stored = await everything(server.store)
    assert "Ana" not in stored and digest(ANA) not in stored
    assert "erased" in (await admin("log", "--json"))[0]["action"]


async def test_erasing_oneself_lifts_no_ban_and_is_limited(start_server, url, connect):
    server = await start_server(store_url=url, quotas=Quotas(erasures=Rate("erasures", 2, 0.001)))
    await sanctions.save_ban(server.node.store, sanctions.Ban(digest(ANA), None, None))
    await sanctions.log(server.node.store, "banned a player")
    ana = await connect(server)
    answers = [await ana.refusal("erase", secret=secret) for secret in ("x", ANA, EVA, RUI)]
    assert answers == ["bad_message", None, None, "rate_limited"]
    assert await ana.refusal("create", secret=ANA) == "banned"
    assert len(await sanctions.newest_entries(server.node.store, 9)) == 1  # Nothing was found.


async def add_old_games(store, codes):
    for code in codes:
        room = await keep(store, won(await add_game(store, code, is_quick=True)))
        await store.query("DELETE FROM rooms WHERE code = $1", room.code)
        text = rows.encode(await store.record(code, 1))
        old = json.dumps({**json.loads(text), "ended_at": int(time.time()) - 3 * 86_400})
        await store.query("UPDATE games SET record = $1 WHERE room = $2", old, code)


async def test_pruning_deletes_old_games_and_never_frees_a_code(server, admin, monkeypatch):
    monkeypatch.setattr(prune, "READ_BATCH", 2)
    store = server.store
    await add_old_games(store, "ABC")
    for code in "DEF":
        await keep(store, won(await add_game(store, code)))
    await add_old_games(store, "G")
    await store.delete(await add(store, "H"))
    ranking = await store.ranking(0, 9)

    assert "deleted: 0" in await admin("prune", "--days", 4, "--yes")
    assert "deleted: 4" in await admin("prune", "--days", 2, "--yes")
    assert [record.room for record in await store.history("ana", 0, 9)] == ["F", "E", "D"]
    assert await store.ranking(0, 9) == ranking
    assert await store.write([Change(None, waiting(code)) for code in "AGHI"]) == set("AGH")
    assert "pruned" in await admin("log")


@pytest.mark.parametrize("days", [None, 2])
async def test_a_server_prunes_only_if_it_is_told_to(server, start_server, url, days, logged):
    await add_old_games(server.store, "A")
    await server.stop()
    again = await start_server(store_url=url, keep_days=days)
    if days:
        await logged("pruned games older than 2 days: 1")
    assert bool(await again.node.store.record("A", 1)) == (days is None)


@pytest.mark.parametrize(
    "damage",
    [
        "state = 'x'",
        """state = replace(state, '"board":"', '"board":"...')""",
        "seq = seq + 5",
    ],
)
@pytest.mark.parametrize("reader", ["list", "quick", "sweep", "resume"])
async def test_a_damaged_room_is_set_aside_and_logged_once(
    server, admin, connect, damage, reader, caplog, expected_errors
):
    expected_errors.append("row is damaged")
    healthy, store = await connect(server), server.store
    await healthy.do("create", public=True)
    await add(store, "222222", is_public=True, is_quick=True)
    await store.query(f"UPDATE rooms SET {damage}, due = 0 WHERE code = '222222'")

    for _ in range(2):
        wire = await connect(server)
        if reader == "sweep":
            await server.node.sweep()
        elif reader == "resume":
            assert await wire.refusal("resume", room="222222", token="x") == "no_such_room"
        else:
            await wire.do(reader)
    assert (await fetch(server.port, "/healthz"))[0] == 200
    assert [room["room"] for room in (await wire.do("list"))["rooms"]] == [healthy.room]
    assert caplog.text.count("row is damaged") == 1
    assert (await admin("status", "--json"))["damaged_rooms"] == 1


async def test_a_damaged_game_hides_no_other(server, quick, caplog, expected_errors):
    expected_errors.append("row is damaged")
    for _ in range(2):
        await play(*(players := await quick()), X_WINS)
    await server.store.query("UPDATE games SET record = 'x' WHERE room = $1", players[0].room)
    for _ in range(2):
        assert len((await players[0].do("history", secret=ANA))["games"]) == 1
    assert caplog.text.count("row is damaged") == 1


async def test_a_rename_that_was_interrupted_shows_at_once_and_runs_again_by_name(
    server, admin, connect, monkeypatch
):
    eva, rui = await connect(server), await connect(server)
    await eva.do("quick", secret=EVA, name="Troll")
    await rui.do("quick", secret=RUI, name="Rui")
    await play(eva, rui, X_WINS)

    async def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(edits, "_edit_rooms", interrupt)
        assert "again to finish" in await admin("rename", "Troll", "Eva", "--yes", status=1)
    assert (await rui.do("top"))["players"][0]["name"] == "Eva"
    await admin("rename", "troll", "Eva", "--yes")
    assert (await rui.do("replay", room=rui.room))["summary"]["players"][0]["name"] == "Eva"


async def test_equal_ratings_share_a_rank_across_pages(server, connect):
    for number, rating in enumerate([1600, 1500, 1500, 1500, 1400]):
        sql = "INSERT INTO classic_ratings VALUES ($1, 'Ana', $2, 1, 0)"
        await server.store.query(sql, digest(str(number) * 22), rating)
    wire = await connect(server)
    pages = [await wire.do("top", page=page, limit=2, secret="3" * 22) for page in (1, 2, 3)]
    assert [line["rank"] for page in pages for line in page["players"]] == [1, 2, 2, 2, 5]
    assert pages[0]["own"]["rank"] == 2
