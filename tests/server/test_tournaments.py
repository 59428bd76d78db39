"""A tournament's rules, over the bare protocol."""

import asyncio
import csv
import json
from hashlib import sha256

import pytest
from msgspec.structs import replace

from tests.support.tournaments import Hall, tick
from tests.support.wire import DRAW, X_WINS, play
from velha_net.serving.ratelimit import Rate
from velha_protocol.proofs import digest
from velha_server.hub.quotas import Quotas
from velha_server.store import tournaments
from velha_server.tournaments import entering, report


@pytest.fixture
def hall(server, connect):
    return Hall(server, connect)


async def test_players_are_warned_seated_scored_and_paired_with_someone_new(hall):
    ana, rui, eva, ivo = await hall.open("Ana", "Rui", "Eva", "Ivo")
    await hall.organiser.do("start")
    (warning,) = (await ana.until_table(lambda table: table.get("games")))["games"]
    assert (warning["opponent"], warning["mark"], warning["status"]) == ("Rui", "X", "starting")
    assert ana.state is None
    await hall.begin_games(ana, rui, eva, ivo)
    assert (ana.state["tournament"], ana.state["room"]) == (hall.code, warning["room"])

    await play(ana, rui, X_WINS)
    assert await hall.column("playing") == {"Ana": False, "Rui": False, "Eva": True, "Ivo": True}
    await play(eva, ivo, DRAW)
    assert await hall.column("points") == {"Ana": 1, "Eva": 0.5, "Ivo": 0.5, "Rui": 0}
    assert await hall.column("rank") == {"Ana": 1, "Eva": 2, "Ivo": 2, "Rui": 4}
    await hall.begin_games(ana, rui, eva, ivo)
    assert {player["name"] for player in ana.state["players"]} == {"Ana", "Eva"}
    assert (await ana.do("top"))["players"] == []


async def test_a_tie_goes_by_the_points_of_those_who_were_beaten(hall):
    ana, rui, eva, ivo = players = await hall.open("Ana", "Rui", "Eva", "Ivo")
    await hall.start(*players)
    await rui.do("resign")
    await ivo.do("resign")
    await ana.do("rest")
    await eva.do("rest")
    await hall.begin_games(rui, ivo)
    await rui.do("resign")
    assert await hall.column("points") == {"Eva": 1, "Ana": 1, "Ivo": 1, "Rui": 0}
    assert await hall.column("rank") == {"Eva": 1, "Ana": 2, "Ivo": 2, "Rui": 4}


async def test_no_first_move_in_20_seconds_loses_and_is_a_break(hall):
    ana, rui = await hall.open("Ana", "Rui")
    await hall.start(ana, rui)
    await hall.wait(15)
    await ana.do("move", row=0, col=0)
    assert 19_000 < ana.state["remaining_ms"] <= 20_000
    assert [player["time_ms"] for player in ana.state["players"]] == [120_000] * 2
    await hall.wait(20)
    assert (await ana.until(status="over"))["result"]["reason"] == "timeout"
    await hall.wait(200)
    assert await hall.column("resting") == {"Ana": False, "Rui": True}
    assert await hall.column("playing") == {"Ana": False, "Rui": False}

    await rui.do("ready")
    await hall.begin_games(ana, rui)
    await play(rui, ana, X_WINS[:2])  # X goes to the one who has had it less.
    assert 119_000 < rui.state["remaining_ms"] <= 120_000


async def test_a_game_has_no_rematch_no_help_and_no_early_draw(hall):
    ana, rui = await hall.open("Ana", "Rui", size=6, line=6)
    await hall.start(ana, rui)
    assert ana.state["players"][0]["can"] == ["resign", "chat", "leave"]
    assert (await ana.ask("draw"))["reason"] == "too_early"
    await play(ana, rui, [(row, col) for col in range(5) for row in (0, 1)])
    await ana.do("draw")
    await rui.do("draw")
    assert (await ana.ask("rematch"))["reason"] == "in_tournament"
    assert await hall.column("points") == {"Ana": 0.5, "Rui": 0.5}


