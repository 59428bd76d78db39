"""Whole games between real processes."""

import json
import re
import signal

import pytest

from tests.support.processes import free_port

INVITE = r"velha join (\S+)\n"
LOOPBACK = ("--host", "127.0.0.1")


@pytest.fixture
def host(spawn):
    async def start(*options, port=0):
        process = await spawn("velha", "host", *LOOPBACK, "--port", port, "--name", "Ana", *options)
        return process, (await process.expect(INVITE))[1]

    return start


async def test_two_processes_finish_a_game_through_the_printed_invite(host, run, home):
    ana, invite = await host()
    ana.type("0 0\n0,1\n(0, 2)\n")
    ana.child.stdin.close()
    rui = await run("velha", "join", invite, "--name", "Rui", stdin="0 0\n3 3\nhm\n10\n1 1\n")

    for ending in (rui, await ana.ending()):
        assert ending.status == 0
        assert "  0 [X][X][X]\n  1  O  O  .\n" in ending.out
        assert "Ana (X) wins with the line from 0 0 to 0 2.\n" in ending.out
        assert "Score: Ana (X) 1, Rui (O) 0." in ending.out
        assert "\x1b" not in ending.out
    assert "That cell is taken; try 0 1." in rui.out
    assert rui.out.count("each from 0 to 2") == 2
    assert list((home / "seats").iterdir()) == []


async def test_a_rematch_swaps_marks_and_keeps_the_score(host, run):
    ana, invite = await host()
    ana.type("00\n01\n02\nrematch\n10\n11\n")
    ana.child.stdin.close()
    rui = await run("velha", "join", invite, "--name", "Rui", stdin="10\n11\nrematch\n00\n01\n02")
    assert "Game 2: Rui (X) against Ana (O)" in rui.out
    assert "Score: Ana (O) 1, Rui (X) 1." in rui.out
    assert (rui.status, (await ana.ending()).status) == (0, 0)


async def test_input_that_runs_out_keeps_the_seat_for_resume(host, run):
    ana, invite = await host()
    ana.type("00\n01\n02\n")
    stopped = await run("velha", "join", invite, stdin="10\n")
    assert stopped.status == 1
    assert "velha resume" in stopped.err
    await ana.expect("is offline; you may claim the game in 60 s")

    resumed = await run("velha", "resume", stdin="11\n")
    assert resumed.status == 0
    assert "Ana (X) wins" in resumed.out
    assert (await run("velha", "resume", invite)).status == 1


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
async def test_resume_restarts_a_hosts_server_and_the_guest_comes_back(
    host, spawn, run, stop, status
):
    ana, invite = await host(port=free_port())
    rui = await spawn("velha", "join", invite)
    ana.type("00\n")
    rui.type("10\n11\n")
    await ana.expect("played 1 0")
    ana.child.send_signal(stop)
    ending = await ana.ending()
    assert ending.status == status
    assert stop == signal.SIGKILL or "velha resume" in ending.err
    await rui.expect(
        "Connection lost" if stop == signal.SIGKILL else "The host has closed the game"
    )
    assert "claim" not in rui.out

    assert "Ana (X) wins" in (await run("velha", "resume", stdin="01\n02\n")).out
    await rui.expect(r"Reconnected\.[\s\S]*Ana \(X\) wins")
    assert (await rui.ending("")).status == 0


async def test_resume_leaves_alone_a_seat_that_another_terminal_has_open(host, run):
    await host()
    ending = await run("velha", "resume")
    assert (ending.status, ending.err) == (1, "velha: That game is open in another terminal.\n")


async def test_two_hosts_and_a_local_game_run_at_once(host, run):
    (_, first), (_, second) = await host(), await host()
    local = await run("velha", "local", "--opponent", "Rui", stdin="00\n10\n01\n11\n22\n12\n")
    assert first != second
    assert "Rui (O) wins" in local.out


async def test_a_local_game_resumes_both_seats(run):
    assert (await run("velha", "local", stdin="00\n10\n01\n")).status == 1
    assert (await run("velha", "resume", "--list")).out.count("/r/") == 1
    assert "Player 1 (X) wins" in (await run("velha", "resume", stdin="11\n02\n")).out


