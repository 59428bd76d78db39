"""The Sans-I/O connection, over real sockets. Tests tick its clock themselves."""

import asyncio
import select
import socket

import pytest
from websockets.exceptions import InvalidStatus
from websockets.frames import CONT, PING, PONG, TEXT, Frame

from tests.support.wire import PATIENCE, Wire, fetch
from velha_net.dialing.upgrade import upgrade
from velha_net.serving import connection as connections
from velha_net.serving import frames, http
from velha_net.serving.entrance import DIRECT
from velha_net.serving.http_connection import HANDSHAKE_TICKS
from velha_net.serving.listener import Listener, ListenOptions
from velha_protocol.addresses import Address

UPGRADE = (
    b"GET / HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


class Recorder:
    may_idle = False

    def __init__(self, connection):
        self.connection = connection
        self.heard = asyncio.Queue()

    def received(self, message):
        if message == "hold":
            self.connection.hold()
        elif message == "crash":
            raise RuntimeError("a bug")
        self.heard.put_nowait(message)

    def closed(self):
        self.heard.put_nowait(None)


@pytest.fixture
async def listener(stack, monkeypatch):
    def welcome(connection):
        listener.handler = Recorder(connection)
        return listener.handler

    def route(get):
        return http.respond(200, "here") if get.path == "/page" else None

    monkeypatch.setattr(Listener, "_keep_ticking", lambda self: asyncio.Event().wait())
    listener = Listener(ListenOptions("127.0.0.1", 0), welcome, route)
    await stack.enter_async_context(listener.listening())
    listener.url, listener.port = listener.address.websocket_url, listener.address.port
    return listener


@pytest.fixture
def raw(listener, stack):
    async def open_raw(opening=UPGRADE):
        reader, writer = await asyncio.open_connection("127.0.0.1", listener.port)
        stack.callback(writer.transport.abort)
        writer.write(opening)
        if opening == UPGRADE:
            await reader.readuntil(b"\r\n\r\n")
        return reader, writer

    return open_raw


def masked(opcode, data, fin=True):
    return Frame(opcode, data, fin).serialize(mask=True)


def tick(connection, seconds):
    for _ in range(seconds):
        connection.tick()


async def test_fragments_join_up_even_inside_a_character_and_around_a_ping(listener, raw):
    reader, writer = await raw()
    writer.write(masked(TEXT, b"ol\xc3", False) + masked(PING, b"p") + masked(CONT, b"\xa1"))
    assert await listener.handler.heard.get() == "olá"
    assert await reader.readexactly(3) == b"\x8a\x01p"


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (masked(TEXT, b"x" * 4097), 1009),
        (masked(TEXT, b"x" * 4000, False) + masked(CONT, b"x" * 97), 1009),
        (masked(TEXT, b"\xff") + masked(TEXT, b"after"), 1007),
        (Frame(TEXT, b"unmasked").serialize(mask=False), 1002),
        (masked(CONT, b"stray"), 1002),
    ],
    ids=["large", "large in fragments", "not UTF-8", "unmasked", "stray"],
)
async def test_a_bad_frame_closes_with_its_code(listener, raw, data, code):
    reader, writer = await raw()
    writer.write(data)
    closing = await reader.read()
    assert (closing[0], int.from_bytes(closing[2:4])) == (0x88, code)
    tick(listener.handler.connection, connections.CLOSING_TICKS + 1)
    assert await listener.handler.heard.get() is None


async def test_a_hold_keeps_a_flood_in_order_and_out_of_memory(listener, raw):
    _, writer = await raw()
    messages = ["hold", *map(str, range(20_000)), "x" * 4096]
    writer.write(b"".join(masked(TEXT, text.encode()) for text in messages))
    handler = listener.handler
    assert await handler.heard.get() == "hold"
    await fetch(listener.port, "/page")
    assert handler.heard.empty()
    assert not handler.connection._transport.is_reading()
    tick(handler.connection, 100)
    handler.connection.release()
    assert [await handler.heard.get() for _ in messages[1:]] == messages[1:]


@pytest.mark.parametrize(
    "end", [lambda connection: connection.release(), lambda connection: connection.close(1001, "")]
)
async def test_frames_wait_for_the_end_of_the_turn_and_are_never_lost(listener, connect, end):
    wire = await connect(listener)
    connection = listener.handler.connection
    for payload in (b"state", b"ok"):
        connection.send(frames.text_frame(payload))
    assert select.select([wire.socket.transport.get_extra_info("socket")], [], [], 0)[0] == []
    end(connection)
    assert [await wire.socket.recv() for _ in range(2)] == ["state", "ok"]


async def test_closed_waits_for_the_hold_and_for_what_was_sent(listener, connect):
    wire = await connect(listener)
    await wire.socket.send("hold")
    await wire.socket.send("last")
    await wire.close()
    await fetch(listener.port, "/page")
    assert listener.handler.heard.qsize() == 1
    listener.handler.connection.release()
    assert [await listener.handler.heard.get() for _ in range(3)] == ["hold", "last", None]


