"""The real commands on machines made of network namespaces."""

import asyncio
import signal
import sys

import pytest
import trustme

from tests.support.namespaces import Lab
from tests.support.older_server import AS_OLDER_SERVER, TOO_OLD
from tests.support.services import OpenBroker

MULTICAST_SPY = """
import socket, sys
s = socket.socket(type=socket.SOCK_DGRAM)
s.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
s.bind(("224.0.0.251", 5353))
group = socket.inet_aton("224.0.0.251") + socket.inet_aton(sys.argv[1])
s.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, group)
print("listening", flush=True)
while True:
    print(s.recv(9000), flush=True)
"""
NO_PROOF = "import velha_protocol.proofs as proofs; proofs.seat_proof = lambda *_: '0' * 32"


@pytest.fixture
def lab(stack):
    return stack.enter_context(Lab())


@pytest.fixture
def velha(spawn, tmp_path):
    """Run `velha` on a machine, with that machine's own files. Discovery is safe in there."""

    def start(machine, *arguments, altered_by=None, **env):
        env = {"VELHA_HOME": str(tmp_path / machine.name), "VELHA_DISCOVERY": "1", **env}
        altered = ("python", "-c", f"{altered_by}\nimport velha_client.__main__")
        command = altered if altered_by else ("velha",)
        return spawn(*command, *arguments, env=env, prefix=machine.prefix)

    return start


@pytest.fixture
def lan(lab):
    first, second = lab.machine(), lab.machine()
    lab.cable(first, "10.73.1.1", second, "10.73.1.2")
    return first, second


@pytest.mark.parametrize("way", ["url", "web_url"], ids=["tcp", "wss"])
async def test_two_homes_finish_a_game_across_a_broker_restart_and_a_host_restart(
    lab, velha, stack, tmp_path, monkeypatch, way
):
    first, second, middle = lab.machine(), lab.machine(), lab.machine()
    middle.ip("address add 10.73.0.1/32 dev lo")
    for number, home in enumerate((first, second), 1):
        lab.cable(home, f"10.73.{number}.2", middle, f"10.73.{number}.1")
        home.ip(f"route add 10.73.0.1 via 10.73.{number}.1")  # And no route to the other home.
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    broker = stack.enter_context(
        OpenBroker(authority.issue_cert("10.73.0.1"), prefix=middle.prefix, host="10.73.0.1")
    )

    ana = await velha(first, "host", "--relay", getattr(broker, way), "--name", "Ana")
    invite = (await ana.expect(r"velha join (velha://\S+)"))[1]
    lan_link = (await ana.expect(r"http://\S+"))[0]
    assert (await (await velha(second, "join", lan_link)).ending("")).status == 1
    rui = await velha(second, "join", invite, "--name", "Rui")
    ana.type("0 0\n")
    await rui.expect("played 0 0")

    broker.crash()
    await rui.expect("Connection lost")
    await asyncio.to_thread(broker.start)
    rui.type("1 0\n")
    await ana.expect("played 1 0")

    await ana.kill()
    ana = await velha(first, "resume")
    ana.type("0 1\n0 2\n")
    await ana.expect("played 0 1")
    rui.child.send_signal(signal.SIGINT)
    await rui.ending()
    rui = await velha(second, "resume", invite)
    assert "Ana (X) wins" in (await rui.ending("1 1\n")).out
    assert "You win!" in (await ana.ending("")).out


async def test_two_machines_meet_by_a_code_that_is_never_announced(lan, velha, spawn):
    first, second = lan
    spy = await spawn(sys.executable, "-c", MULTICAST_SPY, "10.73.1.2", prefix=second.prefix)
    await spy.expect("listening")
    other = await velha(first, "host")
    await other.expect("the code is enough")
    ana = await velha(first, "host", "--name", "Ana")
    code = (await ana.expect(r"the code is enough: velha join (\w{6})\n.*or --internet"))[1]
    await (await velha(second, "watch", code)).expect("Waiting for")
    rui = await velha(second, "join", code.lower())
    ana.type("0 0\n0 1\n0 2\n")
    assert "Ana (X) wins" in (await rui.ending("1 0\n1 1\n")).out
    await spy.expect("_velha")
    assert code.lower() not in spy.out.lower()


