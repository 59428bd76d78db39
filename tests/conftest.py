import logging
import os
import re
from contextlib import AsyncExitStack

import pytest
from hypothesis import settings

from tests.support.processes import Process
from tests.support.wire import Wire
from velha_client.text.i18n import use_language
from velha_net.serving.listener import ListenOptions
from velha_server.app import HostedGame, Settings, serve

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep the developer's own games, proxies and language out of every test."""
    for name in list(os.environ):
        is_ours = name.startswith("VELHA_") and not name.startswith("VELHA_TEST_")
        if is_ours or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("VELHA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # Or each command compiles anew.
    # No test may reach a public broker or tunnel, or multicast outside a namespace of its own.
    monkeypatch.setenv("VELHA_DEFAULT_TUNNEL", "127.0.0.1:1")
    monkeypatch.setenv("VELHA_DEFAULT_RELAY", "mqtt://127.0.0.1:1")
    monkeypatch.setenv("VELHA_DISCOVERY", "0")
    use_language("en")
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def expected_errors():
    """Fail on any logged error that matches none of the patterns a test appends here."""
    patterns, errors = [], []
    handler = logging.Handler(logging.ERROR)
    handler.emit = lambda record: errors.append(handler.format(record))
    logging.getLogger().addHandler(handler)
    yield patterns
    logging.getLogger().removeHandler(handler)
    assert [text for text in errors if not any(re.search(p, text) for p in patterns)] == []


@pytest.fixture
async def stack(expected_errors):
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def start_server(stack, tmp_path):
    """Start a server in this process, on loopback. It has `url`, `port` and `stop()`."""

    async def start(*, port=0, listen=None, is_hosted=False, **options):
        options["hosted_game"] = HostedGame() if is_hosted else None
        listen = ListenOptions("127.0.0.1", port, **(listen or {}))
        own = await stack.enter_async_context(AsyncExitStack())
        server = await own.enter_async_context(
            serve(Settings(**{"data": tmp_path / "data", "listen": listen, **options}))
        )
        server.url = server.listener.address.websocket_url
        server.port = server.listener.address.port
        server.stop = own.aclose
        return server

    return start


@pytest.fixture
async def server(start_server):
    return await start_server()


@pytest.fixture
def connect(stack):
    """Open a bare connection to anything that has a `url`."""

    async def open_wire(server, **options):
        wire = await Wire.open(server.url, **options)
        stack.callback(wire.socket.transport.abort)
        return wire

    return open_wire


@pytest.fixture
def pair(connect):
    """Seat Ana and Rui in a new room, Rui on `other` if it is given."""

    async def seat_two(server, other=None, **room):
        ana, rui = await connect(server), await connect(other or server)
        await ana.do("create", name="Ana", **room)
        await rui.do("join", name="Rui", room=ana.room, variants=[room.get("variant", "classic")])
        await ana.until(status="playing")
        return ana, rui

    return seat_two


@pytest.fixture
def spawn(stack):
    """Start `velha` or `shapes`. It is killed at the end, and must have left no traceback."""

    async def start(*command, **options):
        process = await Process.start(*command, **options)
        stack.push_async_callback(process.kill)
        return process

    return start


@pytest.fixture
def run(spawn):
    """Run `velha` or `shapes` to its end."""

    async def run_to_end(*command, stdin="", **options):
        return await (await spawn(*command, **options)).ending(stdin)

    return run_to_end
