"""Hosts and guests in this process, and a real Mosquitto on loopback."""

import asyncio
import base64
from random import Random
from unittest.mock import AsyncMock, Mock

import pytest

from tests.support.older_server import TOO_OLD, downgrade
from tests.support.processes import free_port
from tests.support.services import Mosquitto, OpenBroker
from tests.support.soak import Soak
from tests.support.socks import SocksProxy
from tests.support.wire import PATIENCE, X_WINS
from velha_client import Chat, ConnectError, Reconnecting, Refused, State, channel
from velha_client.play import plans
from velha_client.play.launch import launch
from velha_net.mqtt import MqttClient, Publication
from velha_net.relay import certificate, connection, guest, stream
from velha_net.relay import host as relay_host
from velha_net.relay.packets import Cipher, Kind, Packet
from velha_protocol.addresses import Address, BrokerAddress, RelayAddress
from velha_protocol.requests import Create


@pytest.fixture
async def spy(broker, stack):
    """Someone without the invite, who hears everything on the broker and can publish."""
    connected = asyncio.Event()

    def hear(topic, payload):
        client.heard.append(Publication(topic, payload))
        client.has_heard.set()

    async def until(condition):
        async with asyncio.timeout(PATIENCE):
            while not condition(client.heard):
                client.has_heard.clear()
                await client.has_heard.wait()

    events = Mock(connected=connected.set, received=hear)
    client = MqttClient(BrokerAddress.parse(broker.url), ["#"], events)
    client.heard, client.has_heard, client.until = [], asyncio.Event(), until
    await stack.enter_async_context(client.running())
    await connected.wait()
    return client


async def play_out(ana, rui):
    for ply, (row, col) in enumerate(X_WINS):
        mover = rui if ply % 2 else ana
        await mover.wait_for(lambda state, ply=ply: (state.status, state.ply) == ("playing", ply))
        await mover.move(row, col)
    return await rui.wait_for(lambda state: state.status == "over")


async def next_event(session, kind):
    return await anext(event async for event in session.events() if isinstance(event, kind))


async def failure(session, address):
    with pytest.raises(ConnectError) as caught:
        await session(str(address))
    return caught.value.step, str(caught.value)


async def test_everything_works_and_a_listener_learns_nothing(spy, host, session):
    ana = await session(host.url, name="Anabela")
    rui, eve = await session(host.far, name="Rodrigo"), await session(host.far)
    room = (await ana.create()).room
    await rui.join(f"{host.far}/r/{room}")
    await eve.watch(room)
    await rui.chat("a secret line")
    assert (await next_event(eve, Chat)).text == "a secret line"
    assert (await play_out(ana, rui)).result.winner == "X"
    await asyncio.gather(ana.rematch(), rui.rematch())
    await eve.wait_for(lambda state: state.game == 2)
    assert rui.invite == f"{host.far}/r/{room}"

    await spy.until(lambda heard: len(heard) > 30)
    everything = b"".join(topic.encode() + payload for topic, payload, *_ in spy.heard)
    secrets = ["Anabela", "Rodrigo", room, rui.token, "secret line", '"move"', '"board"']
    assert [s for s in [*secrets, host.relay.address.ticket] if s.encode() in everything] == []


async def test_the_commands_that_only_ask_work_too(host, run):
    drawn = await run("shapes", "square", 200, "--char", "中", "--server", host.far)
    assert drawn == await run("shapes", "square", 200, "--char", "中")
    doctor = await run("velha", "doctor", host.far)
    steps = [line.split()[0] for line in doctor.out.splitlines()]
    assert (doctor.status, steps) == (0, ["broker", "host", "tls", "upgrade", "version", "ping"])


async def test_an_older_host_is_refused_at_first_and_on_a_reconnect(host, session, monkeypatch):
    ana = await session(host.far)
    await ana.create()
    downgrade(monkeypatch)
    for each in list(host.listener.connections):
        each.abort()
    with pytest.raises(ConnectError, match=TOO_OLD):
        await asyncio.wait_for(ana.wait_for(lambda state: False), PATIENCE)
    assert await failure(session, host.far) == ("version", TOO_OLD)


async def test_a_home_server_prints_an_address_that_outlives_it(broker, spawn, session):
    addresses = []
    for _ in range(2):
        server = await spawn(
            "velha", "serve", "--host", "127.0.0.1", "--port", 0, "--relay", broker.url
        )
        addresses.append((await server.expect(r"reachable at (\S+)\n"))[1])
        assert (await (await session(addresses[0])).create(bot="easy")).status == "playing"
        await server.kill()
    assert addresses[0] == addresses[1]


