"""Getting a link from a service with the real ssh, and each way in which that fails."""

import asyncio
import socket
from contextlib import closing

import asyncssh
import pytest
import trustme
from websockets.client import ClientProtocol
from websockets.frames import Frame
from websockets.uri import parse_uri

from tests.support.processes import free_port
from tests.support.tunnel_service import BANNERS, LINES
from velha_common.errors import AllFailed
from velha_net.dialing import tcp
from velha_net.tunnel import checks, link
from velha_net.tunnel.services import address_in, terms_of
from velha_protocol import addresses
from velha_protocol.addresses import AddressError, TunnelAddress, parse_tunnels


@pytest.fixture
def failure_of(start_linked):
    async def open_in_vain(service):
        with pytest.raises(AllFailed) as caught:
            await start_linked(service)
        [failure] = caught.value.failures
        return failure.step, str(failure)

    return open_in_vain


@pytest.fixture
def impatient(monkeypatch):
    """For a failure that shows only when time is up."""
    monkeypatch.setattr(checks, "ANSWER_SECONDS", 3)
    monkeypatch.setattr(checks, "OPEN_SECONDS", 3)


@pytest.mark.parametrize("style", LINES)
async def test_a_game_goes_through_each_kind_of_service(
    start_service, start_linked, session, style
):
    server = await start_linked(await start_service(style))
    ana, rui = await session(server.url), await session(server.link)
    room = (await ana.create()).room
    assert ana.invite == f"{server.link}/r/{room}"
    assert ana.invite.startswith("https://127.0.0.1:")
    await rui.join(ana.invite)
    await ana.move(1, 1, after=rui.state)
    await rui.wait_for(lambda state: state.ply == 1)


@pytest.mark.parametrize(
    ("style", "service", "host", "terms"),
    [
        ("srv.us", "srv.us", "a" * 26 + ".srv.us", ("nomatch", 1)),
        ("localhost.run", "localhost.run", "0123456789abcd.lhr.life", ("nokey", 80)),
        ("sish", "me@tunnel.test:2222", "flb.tunnel.test", ("me", 80)),
    ],
)
def test_only_the_address_is_taken_from_what_a_service_prints(style, service, host, terms):
    service = TunnelAddress.parse(service)
    output = BANNERS.get(style, "") + LINES[style].format(host=host, url=f"https://{host}")
    found = filter(None, (address_in(line, service) for line in output.splitlines()))
    assert list(map(str, found)) == [f"https://{host}"]
    assert terms_of(service)[:2] == terms


@pytest.mark.parametrize(
    "line",
    [
        "1: http://abc.srv.us/",
        "1: https://abcsrv.us/",
        "1: https://abc.srv.us.other.test/",
        "1: https://abc.srv.us@other.test/",
        "1: https://other.test/abc.srv.us",
        "1: https://127.0.0.1/",
    ],
)
def test_a_service_cannot_name_an_address_that_is_not_its_own(line):
    assert address_in(line, TunnelAddress("srv.us")) is None


@pytest.mark.parametrize(
    "text", ["-oProxyCommand=x", "-x@box", "me@-box", "a b@box", "box:0", "box:x", "https://box/"]
)
def test_a_service_is_never_read_as_an_option(text):
    with pytest.raises(AddressError, match="is not a tunnel service"):
        TunnelAddress.parse(text)


def test_services_as_people_write_them(monkeypatch):
    assert parse_tunnels(" ssh://me@Box.test:2222/, [::1] box.test:22") == (
        TunnelAddress("box.test", 2222, "me"),
        TunnelAddress("::1"),
        TunnelAddress("box.test"),
    )
    assert addresses.default_tunnels() == (TunnelAddress("127.0.0.1", 1),)
    monkeypatch.setenv("VELHA_DEFAULT_TUNNEL", "")
    assert list(map(str, addresses.default_tunnels())) == ["srv.us", "localhost.run"]


async def test_the_second_service_stands_in_for_the_first(start_linked, service):
    server = await start_linked(f"127.0.0.1:{free_port()}", f"me@{service}")
    assert [failure.step for failure in server.passed_over] == ["service"]
    assert service.requests == [("me", 80)]


async def test_a_restarted_server_goes_back_to_the_service_that_gave_its_link(
    start_linked, start_service
):
    first, second = await start_service(), await start_service()
    await first.stop()
    before = await start_linked(first, second)
    await before.stop()
    await first.start()
    assert (await start_linked(first, second)).link == before.link


async def test_a_link_opens_on_a_slow_network_at_the_first_service(start_linked, start_service):
    first, second = await start_service(), await start_service()
    first.round_trip = second.round_trip = 0.4
    assert (await start_linked(first, second)).passed_over == []