@pytest.mark.parametrize("way", ["rest", "close"])
async def test_someone_who_goes_during_the_warning_loses_nothing(hall, way):
    ana, rui, eva = await hall.open("Ana", "Rui", "Eva")
    await hall.organiser.do("start")
    await rui.until_table(lambda table: table.get("games"))
    await (rui.close() if way == "close" else rui.do("rest"))
    await ana.until_table(lambda table: any(game["opponent"] == "Eva" for game in table["games"]))
    await hall.begin_games(ana, eva)
    assert await hall.column("losses") == {"Ana": 0, "Rui": 0, "Eva": 0}


async def test_at_the_bell_no_game_starts_and_the_last_ones_are_drawn(hall):
    ana, rui, eva, ivo = players = await hall.open("Ana", "Rui", "Eva", "Ivo", minutes=1, time=600)
    await hall.start(*players)
    await play(ana, rui, X_WINS[:2])
    await play(eva, ivo, X_WINS[:2])
    await hall.organiser.do("length", minutes=2)
    await hall.wait(60)
    assert (await hall.table())["status"] == "playing"
    await hall.wait(60)
    assert (await hall.table())["status"] == "finishing"
    assert await hall.refusal(name="Bia") == "tournament_over"
    await play(ana, rui, X_WINS[2:])
    await hall.wait(110)
    assert await hall.column("playing") == {"Ana": False, "Rui": False, "Eva": True, "Ivo": True}
    await hall.wait(10)
    assert (await eva.until(status="over"))["result"]["reason"] == "bell"
    last = await rui.until_table(lambda table: table["status"] == "over")
    assert [line["points"] for line in last["players"]] == [1, 0.5, 0.5, 0]
    assert [(game["opponent"], game["status"]) for game in last["games"]] == [("Ana", "lost")]


async def test_names_are_unique_and_whoever_comes_back_is_the_same_player(hall):
    joao, rui = await hall.open("João", "Rui")
    for twin in ["JOAO", " joão ", "João [bot]", "Jo\u200bão"]:
        assert await hall.refusal(name=twin) == "name_taken"
    await hall.start(joao, rui)
    await joao.do("move", row=0, col=0)

    by_secret = await hall.enter("João")
    assert (await joao.close_code(), by_secret.state["ply"]) == (4001, 1)
    by_token = await hall.enter(None, secret=None, token=by_secret.entered["token"])
    assert (await by_secret.close_code(), by_token.joined["seat"]) == (4001, 0)
    assert await hall.refusal(token=joao.entered["token"]) == "bad_token"
    assert (
        await hall.refusal(token=by_token.entered["token"], session="a", rejoin=True) == "replaced"
    )
    await play(rui, by_token, X_WINS[1:])
    assert await hall.column("points") == {"João": 1, "Rui": 0}


async def test_only_the_organiser_gives_orders_and_a_removal_keeps_the_others_points(hall, connect):
    ana, rui, eva = await hall.open("Ana", "Rui", "Eva")
    watcher = await connect(hall.server)
    seen = await watcher.do("follow", tournament=hall.code, token=ana.entered["token"])
    assert (seen["role"], seen["token"], seen["name"]) == ("watcher", None, "Ana")
    orders = {"start": {}, "end": {}, "remove": {"player": 0}, "length": {"minutes": 1}}
    for wire in (ana, watcher):
        for kind, fields in {**orders, "rename": {"player": 0, "name": "x"}}.items():
            assert (await wire.ask(kind, **fields))["reason"] == "organiser_only"
    assert (await hall.organiser.ask("remove", player=-1))["reason"] == "no_such_player"
    assert await hall.organiser.refusal("rename", player=0, name="rui") == "name_taken"

    await hall.start(ana, rui)
    await hall.organiser.do("rename", player=1, name="Rui S.")
    await ana.until(lambda state: state["players"][1]["name"] == "Rui S.")
    await hall.organiser.do("remove", player=1)
    assert (await rui.next("error"))["reason"] == "organiser"
    assert (await ana.until(status="over"))["result"]["winner"] == "X"
    assert await hall.column("points") == {"Ana": 1, "Eva": 0}
    assert await hall.refusal(token=rui.entered["token"]) == "organiser"
    assert hall.token not in json.dumps([ana.heard, eva.heard, watcher.heard])


