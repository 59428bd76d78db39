"""`host`, `resume`, `serve` and `doctor` with a link, as real commands."""

import asyncio
import os
import re
from pathlib import Path

import pytest

from tests.support.older_server import TOO_OLD, downgrade
from tests.support.processes import free_port
from tests.support.wire import PATIENCE

LINK = r"https://127\.0\.0\.1:\d+/r/\w{6}"


@pytest.fixture
def host(spawn, service):
    def start(*arguments, **options):
        where = ("--host", "127.0.0.1", "--port", 0, "--tunnel", service)
        return spawn("velha", "host", *where, "--name", "Ana", *arguments, **options)

    return start


@pytest.fixture
def guest(spawn, tmp_path):
    env = {"VELHA_HOME": str(tmp_path / "guest"), "VELHA_NAME": "Rui"}
    return lambda *arguments: spawn("velha", *arguments, env=env)


@pytest.fixture
async def begun(host, guest):
    """Ana has moved, and Rui, who came by the link, has seen it."""
    ana = await host()
    link = (await ana.expect(LINK))[0]
    rui = await guest("join", link)
    ana.type("00\n")
    await rui.expect("Your turn")
    return ana, rui, link


async def finish(ana, rui):
    endings = await asyncio.gather(ana.ending("01\n02\n"), rui.ending("10\n11\n"))
    assert [(end.status, "[X][X][X]" in end.out) for end in endings] == [(0, True)] * 2


async def test_the_link_says_who_can_read_the_game_and_works_in_a_terminal(begun):
    ana, rui, _ = begun
    assert "It goes through 127.0.0.1, which can read the game." in ana.out
    await finish(ana, rui)


async def test_an_older_server_is_refused_through_its_link(start_linked, service, run, monkeypatch):
    server = await start_linked(service)
    downgrade(monkeypatch)
    ending = await run("velha", "new", "--server", server.link)
    assert (ending.status, ending.err) == (1, f"velha: {TOO_OLD}\n")


async def test_nothing_leaves_the_network_unless_the_host_asks(spawn, service, monkeypatch):
    monkeypatch.setenv("VELHA_DEFAULT_TUNNEL", str(service))
    command = ("velha", "host", "--host", "127.0.0.1", "--port", 0)
    await (await spawn(*command)).expect("/r/")
    assert service.requests == []
    await (await spawn(*command, "--link")).expect(LINK)
    assert len(service.requests) == 1


async def test_a_link_and_a_broker_that_is_down(host):
    ana = await host("--internet")
    await ana.expect(LINK)
    assert "broker" in (await ana.ending("quit\n")).err


async def test_with_no_link_the_host_is_told_why_and_no_seat_is_left(host, service, home):
    await service.stop()
    status, out, err = await (await host()).ending("")
    assert (status, "/r/" in out) == (1, False)
    assert f"The tunnel service {service} is down" in err
    assert list((home / "seats").iterdir()) == []


async def test_no_ssh_outlives_a_killed_host(host):
    ana = await host()
    await ana.expect(LINK)
    await until_exit(ssh_of(ana.child.pid), after=ana.kill())


def ssh_of(parent):
    lists = Path(f"/proc/{parent}/task").glob("*/children")
    [child] = [pid for file in lists for pid in file.read_text().split()]
    assert Path(f"/proc/{child}/comm").read_text() == "ssh\n"
    return int(child)


async def until_exit(pid, after):
    process, has_exited, loop = os.pidfd_open(pid), asyncio.Event(), asyncio.get_running_loop()
    loop.add_reader(process, has_exited.set)
    try:
        await after
        await asyncio.wait_for(has_exited.wait(), PATIENCE)
    finally:
        loop.remove_reader(process)
        os.close(process)


async def test_resume_brings_back_the_same_link(begun, spawn, run):
    ana, rui, link = begun
    await ana.kill()
    assert (await run("velha", "resume", "--list")).out == f"{link}\n"
    ana = await spawn("velha", "resume")
    await finish(ana, rui)
    assert "has changed" not in ana.err


@pytest.mark.parametrize("when", ["at resume", "in play"])
async def test_a_changed_link_gives_the_guest_a_way_back(begun, service, spawn, guest, when):
    ana, rui, link = begun
    if when == "in play":
        await service.change_addresses()
    else:
        await ana.kill()
        service.keeps_addresses = False
        ana = await spawn("velha", "resume")
    way_back = (await ana.expect(rf"Send Rui this link.*\s+({LINK}#\w+)"))[1]
    assert not way_back.startswith(link)
    await rui.kill()
    await finish(ana, await guest("join", way_back))
    assert "The link has changed" in ana.err
    assert (await (await guest("resume", "--list")).ending()).out.startswith("There is no")


async def test_resume_takes_a_new_public_url_from_the_environment(spawn, tls):
    old, new = (f"https://127.0.0.1:{free_port()}" for _ in range(2))
    ana = await spawn("velha", "host", "--host", "127.0.0.1", "--port", 0, "--public-url", old)
    room = (await ana.expect(rf"{old}/r/(\w+)"))[1]
    await ana.kill()
    ana = await spawn("velha", "resume", env={"VELHA_PUBLIC_URL": new})
    await ana.expect(f"{new}/r/{room}")
    await ana.kill()
    await (await spawn("velha", "resume", "--public-url", old)).expect(f"{old}/r/{room}")


async def test_a_link_and_a_public_url_do_not_go_together(run):
    status, _, err = await run("velha", "host", "--link", "--public-url", "https://127.0.0.1:1")
    assert (status, "Choose one of them" in err) == (2, True)


async def test_serve_prints_its_link(spawn, service, session, tmp_path):
    where = ("--host", "127.0.0.1", "--port", 0, "--data", tmp_path / "data")
    server = await spawn("velha", "serve", *where, env={"VELHA_TUNNEL": str(service)})
    link = (await server.expect(r"reachable at (https://\S+)"))[1]
    ana = await session(link)
    await ana.create()
    assert ana.invite.startswith(f"{link}/r/")


async def test_doctor_names_the_step_that_fails(run, service):
    status, out, _ = await run("velha", "doctor", "--tunnel", service)
    assert (status, bool(re.search(r"address +ok +https://.*\nlink +ok", out))) == (0, True)
    service.takes_any_key = False
    status, out, _ = await run("velha", "doctor", "--tunnel", service)
    assert (status, bool(re.search(r"host key +ok\nlogin +FAILED", out))) == (1, True)


@pytest.mark.parametrize("folder", ["missing", "empty"])
async def test_a_python_with_no_authorities_is_told_how_to_get_them(
    host, run, service, tmp_path, monkeypatch, folder
):
    (tmp_path / "empty").mkdir()
    monkeypatch.delenv("VELHA_CA")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / folder))
    for ending in (
        await (await host()).ending(""),
        await run("velha", "doctor", "--tunnel", service),
    ):
        said = ending.out + ending.err
        assert (ending.status, "Install Certificates" in said, "later" in said) == (1, True, False)