async def test_a_link_too_slow_for_a_game_is_not_given_out(
    failure_of, service, impatient, monkeypatch
):
    monkeypatch.setattr(link, "PROBE_SECONDS", 0.02)
    service.round_trip = 0.04
    step, message = await failure_of(service)
    assert (step, "a game needs it within 20 ms" in message) == ("ping", True)


async def test_no_connection_is_idle_for_as_long_as_sish_allows(start_linked, start_service):
    service = await start_service("sish")
    service.idle_seconds = 5
    server = await start_linked(service)
    outage = asyncio.create_task(anext(server.public.link.changes(server.link)))
    # A page in a background tab sends nothing of its own accord.
    reader, writer = await asyncio.open_connection(server.link.host, server.link.port, ssl=True)
    page = ClientProtocol(parse_uri(server.link.websocket_url))
    page.send_request(page.connect())
    pings = 0
    with closing(writer):
        while pings < 3:
            writer.writelines(page.data_to_send())
            data = await reader.read(1024)
            assert data, "The service cut the connection."
            page.receive_data(data)
            pings += sum(isinstance(event, Frame) for event in page.events_received())
        # For the page and the probe. The rest of the 5 s is for what the network may add.
        assert [each.entrance.keepalive.ping_after for each in server.listener.connections] == [
            3,
            3,
        ]
    assert outage.cancel(), "The service cut the probe."


async def test_an_untrusted_certificate(failure_of, service, tls, impatient):
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    step, message = await failure_of(service)
    assert (step, "--ca FILE" in message, "later" in message) == ("link", True, False)


async def test_no_ssh(failure_of, service, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    step, message = await failure_of(service)
    assert (step, "openssh-client" in message) == ("ssh", True)


async def test_an_unknown_name(failure_of, service, monkeypatch):
    async def find_nothing(address):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(tcp, "look_up", find_nothing)
    step, message = await failure_of(service)
    assert (step, "Check its spelling" in message) == ("name", True)


async def test_a_blocked_port(failure_of, service, impatient):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        step, message = await failure_of(f"127.0.0.1:{silent.getsockname()[1]}")
    assert (step, "probably blocks that port" in message) == ("port", True)


async def test_a_service_that_is_down(failure_of, service):
    await service.stop()
    step, message = await failure_of(service)
    assert (step, "is down (connection refused)" in message) == ("service", True)


async def test_a_service_that_hangs_up(failure_of, service):
    async with await asyncio.start_server(lambda _, peer: peer.close(), "127.0.0.1", 0) as rude:
        step, message = await failure_of(f"127.0.0.1:{rude.sockets[0].getsockname()[1]}")
    assert (step, "it closed the connection" in message) == ("service", True)


async def test_a_changed_host_key(failure_of, start_linked, service, tmp_path):
    await (await start_linked(service)).stop()
    await service.stop()
    service.host_key = asyncssh.generate_private_key("ssh-ed25519")
    await service.start()
    step, message = await failure_of(service)
    known_hosts = tmp_path / "data" / "known_hosts"
    assert (step, f"remove its line from {known_hosts}" in message) == ("host key", True)
    known_hosts.write_text("")
    await start_linked(service)


@pytest.mark.parametrize("setting", ["takes_any_key", "forwards"])
async def test_a_service_that_refuses(failure_of, service, setting):
    setattr(service, setting, False)
    step, message = await failure_of(service)
    assert (step, "refused the tunnel" in message) == ("login", True)


async def test_unexpected_output_is_quoted_as_text(failure_of, service, impatient):
    service.lines = "Pay at https://other.test \x1b]0;title\x07 first\r\n"
    step, message = await failure_of(service)
    assert (step, "It said: Pay at https://other.test" in message) == ("address", True)
    assert message.isprintable()


async def test_a_service_that_passes_no_websockets(failure_of, service, impatient):
    service.rewrite = lambda head: head.replace(b"Upgrade: websocket\r\n", b"")
    step, message = await failure_of(service)
    assert (step, "no websocket gets through" in message) == ("link", True)


async def test_an_address_that_leads_to_another_velha(
    failure_of, start_linked, start_service, impatient, tmp_path
):
    other = await start_linked(await start_service(), data=tmp_path / "other")
    service = await start_service()
    service.lines = f"1: {other.link}/\r\n"
    step, message = await failure_of(service)
    assert (step, "Another server answers there" in message) == ("link", True)


async def test_the_users_own_ssh_set_up_and_an_odd_folder_make_no_difference(
    start_linked, service, tmp_path, monkeypatch
):
    monkeypatch.setenv("SSH_AUTH_SOCK", str(tmp_path / "no agent"))
    folder = tmp_path / "100% of ${HOME} é 'mine'"
    before = await start_linked(service, data=folder)
    await before.stop()
    (folder / "tunnel.key").chmod(0o644)  # As after a copy through a memory stick.
    assert (await start_linked(service, data=folder)).link == before.link
