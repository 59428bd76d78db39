"""The commands that look things up, and what bad usage gets."""

import json
import re
import subprocess
import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from click import UsageError

from tests.support.processes import free_port
from velha_client.cli.root import velha
from velha_server.admin import commands


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("join K7M2QX", "needs --server"),
        ("join K0M2QX --server box", "not a room code"),
        ("join http://box/", "not an invite"),
        ("new --server ftp://box", "not a server address"),
        ("rooms", "--server"),
        ("local --size 10", "3<=x<=9"),
        ("local --size 4 --line 5", "--line must be from 3 to the board's --size, 4"),
        ("local --size 4 --bot perfect", "size 3 only"),
        ("local --bot tough", "not a file, nor a level: 1 to 8, easy, medium"),
        ("local --mark O", "only against a --bot"),
        ("bot easy", "an invite, or --server"),
        ("arena easy", "two bots"),
        ("arena easy nowhere/*.py", "not a file"),
        (f"arena easy {Path(__file__).parents[2] / 'docs'}", "has no Python file"),
        ("arena easy PERFECT --size 4", "size 3 only"),
        ("arena easy easy --line 4", "--line must be"),
        ("arena easy easy --clock nan", "number of seconds"),
        ("arena easy easy --json --csv", "not both"),
        ("local --name \x07", "control"),
        ("local --lang fr", "en or pt"),
        ("serve --trusted-proxy box", "IPv4 or IPv6"),
        ("serve --allow-origin box", "scheme"),
        (f"serve --tls-key {__file__}", "needs --tls-cert"),
    ],
)
def test_bad_usage_names_its_cause(line, cause):
    with pytest.raises(UsageError) as caught:
        velha(line.split(), standalone_mode=False)
    assert cause in caught.value.format_message()


async def test_exit_statuses(server, run):
    assert (await run("velha", "dance")).status == 2
    ending = await run("velha", "join", "222222", "--server", server.url)
    assert (ending.status, ending.out) == (1, "")
    assert "no such room" in ending.err


@pytest.mark.parametrize("line", ["host --public-url ftp://box", "rooms --server ftp://box"])
async def test_a_bad_address_is_explained_in_the_players_language(run, line):
    ending = await run("velha", *line.split(), "--lang", "pt")
    assert (ending.status, "'ftp://box' não é" in ending.err) == (2, True)


async def test_the_servers_commands_are_listed_and_suggested(run):
    listed = re.findall(r"^  ([a-z-]+)  ", (await run("velha", "--help")).out, re.MULTILINE)
    assert {"admin", "copy-store", "host", "serve"} <= set(listed)
    assert "'serve'" in (await run("velha", "serv")).err


def test_a_player_loads_none_of_the_server():
    code = "import sys, velha_client.cli, velha_client.screen; print(*sys.modules)"
    assert "velha_server" not in subprocess.check_output([sys.executable, "-c", code], text=True)


async def test_quick_match_then_ratings_history_and_replay(server, spawn, run, tmp_path):
    on_server = ("--server", server.url)
    ana = await spawn("velha", "quick", "--name", "Ana", *on_server)
    await ana.expect("Waiting for an opponent")
    ana.type("00\n01\n02\n")
    elsewhere = {"VELHA_HOME": str(tmp_path / "rui")}
    rui = await run("velha", "quick", "--name", "李雷", *on_server, stdin="10\n11\n", env=elsewhere)
    assert "30 s a move, rated" in rui.out
    assert (await ana.ending("")).status == 0

    assert (await run("velha", "top", *on_server)).out == (
        "#  Player  Rating  Games\n1  Ana     1516    1      you\n2  李雷    1484    1\n"
    )
    here = await run("velha", "history")
    assert re.search(r"Ana  李雷  won \(\+16\)", here.out)
    (game,) = json.loads((await run("velha", "history", "--json", *on_server)).out)["games"]
    there = await run("velha", "replay", game["room"], *on_server)
    assert "That turned a draw into a loss; 1 1 was better." in there.out
    await server.stop()
    assert await run("velha", "replay") == there
    assert (await run("velha", "replay", 2)).status == 1


