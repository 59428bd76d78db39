"""What could keep a player from their seat, or from knowing why, on a relay."""

import asyncio
import shutil

import pytest

from tests.relay.test_through_a_broker import failure, next_event
from tests.support.services import OpenBroker
from velha_client import Reconnected, Reconnecting, Refused
from velha_client.play import plans
from velha_client.play.launch import launch
from velha_protocol.addresses import BrokerAddress
from velha_protocol.net.relay import guest
from velha_protocol.net.relay import host as relay_host
from velha_protocol.net.relay.packets import Cipher, Kind, Packet
from velha_protocol.requests import Create


async def test_watchers_leave_room_for_the_players_and_are_told(host, session, monkeypatch):
    monkeypatch.setattr(relay_host, "MAX_STREAMS", 19)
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


async def test_a_host_with_no_stream_to_spare_says_that_it_is_full(host, session, monkeypatch):
    monkeypatch.setattr(relay_host, "MAX_STREAMS", 0)
    assert "The host is full" in (await failure(session, host.far))[1]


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
