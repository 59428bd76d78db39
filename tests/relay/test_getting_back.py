"""What could keep a player from their seat, or from knowing why, on a relay."""

import asyncio
import shutil
import time
from unittest.mock import Mock

import pytest

from tests.relay.test_through_a_broker import next_event, play_out
from tests.support.quotas import until_hit
from tests.support.services import OpenBroker
from velha_client import Reconnected, Reconnecting, Refused
from velha_client.play import plans
from velha_client.play.launch import launch
from velha_net.dial import dial
from velha_net.relay import guest
from velha_net.relay import host as relay_host
from velha_net.relay.packets import Cipher, Kind, Packet
from velha_net.serving import capacity, listener
from velha_protocol.addresses import BrokerAddress
from velha_protocol.requests import Create


async def test_watchers_leave_room_for_the_players_and_are_told(host, session, monkeypatch):
    monkeypatch.setattr(listener, "MAX_RELAYED", 3)
    ana = await session(host.url)
    room = (await ana.create()).room
    for _ in range(3):
        await (await session(host.far)).watch(room)
    with pytest.raises(Refused, match="is full") as caught:
        await (await session(host.far)).watch(room)
    assert caught.value.code == "server_full"
    await (await session(host.url)).watch(room)
    rui = await session(host.far)
    await rui.join(room)
    await (await session(host.far)).resume(room, rui.token)


async def test_idle_guests_give_way_to_a_player(host, session, stack, monkeypatch):
    monkeypatch.setattr(listener, "MAX_RELAYED", 2)
    monkeypatch.setattr(capacity, "SPARE", 2)
    ana, rui = await session(host.far), await session(host.far)
    await rui.join((await ana.create()).room)
    await rui.__aexit__()
    idle = [await stack.enter_async_context(await dial(host.relay.address, None)) for _ in range(6)]
    await (await session(host.far)).resume(ana.state.room, rui.token)
    await asyncio.gather(*(connection.wait_closed() for connection in idle[:4]))
    await ana.move(0, 0)


async def test_a_game_and_the_probe_overtake_a_drawing(start_host, broker, session, stack):
    host = await start_host(broker.url, listen={"uplink": 20_000})
    ana, rui = await session(host.far), await session(host.far)
    await rui.join((await ana.create()).room)
    eve = await stack.enter_async_context(await dial(host.relay.address, None))
    stack.callback(eve.transport.abort)
    await eve.send('{"type": "shape", "kind": "cross", "char": "*", "side": 200}')
    drawing = asyncio.create_task(eve.recv())
    await until_hit(host, "uplink")
    await play_out(ana, rui)
    assert await host.relay.probe(host.relay.brokers.names[0])
    assert drawing.cancel()


async def test_a_flood_of_hellos_is_answered_at_a_bounded_rate(host):
    cipher, connection = Cipher(host.relay.address.ticket), Mock()
    began = time.monotonic()
    for number in range(2000):
        hello = cipher.seal(cipher.host_topic, Packet(Kind.HELLO, b"flooding", number))
        host.relay.received(connection, hello.payload)
    _, burst, per_second, _ = relay_host.GREETINGS
    most = burst + per_second * (time.monotonic() - began)
    assert burst <= connection.client.publish.call_count <= most


async def test_a_copy_of_a_hosted_game_says_so_and_leaves_the_guests_alone(
    broker, session, home, tmp_path, monkeypatch
):
    plan = plans.Host(Create(), "127.0.0.1", 0, relays=(BrokerAddress.parse(broker.url),))
    async with launch(plan, plans.Profile()) as first:
        invite = first.invitation.line.split()[-1]
        rui = await session(invite)
        await rui.join(invite)
        shutil.copytree(home, tmp_path / "copy")
        monkeypatch.setenv("VELHA_HOME", str(tmp_path / "copy"))
        async with launch(plans.Resume(), plans.Profile()) as second:
            assert "already being hosted" in (await second.notices.get()).text
            await rui.chat("still here")
            await (await session(invite)).watch(invite)
            await rui.wait_for(lambda state: state.watchers == 1)
            assert not any(isinstance(event, Reconnecting) for event in rui._events)
        assert first.notices.empty()


async def test_someone_with_the_invite_cannot_make_the_host_stand_down(host, session):
    (own,), cipher = host.relay.brokers.connected, Cipher(host.relay.address.ticket)
    (arrival,) = host.relay._probes._arrivals.values()
    own.client.publish(cipher.seal(cipher.host_topic, Packet(Kind.TWIN, arrival, data=bytes(32))))
    assert (await (await session(host.far)).create()).status == "waiting"
    assert not host.relay.has_twin.is_set()


async def test_a_large_replay_passes_a_broker_with_a_limit_of_4_kib(stack, start_host, session):
    host = await start_host(stack.enter_context(OpenBroker(max_packet_size=4096)).url)
    ana, rui = await session(host.url), await session(host.far)
    await rui.join((await ana.create(size=9, line=9)).room)
    for ply in range(60):
        mover = rui if ply % 2 else ana
        await mover.wait_for(lambda state, ply=ply: (state.status, state.ply) == ("playing", ply))
        await mover.move(*divmod(ply, 9))
    await rui.resign()
    assert len((await asyncio.wait_for(rui.replay(rui.state.room), 20)).steps) == 60
    assert not any(isinstance(event, Reconnecting) for event in rui._events)


async def test_a_broker_that_takes_only_tiny_packets_is_not_used(
    stack, broker, start_host, session
):
    tiny = stack.enter_context(OpenBroker(max_packet_size=512))
    host = await start_host(tiny.url, broker.url)
    for _ in range(12):
        await (await session(host.far)).create()
    assert [each.name for each in host.relay.brokers.connected] == [broker.url]


async def test_a_guest_tries_the_next_broker_when_one_fails_after_its_welcome(
    stack, broker, start_host, session, monkeypatch
):
    host = await start_host(stack.enter_context(OpenBroker()).url, broker.url)
    publish, bad = guest._Guest._publish, []

    def lose_data_on_the_first(self, through, packet):
        if packet.kind is Kind.DATA and not bad:
            bad.append(through.name)
        if packet.kind is Kind.HELLO or through.name not in bad:
            publish(self, through, packet)

    monkeypatch.setattr(guest, "OPEN_TIMEOUT", 2)
    monkeypatch.setattr(guest._Guest, "_publish", lose_data_on_the_first)
    rui = await session(host.far)
    room = await host.node.store.load((await rui.create()).room)
    assert bad and room.seats[0].way not in bad


async def test_a_guest_is_told_that_the_host_is_away(broker, start_host, session, monkeypatch):
    monkeypatch.setattr(guest, "PATIENT_WAITS", (0.05,) * 1000)
    host = await start_host(broker.url)
    rui = await session(host.far)
    await rui.create()
    await host.stop()
    assert (await next_event(rui, Reconnecting)).may_time_run
    away = await next_event(rui, Reconnecting)
    assert (away.is_host_away, away.may_time_run) == (True, False)
    broker.crash()
    assert (await next_event(rui, Reconnecting)).may_time_run
    await asyncio.to_thread(broker.start)
    await start_host(broker.url)
    await next_event(rui, Reconnected)