async def test_a_taken_port_gets_advice(server, run):
    ending = await run("velha", "host", *LOOPBACK, "--port", server.port)
    assert ending.status == 1
    assert f"Port {server.port} is taken" in ending.err


async def test_the_invite_uses_the_public_url(host):
    ana, invite = await host("--public-url", "https://games.example.org/velha/")
    await ana.expect("Waiting for an opponent")
    assert re.fullmatch(r"https://games\.example\.org/velha/r/\w{6}", invite)
    assert "only" not in ana.out


async def test_new_and_join_by_a_carelessly_typed_code(server, spawn, run):
    env = {"VELHA_SERVER": f"127.0.0.1:{server.port}"}
    ana = await spawn("velha", "new", "--size", 4, "--line", 3, "--diagonals", "main", env=env)
    code = (await ana.expect(r"/r/(\w+)\n"))[1].lower()
    ana.type("12\n21\n30\n00\n")
    rui = await run("velha", "join", code[:3], code[3:], stdin="01\n02\n03\n", env=env)
    assert "4x4, 3 in a row, main diagonal only" in rui.out
    assert "Player 2 (O) wins with the line from 0 1 to 0 3." in rui.out


async def test_a_watcher_sees_the_game_and_the_chat_unless_muted(server, spawn, pair):
    ana, rui = await pair(server)
    loud = await spawn("velha", "watch", ana.room, "--server", server.url)
    muted = await spawn("velha", "watch", ana.room, "--server", server.url, "--mute")
    await ana.until(watchers=2)
    await ana.do("chat", text="olá [b]")
    await rui.do("resign")
    heard, unheard = await loud.ending(""), await muted.ending("")
    assert "Ana says: olá [b]" in heard.out
    assert "olá" not in unheard.out
    assert "Ana (X) wins: Rui resigned." in unheard.out


async def test_a_replaced_terminal_says_so_and_stays_away(server, spawn, connect, home):
    ana = await spawn("velha", "new", "--server", server.url)
    room = (await ana.expect(r"/r/(\w+)\n"))[1]
    (seat,) = (home / "seats").glob("*.json")
    assert seat.stat().st_mode & 0o077 == 0
    token = re.search(r'"tokens":\["(.+?)"', seat.read_text())[1]
    await (await connect(server)).do("resume", room=room, token=token)
    ending = await ana.ending()
    assert ending.status == 1
    assert "opened somewhere else" in ending.err


HOST = ("velha", "host", "--host", "127.0.0.1", "--port", 0, "--name", "Ana")


async def test_a_host_who_has_won_waits_until_the_guest_has_seen_it(spawn, tmp_path):
    ana = await spawn(*HOST)
    invite = (await ana.expect(r"velha join (http\S+)"))[1]
    rui = await spawn("velha", "join", invite, "--name", "Rui", env={"VELHA_HOME": str(tmp_path)})
    ana.type("0 0\n0 1\n")
    rui.type("1 0\n1 1\n")
    await ana.expect("played 1 1")
    await rui.expect("played 1 1")
    rui.child.send_signal(signal.SIGSTOP)
    await ana.kill()
    ana = await spawn("velha", "resume")
    ana.type("0 2\nquit\n")
    await ana.expect("Rui has not seen the result")
    rui.child.send_signal(signal.SIGCONT)
    assert "Ana (X) wins" in (await rui.ending("")).out
    assert (await ana.ending()).status == 0


async def test_a_host_whose_window_is_closed_says_so(spawn, tmp_path):
    ana = await spawn(*HOST)
    invite = (await ana.expect(r"velha join (http\S+)"))[1]
    rui = await spawn("velha", "join", invite, env={"VELHA_HOME": str(tmp_path)})
    await ana.expect("Your turn")
    ana.child.send_signal(signal.SIGHUP)
    await rui.expect("The host has closed the game")
    assert (await ana.ending()).status == 129


async def test_a_replay_comes_from_the_saved_copy_when_the_server_lacks_it(server, run):
    await run("velha", "local", stdin="00\n10\n01\n11\n02\n")
    (game,) = json.loads((await run("velha", "history", "--json")).out)["games"]
    ending = await run("velha", "replay", f"{server.listener.address}/r/{game['room']}")
    assert (ending.status, "wins with the line" in ending.out) == (0, True)
