"""The connection to the broker: its address, its queues, TLS and passwords."""

import asyncio
import logging
import ssl
import threading
from unittest.mock import Mock

import pytest
import trustme

from tests.cluster.subscriber import Subscriber
from tests.support.bad_network import BadNetwork
from tests.support.services import Mosquitto
from tests.support.wire import PATIENCE, X_WINS, play
from velha_common.errors import Failure
from velha_net import mqtt
from velha_net.aio import run
from velha_net.mqtt import MAX_QUEUED, MqttClient, Publication
from velha_protocol.addresses import BrokerAddress
from velha_server.cluster import broker as broker_module

OFFLINE = broker_module.node_status("test", "offline")


@pytest.fixture
def warning():
    """Wait for the next warning about the broker, and return its text."""
    texts, handler = asyncio.Queue(), logging.Handler(logging.WARNING)
    handler.emit = lambda record: texts.put_nowait(handler.format(record))
    broker_module.log.addHandler(handler)
    yield lambda: asyncio.wait_for(texts.get(), PATIENCE)
    broker_module.log.removeHandler(handler)


@pytest.fixture
def start_broker(mosquitto, subscribe, stack, server):
    async def start(url=mosquitto.url):
        reader = await subscribe("velha/#")
        connected = broker_module.connected(server.node, BrokerAddress.parse(url), "test")
        broker = await stack.enter_async_context(connected)
        await reader.until(status="online")
        return broker, reader

    return start


def test_an_address_is_read_and_never_shows_its_password():
    address = BrokerAddress.parse("mqtts://a%20b:hush%40@[::1]")
    assert address == BrokerAddress("mqtts", "::1", 8883, "", "a b", "hush@")
    assert "hush" not in repr(address)
    assert BrokerAddress.parse("mqtt://broker") == BrokerAddress("mqtt", "broker", 1883)


@pytest.mark.parametrize(
    "url", ["u:hush@host", "http://u:hush@host", "mqtt://u:hush/a@host", "mqtt://u:hush@host:x"]
)
def test_a_bad_address_gets_advice_without_its_password(url):
    with pytest.raises(Failure, match="not a URL like") as failure:
        BrokerAddress.parse(url)
    assert "hush" not in str(failure.value)


async def test_a_wrong_password_is_reported_without_it_and_games_go_on(
    mosquitto, start_server, pair, warning
):
    server = await start_server(mqtt_url=f"mqtt://node:hush@127.0.0.1:{mosquitto.port}")
    text = await warning()
    assert "Not authorized" in text and "hush" not in text
    assert (await play(*await pair(server, public=True), X_WINS))["status"] == "over"


async def test_a_flood_loses_its_oldest_messages_and_no_urgent_one(start_broker, monkeypatch):
    monkeypatch.setattr(mqtt, "TIMEOUT", PATIENCE)  # Holding its thread up must not seem an outage.
    broker, reader = await start_broker()
    is_filled = threading.Event()
    broker._loop.call_soon_threadsafe(is_filled.wait)  # Its thread sends nothing meanwhile.
    broker.publish(Publication("velha/test", b'{"n": "first"}'))
    broker.publish(Publication("velha/test", b'{"n": "urgent"}'), is_urgent=True)
    for number in range(3 * MAX_QUEUED):
        broker.publish(Publication("velha/test", b'{"n": %d}' % number))
    assert broker.backlog == MAX_QUEUED + 1
    is_filled.set()

    await reader.until(n=2 * MAX_QUEUED + 1)
    expected = ["urgent", 2 * MAX_QUEUED, 2 * MAX_QUEUED + 1]
    assert [event["n"] for _, event in reader.events[1:]] == expected


async def test_a_broker_that_stops_reading_is_given_up_on_and_costs_no_memory(
    mosquitto, start_broker, subscribe, stack, warning, monkeypatch
):
    monkeypatch.setattr(mqtt, "TIMEOUT", 0.5)
    monkeypatch.setattr(mqtt, "RETRY_SECONDS", 0.05)
    network = await stack.enter_async_context(BadNetwork(mosquitto.port))
    broker, _ = await start_broker(mosquitto.url.replace(f":{mosquitto.port}", f":{network.port}"))
    status = await subscribe(OFFLINE.topic)
    await status.until(status="online")

    network.flowing.clear()
    payload = bytes(100_000)
    for _ in range(MAX_QUEUED):  # Far more than the sockets' buffers hold.
        broker.publish(Publication("velha-nodes/flood", payload))
    assert "timed out" in await warning()
    broker.publish(Publication("velha-nodes/flood", payload))
    assert broker.backlog == 0

    network.flowing.set()
    assert not (await status.until(status="online")).retain


async def test_the_late_will_of_a_namesake_is_corrected(start_broker, subscribe):
    _, reader = await start_broker()
    namesake = await subscribe("velha-nodes/none", user="node")
    await namesake.client.publish(OFFLINE.topic, OFFLINE.payload, retain=True)
    await reader.until(status="offline")
    await reader.until(status="online")
    assert (await (await subscribe(OFFLINE.topic)).until(status="online")).retain


async def test_mqtts_needs_a_trusted_certificate(
    start_server, pair, stack, warning, tmp_path, monkeypatch
):
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    mosquitto = stack.enter_context(Mosquitto(authority.issue_cert("127.0.0.1")))
    reader = await stack.enter_async_context(Subscriber(mosquitto, "velha/#", tls_context=trust))

    doubter = await start_server(mqtt_url=mosquitto.url, node_name="doubter")
    assert "CERTIFICATE_VERIFY_FAILED" in await warning()
    await doubter.stop()

    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    server = await start_server(mqtt_url=mosquitto.url, node_name="believer")
    await reader.until(node="believer", status="online")
    await play(*await pair(server, public=True), X_WINS)
    await reader.until(event="result")
    assert "doubter" not in repr(reader.events)


@pytest.mark.parametrize("publishes_first", [0, 1, 50])
def test_a_broker_that_dies_amid_traffic_is_noticed_and_logs_no_error(publishes_first, caplog):
    async def talk(mosquitto):
        echo, events = Publication("velha/t", b"{}"), asyncio.Queue()
        noting = Mock(
            connected=lambda: events.put_nowait("connected"),
            disconnected=lambda cause: events.put_nowait("lost"),
        )
        client = MqttClient(BrokerAddress.parse(mosquitto.url), ["velha/#"], noting)
        async with client.running(), asyncio.timeout(PATIENCE):
            assert await events.get() == "connected"
            for _ in range(publishes_first):
                client.publish(echo)
            mosquitto.crash()  # With echoes still unread.
            client.publish(echo)
            assert await events.get() == "lost"

    with Mosquitto() as mosquitto:
        run(talk(mosquitto))  # On the server's own kind of loop.
    assert caplog.records == []
