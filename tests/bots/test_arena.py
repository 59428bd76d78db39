"""`velha arena`, as a teacher runs it."""

import asyncio
import csv
import json
import re
import signal
import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support.wire import PATIENCE
from velha_client.bots import arena, process
from velha_client.bots.arena import Arena, schedule, unique_names
from velha_game.values import make_rules

PAGE = (Path(__file__).parents[2] / "docs" / "bots.md").read_text()


async def played(tournament, games):
    found = []
    await tournament.play(games, found.append)
    return sorted(found, key=lambda game: game.number)


def test_each_pair_meets_with_marks_alternating():
    games = Counter(schedule("abcde", 4))
    assert (len(games), set(games.values())) == (20, {2})


def test_bots_with_one_name_are_told_apart():
    files = map(Path, ["ana/bot.py", "rui/bot.py", "ana/easy.py", "ana/x.py", "ana/x.py"])
    names = unique_names([*files, "easy"])
    assert names == ["ana/bot", "rui/bot", "ana/easy", "x", "x (2)", "easy"]


async def test_the_minimax_in_the_docs_never_loses_to_perfect(write, run):
    source = re.search(r"```python\n(from functools.+?)```", PAGE, re.S)[1]
    assert len([line for line in source.splitlines() if line]) <= 10
    options = ("--games", 100, "--clock", 60, "--seed", 1, "--json")
    ending = await run("velha", "arena", write("minimax.py", source), "perfect", *options)
    assert [bot["draws"] for bot in json.loads(ending.out)["standings"]] == [100, 100]


async def test_a_broken_bot_costs_only_its_own_games(write, run):
    files = [
        write("good.py"),
        write("syntax.py", "def choose(:"),
        write("empty.py", ""),
        write("exits.py", "import os\ndef choose(game): os._exit(1)"),
    ]
    report = json.loads((await run("velha", "arena", *files, "--clock", 60, "--json")).out)
    rows = [tuple(bot.values()) for bot in report["standings"]]
    assert rows == [
        (1, "good", 6, 0, 0, 6),
        (2, "exits", 4, 0, 2, 4),
        (3, "empty", 0, 0, 6, 0),
        (3, "syntax", 0, 0, 6, 0),
    ]
    (game,) = (g for g in report["games"] if (g["x"], g["o"]) == ("good", "exits"))
    assert (game["moves"], game["winner"], game["reason"]) == ([[0, 0]], "X", "forfeit")
    assert game["failures"] == {"exits": "exits.py: its process ended, with status 1."}


async def test_a_bot_that_ran_out_of_time_plays_its_next_game(write):
    loop = write("loop.py", "def choose(game):\n    while True: pass")
    games = await played(Arena([loop, loop], make_rules(), 0.05, 1), 2)
    assert [(game.result.reason, *game.failures) for game in games] == [
        ("timeout", "loop"),
        ("timeout", "loop (2)"),
    ]


async def test_the_seed_alone_decides_the_tournament(write, monkeypatch):
    source = (
        "import random\ncount = random.randrange(99)\n"
        "def choose(game):\n    global count\n    count += random.randrange(9) + hash('x')\n"
        "    return game.legal_moves[count % len(game.legal_moves)]"
    )
    bots = [write("a.py", source), write("b.py", source), "easy", "medium"]

    async def moves(seed, cores):
        monkeypatch.setattr(arena, "CORES", cores)
        monkeypatch.setenv("PYTHONHASHSEED", str(cores))
        return [game.moves for game in await played(Arena(bots, make_rules(4, 3), 60, seed), 4)]

    assert await moves(1, cores=1) == await moves(1, cores=4) != await moves(2, cores=4)


async def test_a_lost_game_can_be_replayed(write, run):
    assert "no such game" in (await run("velha", "replay", "arena")).err
    ending = await run("velha", "arena", write("mine.py"), "perfect", "--seed", 1, "--clock", 60)
    assert "Games: 2; seed: 1" in ending.err
    lost = re.search(r"\n2  mine +0 +0 +2 +0 +(\d) \d\n", ending.out)[1]
    assert re.search(r"\n1  perfect  -  2\n2  mine     0  -\n", ending.out)
    replay = await run("velha", "replay", "arena", "--game", lost)
    assert re.search(r"^Game 1: mine \(X\).*was better.*perfect \(O\) wins", replay.out, re.S)
    assert (await run("velha", "replay", "arena", lost)).out == replay.out
    assert (await run("velha", "replay", "arena", "--game", 3)).status == 1
    assert "No finished games" in (await run("velha", "history")).out


async def test_the_csv_has_no_formulas(write, run):
    files = [write("=1+1.py", "raise Exception('a;@b')"), write("João.py")]
    out = (await run("velha", "arena", *files, "--csv")).out
    assert list(csv.reader(out.splitlines())) == [
        "\ufeffrank,name,wins,draws,losses,points,failure,vs João,vs =1+1".split(","),  # noqa: SIM905
        ["1", "João", "2", "0", "0", "2", "", "", "2"],
        ["2", "'=1+1", "0", "0", "2", "0", "'=1+1.py, line 1: Exception: a;'@b", "0", ""],
    ]


