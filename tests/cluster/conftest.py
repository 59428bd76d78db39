import asyncio
import itertools

import pytest

from tests.cluster.subscriber import Subscriber
from tests.support.logged import logged  # noqa: F401 (a fixture)
from tests.support.services import Mosquitto, Postgres
from velha_server.hub import node
from velha_server.store import open_store


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as service:
        yield service


@pytest.fixture
def database(postgres):
    """The URL of an empty database."""
    postgres.start()  # An earlier test may have crashed it.
    return postgres.empty_database()


@pytest.fixture
def open_node(database, stack):
    async def open_one():
        store = await open_store(database, None)
        stack.push_async_callback(store.close)
        return store

    return open_one


@pytest.fixture
def mosquitto(stack):
    return stack.enter_context(Mosquitto())


@pytest.fixture(autouse=True)
def manual_beats(monkeypatch):
    """Nodes in this process beat only when told to, so what crosses by itself came over MQTT."""
    monkeypatch.setattr(node, "BEAT_SECONDS", 3600)


@pytest.fixture
def subscribe(mosquitto, stack):
    async def start(topic, user="feed"):
        return await stack.enter_async_context(Subscriber(mosquitto, topic, user))

    return start


@pytest.fixture
def start_node(database, mosquitto, start_server, subscribe):
    """Start a node in this process, and wait until it is on the broker. It has a `name`."""
    numbers = itertools.count(1)

    async def start(**options):
        name = f"node{next(numbers)}"
        options = {"store_url": database, "mqtt_url": mosquitto.url, "node_name": name, **options}
        server = await start_server(**options)
        server.name = name
        await (await subscribe("velha/v1/nodes/#")).until(node=name, status="online")
        return server

    return start


@pytest.fixture
async def nodes(start_node):
    both = await asyncio.gather(start_node(), start_node())
    # Of two that start together, one may take the other for dead until each has beaten again.
    for server in [*both, *both]:
        await server.node.beat()
    return both


@pytest.fixture
def spawn_node(database, mosquitto, spawn, subscribe):
    """Start a node named `child` in a process of its own."""

    async def start():
        options = ("--store", database, "--mqtt", mosquitto.url, "--node-name", "child")
        child = await spawn("velha", "serve", "--host", "127.0.0.1", "--port", 0, *options)
        await child.ready()
        await (await subscribe("velha/v1/nodes/#")).until(node="child", status="online")
        return child

    return start