async def test_it_takes_200_and_sends_a_player_no_more_than_they_see(hall):
    players = await hall.open(*(f"P{number}" for number in range(200)))
    assert await hall.refusal(name="One more") == "tournament_full"
    assert (players[-1].table["count"], len(players[-1].table["players"])) == (200, 30)
    await hall.start(*players)
    assert len({player.room for player in players}) == 100
    assert (len(players[-1].table["players"]), players[-1].table["you"]["name"]) == (10, "P199")
    assert len((await hall.table())["players"]) == 200

    await players[0].do("ping")
    heard = len(players[0].heard)
    await players[2].do("resign")
    await hall.wait(5)
    await players[0].do("ping")
    assert [message["type"] for message in players[0].heard[heard:]] == ["ok"]


async def test_a_restart_stops_the_clock_and_a_game_that_is_called_off_frees_its_player(
    hall, start_server, connect
):
    ana, rui, eva = await hall.open("Ana", "Rui", "Eva")
    await hall.start(ana, rui)
    await play(ana, rui, X_WINS[:3])
    before = (await hall.table())["remaining_ms"]
    await hall.server.stop()
    hall.server = await start_server()
    hall.organiser = await connect(hall.server)
    await hall.organiser.do("follow", tournament=hall.code, token=hall.token, full=True)
    assert abs((await hall.table())["remaining_ms"] - before) < 20_000
    assert await hall.column("online") == {"Ana": False, "Rui": False, "Eva": False}

    ana, eva = await hall.enter("Ana"), await hall.enter("Eva")
    assert (ana.state["ply"], ana.state["paused"]) == (3, "server_stopped")
    await hall.wait(60)
    assert (await ana.until(status="over"))["result"]["reason"] == "called_off"
    await hall.begin_games(ana, eva)
    assert await hall.column("points") == {"Ana": 0, "Rui": 0, "Eva": 0}


async def test_the_results_are_a_safe_sheet_or_json_in_pages(hall, monkeypatch):
    monkeypatch.setattr(report, "PAGE", 1)
    ana, rui = await hall.open("=1+1", 'Rui, "o Zé"')
    await hall.start(ana, rui)
    await play(ana, rui, X_WINS)
    await hall.begin_games(ana, rui)
    asked = {"tournament": hall.code, "format": "csv"}
    assert (await ana.ask("results", **asked))["reason"] == "tournament_not_over"
    await hall.organiser.do("end", at_once=True)
    await ana.until_table(lambda table: table["status"] == "over")

    assert list(csv.reader((await ana.do("results", **asked))["text"].splitlines())) == [
        ["\ufeffrank", "name", "wins", "draws", "losses", "points", "vs =1+1", 'vs Rui, "o Zé"'],
        ["1", "'=1+1", "1", "1", "0", "1.5", "", "1.5"],
        ["2", 'Rui, "o Zé"', "0", "1", "1", "0.5", "0.5", ""],
    ]
    pages = [await ana.do("results", tournament=hall.code, format="json", page=n) for n in (1, 2)]
    assert [page.get("more") for page in pages] == [True, None]
    whole = json.loads("".join(page["text"] for page in pages))
    assert whole["standings"][0]["name"] == "=1+1"
    assert [(game["number"], game["winner"], game["reason"]) for game in whole["games"]] == [
        (1, "X", "line"),
        (2, None, "bell"),
    ]
    assert whole["games"][0]["moves"] == [list(cell) for cell in X_WINS]


async def test_its_code_is_no_rooms_and_opening_one_is_checked_and_limited(start_server, connect):
    server = await start_server(quotas=Quotas(tournaments=Rate("tournaments", 1, 0.001)))
    wire, other = await connect(server), await connect(server)
    for options in [{}, {"clock": 3600}, {"clock": 30, "minutes": 0}]:
        assert await wire.refusal("organise", **options) == "bad_message"
    code = (await wire.do("organise", clock=30, token="t" * 22))["tournament"]
    assert (await wire.ask("start"))["reason"] == "too_few"
    assert (await other.ask("organise", clock=30))["limit"] == "tournaments"
    for kind in ("join", "watch", "peek"):
        assert (await other.ask(kind, room=code))["reason"] == "tournament"
    assert (await other.do("organise", clock=30, token="t" * 22))["tournament"] == code


