"""Seats outlive lost answers, other servers and new addresses."""

import asyncio
import shutil
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from tests.support.bad_network import BadNetwork
from tests.support.wire import PATIENCE
from velha_client import Refused, Session, channel
from velha_client.play import delivery, lookup, plans
from velha_client.play.launch import launch
from velha_client.play.plans import Profile
from velha_client.storage import seats
from velha_client.text import tables
from velha_common.errors import Failure
from velha_net.discovery.proof import holds_seat
from velha_protocol.addresses import Address
from velha_protocol.invites import Invite
from velha_protocol.requests import Create
from velha_server.admin import commands


async def join_and_quit(server, connect):
    ana = await connect(server)
    await ana.do("create")
    async with launch(plans.Join(Invite(server.listener.address, ana.room)), Profile()):
        return ana.room


async def resumed(*arguments):
    async with launch(plans.Resume(*arguments), Profile()) as controller:
        return controller.now.state.room


async def test_a_join_whose_answer_never_came_can_be_resumed(server, connect, monkeypatch):
    ana = await connect(server)
    await ana.do("create")
    with monkeypatch.context() as deafness:
        deafness.setattr(channel.Channel, "_receive", lambda self, message: None)
        joining = launch(plans.Join(Invite(server.listener.address, ana.room)), Profile())
        waiting = asyncio.create_task(joining.__aenter__())
        await ana.until(status="playing")
        waiting.cancel()
        await asyncio.wait([waiting])
    assert await resumed() == ana.room


async def test_a_refused_join_leaves_no_seat(server, home):
    with pytest.raises(Failure):
        async with launch(plans.Join(Invite(server.listener.address, "222222")), Profile()):
            pass
    assert list((home / "seats").iterdir()) == []


async def test_a_seat_outlives_another_server_at_its_address(start_server, connect, tmp_path):
    server = await start_server()
    room = await join_and_quit(server, connect)
    await server.stop()
    await start_server(port=server.port, data=tmp_path / "other")
    with pytest.raises(Failure, match=f"does not have your game.*--forget {room}"):
        await resumed()
    moved = await start_server()
    assert await resumed(room, moved.listener.address) == room
    assert await resumed() == room


async def test_a_local_game_whose_database_has_gone_blames_no_server(home):
    async with launch(plans.Local(Create(bot="easy")), Profile()):
        pass
    (database,) = home.glob("seats/*/velha.db")
    shutil.rmtree(database.parent)
    with pytest.raises(Failure, match=r"The game is no longer in .*--forget"):
        await resumed()


async def test_an_unreachable_seat_gives_way_to_the_others(start_server, connect, tmp_path, run):
    staying, going = await start_server(), await start_server(data=tmp_path / "other")
    older, newer = await join_and_quit(staying, connect), await join_and_quit(going, connect)
    await going.stop()
    with pytest.raises(Failure, match="refused"):
        await resumed()
    assert await resumed() == older
    assert (await run("velha", "resume", "--forget", newer)).out == "The seat is dropped.\n"
    assert [seat.room for seat in seats.free_seats()] == [older]


async def test_two_who_queued_across_an_outage_play_each_other(start_server, connect, monkeypatch):
    server, has_queued, dial = await start_server(), asyncio.Event(), channel.dial

    async def dial_second(*arguments, **options):
        await has_queued.wait()
        return await dial(*arguments, **options)

    async with launch(plans.Quick(server.listener.address), Profile()) as controller:
        monkeypatch.setattr(channel, "dial", dial_second)
        await server.stop()
        rui = await connect(await start_server(port=server.port))
        await rui.do("quick")
        has_queued.set()
        async for _ in controller.events():
            if controller.now.state.status == "playing":
                break
        assert (controller.now.state.room, controller.now.seats) == (rui.room, {1})
    assert await resumed() == rui.room


async def test_leaving_is_refused_on_a_dead_connection_and_the_seat_is_kept(
    server, connect, monkeypatch
):
    monkeypatch.setattr("velha_client.play.departure.RESIGN_TIMEOUT", 0.01)
    await join_and_quit(server, connect)
    async with launch(plans.Resume(), Profile()) as controller:
        await server.stop()
        with pytest.raises(Failure, match="will not be sent again"):
            await controller.departure.leave()
    assert len(seats.free_seats()) == 1


@pytest.mark.parametrize("went_first", [False, True])
async def test_a_resumed_host_waits_for_a_guest(connect, went_first):
    async with launch(plans.Host(Create(clock=30), "127.0.0.1", 0), Profile()) as host:
        invite = Invite.parse(host.invitation.line)
        rui = await connect(SimpleNamespace(url=invite.server.websocket_url))
        await rui.do("join", room=invite.code)
        if went_first:
            await rui.close()
        async for _ in host.events():
            if [player.online for player in host.now.state.players] == [True, not went_first]:
                break
        await host.requests.move(0, 0)
    async with launch(plans.Resume(), Profile()) as host:
        assert (host.now.state.remaining_ms, host.now.state.players[1].claim_in_ms) == (None, None)
        assert host.now.state.paused == "host_stopped"