@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
async def test_stopping_leaves_no_process(write, spawn, stop, status):
    connections = asyncio.Queue()
    listener = await asyncio.start_server(lambda *ends: connections.put_nowait(ends), "127.0.0.1")
    async with listener:
        # The bot and its child each hold a connection for as long as they live.
        hold = (
            f"import socket; socket.create_connection({listener.sockets[0].getsockname()}).recv(1)"
        )
        child = f"subprocess.Popen([sys.executable, '-c', {hold!r}])"
        source = f"import subprocess, sys\ndef choose(game):\n    {child}\n    {hold}"
        options = ["--clock", 600, "--games", 1000]  # Each game waits on the one before it.
        velha = await spawn("velha", "arena", write("bot.py", source), "easy", *options)
        held = [await connections.get() for _ in range(2)]
        velha.child.send_signal(getattr(signal, stop))
        assert (await velha.ending()).status == status
        for reader, writer in held:
            assert await reader.read() == b""
            writer.close()


@pytest.fixture
async def gate(stack):
    """`line` makes a bot wait until the test closes the connection that `arrivals` gives it."""
    arrivals = asyncio.Queue()
    listener = await asyncio.start_server(
        lambda _, writer: arrivals.put_nowait(writer), "127.0.0.1"
    )
    await stack.enter_async_context(listener)
    address = listener.sockets[0].getsockname()
    return f"__import__('socket').create_connection({address}).recv(1)", arrivals


async def test_ctrl_c_shows_and_keeps_what_was_played(write, spawn, run, gate):
    wait, arrivals = gate
    source = (
        "games = 0\ndef choose(game):\n    global games\n    games += len(game.legal_moves) > 7\n"
        f"    if games == 3: {wait}\n    return game.legal_moves[0]"
    )
    options = ["--clock", 600, "--games", 10_000, "--json"]
    velha = await spawn("velha", "arena", write("bot.py", source), "easy", *options)
    held = await arrivals.get()
    velha.child.send_signal(signal.SIGINT)
    ending = await velha.ending()
    held.close()
    assert (ending.status, "Stopped after 2 of 10000 games." in ending.err) == (130, True)
    assert [game["number"] for game in json.loads(ending.out)["games"]] == [1, 2]
    assert "Game 2: " in (await run("velha", "replay", "arena", "--game", 2)).out


BUSY_BOT = """
import os, subprocess, sys, threading
def spin():
    while True: pass
threading.Thread(target=spin, daemon=True).start()
child = subprocess.Popen([sys.executable, "-c", "while True: pass"])
with open("pids", "w") as file: print(os.getpid(), child.pid, file=file)
def choose(game): return game.legal_moves[0]
"""


async def until_threads_are(states):
    """Wait until each thread of the busy bot and of its child is gone, or in one of the states."""

    def state(thread):
        with suppress(FileNotFoundError, ProcessLookupError):
            return thread.read_text().rpartition(") ")[2][0]

    def threads():
        pids = Path("pids").read_text().split()
        return [thread for pid in pids for thread in Path("/proc", pid).glob("task/*/stat")]

    async with asyncio.timeout(PATIENCE):
        while not set(map(state, threads())) <= {*states, None}:  # noqa: ASYNC110 (it has no event)
            await asyncio.sleep(0.01)
    return len(threads())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
async def test_nothing_of_a_bots_runs_in_its_opponents_time_or_outlives_velha(
    write, spawn, gate, stop
):
    wait, arrivals = gate
    waiter = write("waiter.py", f"def choose(game):\n    {wait}\n    return game.legal_moves[0]")
    velha = await spawn("velha", "arena", write("busy.py", BUSY_BOT), waiter, "--clock", 600)
    (await arrivals.get()).close()
    with closing(await arrivals.get()):  # The busy bot has been woken for a move in between.
        assert await until_threads_are("T") == 4
        velha.child.send_signal(getattr(signal, stop))
        await velha.ending()
        await until_threads_are("Z")


async def test_time_spent_suspended_is_not_the_bots(monkeypatch):
    async def sleep(seconds):
        slept.append(seconds)

    slept = []
    monkeypatch.setattr(process.asyncio, "sleep", sleep)
    await process.running_for(5)
    assert (max(slept), sum(slept)) == pytest.approx((0.1, 5))


@pytest.mark.parametrize(("limit", "status"), [("-Sn", 0), ("-n", 1)])
async def test_too_few_files_cost_no_bot_a_game(write, run, limit, status):
    for number in range(12):
        write(f"class/bot{number}.py")
    shell = ("sh", "-c", f'ulimit {limit} 32; exec "$@"', "sh")
    ending = await run("velha", "arena", "class", "--games", 1, prefix=shell)
    assert (ending.status, "Forfeits" in ending.out) == (status, False)
    assert ("no fault of the bot's" in ending.err) == bool(status)


async def test_a_folder_gives_its_bots_and_not_their_helpers(write, run):
    write("class/ana.py")
    write("class/rui/bot.py", "from tactics import *\nchoose = first")
    write("class/rui/tactics.py", "def first(game): return game.legal_moves[0]")
    ending = await run("velha", "arena", "class", "--json")
    assert sorted(bot["name"] for bot in json.loads(ending.out)["standings"]) == ["ana", "bot"]
    assert "tactics.py has no choose(game)" in ending.err and "forfeit" not in ending.out