async def test_a_silent_connection_is_pinged_and_dropped_within_20_seconds(listener, raw):
    reader, _ = await raw()
    listener.handler.may_idle = True
    tick(listener.handler.connection, 5)
    assert await reader.readexactly(2) == b"\x89\x00"
    tick(listener.handler.connection, 13)
    assert await listener.handler.heard.get() is None


@pytest.mark.parametrize("may_idle", [True, False])
async def test_a_live_connection_may_idle_only_in_a_room(listener, connect, may_idle):
    wire = await connect(listener)
    listener.handler.may_idle = may_idle
    for _ in range(6):
        tick(listener.handler.connection, 10)
        await (await wire.socket.ping())
    tick(listener.handler.connection, 1)
    listener.handler.connection.close(1000, "")
    assert await wire.close_code() == (1000 if may_idle else 1008)


async def test_a_slow_handshake_is_ended(listener, raw):
    reader, _ = await raw(b"GET / HT")
    await fetch(listener.port, "/page")
    for connection in list(listener.connections):
        tick(connection, HANDSHAKE_TICKS + 1)
    assert (await reader.read()).startswith(b"HTTP/1.1 408")


async def test_a_reader_that_stops_is_dropped_at_a_bounded_cost(listener, raw):
    _, writer = await raw()
    writer.transport.pause_reading()
    connection, frame = listener.handler.connection, frames.text_frame(b"x" * 1000)
    connection._transport.get_extra_info("socket").setsockopt(
        socket.SOL_SOCKET, socket.SO_SNDBUF, 4096
    )
    most = 0
    for _ in range(20_000):
        connection.send(frame)
        most = max(most, connection._transport.get_write_buffer_size())
    assert await listener.handler.heard.get() is None
    assert 0 < most < 260 * 1024


async def test_a_reader_that_stops_is_dropped_even_if_it_keeps_talking(listener, raw):
    _, writer = await raw()
    writer.transport.pause_reading()
    connection = listener.handler.connection
    connection.send(b"x" * 20_000_000)
    for _ in range(DIRECT.drop_after + 1):
        connection.data_received(masked(PONG, b""))
        connection.tick()
    assert await listener.handler.heard.get() is None


async def test_pongs_that_nobody_reads_count_towards_that_cost(listener, raw):
    _, writer = await raw()
    writer.transport.pause_reading()
    connection = listener.handler.connection
    connection.send(b"x" * 20_000_000)
    writer.write(masked(PING, b"p" * 125) * 2000 + masked(TEXT, b"still here"))
    async with asyncio.timeout(PATIENCE):
        assert await listener.handler.heard.get() is None


async def test_a_crashing_handler_costs_only_its_own_connection(listener, connect, expected_errors):
    expected_errors.append("a bug")
    other, wire = await connect(listener), await connect(listener)
    await wire.socket.send("crash")
    assert await wire.close_code() == 1011
    await (await other.socket.ping())


async def test_small_writes_are_not_held_back(listener, connect):
    await connect(listener)
    accepted = listener.handler.connection._transport.get_extra_info("socket")
    assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


async def test_subprotocols(listener, connect):
    assert (
        await connect(listener, subprotocols=["chat", "velha.v1"])
    ).socket.subprotocol == "velha.v1"
    with pytest.raises(InvalidStatus) as refused:
        await Wire.open(listener.url, subprotocols=["velha.v999"])
    assert refused.value.response.status_code == 400
    assert b"velha.v1" in refused.value.response.body


async def test_plain_http(listener):
    assert (await fetch(listener.port, "/page?x=1"))[::2] == (200, "here")
    assert (await fetch(listener.port, "/page", "HEAD"))[::2] == (200, "")
    assert (await fetch(listener.port, "/page", "POST"))[0] == 405
    assert (await fetch(listener.port, "/other"))[0] == 404


@pytest.mark.parametrize(
    "probe",
    [
        b"",
        b"\x16\x03\x01\x02\x00\x01\r\n\r\n",
        b"SSH-2.0-x\r\n",
        b"GET /page HTTP/1.0\r\n\r\nGET /page HTTP/1.0\r\n\r\n",
        b"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi",
        b"GET /" + b"a" * 9000,
        b"GET / HTTP/1.1\r\n" + (b"A: " + b"a" * 8000 + b"\r\n") * 100,
        UPGRADE.replace(b"Host: x", b"Origin: a\r\nOrigin: b"),
        UPGRADE + b"not a frame",
    ],
    ids=range(9),
)
async def test_scans_log_no_error_and_leave_no_connection(listener, raw, probe):
    reader, writer = await raw(probe)
    writer.write_eof()
    await reader.read()
    async with asyncio.timeout(connections.CLOSING_TICKS):
        await listener._emptied.wait()
    assert (await fetch(listener.port, "/page"))[0] == 200


async def test_a_stream_that_is_no_tcp_socket_is_served_under_its_own_quota_key(listener):
    near, far = socket.socketpair()
    await listener.accept(far, "elsewhere")
    async with await upgrade(Address("anything"), sock=near) as client:
        await client.send("hello")
        assert await listener.handler.heard.get() == "hello"
        connection = listener.handler.connection
        assert (connection.quota_key, connection.ip) == ("elsewhere", None)