async def test_joining_again_after_a_crash_returns_to_the_seat(server, connect):
    ana = await connect(server)
    room = (await ana.do("create"))["room"]
    # The last has to prove that it is the same server.
    for host in ("localhost", "localhost", "127.0.0.1"):
        async with launch(plans.Join(Invite(Address(host, server.port), room)), Profile()) as again:
            assert (again.now.seats, again.now.state.status) == ({1}, "playing")
    assert [seat.room for seat in seats.free_seats()] == [room]


async def test_two_terminals_that_share_a_folder_take_a_seat_each(server):
    async with launch(plans.New(server.listener.address), Profile()) as first:
        invite = Invite.parse(first.invitation.line)
    async with launch(plans.Join(invite), Profile()) as second:
        assert second.now.seats == {1}
        async with launch(plans.Join(invite), Profile()) as first:
            assert first.now.seats == {0}
            with pytest.raises(Refused, match="no free seat"):
                await launch(plans.Join(invite), Profile()).__aenter__()


async def test_a_token_does_not_go_to_an_address_that_only_passes_messages_on(
    server, connect, stack
):
    room = await join_and_quit(server, connect)
    (seat,) = seats.free_seats()
    go_between = Address(
        "127.0.0.1", (await stack.enter_async_context(BadNetwork(server.port))).port
    )
    assert await holds_seat(server.listener.address, room, seat.tokens[0])
    assert not await holds_seat(server.listener.address, room, "another token")
    assert not await holds_seat(go_between, room, seat.tokens[0])
    with pytest.raises(Refused, match="no free seat"):
        await launch(plans.Join(Invite(go_between, room)), Profile()).__aenter__()


async def test_an_address_that_redirects_to_the_real_server_proves_nothing(server, connect, stack):
    async def redirect(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(f"HTTP/1.1 302 Found\r\nLocation: {server.url}\r\n\r\n".encode())
        writer.close()

    ana, other = await connect(server), await asyncio.start_server(redirect, "127.0.0.1", 0)
    stack.callback(other.close)
    await ana.do("create")
    assert not await holds_seat(Address(*other.sockets[0].getsockname()), ana.room, ana.token)


async def test_a_guest_waits_while_the_host_plays_another_game_on_that_port(
    start_server, tmp_path, monkeypatch
):
    monkeypatch.setattr(channel, "LONGEST_DELAY", 0.1)
    own = await start_server(is_hosted=True)
    async with Session(own.url) as rui:
        await rui.create()
        await own.stop()
        other = await start_server(port=own.port, data=tmp_path / "other", is_hosted=True)
        async with asyncio.timeout(20):
            while other.activity.refusals["no_such_room"] < 2:
                await other.node.beat()
        await other.stop()
        await start_server(port=own.port, is_hosted=True)
        await rui.chat("back")


async def test_with_both_seats_in_one_folder_the_hosts_is_resumed_first():
    async with (
        AsyncExitStack() as guests,
        launch(plans.Host(host="127.0.0.1", port=0), Profile()) as host,
    ):
        await guests.enter_async_context(
            launch(plans.Join(Invite.parse(host.invitation.line)), Profile())
        )
    async with (
        launch(plans.Resume(), Profile()) as first,
        launch(plans.Resume(), Profile()) as second,
    ):
        assert (first.departure.place, second.departure.place) == ("host", "guest")


@pytest.mark.parametrize("is_cut_off", [False, True])
async def test_a_host_knows_whether_a_guest_who_seems_online_has_the_result(
    connect, monkeypatch, is_cut_off
):
    monkeypatch.setattr(delivery, "RECEIPT_SECONDS", 0.2 if is_cut_off else 20)
    async with launch(plans.Host(host="127.0.0.1", port=0), Profile()) as host:
        invite = Invite.parse(host.invitation.line)
        hosted = SimpleNamespace(url=invite.server.websocket_url)
        rui = await connect(hosted)
        await rui.do("join", room=invite.code, name="Rui")
        if is_cut_off:
            rui.socket.transport.pause_reading()
        await host.requests.resign()
        assert await host.delivery.unaware_guest() == ("Rui" if is_cut_off else None)
        await (await connect(hosted)).do("resume", room=rui.room, token=rui.token)
        await host.delivery.wait()
        assert await host.delivery.unaware_guest() is None


@pytest.mark.parametrize(("fate", "shown"), [("close", "closed by the host"), ("ban", "banned")])
async def test_the_list_of_games_says_what_the_host_did_meanwhile(server, fate, shown):
    async with launch(plans.New(server.listener.address), Profile()) as ana:
        room = await server.node.store.load(ana.now.state.room)
    if fate == "close":
        await commands.close(server.node.store, room.code)
    else:
        await commands.ban(server.node.store, "127.0.0.1/32", "127.0.0.1/32", None, False)
    await server.moderator.check()
    [seat] = seats.unfinished()
    assert shown in tables.unfinished([await lookup.refreshed(seat, PATIENCE)])[1]
