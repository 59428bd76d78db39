"""What a link's visitors can do, and what its failure costs them: our tunnel, or the host's own."""

import asyncio
import re
import ssl

import pytest

from tests.support.clock import pass_time
from tests.support.processes import free_port
from tests.support.quotas import until_hit
from tests.support.wire import X_WINS, Wire, fetch, play
from velha_client import Refused
from velha_net.serving import capacity
from velha_net.serving.http_connection import HANDSHAKE_TICKS, HttpConnection
from velha_net.tunnel.probes import Probe
from velha_protocol.addresses import Address
from velha_server.hub.quotas import Quotas

pytestmark = pytest.mark.timeout(60)


class OwnTunnel:
    """What a host brings for `--public-url`: a TLS front that dials the server on loopback."""

    def __init__(self, tls, target):
        self.port = free_port()
        self.rewrite = lambda head: head
        self._tls, self._target, self._writers = tls, target, []

    async def start(self):
        self._front = await asyncio.start_server(self._visit, "127.0.0.1", self.port, ssl=self._tls)

    async def stop(self):
        self._front.close()
        for writer in self._writers:
            writer.transport.abort()

    async def _visit(self, reader, writer):
        async def copy(source, sink):
            while data := await source.read(1 << 16):
                sink.write(data)
            sink.close()

        try:
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self._target)
        except ConnectionRefusedError:  # The server's own probe may outlast its listener.
            writer.close()
            return
        self._writers += [writer, to_server]
        to_server.write(self.rewrite(await reader.readuntil(b"\r\n\r\n")))
        copies = copy(reader, to_server), copy(from_server, writer)
        await asyncio.gather(*copies, return_exceptions=True)


@pytest.fixture(params=["link", "public-url"])
def start(request, start_linked, start_server, service, tls, stack, tmp_path):
    """Start a server that has a `link`, a `tunnel` behind that, and an address for its `owner`."""

    async def start_with_tunnel(**options):
        if request.param == "link":
            server, tunnel = await start_linked(service, **options), service
        else:
            tunnel = OwnTunnel(tls, port := free_port())
            await tunnel.start()
            stack.push_async_callback(tunnel.stop)
            link = Address.parse(f"https://127.0.0.1:{tunnel.port}")
            ca_file = tmp_path / "ca.pem"
            server = await start_server(port=port, public_url=link, ca_file=ca_file, **options)
            server.link = link
        server.tunnel, server.owner = tunnel, server.open_way_for_host()
        return server

    return start_with_tunnel


@pytest.fixture
def visitor(stack):
    async def open_wire(server, **options):
        tls = ssl.create_default_context()
        wire = await Wire.open(server.link.websocket_url, ssl=tls, **options)
        stack.callback(wire.socket.transport.abort)
        return wire

    return open_wire


@pytest.fixture
def guests_turn(session):
    async def seat_both(server, **room):
        ana, rui = await session(server.owner), await session(server.link)
        await rui.join((await ana.create(**room)).room)
        await ana.move(0, 0, after=rui.state)
        await rui.wait_for(lambda state: state.ply == 1)
        await anext(server.public.link.changes(None))  # Until it has been seen to work.
        return ana, rui

    return seat_both


async def get(link, path, headers=""):
    reader, writer = await asyncio.open_connection(link.host, link.port, ssl=True)
    writer.write(f"GET {path} HTTP/1.1\r\nHost: {link.host_and_port}\r\n{headers}\r\n".encode())
    head, _, body = (await reader.read()).decode().partition("\r\n\r\n")
    writer.close()
    return int(head.split()[1]), body, head


async def seat_two(server, visitor):
    ana, rui = await visitor(server), await visitor(server)
    await ana.do("create")
    await rui.do("join", room=ana.room)
    await anext(server.public.link.changes(None))
    return ana, rui


@pytest.mark.parametrize("is_hosted", [True, False])
async def test_metrics_are_not_public(start, is_hosted):
    server = await start(is_hosted=is_hosted)
    assert (await get(server.link, "/metrics"))[0] == 404
    assert (await get(server.link, "/r/K7M2QX"))[0] == 200
    assert (await fetch(server.port, "/metrics"))[0] == (404 if is_hosted else 200)


async def test_nobody_opens_a_room_on_a_players_machine(start, visitor):
    server = await start(is_hosted=True)
    stranger = await visitor(server)
    for request in ("create", "quick"):
        assert (await stranger.ask(request))["reason"] == "no_new_rooms"
    assert 'data-games="one"' in (await get(server.link, "/"))[1]


async def test_anybody_opens_a_room_on_a_server(start, visitor):
    server = await start()
    assert (await (await visitor(server)).do("create"))["invite"].startswith(str(server.link))
    assert 'data-games="any"' in (await get(server.link, "/"))[1]


@pytest.mark.parametrize("load", ["drawing", "pages", "pongs"])
async def test_a_game_and_the_probe_overtake_what_visitors_ask_for(start, visitor, load):
    server = await start(listen={"uplink": 10_000})
    (ana, rui), eve = await seat_two(server, visitor), await visitor(server)
    if load == "drawing":
        asked = asyncio.gather(eve.do("shape", kind="cross", char="*", side=200))
    elif load == "pages":
        asked = asyncio.gather(*(get(server.link, "/") for _ in range(5)))
    else:
        asked = asyncio.gather(*[await eve.socket.ping(b"%125d" % n) for n in range(1500)])
    await until_hit(server, "uplink")
    assert (await play(ana, rui, X_WINS))["status"] == "over"
    assert await server.public.link.is_delivering(server.link)
    assert asked.cancel()  # It had yet to arrive.
    await asyncio.gather(asked, return_exceptions=True)


