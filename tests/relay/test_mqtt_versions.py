"""MQTT 5 keeps large messages away, and a broker that has only 3.1.1 works too."""

import asyncio
from contextlib import closing, suppress
from unittest.mock import Mock

import aiomqtt
import pytest
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from tests.support.wire import PATIENCE
from velha_net import mqtt
from velha_net.relay import packets
from velha_net.relay.connection import BrokerConnection
from velha_protocol.addresses import BrokerAddress

UNACCEPTABLE_VERSION = b"\x20\x02\x00\x01"  # A CONNACK of 3.1.1.
LARGEST_PACKET = len(packets.Cipher("").seal("", packets.Packet(3, b"", 0, bytes(16384))).payload)


@pytest.fixture(autouse=True)
def no_broker_is_known(monkeypatch):
    monkeypatch.setattr(mqtt, "_known_to_speak_5", set())


@pytest.fixture
async def stranger(broker, stack):
    client = aiomqtt.Client("127.0.0.1", broker.port, protocol=aiomqtt.ProtocolVersion.V5)
    return await stack.enter_async_context(client)


@pytest.fixture
def listen(stack):
    """Connect as a host or a guest does. Return the topic, and a queue of payloads and failures."""

    async def connect(url):
        topic, news = packets.Cipher("ticket").guest_topic(bytes(8)), asyncio.Queue()
        endpoint = Mock(received=lambda connection, payload: news.put_nowait(payload))
        connection = BrokerConnection("broker", BrokerAddress.parse(url), None, topic, endpoint)
        await stack.enter_async_context(connection.client.running())
        assert await connection.trouble() is None
        carrying = asyncio.create_task(connection.carry())
        carrying.add_done_callback(lambda _: news.put_nowait("The broker was lost."))
        stack.callback(carrying.cancel)
        return topic, news

    return connect


@pytest.fixture
async def front(broker, stack):
    """It notes each client's version. With a `refusal`, it says that to MQTT 5 and hangs up."""

    async def copy(reader, writer):
        with closing(writer), suppress(OSError):
            while data := await reader.read(1 << 16):
                writer.write(data)

    async def serve(reader, writer):
        with closing(writer):
            head = await reader.readuntil(b"MQTT") + await reader.readexactly(1)
            front.versions.put_nowait(head[-1])
            if head[-1] == 5 and front.refusal is not None:
                writer.write(front.refusal)
                return
            from_broker, to_broker = await asyncio.open_connection("127.0.0.1", broker.port)
            to_broker.write(head)
            await asyncio.gather(copy(reader, to_broker), copy(from_broker, writer))

    front = await asyncio.start_server(serve, "127.0.0.1", 0)
    stack.callback(front.close)
    front.url = f"mqtt://127.0.0.1:{front.sockets[0].getsockname()[1]}"
    front.versions, front.refusal = asyncio.Queue(), None
    return front


@pytest.mark.parametrize("way", ["url", "web_url"])
async def test_nothing_much_larger_than_a_packet_arrives(broker, stranger, listen, way):
    topic, news = await listen(getattr(broker, way))
    for size in (1_000_000, 20_000, LARGEST_PACKET):
        await stranger.publish(topic, bytes(size))
    assert len(await asyncio.wait_for(news.get(), PATIENCE)) == LARGEST_PACKET


async def test_a_property_that_paho_dislikes_cuts_nobody_off(broker, stranger, listen):
    topic, news = await listen(broker.url)
    properties = Properties(PacketTypes.PUBLISH)
    properties.UserProperty = ("name", "\ufeff")
    await stranger.publish(topic, b"junk", properties=properties)
    assert await asyncio.wait_for(news.get(), PATIENCE) == b"junk"


@pytest.mark.parametrize("refusal", [UNACCEPTABLE_VERSION, b""], ids=["says so", "hangs up"])
async def test_a_broker_that_has_only_3_1_1(front, start_host, session, refusal, monkeypatch):
    if not refusal:  # aiomqtt waits all this time for a broker that has hung up.
        monkeypatch.setattr(mqtt, "TIMEOUT", 0.3)
    front.refusal = refusal
    host = await start_host(front.url)
    assert (await (await session(host.far)).create(bot="easy")).status == "playing"


async def test_an_outage_does_not_give_up_the_limit(front, stack):
    events, first = Mock(), asyncio.Event()
    events.connected = first.set
    address = BrokerAddress.parse(front.url)
    async with mqtt.MqttClient(address, [], events).running():
        await first.wait()
    front.refusal = b""
    async with mqtt.MqttClient(address, [], events, timeout=0.1).running():
        assert [await front.versions.get() for _ in range(3)] == [5, 5, 5]
