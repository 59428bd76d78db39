"""The public event feed, and what the broker's configuration lets its readers do."""

import aiomqtt
import pytest

from tests.support.wire import X_WINS, play

SECRET = "s" * 22


@pytest.fixture(params=["one SQLite node", "two nodes"])
def stores(request):
    return [None] if "SQLite" in request.param else [request.getfixturevalue("database")] * 2


@pytest.fixture
async def servers(stores, mosquitto, start_server, subscribe):
    started = []
    for number, url in enumerate(stores):
        name = f"node{number}"
        started.append(await start_server(store_url=url, mqtt_url=mosquitto.url, node_name=name))
        await (await subscribe("velha/v1/nodes/#")).until(node=name, status="online")
    return started


async def test_a_reader_of_everything_hears_each_public_event_once_and_nothing_else(
    servers, pair, connect, subscribe
):
    reader = await subscribe("#")
    private, quick = await pair(*servers), [await connect(server) for server in (servers * 2)[:2]]
    for player in quick:
        await player.do("quick", secret=SECRET)
    ana, rui = await pair(*servers, public=True)
    for players in (private, quick, (ana, rui)):
        await players[0].do("chat", text="between us")
        await play(*players, X_WINS)
    await ana.do("rematch")
    await rui.do("rematch")
    await ana.do("resign")
    for server in servers:
        await server.stop()
        await reader.until(status="offline")

    games = [(topic, event) for topic, event in reader.events if "/nodes/" not in topic]
    assert all(topic == f"velha/v1/games/{ana.room}/{event['event']}" for topic, event in games)
    events = sorted((event for _, event in games), key=lambda event: event["seq"])
    assert [event["event"] for event in events] == [
        "start",
        *["move"] * 5,
        "result",
        "start",
        "result",
    ]
    header, board = {"room": ana.room, "game": 1}, ["XXX", "OO.", "..."]
    rules = {"size": 3, "line": 3, "diagonals": "both", "clock": None}
    result = {"winner": "X", "reason": "line", "line": [[0, 0], [0, 1], [0, 2]]}
    assert [events[0], events[5], events[6]] == [
        {**header, "event": "start", "seq": 2, "rules": rules, "players": {"X": "Ana", "O": "Rui"}},
        {
            **header,
            "event": "move",
            "seq": 7,
            "ply": 5,
            "mark": "X",
            "row": 0,
            "col": 2,
            "board": board,
        },
        {**header, "event": "result", "seq": 7, "result": result, "board": board},
    ]
    assert events[7]["players"] == {"X": "Rui", "O": "Ana"}
    everything = repr(reader.events)
    for hidden in (private[0].room, quick[0].room, ana.token, rui.token, SECRET, "between us"):
        assert hidden not in everything


async def test_status_is_retained_and_a_name_cannot_leave_its_topic(
    mosquitto, start_server, subscribe
):
    server = await start_server(mqtt_url=mosquitto.url, node_name="a/#+")
    await (await subscribe("velha/#")).until(status="online")
    online = await (await subscribe("velha/#")).until(status="online")
    await server.stop()
    offline = await (await subscribe("velha/#")).until(status="offline")
    for message in (online, offline):
        assert (message.topic.value, message.retain) == ("velha/v1/nodes/a___/status", True)


async def test_a_reader_cannot_write_and_a_stranger_cannot_read(subscribe):
    node, reader = await subscribe("#", user="node"), await subscribe("velha/#")
    for topic in ("velha/v1/nodes/forged/status", "velha-nodes/v1/forged/1"):
        await reader.client.publish(topic, '{"by": "reader"}', qos=1)
    await node.client.publish("velha-nodes/v1/true/1", '{"by": "node"}', qos=1)
    await node.until(by="node")
    assert len(node.heard) == 1

    with pytest.raises(aiomqtt.MqttError, match="Not authorized"):
        await subscribe("velha/#", user=None)


async def test_a_forged_hint_changes_nothing_and_its_text_is_cleaned(nodes, pair, subscribe):
    spy = await subscribe("velha-nodes/#", user="node")
    ana, rui = await pair(*nodes)
    topic = (await spy.until(changed=[ana.room])).topic.value
    chat = f'{{"chats": [["{ana.room}", {{"type": "chat", "name": "x", "text": "\\u001b[2J"}}]]}}'
    for payload in (b"\xff", b"[]", b'{"changed": ["\\u0000", "NOROOM"]}', chat):
        await spy.client.publish(topic, payload)

    assert "\x1b" not in (await ana.next("chat"))["text"]
    assert (await play(ana, rui, X_WINS))["status"] == "over"


async def test_ultimate_and_a_move_taken_back_are_in_the_feed(servers, connect, subscribe):
    reader, ana = await subscribe("velha/v1/games/#"), await connect(servers[0])
    await ana.do("create", variant="ultimate", bot="easy", public=True)
    await ana.do("move", row=4, col=4)
    await ana.until(ply=2)
    await ana.do("undo")
    await reader.until(event="undo")
    start, *_, undo = (event for _, event in reader.events)
    assert start["rules"]["variant"] == "ultimate"
    assert (undo["ply"], undo["board"]) == (4, ["." * 9] * 9)