async def test_the_built_in_broker_is_tried_by_each_way_in(broker, spawn, monkeypatch, tmp_path):
    monkeypatch.setenv("VELHA_DEFAULT_RELAY", f"mqtt://127.0.0.1:{free_port()},{broker.web_url}")
    ana = await spawn("velha", "host", "--internet", "--host", "127.0.0.1", "--port", 0)
    invite = (await ana.expect(r"velha join (velha://\w{26}/r/\w{6})\n"))[1]
    await ana.expect(r"In a browser.*http://127.0.0.1")
    rui = await spawn("velha", "join", invite, env={"VELHA_HOME": str(tmp_path / "rui")})
    ana.type("0 0\n0 1\n0 2\n")
    assert "You lose." in (await rui.ending("1 0\n1 1\n")).out


async def test_no_invite_is_printed_without_a_broker(run, home):
    ending = await run("velha", "host", "--internet", "--host", "127.0.0.1", "--port", 0)
    assert (ending.status, ending.out) == (1, "")
    assert "No broker can be reached" in ending.err
    assert list((home / "seats").iterdir()) == []


async def test_a_broker_that_forbids_the_topics_is_named(stack, start_host, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    with pytest.raises(ConnectError, match=r"does not deliver|refused the subscription"):
        await start_host(stack.enter_context(OpenBroker(acl="topic other/#\n")).url)


async def test_the_host_is_told_of_a_password_in_the_invite(broker, spawn):
    url = broker.url.replace("://", "://me:hush%21@")
    ana = await spawn("velha", "host", "--host", "127.0.0.1", "--port", 0, env={"VELHA_RELAY": url})
    await ana.expect(r":me:hush\+21/r/[\s\S]*holds the broker's password")


async def test_a_wrong_password_is_the_cause_given(stack, start_host):
    with pytest.raises(ConnectError, match="Not authorized"):
        await start_host(f"mqtt://node:wrong@127.0.0.1:{stack.enter_context(Mosquitto()).port}")


async def test_one_broker_of_several_is_enough(broker, start_host, session):
    host = await start_host(f"mqtt://127.0.0.1:{free_port()}", broker.url)
    assert (await (await session(host.far)).create()).status == "waiting"


async def test_no_broker_and_no_host_are_different_failures(host, session, monkeypatch):
    monkeypatch.setattr(guest, "HELLO_WAITS", (0.05,))
    address = host.relay.address
    await host.stop()
    assert (await failure(session, address))[0] == "host"
    assert (await failure(session, RelayAddress(address.ticket)))[0] == "broker"


@pytest.mark.parametrize("shows", ["its own certificate", "the host's certificate"])
async def test_someone_with_the_invite_cannot_pose_as_the_host(
    host, broker, start_host, session, tmp_path, monkeypatch, shows
):
    monkeypatch.setattr(guest, "HELLO_WAITS", (2.0,))
    address, true_certificate = host.relay.address, host.relay._certificate
    await host.stop()
    with monkeypatch.context() as forgery:
        forgery.setattr(certificate, "ticket_of", lambda _: address.ticket)
        impostor = await start_host(broker.url, data=tmp_path / "impostor")
    if shows == "the host's certificate":
        impostor.relay._certificate = true_certificate
    step, advice = await failure(session, address)
    assert (step, "not the host who made this invite" in advice) == ("tls", True)
    assert not impostor.listener.connections


async def test_replays_and_rubbish_open_nothing(spy, host, session):
    ana = await session(host.far)
    await ana.create()
    await ana.__aexit__()
    await host.relay._tasks.finish()
    cipher = Cipher(host.relay.address.ticket)
    recorded = [p for p in spy.heard if p.topic == cipher.host_topic]
    assert len(recorded) > 3
    for publication in recorded * 3:
        spy.publish(publication)
        spy.publish(publication._replace(payload=Random(1).randbytes(len(publication.payload))))
    spy.publish(cipher.seal(cipher.host_topic, Packet(Kind.HELLO, b"the last")))
    await spy.until(lambda heard: heard[-1].topic == cipher.guest_topic(b"the last"))
    assert (host.relay._streams, len(host.relay._opened)) == ({}, 1)


async def test_remembered_names_are_bounded(host, session, monkeypatch):
    monkeypatch.setattr(relay_host, "MAX_REMEMBERED", 2)
    guests = [await session(host.far) for _ in range(3)]
    assert max(len(host.relay._opened), len(host.relay._answered)) <= 2
    assert (await guests[0].rooms()).rooms == []


async def test_a_relayed_guest_gets_no_page_and_no_metrics(host):
    far = guest._Guest(host.relay.address)
    carrying = asyncio.create_task(far.carry())
    opened, shown = await far.open(on_host_away=None)
    tls = certificate.guest_context(shown)
    reader, writer = await asyncio.open_connection(sock=opened.socket, ssl=tls, server_hostname="")
    writer.write(b"GET /metrics HTTP/1.1\r\nHost: relay\r\n\r\n")
    assert (await reader.readline()).startswith(b"HTTP/1.1 404")
    writer.close()
    await carrying


async def test_a_guest_is_told_that_the_host_has_closed(broker, start_host, session):
    host = await start_host(broker.url, is_hosted=True)
    rui = await session(host.far)
    with pytest.raises(Refused, match="for one player's game"):
        await rui.create()
    await rui.join((await (await session(host.url)).create()).room)
    await host.stop()
    assert (await next_event(rui, Reconnecting)).is_closed_by_host


async def test_a_websocket_broker_is_reached_through_the_proxy(
    broker, start_host, stack, monkeypatch
):
    asked = []

    async def pump(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def tunnel(reader, writer):
        asked.append(await reader.readuntil(b"\r\n\r\n"))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", broker.web_port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(
            pump(reader, far_writer), pump(far_reader, writer), return_exceptions=True
        )

    async def only_the_proxy_knows(address: Address):
        raise OSError(address.host)

    proxy = await asyncio.start_server(tunnel, "127.0.0.1", 0)
    stack.callback(proxy.close)
    monkeypatch.setattr("velha_net.dialing.proxies.resolve", only_the_proxy_knows)
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:pw@127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
    host = await start_host("ws://broker.invalid:8080")
    await host.stop()
    assert (
        asked[0].startswith(b"CONNECT broker.invalid:8080")
        and base64.b64encode(b"me:pw") in asked[0]
    )


async def test_a_websocket_broker_is_reached_through_socks(broker, start_host, stack, monkeypatch):
    monkeypatch.setattr("velha_net.dialing.proxies.resolve", AsyncMock(side_effect=OSError))
    proxy = await stack.enter_async_context(SocksProxy(broker.web_port))
    monkeypatch.setenv("ALL_PROXY", f"socks://{proxy.address}")
    await (await start_host("ws://broker.invalid:8080")).stop()
    assert proxy.asked == [("broker.invalid", 8080)]


async def test_loss_duplication_reordering_and_rubbish_lose_no_confirmed_move(host, monkeypatch):
    chance, publish, loop = Random(7), MqttClient.publish, asyncio.get_running_loop()
    mishaps = []

    def publish_badly(client, publication, is_urgent=False):
        odds = {"lose": 1, "double": 10, "delay": 10, "rubbish": 10, None: 69}
        (mishap,) = (
            chance.choices(list(odds), list(odds.values())) if any(publication.payload) else [None]
        )
        mishaps.append(mishap)
        if mishap == "rubbish":
            publish(client, publication._replace(payload=chance.randbytes(chance.randrange(200))))
        if mishap in ("double", "delay"):
            loop.call_later(0.02, publish, client, publication)
        if mishap not in ("lose", "delay"):
            publish(client, publication)

    for name, seconds in {"PING_INTERVAL": 0.3, "PING_TIMEOUT": 1, "OPEN_TIMEOUT": 2}.items():
        monkeypatch.setattr(guest, name, seconds)
    monkeypatch.setattr(stream, "GAP_SECONDS", 0.2)
    monkeypatch.setattr(channel, "LONGEST_DELAY", 0.2)
    soak = Soak(host.far, seed=7, pairs=4)
    async with soak.playing():
        monkeypatch.setattr(MqttClient, "publish", publish_badly)
        await soak.until(lambda: soak.troubles["link"] >= 5 and soak.ledger.moves >= 150)
        monkeypatch.setattr(MqttClient, "publish", publish)
    await soak.audit(host.url)
    assert {"lose", "double", "delay", "rubbish"} <= set(mishaps)


async def test_a_hosted_game_is_paused_while_its_broker_is_down(broker, session):
    plan = plans.Host(Create(clock=30), "127.0.0.1", 0, relays=(BrokerAddress.parse(broker.url),))
    async with launch(plan, plans.Profile()) as host:
        invite = host.invitation.line.split()[-1]
        rui = await session(invite)
        await rui.join(invite)
        broker.crash()
        states = (event async for event in host.events() if isinstance(event, State))
        away = await anext(s async for s in states if not all(p.online for p in s.players))
        assert (away.remaining_ms, away.players[1].claim_in_ms) == (None, None)
        assert away.paused == "relay_lost"
        await asyncio.to_thread(broker.start)
        back = await anext(s async for s in states if all(p.online for p in s.players))
        assert back.remaining_ms > 0 and back.paused is None
