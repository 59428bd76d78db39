"""A server takes every revision up to its own, and our client takes no older server."""

import re
from pathlib import Path

import pytest

from tests.support.older_server import TOO_OLD, downgrade
from velha_client import ConnectError, Session
from velha_protocol.limits import SUBPROTOCOL, SUBPROTOCOLS


@pytest.mark.parametrize(
    ("offered", "chosen"),
    [
        (None, None),
        (["velha.v1"], "velha.v1"),
        (["velha.v1", "velha.v2", "velha.v999"], "velha.v2"),
    ],
)
async def test_a_program_plays_with_the_newest_revision_that_both_know(
    server, connect, offered, chosen
):
    ana = await connect(server, subprotocols=offered)
    assert ana.socket.subprotocol == chosen
    await ana.do("create", bot="easy")
    await ana.do("move", row=1, col=1)


def test_the_manual_says_what_each_revision_means():
    page = (Path(__file__).parents[2] / "docs/protocol.md").read_text(encoding="utf-8")
    assert tuple(re.findall(r"^\| `(velha\.v\d+)` \|", page, re.M)) == SUBPROTOCOLS


async def test_a_session_refuses_an_older_server(server, monkeypatch):
    downgrade(monkeypatch)
    with pytest.raises(ConnectError) as caught:
        await Session(server.url).__aenter__()
    assert (caught.value.step, str(caught.value)) == ("version", TOO_OLD)


async def test_doctor_names_the_revision_or_fails_at_that_step(server, run, monkeypatch):
    assert f"version  ok      {SUBPROTOCOL}\n" in (await run("velha", "doctor", server.url)).out
    downgrade(monkeypatch)
    ending = await run("velha", "doctor", server.url)
    assert ending.out.endswith("upgrade  ok      websocket accepted\nversion  FAILED\n")
    assert (ending.status, TOO_OLD in ending.err) == (1, True)


async def test_a_game_stops_at_a_downgraded_server_and_keeps_its_seat(
    server, start_server, connect, spawn, run, monkeypatch
):
    ana = await connect(server)
    await ana.do("create")
    rui = await spawn("velha", "join", ana.room, "--server", server.url)
    await rui.expect("Game 1")
    await server.stop()
    with monkeypatch.context() as for_a_while:
        downgrade(for_a_while)
        await start_server(port=server.port)
        for ending in (await rui.ending(), await run("velha", "resume")):
            assert (ending.status, TOO_OLD in ending.err) == (1, True)
    await (await spawn("velha", "resume")).expect("Game 1")


async def test_again_does_not_wait_for_an_older_server(server, connect, spawn, run, monkeypatch):
    ana = await connect(server)
    await ana.do("create")
    rui = await spawn("velha", "join", ana.room, "--server", server.url)
    await rui.expect("Game 1")
    await ana.do("resign")
    await rui.expect("resigned")
    await rui.kill()
    downgrade(monkeypatch)
    ending = await run("velha", "again")
    assert (ending.status, TOO_OLD in ending.err) == (1, True)
