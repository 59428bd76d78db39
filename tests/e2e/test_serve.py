"""`velha serve` as an operator meets it."""

import json
import resource
import shutil
import signal
import socket
from pathlib import Path

import pytest
import trustme

from tests.support.games import check_stored_ultimate
from tests.support.tournaments import check_stored_tournament
from tests.support.wire import X_WINS, fetch, play
from velha_net.serving import sockets

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def serve(spawn):
    async def start(*options, env=None):
        process = await spawn(
            "velha", "serve", "--host", "127.0.0.1", "--port", 0, *options, env=env
        )
        return await process.ready()

    return start


async def test_sigterm_closes_with_1001_and_the_log_keeps_no_secret(serve, pair, run):
    server = await serve(env={"VELHA_LOG_FORMAT": "json"})
    ana, _ = await pair(server)
    await ana.do("chat", text="a private word")
    await ana.ask("a private word")
    second = await run("velha", "serve", "--host", "127.0.0.1", "--port", 0)
    assert (second.status, "Another server is using" in second.err) == (1, True)

    server.child.send_signal(signal.SIGTERM)
    assert await ana.close_code() == 1001
    ending = await server.ending()
    assert ending.status == 0
    messages = [json.loads(line)["message"] for line in ending.err.splitlines()]
    assert messages == ["started as node 1", "stopping"]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to fill a disk")
async def test_a_full_disk_loses_nothing_and_play_goes_on_when_it_clears(serve, pair):
    server = await serve()
    ana, rui = await pair(server)
    usual = resource.prlimit(server.child.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.child.pid, resource.RLIMIT_FSIZE, (1, usual[1]))
    refusal = await ana.ask("move", row=2, col=2)
    assert (refusal["code"], refusal["retry_after"]) == ("unavailable", 1)
    assert (await fetch(server.port, "/healthz"))[0] == 503
    await rui.do("ping")
    assert ana.state["ply"] == rui.state["ply"] == 0

    resource.prlimit(server.child.pid, resource.RLIMIT_FSIZE, usual)
    assert (await play(ana, rui, X_WINS))["board"] == ["XXX", "OO.", "..."]
    assert (await fetch(server.port, "/healthz"))[0] == 200


async def test_tls_with_a_private_authority(serve, run, tmp_path):
    authority, cert, key, ca = trustme.CA(), *(tmp_path / name for name in ("cert", "key", "ca"))
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(cert)
    issued.private_key_pem.write_to_path(key)
    authority.cert_pem.write_to_path(ca)
    mismatched = await run(
        "velha", "serve", "--host=127.0.0.1", "--tls-cert", cert, "--tls-key", ca
    )
    assert (mismatched.status, "--tls-cert" in mismatched.err) == (1, True)

    server = await serve("--tls-cert", cert, "--tls-key", key)
    assert (await run("velha", "new", "--server", server.url, "--bot=easy", "--ca", ca)).status == 1
    assert "Easy bot (O) wins" in (await run("velha", "resume", stdin="resign\n")).out
    drawing = await run("shapes", "q", 3, "--server", server.url, env={"VELHA_CA": str(ca)})
    assert drawing.out == "***\n* *\n***\n"


def test_both_families_share_one_free_port(monkeypatch):
    loopback = [
        (socket.AF_INET6, socket.SOCK_STREAM, 6, "", ("::1", 0, 0, 0)),
        (socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", 0)),
    ]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **options: loopback)
    bound = sockets.bind(None, 0)
    assert len({sock.getsockname()[1] for sock in bound}) == 1
    assert [sockets.dialable_host(sock) for sock in bound] == ["127.0.0.1", "::1"][: len(bound)]
    for sock in bound:
        sock.close()


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("format-*")), ids=lambda path: path.name)
async def test_what_each_release_stored_still_opens(fixture, home, serve, run, connect):
    shutil.copytree(fixture, home)
    assert "Ana  Rui  won (+16)" in (await run("velha", "history")).out
    resumed = await run("velha", "resume", stdin="0 2\n")
    assert "  0 [X][X][X]\n  1  O  O  .\n" in resumed.out

    wire = await connect(server := await serve())
    assert [line["rating"] for line in (await wire.do("top"))["players"]] == [1516, 1484]
    (game,) = (await wire.do("history", secret="ana-" * 6))["games"]
    assert len((await wire.do("replay", room=game["room"]))["steps"]) == 5
    assert (await wire.do("list"))["rooms"] == []  # Its players are away.
    await wire.do("create", token="token-" * 4)  # With a token that has a seat, this returns to it.
    assert [room["room"] for room in (await wire.do("list"))["rooms"]] == [wire.room]
    assert wire.state["rules"] == {"size": 4, "line": 3, "diagonals": "main", "clock": 3600}
    assert wire.state["board"] == ["X...", ".O..", "....", "...."]
    await wire.do("move", row=3, col=3)
    if fixture.name >= "format-3":
        await check_stored_ultimate(await connect(server))
    if fixture.name >= "format-4":
        await check_stored_tournament(await connect(server))
