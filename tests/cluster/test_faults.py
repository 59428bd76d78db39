"""One fault at a time. The soak has them under load."""

import asyncio
import signal

from tests.cluster.time_travel import pass_time
from tests.support.bad_network import BadNetwork
from tests.support.services import Balancer, lasting_port
from tests.support.wire import X_WINS, fetch, play
from velha_client.session import Session
from velha_net import mqtt
from velha_server.store import postgres as postgres_store


def presence(state):
    return [player["online"] for player in state["players"]]


async def test_a_killed_nodes_player_is_moved_by_the_balancer(
    start_node, spawn_node, connect, stack
):
    doomed, survivor = await asyncio.gather(spawn_node(), start_node())
    balancer = stack.enter_context(Balancer([doomed.port, survivor.port]))
    ana, rui = await stack.enter_async_context(Session(balancer.url)), await connect(survivor)
    await rui.do("join", room=(await ana.create()).room)
    await ana.move(0, 0)
    assert len(survivor.listener.connections) == 1  # So Ana is on the other.

    assert " ERROR " not in (await doomed.kill()).err
    await rui.do("move", row=1, col=0)
    await ana.move(0, 1, after=await ana.wait_for(lambda state: state.ply == 2))
    assert (await rui.until(ply=3))["board"] == ["XX.", "O..", "..."]
    assert await balancer.status("/healthz") == 200
    assert await balancer.status("/metrics") == 404


async def test_a_node_that_comes_back_gets_its_share_of_new_players(start_node, stack):
    port, steady = lasting_port(), await start_node()
    balancer = stack.enter_context(Balancer([port, steady.port]))
    for _ in range(4):
        await stack.enter_async_context(Session(balancer.url))

    returned = await start_node(port=port)
    for _ in range(10):
        await stack.enter_async_context(Session(balancer.url))
    assert len(returned.listener.connections) >= 4


async def test_a_killed_node_is_missed_by_the_feed_the_queue_and_the_room(
    start_node, spawn_node, pair, connect, subscribe
):
    doomed, survivor = await asyncio.gather(spawn_node(), start_node())
    _, rui = await pair(doomed, survivor)
    queued, status = await connect(doomed), await subscribe("velha/v1/nodes/child/status")
    await queued.do("quick")

    await doomed.kill()
    await status.until(status="offline")
    assert (await (await subscribe("velha/v1/nodes/child/status")).until(status="offline")).retain
    await pass_time([survivor], 6)
    await rui.until(lambda state: presence(state) == [False, True])
    assert (await (await connect(survivor)).do("quick"))["room"] != queued.room
    await pass_time([survivor], 60)
    await rui.do("claim")


async def test_a_thawed_node_overwrites_nothing(start_node, spawn_node, pair, connect):
    frozen, other = await asyncio.gather(spawn_node(), start_node())
    (old, rui), (patient, eva) = await pair(frozen, other), await pair(frozen, other)
    frozen.child.send_signal(signal.SIGSTOP)
    await old.send("move", row=2, col=2)
    await pass_time([other], 6)
    await eva.until(lambda state: presence(state) == [False, True])
    new = await connect(other)
    await new.do("resume", room=old.room, token=old.token)
    await play(new, rui, X_WINS[:2])

    frozen.child.send_signal(signal.SIGCONT)
    assert await old.close_code() == 4001
    state = await play(new, rui, X_WINS[2:])
    assert (state["board"], presence(state)) == (["XXX", "OO.", "..."], [True, True])
    await eva.until(lambda state: presence(state) == [True, True])
    assert (await play(patient, eva, X_WINS))["status"] == "over"


async def test_games_go_on_without_the_broker_and_use_it_again_when_it_returns(
    nodes, pair, mosquitto, subscribe, monkeypatch
):
    monkeypatch.setattr(mqtt, "RETRY_SECONDS", 0.05)
    ana, rui = await pair(*nodes)
    mosquitto.crash()
    await ana.do("move", row=0, col=0)
    await nodes[1].node.beat()
    await rui.until(ply=1)
    assert (await fetch(nodes[0].port, "/healthz"))[0] == 200

    await rui.do("move", row=1, col=0)
    mosquitto.start()
    await ana.until(ply=2)  # With no beat: a node reads its rooms again when the broker returns.
    for node in nodes:
        await (await subscribe("velha/v1/nodes/#")).until(node=node.name, status="online")
    assert (await play(ana, rui, X_WINS[2:]))["status"] == "over"


async def test_a_database_that_crashes_is_unavailable_until_it_is_back(
    nodes, pair, connect, postgres, expected_errors
):
    expected_errors.append("the store is failing")
    ana, rui = await pair(*nodes)
    await play(ana, rui, X_WINS[:2])
    newcomer, node = await connect(nodes[0]), nodes[0].node
    postgres.crash()

    assert await ana.refusal("move", row=0, col=1) == "unavailable"
    for kind in ("create", "quick", "list") * 20:
        assert await newcomer.refusal(kind) == "unavailable"
    assert (await fetch(nodes[0].port, "/healthz"))[0] == 503
    await node.tasks.finish()
    assert (list(node.rooms), ana.state["ply"]) == ([ana.room], 2)

    await asyncio.to_thread(postgres.start)
    await node.beat()
    assert (await fetch(nodes[0].port, "/healthz"))[0] == 200
    assert (await play(ana, rui, X_WINS[2:]))["board"] == ["XXX", "OO.", "..."]


async def test_a_database_that_goes_silent_is_given_up_on_and_a_late_write_counts_once(
    postgres, database, start_node, pair, stack, monkeypatch, expected_errors
):
    # asyncpg leaves the second behind when a time-out lands while it is dialling.
    expected_errors += ["the store is failing", "unexpected connection_lost"]
    network = await stack.enter_async_context(BadNetwork(postgres.port))
    server = await start_node(store_url=database.replace(f":{postgres.port}/", f":{network.port}/"))
    ana, rui = await pair(server)

    network.flowing.clear()
    with monkeypatch.context() as impatient:
        impatient.setattr(postgres_store, "TIMEOUT", 0.2)
        assert await ana.refusal("move", row=0, col=0, game=1, ply=0) == "unavailable"
        # More than the pool holds, so each connection that is given up on must be freed.
        await asyncio.gather(*(server.node.beat() for _ in range(10)))
    assert (await fetch(server.port, "/healthz"))[0] == 503

    network.flowing.set()
    await ana.do("move", row=0, col=0, game=1, ply=0)
    assert (await play(rui, ana, X_WINS[1:]))["ply"] == 5
