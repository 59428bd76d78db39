"""A timeout or a claim stands only if the player's way in was working."""

import asyncio

import pytest

from tests.support.clock import pass_time
from tests.support.services import OpenBroker
from velha_client import Refused
from velha_protocol.addresses import BrokerAddress, RelayAddress
from velha_server.hub import ways

pytestmark = pytest.mark.timeout(60)


@pytest.fixture(params=["host", "serve"])
async def host(request, start_host, broker):
    return await start_host(broker.url, is_hosted=request.param == "host")


@pytest.fixture
def guests_turn(session):
    """Ana plays beside the server, and has moved. Rui came through the relay."""

    async def seat_both(host, far=None, **room):
        ana, rui = await session(host.url), await session(far or host.far)
        await rui.join((await ana.create(**room)).room)
        await ana.move(0, 0, after=rui.state)
        await rui.wait_for(lambda state: state.ply == 1)
        return ana, rui

    return seat_both


async def paused_or_over(session):
    return await session.wait_for(lambda state: state.paused or state.result)


def is_offline(state):
    return not state.players[1].online


async def test_a_frozen_broker_pauses_the_game_and_the_move_gets_its_full_time(
    host, broker, guests_turn
):
    ana, rui = await guests_turn(host, clock=600)
    await pass_time(host, 500)
    broker.freeze()
    assert (await paused_or_over(ana)).paused == "relay_lost"
    assert is_offline(ana.state)  # So a host who wins now will wait for them.
    await pass_time(host, 500)
    broker.thaw()
    assert (await ana.wait_for(lambda state: not state.paused)).remaining_ms > 590_000
    await rui.move(1, 1)


async def test_a_broker_that_freezes_at_the_deadline_is_caught_then(host, broker, guests_turn):
    ana, _ = await guests_turn(host, clock=600)
    broker.freeze()
    await pass_time(host, 611)
    assert (await paused_or_over(ana)).paused == "relay_lost"


async def test_a_guest_who_is_dropped_before_the_silence_is_noticed_cannot_be_claimed(
    host, broker, guests_turn
):
    ana, _ = await guests_turn(host)
    broker.freeze()
    next(each for each in host.listener.connections if each.entrance.broker).abort()
    await ana.wait_for(is_offline)
    await pass_time(host, 61)
    with pytest.raises(Refused) as caught:
        await ana.claim()
    assert (caught.value.reason, ana.state.paused) == ("paused", "relay_lost")


@pytest.mark.parametrize("fault", ["crash", "freeze"])
async def test_another_broker_that_works_does_not_speak_for_the_guests(
    start_host, broker, stack, guests_turn, fault
):
    host = await start_host(stack.enter_context(OpenBroker()).url, broker.url)
    async with asyncio.timeout(20):
        while len(host.relay.brokers.connected) < 2:
            await host.node.beat()
    theirs = RelayAddress(host.relay.address.ticket, (BrokerAddress.parse(broker.url),))
    ana, _ = await guests_turn(host, str(theirs), clock=600)
    getattr(broker, fault)()
    await pass_time(host, 611)
    assert (await paused_or_over(ana)).paused == "relay_lost"


async def test_a_rated_game_outlasts_an_outage_that_cut_both_players_off(
    start_host, broker, session
):
    server = await start_host(broker.url)
    ana, rui = [await session(server.far, secret=letter * 22) for letter in "ar"]
    await ana.quick()
    await rui.quick()
    await ana.move(0, 0, after=rui.state)
    await rui.move(1, 1, after=ana.state)
    broker.crash()
    async with asyncio.timeout(20):
        while server.node.rooms:
            await server.node.beat()
    await pass_time(server, 45)
    await asyncio.to_thread(broker.start)
    await ana.move(0, 1, after=rui.state)
    assert (ana.state.rated, ana.state.status, ana.state.ply) == (True, "playing", 3)


async def test_a_guest_who_merely_does_not_move_loses(host, guests_turn):
    ana, _ = await guests_turn(host, clock=1)
    result = (await ana.wait_for(lambda state: state.result)).result
    assert (result.winner, result.reason) == ("X", "timeout")


@pytest.mark.parametrize("clock", [30, None])
async def test_a_guest_cannot_pause_by_cutting_their_own_connection(host, guests_turn, clock):
    ana, rui = await guests_turn(host, clock=clock)
    await rui.__aexit__()
    await ana.wait_for(is_offline)
    await pass_time(host, 61)
    if not clock:
        await ana.claim()
    result = (await paused_or_over(ana)).result
    assert (result.winner, result.reason) == ("X", "timeout" if clock else "abandoned")


async def test_a_timeout_is_proved_in_a_room_that_nobody_is_in(host, guests_turn, session):
    ana, rui = await guests_turn(host, clock=30)
    await asyncio.gather(ana.__aexit__(), rui.__aexit__())
    async with asyncio.timeout(20):
        while (await host.node.store.load(ana.state.room)).status == "playing":
            await pass_time(host, 0 if host.node.rooms else 41)
    review = await (await session(host.url)).replay(ana.state.room)
    assert review.summary.result.reason == "timeout"


async def test_a_game_with_no_time_running_costs_the_broker_no_probes(host, guests_turn):
    await guests_turn(host)
    await host.node.tasks.finish()
    await host.node.check_ways()
    assert len(host.node.tasks) == 0


@pytest.mark.parametrize("is_hosted", [True, False])
async def test_an_address_that_is_lost_pauses_the_game(start_server, pair, monkeypatch, is_hosted):
    monkeypatch.setattr(ways, "reach", lambda host: "network")
    server = await start_server(is_hosted=is_hosted)
    ana, _ = await pair(server, clock=600)
    with monkeypatch.context() as outage:
        outage.setattr(ways, "has_address", lambda ip: False)
        await pass_time(server, 611)
        await ana.until(paused="address_lost", status="playing")
    assert (await ana.until(lambda state: "paused" not in state))["remaining_ms"] > 590_000


async def test_an_address_that_was_lost_for_a_while_mid_move_is_noticed(server, pair, monkeypatch):
    monkeypatch.setattr(ways, "reach", lambda host: "network")
    ana, _ = await pair(server, clock=600)
    monkeypatch.setattr(ways, "has_address", lambda ip: False)
    await ana.until(paused="address_lost")