async def test_a_room_on_a_server_is_found_too_and_a_wrong_code_is_not(lan, velha):
    first, second = lan
    await (await velha(first, "serve")).ready()
    ana = await velha(first, "new", "--server", "localhost")
    code = (await ana.expect(r"/r/(\w{6})"))[1]
    lost = await velha(second, "join", "222222")
    await (await velha(second, "join", code)).expect("Game 1")
    ending = await lost.ending("")
    assert (ending.status, "--internet" in ending.err) == (1, True)


async def test_a_guest_finds_a_host_who_has_a_new_address(lan, velha):
    first, second = lan
    ana = await velha(first, "host")
    rui = await velha(second, "join", (await ana.expect(r"velha join (\w{6})\n"))[1])
    await rui.expect("Game 1")
    ana.child.terminate()
    await rui.expect("The host has closed the game")
    await ana.ending()
    first.ip("address flush dev eth0")
    first.ip("address add 10.73.1.9/24 dev eth0")
    ana = await velha(first, "resume")
    ana.type("0 0\n")
    await rui.expect("played 0 0")

    await rui.kill()
    first.ip("address flush dev eth0")  # This time the host keeps running.
    first.ip("address add 10.73.1.10/24 dev eth0")
    second.ip("route add unreachable 10.73.1.8/31")
    second.ip("route add unreachable 10.73.1.1")
    await (await velha(second, "resume")).expect("Your turn")


@pytest.mark.parametrize(
    ("options", "env"), [((), {"VELHA_DISCOVERY": "0"}), (("--host", "127.0.0.1"), {})]
)
async def test_a_host_that_should_not_be_found_announces_nothing(lan, velha, spawn, options, env):
    first, second = lan
    spy = await spawn(sys.executable, "-c", MULTICAST_SPY, "10.73.1.2", prefix=second.prefix)
    await spy.expect("listening")
    ana = await velha(first, "host", *options, **env)
    code = (await ana.expect(r"/r/(\w{6})[\s\S]*Waiting"))[1]
    assert (await (await velha(second, "join", code)).ending("")).status == 1
    assert "_velha" in spy.out and "velha-" not in spy.out  # The question, and no answer.
    assert "code is enough" not in ana.out


async def test_hosting_needs_no_multicast_and_no_network(lab, lan, velha):
    lan[0].ip("link set eth0 multicast off")
    for machine in (lan[0], lab.machine()):
        ana = await velha(machine, "host")
        await ana.expect("Waiting for an opponent")
        assert (await ana.kill()).err == ""


async def test_a_new_address_on_the_guests_turn_costs_them_no_time(lan, velha, tmp_path):
    first, second = lan
    # The guest notices sooner than in 15 s, but still only after the clock would have run out.
    (tmp_path / "sitecustomize.py").write_text(
        "from velha_net.dialing import upgrade\nupgrade.PING_INTERVAL, upgrade.PING_TIMEOUT = 1, 6"
    )
    ana = await velha(first, "host", "--clock", 5)
    code = (await ana.expect(r"velha join (\w{6})\n"))[1]
    rui = await velha(second, "join", code, PYTHONPATH=str(tmp_path))
    ana.type("0 0\n")
    await rui.expect("played 0 0")
    first.ip("address flush dev eth0")
    await ana.expect("Paused: the host lost its network address.")
    first.ip("address add 10.73.1.9/24 dev eth0")
    await rui.expect("Your time may be running")
    await rui.expect("Reconnected")
    rui.type("1 1\n")
    await ana.expect("played 1 1")