async def test_rooms_are_paged(server, spawn, run):
    for options in (["--clock", 20], ["--bot", "easy", "--size", 5]):
        owner = await spawn("velha", "new", "--public", "--server", server.url, *options)
        await owner.expect("Waiting for an opponent|Your turn")
    first = (await run("velha", "rooms", "--server", server.url, "--limit", 1)).out
    assert re.search(r"playing  Player 1, Easy bot  5x5, 4 in a row  0\n.*--page 2", first)
    second = await run("velha", "rooms", "--server", server.url, "--limit=1", "--page=2", "--json")
    assert json.loads(second.out)["rooms"][0]["rules"]["clock"] == 20


async def test_a_local_game_against_the_computer(run):
    every_cell = "".join(f"{row} {col}\n" for row in range(3) for col in range(3))
    ending = await run("velha", "--name", "Ana", "local", "--bot", "Perfect", stdin=every_cell)
    assert ending.status == 0
    assert "Score: Ana (X) 0, Perfect bot (O) 1." in ending.out


async def test_the_doctor_names_the_step_that_fails(server, run):
    async def findings(address):
        ending = await run("velha", "doctor", address)
        return ending.status, " ".join(
            ":".join(line.split()[:2]) for line in ending.out.splitlines()
        )

    healthy = "name:ok tcp:ok proxy:ok tls:ok upgrade:ok version:ok ping:ok"
    assert await findings(server.url) == (0, healthy)
    assert await findings(f"127.0.0.1:{free_port()}") == (1, "name:ok tcp:FAILED")
    assert await findings(server.url + "x") == (1, "name:ok tcp:ok proxy:ok tls:ok upgrade:FAILED")
    assert await findings(f"wss{server.url[2:]}") == (1, "name:ok tcp:ok proxy:ok tls:FAILED")


async def test_a_player_has_a_server_erase_them(server, run):
    where = ("--server", server.url)
    await run("velha", "new", *where, "--bot", "easy", stdin="resign\n")
    assert (await run("velha", "erase", *where, stdin="no\n")).status == 1
    assert "lost" in (await run("velha", "history", *where)).out
    assert (await run("velha", "erase", *where, stdin="yes\n")).status == 0
    assert (await run("velha", "history", *where)).out == "No finished games.\n"
    again = await run("velha", "erase", *where, "--yes")
    assert (again.status, "no game or rating of yours" in again.err) == (1, True)


async def test_a_player_is_told_that_the_host_closed_the_room(server, spawn, run, tmp_path):
    ana = await spawn("velha", "new", "--server", server.url)
    code = (await ana.expect(r"/r/(\w+)"))[1]
    await run("velha", "admin", "close", code, "--yes", "--data", tmp_path / "data")
    await ana.expect("host has closed this room")


async def test_a_seat_that_was_taken_away_meanwhile_says_why(server, spawn, run, tmp_path):
    ana = await spawn("velha", "new", "--server", server.url)
    code = (await ana.expect(r"/r/(\w+)"))[1]
    await ana.kill()
    await run("velha", "admin", "close", code, "--yes", "--data", tmp_path / "data")
    ending = await run("velha", "resume", "--lang", "pt")
    assert ending.err == "velha: O administrador do servidor fechou esta sala.\n"
    assert "no unfinished game" in (await run("velha", "resume")).err


async def test_a_bans_end_is_in_the_players_language_and_time_zone(server, spawn):
    far_east = {"TZ": "NPT-5:45", "VELHA_LANG": "pt"}
    ana = await spawn("velha", "new", "--server", server.url, env=far_east)
    await ana.expect("/r/")
    ban = await commands.ban(server.node.store, "127.0.0.1/32", "127.0.0.1/32", 3600, False)
    end = datetime.fromtimestamp(ban.until, timezone(timedelta(hours=5, minutes=45)))
    assert (await ana.ending()).err.endswith(f"baniu você deste servidor até {end:%F %H:%M}.\n")


async def test_admin_refuses_an_empty_database(run, tmp_path):
    (tmp_path / "velha.db").touch()
    ending = await run("velha", "admin", "status", "--data", tmp_path)
    assert (ending.status, (tmp_path / "velha.db").read_bytes()) == (1, b"")
