"""A seat's way in is judged by the node that has its connection, and the other goes along."""

import pytest

from tests.cluster.time_travel import pass_time
from tests.support.services import OpenBroker
from velha_client import Session
from velha_protocol.addresses import BrokerAddress


@pytest.mark.parametrize("is_frozen", [False, True])
async def test_a_relayed_guests_time_runs_out_only_if_their_broker_works(
    start_node, stack, tmp_path, is_frozen
):
    broker = stack.enter_context(OpenBroker())
    relayed = await start_node(relays=(BrokerAddress.parse(broker.url),), data=tmp_path / "key")
    direct = await start_node()
    await relayed.relay.brokers.wait_connected()
    async with Session(str(relayed.relay.address)) as rui, Session(direct.url) as ana:
        await ana.join((await rui.create(clock=600)).room)
        await rui.wait_for(lambda state: state.status == "playing")
        if is_frozen:
            broker.freeze()
        await pass_time([direct, relayed], 611)
        state = await ana.wait_for(lambda state: state.paused or state.result)
        if is_frozen:
            assert state.paused == "relay_lost"
            broker.thaw()
            await relayed.node.check_ways()
            resumed = await ana.wait_for(lambda state: not state.paused)
            assert (resumed.seq, resumed.remaining_ms > 590_000) == (state.seq + 1, True)
        else:
            assert state.result.reason == "timeout"
