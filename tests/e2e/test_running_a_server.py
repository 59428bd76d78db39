"""`velha serve` and `velha admin` as real processes: signals, variables, limits and backups."""

import asyncio
import json
import shutil
import signal
import sqlite3
import ssl
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
import trustme

from tests.support.services import lasting_port
from tests.support.wire import DRAW, PATIENCE, play

FIXTURES = Path(__file__).parents[1] / "fixtures"
SERVE = ("velha", "serve", "--host", "127.0.0.1")
KUBERNETES = "tcp://127.0.0.1:7333"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and ulimit")


async def until_logged(process, text):
    async with asyncio.timeout(PATIENCE):
        while text not in process.err:
            process._more.clear()
            await process._more.wait()


@pytest.mark.parametrize("chosen_by", ["PORT", "VELHA_PORT", "--port"])
async def test_the_port_comes_from_the_flag_then_our_variable_then_the_platforms(
    spawn, run, chosen_by
):
    port = str(lasting_port())
    env = {"VELHA_PORT": KUBERNETES, "PORT": "nonsense", chosen_by: port}
    flag = ("--port", env.pop("--port")) if chosen_by == "--port" else ()
    assert (await (await spawn(*SERVE, *flag, env=env)).ready()).port == int(port)
    if not flag:
        assert (await run("python", FIXTURES.parents[1] / "deploy/healthcheck.py", env=env))[0] == 0


@pytest.mark.parametrize("name", ["PORT", "VELHA_PORT"])
async def test_a_bad_port_names_the_variable_that_holds_it(run, name):
    assert f"Error: {name} is 'abc'" in (await run(*SERVE, env={name: "abc"})).err


async def test_sighup_reloads_the_certificate_and_keeps_the_old_one_if_the_new_is_bad(
    spawn, connect, tmp_path
):
    pem = tmp_path / "server.pem"

    def renew():
        authority, trust = trustme.CA(), ssl.create_default_context()
        authority.configure_trust(trust)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
        return trust

    trust = renew()
    server = await (await spawn(*SERVE, "--port", 0, "--tls-cert", pem)).ready()
    old = await connect(server, ssl=trust)
    pem.write_text("half a file")
    server.child.send_signal(signal.SIGHUP)
    await until_logged(server, "The last certificate stays")
    await connect(server, ssl=trust)

    trust = renew()
    server.child.send_signal(signal.SIGHUP)
    await until_logged(server, "reloaded the TLS certificate")
    await connect(server, ssl=trust)
    await old.do("ping")


async def test_as_many_are_admitted_as_descriptors_allow_and_sighup_ends_nothing(spawn, connect):
    few_files = ("sh", "-c", 'ulimit -n 256 && exec "$@"', "sh")
    server = await (await spawn(*SERVE, "--port", 0, prefix=few_files)).ready()
    server.child.send_signal(signal.SIGHUP)
    await until_logged(server, "SIGTERM stops the server")

    answers = []
    for _ in range(400):
        answers.append(await (await connect(server, open_timeout=PATIENCE)).refusal("create"))
    assert Counter(answers) == {None: 128, "server_full": 272}
    await until_logged(server, "the limit `connections` was hit")


async def test_a_limit_is_set_by_a_variable_and_a_bad_one_is_refused(spawn, run, connect):
    refused = await run(*SERVE, "--port", 0, "--limit", "room=5")
    assert (refused.status, "all-rooms" in refused.err) == (2, True)
    env = {"VELHA_LIMIT": "chat=off, rooms=1/0.001"}
    server = await (await spawn(*SERVE, "--port", 0, env=env)).ready()
    answers = [await (await connect(server)).refusal("create") for _ in range(2)]
    assert answers == [None, "rate_limited"]


async def test_a_backup_finishes_under_play_and_a_server_starts_from_it(
    server, start_server, pair, connect, run, tmp_path
):
    await server.node.store.query("INSERT INTO damaged_rooms VALUES ('A', zeroblob(20000000))")
    ana, rui = await pair(server)
    await play(ana, rui, DRAW[:2])
    (tmp_path / "restored").mkdir()
    copy = tmp_path / "restored" / "velha.db"
    backup = asyncio.create_task(run("velha", "admin", "backup", copy, "--data", tmp_path / "data"))
    while not backup.done():
        await server.node.beat()  # Each is a commit.
    assert (backup.result().status, copy.stat().st_mode & 0o077) == (0, 0)
    assert list(copy.parent.iterdir()) == [copy]

    again = await connect(await start_server(data=copy.parent))
    await again.do("resume", room=ana.room, token=ana.token)
    assert again.state["ply"] == 2


async def test_a_careless_host_loses_nothing(run, start_server, home, tmp_path):
    nowhere = await run("velha", "admin", "status")
    assert (nowhere.status, "--data" in nowhere.err, home.exists()) == (1, True, False)

    shutil.copytree(FIXTURES / "format-1", home)
    live, other = home / "server" / "velha.db", tmp_path / "other.db"
    other.write_text("precious")
    for words, advice in (
        (("backup", live, "--yes"), "the server's own"),
        (("backup", f"{live}-wal", "--yes"), "the server's own"),
        (("backup", other), "--yes"),
        (("backup", "-"), "Name a file"),
        (("backup", tmp_path / "no" / "such"), "No backup was written"),
        (("backup", other, "--store", "postgresql://127.0.0.1:1/x"), "pg_dump"),
    ):
        ending = await run("velha", "admin", *words)
        assert (ending.status, advice in ending.err) == (1, True), ending
    assert other.read_text() == "precious"

    assert (await run("velha", "admin", "backup", other, "--yes")).status == 0
    for path in (live, other):  # So a backup taken before an upgrade suits the old release.
        with closing(sqlite3.connect(path)) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (1,)
    await start_server(data=live.parent)
    players = json.loads((await run("velha", "admin", "players", "--json")).out)
    assert [player["name"] for player in players][:2] == ["Ana", "Rui"]