@pytest.fixture
async def moved(lan, velha):
    """The host stopped in mid-game, and their machine has a new address. The guest is waiting."""
    first, second = lan
    ana = await velha(first, "host")
    code = (await ana.expect(r"velha join (\w{6})\n"))[1]
    rui = await velha(second, "join", code)
    await rui.expect("Game 1")
    ana.child.terminate()
    await ana.ending()
    first.ip("address flush dev eth0")
    first.ip("address add 10.73.1.9/24 dev eth0")
    second.ip("route add unreachable 10.73.1.1")
    return code, rui


async def test_a_host_at_a_new_address_gets_no_token_without_a_proof(lan, velha, moved):
    (first, second), (code, rui) = lan, moved
    ana = await velha(first, "resume", altered_by=NO_PROOF)
    await rui.expect("Ask the host for the new invite")
    await rui.kill()
    assert (
        "Ask the host for the new invite" in (await (await velha(second, "resume")).ending("")).err
    )
    assert "is back" not in ana.out
    await velha(second, "resume", f"10.73.1.9:7333/r/{code}")
    await ana.expect("is back")


async def test_an_older_host_that_is_found_by_code_is_refused(lan, velha, moved):
    (first, second), (code, rui) = lan, moved
    await rui.kill()
    await (await velha(first, "resume", altered_by=AS_OLDER_SERVER)).expect("Waiting|Your turn")
    for command in ("watch", "resume"):
        ending = await (await velha(second, command, code)).ending("")
        assert (ending.status, TOO_OLD in ending.err) == (1, True)


@pytest.mark.parametrize("bridges", [8, 40])
async def test_a_host_with_many_bridges_is_found_every_time(lan, velha, bridges):
    first, second = lan
    for number in range(bridges):
        first.ip(f"link add docker{number} type veth peer name veth{number}")
        first.ip(f"address add 10.{number}.0.1/24 dev docker{number}")
        for end in ("docker", "veth"):
            first.ip(f"link set {end}{number} up")
    ana = await velha(first, "host")
    code = (await ana.expect(r"velha join (\w{6})\n"))[1]
    for _ in range(3):
        eve = await velha(second, "watch", code)
        await eve.expect("Waiting for")
        await eve.kill()


MANY_ROOMS = """
import asyncio, velha_client
async def main():
    async with velha_client.Session("localhost") as wanted:
        print((await wanted.create()).room, flush=True)
        others = [await velha_client.Session("localhost").__aenter__() for _ in range(60)]
        for other in others:
            await other.create()
        async with velha_client.Session("localhost") as leaver:
            for _ in range(150):
                await leaver.create()
                await leaver.leave()
        print("ready", flush=True)
        await asyncio.Event().wait()
asyncio.run(main())
"""


async def test_an_older_room_behind_many_that_were_left_takes_one_search(lan, velha, spawn):
    first, second = lan
    await (await velha(first, "serve", "--no-limits")).ready()
    rooms = await spawn(sys.executable, "-c", MANY_ROOMS, prefix=first.prefix)
    code = (await rooms.expect(r"(\w{6})\nready"))[1]
    # A search among so many rooms may itself take as long as the usual patience.
    await (await velha(second, "join", code)).expect("Game 1", patience=60)


async def test_a_tournament_is_found_by_its_code_alone_and_through_a_broker(lan, velha, stack):
    first, second = lan
    certificate = trustme.CA().issue_cert("10.73.1.1")
    broker = stack.enter_context(OpenBroker(certificate, prefix=first.prefix, host="10.73.1.1"))
    organiser = await velha(first, "tournament", "--relay", broker.url)
    code = (await organiser.expect(r"the code is enough: velha join (\w+)"))[1]
    far = (await organiser.expect(r"velha join (velha://\S+/t/\w+)"))[1]
    players = [await velha(second, "join", way, "--name", way[:8]) for way in (code, far)]
    organiser.type("start\n")
    for player in players:
        await player.expect(r"Game 1: .*; Ultimate, 2 min \+ 2 s")