async def test_a_class_gets_the_page_however_long_it_queues_and_a_drawing_arrives(start, visitor):
    server = await start(listen={"uplink": 2_000_000})
    pages = asyncio.gather(*(get(server.link, "/") for _ in range(30)))
    await until_hit(server, "uplink")
    for connection in server.listener.connections:
        if isinstance(connection, HttpConnection) and getattr(
            connection.transport, "queued_bytes", 0
        ):
            for _ in range(HANDSHAKE_TICKS + 1):
                connection.tick()
    drawing = await (await visitor(server)).do("shape", kind="cross", char="*", side=200)
    assert drawing["text"].count("\n") == 598
    assert {body[-8:] for _, body, _ in await pages} == {"</html>\n"}


async def test_a_page_that_the_browser_has_is_not_sent_again(start):
    server = await start()
    _, page, head = await get(server.link, "/r/K7M2QX")
    known = f"If-None-Match: {re.search('ETag: (.+)', head)[1].strip()}\r\n"
    assert (await get(server.link, "/r/K7M2QX", known))[:2] == (304, "")
    assert (await get(server.link, "/r/K7M2QX", 'If-None-Match: "old"\r\n'))[:2] == (200, page)


async def test_many_claims_at_once_share_a_probe(start, visitor, monkeypatch):
    server = await start()
    players = [player for _ in range(5) for player in await seat_two(server, visitor)]
    await server.node.tasks.finish()
    is_delivering, under_way, most = Probe.is_delivering, [], []

    async def counted(probe, *seconds):
        if seconds:  # The link's own check, every few seconds.
            return await is_delivering(probe, *seconds)
        under_way.append(probe)
        most.append(len(under_way))
        try:
            return await is_delivering(probe)
        finally:
            under_way.pop()

    monkeypatch.setattr(Probe, "is_delivering", counted)
    refusals = await asyncio.gather(*(player.ask("claim") for player in players))
    assert ({refusal["reason"] for refusal in refusals}, max(most)) == ({"opponent_online"}, 1)


async def test_idle_visitors_displace_neither_a_player_nor_the_probe(start, visitor, monkeypatch):
    monkeypatch.setattr(capacity, "SPARE", 4)
    server = await start(listen={"max_connections_per_address": 4})
    ana, rui = await seat_two(server, visitor)
    probe = server.public.link._probe
    await rui.close()
    idle = [await visitor(server) for _ in range(12)]
    await idle[0].close_code()
    assert (await get(server.link, f"/r/{ana.room}"))[0] == 200
    await (await visitor(server)).do("resume", room=ana.room, token=rui.token)
    await ana.do("move", row=0, col=0)
    assert await probe.is_delivering()
    (await server.public.link.reach(server.link)).close()  # A new probe gets in too.


async def test_a_strangers_guesses_shut_out_neither_player(start, visitor, session):
    # None comes back while the test runs, however long that takes.
    guesses = Quotas().guesses._replace(per_second=1e-6)
    server = await start(is_hosted=True, quotas=Quotas(guesses=guesses))
    refusals = set()
    for number in range(11):
        header = {"X-Forwarded-For": f"192.0.2.{number}"}  # Which must not buy more guesses.
        stranger = await visitor(server, additional_headers=header)
        refusals |= {await stranger.refusal("peek", room="222222") for _ in range(10)}
    assert refusals == {"no_such_room", "rate_limited"}
    ana, rui = await session(server.owner), await session(server.link)
    room = (await ana.create()).room
    assert await stranger.refusal("peek", room=room) == "rate_limited"
    assert (await ana.peek(room)).joinable
    assert (await rui.join(room)).status == "playing"


async def test_the_page_works_when_the_host_header_is_rewritten(start, visitor):
    server = await start(is_hosted=True)
    asked = f"Host: {server.link.host_and_port}".encode()
    server.tunnel.rewrite = lambda head: head.replace(asked, b"Host: localhost")
    page = await visitor(server, origin=server.link.origin)
    assert (await page.ask("create"))["reason"] == "no_new_rooms"


@pytest.mark.parametrize("is_hosted", [True, False])
async def test_a_dead_tunnel_pauses_the_game_and_is_not_the_guests_fault(
    start, guests_turn, is_hosted
):
    server = await start(is_hosted=is_hosted)
    ana, rui = await guests_turn(server, clock=600)
    await pass_time(server, 500)
    await server.tunnel.stop()
    assert (await ana.wait_for(lambda state: state.paused or state.result)).paused == "link_lost"
    with pytest.raises(Refused) as caught:
        await ana.claim()
    assert caught.value.reason == "paused"
    await pass_time(server, 500)
    await server.tunnel.start()
    assert (await ana.wait_for(lambda state: not state.paused)).remaining_ms > 590_000
    await rui.move(1, 1)


async def test_a_guest_who_walks_away_from_a_working_link_loses(start, guests_turn):
    server = await start(is_hosted=True)
    ana, rui = await guests_turn(server, clock=600)
    await rui.__aexit__(None, None, None)
    await ana.wait_for(lambda state: not state.players[1].online)
    await pass_time(server, 611)
    assert (await ana.wait_for(lambda state: state.result)).result.reason == "timeout"
