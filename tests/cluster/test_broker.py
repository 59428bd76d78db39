"""The connection to the broker: its address, its queues, TLS and passwords."""

import asyncio
import logging
import select
import ssl

import aiomqtt
import pytest
import trustme

from tests.cluster.subscriber import Subscriber
from tests.support.bad_network import BadNetwork
from tests.support.services import Mosquitto
from tests.support.wire import PATIENCE, X_WINS, play
from velha_protocol.errors import Failure
from velha_protocol.net.aio import run
from velha_server.cluster import broker as broker_module
from velha_server.cluster.broker import MAX_QUEUED, Broker, BrokerAddress
from velha_server.cluster.feed import node_status

STATUS = node_status("test")


@pytest.fixture
def warning():
    """Wait for the next warning about the broker, and return its text."""
    texts, handler = asyncio.Queue(), logging.Handler(logging.WARNING)
    handler.emit = lambda record: texts.put_nowait(handler.format(record))
    broker_module.log.addHandler(handler)
    yield lambda: asyncio.wait_for(texts.get(), PATIENCE)
    broker_module.log.removeHandler(handler)


@pytest.fixture
def start_broker(mosquitto, subscribe, stack):
    async def start(url=mosquitto.url):
        reader, broker = await subscribe("velha/#"), Broker(BrokerAddress.parse(url), STATUS)
        await stack.enter_async_context(broker.connected())
        await reader.until(status="online")
        return broker, reader

    return start


def test_an_address_is_read_and_never_shows_its_password():
    address = BrokerAddress.parse("mqtts://a%20b:hush%40@[::1]")
    assert address == BrokerAddress("::1", 8883, True, "a b", "hush@")
    assert "hush" not in repr(address)
    assert BrokerAddress.parse("mqtt://broker") == BrokerAddress("broker", 1883, False, None, None)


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


async def test_a_flood_loses_its_oldest_messages_and_no_urgent_one(start_broker):
    broker, reader = await start_broker()
    broker.publish("velha/test", b'{"n": "first"}')
    broker.publish("velha/test", b'{"n": "urgent"}', is_urgent=True)
    for number in range(3 * MAX_QUEUED):
        broker.publish("velha/test", b'{"n": %d}' % number)
    assert broker.backlog == MAX_QUEUED + 1

    await reader.until(n=2 * MAX_QUEUED + 1)
    expected = ["urgent", 2 * MAX_QUEUED, 2 * MAX_QUEUED + 1]
    assert [event["n"] for _, event in reader.events[1:]] == expected


async def test_a_broker_that_stops_reading_is_given_up_on_and_costs_no_memory(
    mosquitto, start_broker, subscribe, stack, warning, monkeypatch
):
    monkeypatch.setattr(broker_module, "TIMEOUT", 0.5)
    monkeypatch.setattr(broker_module, "RETRY_SECONDS", 0.05)
    network = await stack.enter_async_context(BadNetwork(mosquitto.port))
    broker, _ = await start_broker(mosquitto.url.replace(f":{mosquitto.port}", f":{network.port}"))
    status = await subscribe(STATUS.topic)
    await status.until(status="online")

    network.flowing.clear()
    payload = bytes(100_000)
    for _ in range(MAX_QUEUED):  # Far more than the sockets' buffers hold.
        broker.publish("velha-nodes/flood", payload)
    assert "timed out" in await warning()
    broker.publish("velha-nodes/flood", payload)
    assert broker.backlog == 0

    network.flowing.set()
    assert not (await status.until(status="online")).retain


async def test_the_late_will_of_a_namesake_is_corrected(start_broker, subscribe):
    _, reader = await start_broker()
    namesake = await subscribe("velha-nodes/none", user="node")
    await namesake.client.publish(STATUS.topic, STATUS.offline, retain=True)
    await reader.until(status="offline")
    await reader.until(status="online")
    assert (await (await subscribe(STATUS.topic)).until(status="online")).retain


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


async def test_a_connection_lost_just_after_a_publish_logs_no_error(mosquitto, subscribe, caplog):
    client = (await subscribe("velha/#", user="node")).client
    paho = client._client
    mosquitto.crash()
    paho.publish("velha/test")
    paho.loop_read()  # As the loop does when the news comes in the same turn as the publish.

    with pytest.raises(aiomqtt.MqttError):
        await anext(client.messages)
    assert caplog.records == []


def test_a_reset_behind_unread_messages_is_noticed_on_the_servers_own_loop(caplog):
    async def thaw(mosquitto):
        async with Subscriber(mosquitto, "velha/#", user="node") as subscriber:
            paho = subscriber.client._client
            paho.publish("velha/test", b"{}")
            paho.loop_write()
            select.select([paho.socket()], [], [], PATIENCE)  # Its echo is there, unread.
            mosquitto.crash()
            paho.publish("velha/test", b"{}")  # The answer to this is a reset.
            paho.loop_write()
            await subscriber.until()

            paho.publish("velha/test", b"{}")
            with pytest.raises(aiomqtt.MqttError):
                await subscriber.until()

    with Mosquitto() as mosquitto:
        run(thaw(mosquitto))
    assert caplog.records == []
