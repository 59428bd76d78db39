import pytest

from tests.support.services import OpenBroker
from velha_client import Session
from velha_protocol.addresses import BrokerAddress


@pytest.fixture
def broker(stack):
    return stack.enter_context(OpenBroker())


@pytest.fixture
def start_host(start_server):
    """Start a server behind brokers. Its `far` is the address that guests use."""

    async def start(*urls, **options):
        server = await start_server(relays=tuple(map(BrokerAddress.parse, urls)), **options)
        await server.relay.brokers.wait_connected()
        server.far = str(server.relay.address)
        return server

    return start


@pytest.fixture
async def host(start_host, broker):
    return await start_host(broker.url)


@pytest.fixture
def session(stack):
    return lambda address, **options: stack.enter_async_context(Session(address, **options))