async def test_whoever_comes_during_the_last_tick_keeps_it_ticking(hall):
    await hall.open()
    live, is_last = hall.server.tournaments.live[hall.code], asyncio.Event()
    await hall.organiser.do("leave")

    async def slow_tick():
        del live.tick
        async with live.turn():
            is_last.set()
            while live.requests < 2:
                await hall.server.node.beat()

    live.tick = slow_tick
    await is_last.wait()
    await hall.enter("Ana")
    assert hall.server.tournaments.live[hall.code] is live


async def test_an_erasure_reaches_a_room_that_opens_just_after_it(hall):
    ana, rui = await hall.open("Anastasia", "Rui")
    await hall.start(ana, rui)
    store, player = hall.server.node.store, digest(sha256(b"Anastasia").hexdigest())
    await tournaments.edit_those_of(store, player, lambda each: entering.erased(each, player))
    await rui.until(status="over")
    texts = str(await store.query("SELECT state FROM rooms UNION SELECT record FROM games"))
    assert ("Anastasia" in texts, player in texts) == (False, False)


async def test_breaks_are_limited(hall):
    (ana,) = await hall.open("Ana")
    answers = [await ana.ask(kind) for _ in range(20) for kind in ("rest", "ready")]
    assert "entries" in [answer.get("limit") for answer in answers]


async def test_a_damaged_tournament_stops_nothing_else(hall, expected_errors, pair):
    expected_errors.append("a tournament's row is damaged")
    (ana,) = await hall.open("Ana")
    await hall.server.node.store.query("UPDATE tournaments SET seq = 99, state = '{'")
    await tick(hall.server)
    assert await ana.close_code() == 1012
    assert await hall.refusal(name="Ana") == "no_such_room"
    await play(*await pair(hall.server), X_WINS)


async def test_a_quick_match_can_avoid_the_last_opponent(server, connect):
    ana, rui, eva = [await connect(server) for _ in range(3)]
    await ana.do("quick", secret="a" * 22)
    last = (await rui.do("quick", secret="r" * 22))["room"]
    await ana.do("leave")
    await rui.do("leave")
    await ana.do("quick", secret="a" * 22, avoid=last)
    assert (await rui.ask("quick", secret="r" * 22, avoid=last))["reason"] == "same_opponent"
    assert (await eva.do("quick", secret="e" * 22, avoid=last))["room"] == ana.room
    await rui.do("quick", secret="r" * 22, avoid=last)
    assert rui.state["status"] == "waiting"


@pytest.mark.parametrize("others", [[], ["Eva"]], ids=["nobody's", "another's"])
async def test_after_a_restore_a_player_does_not_act_under_a_number_that_is_not_theirs(
    hall, monkeypatch, others
):
    await hall.open("Ana")
    store, live = hall.server.node.store, hall.server.tournaments.live[hall.code]
    monkeypatch.setattr(live, "tick", lambda: asyncio.sleep(0))  # The request must come first.
    rui = await hall.enter("Rui")
    before = await tournaments.load(store, hall.code)
    ana, second = before.entrants
    entrants = [replace(second, seat=replace(second.seat, name=n, token=n * 8)) for n in others]
    await tournaments.change(store, hall.code, lambda _: replace(before, entrants=(ana, *entrants)))
    restored = await tournaments.load(store, hall.code)

    assert await rui.refusal("rest") == "not_seated"
    assert await tournaments.load(store, hall.code) == restored
    monkeypatch.undo()
    await tick(hall.server)
    assert await rui.close_code() == 1012
    assert list(await hall.column("points")) == ["Ana", *others]


async def test_after_a_restore_one_version_is_not_taken_for_another(hall):
    await hall.open("Ana")
    store, live = hall.server.node.store, hall.server.tournaments.live[hall.code]
    (backup,) = await store.query("SELECT seq, state FROM tournaments")
    rui = await hall.enter("Rui")
    async with live.turn():  # Another node goes on from the backup before this one has looked.
        await store.query("UPDATE tournaments SET seq = $1, state = $2", *backup)
        await tournaments.change(store, hall.code, lambda each: replace(each, minutes=45))
    await hall.enter("Eva")
    stored = await tournaments.load(store, hall.code)
    assert (stored.minutes, [each.seat.name for each in stored.entrants]) == (45, ["Ana", "Eva"])
    await tick(hall.server)
    assert await rui.close_code() == 1012
