"""Each way of failing to connect names its step. Nothing here leaves loopback."""

import asyncio
import errno
import socket
import ssl
import subprocess
import urllib.request

import pytest
import trustme
from websockets.asyncio.server import serve

from tests.support.processes import free_port
from tests.support.programs import program
from tests.support.socks import SocksProxy
from velha_common.errors import ConnectError
from velha_net.dial import dial
from velha_net.dialing import upgrade
from velha_net.dialing.proxies import choose_proxy
from velha_protocol.addresses import Address
from velha_protocol.limits import SUBPROTOCOL


async def failure(address, ca_file=None):
    with pytest.raises(ConnectError) as caught:
        await dial(Address.parse(address), ca_file)
    return caught.value.step, str(caught.value)


@pytest.fixture
def answering(stack):
    """Start a server that notes each request's first line, and says one thing."""

    async def start(answer, heard=None):
        async def reply(reader, writer):
            stack.callback(writer.close)
            request = await reader.read(4096)
            if heard is not None:
                heard.append(request.split(b"\r\n")[0])
            if answer:
                writer.write(answer)
                writer.close()

        server = await asyncio.start_server(reply, "127.0.0.1", 0)
        stack.callback(server.close)
        return f"127.0.0.1:{server.sockets[0].getsockname()[1]}"

    return start


@pytest.fixture
def names(monkeypatch):
    known = {"games.example": "93.184.216.34", "box.example": "192.168.1.5"}
    real = socket.getaddrinfo

    def look_up(host, *arguments, **options):
        if host.endswith(".example") and host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "not known")
        return real(known.get(host, host), *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


@pytest.fixture
async def both_families(monkeypatch):
    """Give every name a loopback address of each family, with `on_ipv6` in place of connecting."""
    loop, connect = asyncio.get_running_loop(), asyncio.get_running_loop().sock_connect

    async def look_up(host, port, **_):
        addresses = {socket.AF_INET6: ("::1", port, 0, 0), socket.AF_INET: ("127.0.0.1", port)}
        return [(family, socket.SOCK_STREAM, 6, "", where) for family, where in addresses.items()]

    def install(on_ipv6):
        async def connect_ipv4_only(sock, address):
            await (connect(sock, address) if sock.family == socket.AF_INET else on_ipv6())

        monkeypatch.setattr(loop, "getaddrinfo", look_up)
        monkeypatch.setattr(loop, "sock_connect", connect_ipv4_only)

    return install


async def test_an_unknown_name(names):
    assert (await failure("nowhere.example"))[0] == "name"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_a_closed_port(host):
    step, advice = await failure(f"{host}:{free_port()}")
    assert (step, "refused" in advice) == ("tcp", True)


async def test_silence(answering, monkeypatch):
    monkeypatch.setattr(upgrade, "OPEN_TIMEOUT", 0.05)
    assert "timed out" in (await failure(await answering(None)))[1]


@pytest.mark.parametrize(
    ("answer", "step", "advice"),
    [
        (b"SSH-2.0-\x1b[2J\r\n", "upgrade", "not a Velha server"),
        (b"HTTP/1.1 200 OK\r\n\r\n<html>", "upgrade", "not a Velha server"),
        (b"HTTP/1.1 301 Moved\r\nLocation: https://localhost/\r\n\r\n", "upgrade", "not a Velha"),
        (b"HTTP/1.1 502 Bad Gateway\r\n\r\n", "upgrade", "busy or down"),
    ],
)
async def test_other_servers(answering, answer, step, advice):
    found_step, found_advice = await failure(await answering(answer))
    assert (found_step, advice in found_advice) == (step, True)


async def test_another_kind_of_websocket_server():
    async with serve(lambda client: client.wait_closed(), "127.0.0.1", 0) as other:
        port = other.sockets[0].getsockname()[1]
        assert "not a Velha server" in (await failure(f"127.0.0.1:{port}"))[1]


async def test_tls_to_a_plain_server_fails_at_once(server):
    step, advice = await failure(f"wss://127.0.0.1:{server.port}")
    assert (step, "no TLS" in advice) == ("tls", True)


async def test_a_private_authority(start_server, tmp_path):
    authority, pem, ca_file = trustme.CA(), tmp_path / "server.pem", tmp_path / "ca.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    authority.cert_pem.write_to_path(ca_file)
    server = await start_server(listen={"tls_cert": pem})
    assert "--ca" in (await failure(server.url))[1]
    assert (await failure(f"127.0.0.1:{server.port}"))[0] == "upgrade"
    async with await dial(Address.parse(server.url), ca_file) as connection:
        await connection.send('{"type":"ping","id":1}')
        assert await connection.recv() == '{"type":"ok","id":1}'


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "https_proxy", "ALL_PROXY"])
async def test_proxies_serve_internet_hosts_only(names, monkeypatch, variable):
    monkeypatch.setenv(variable, "127.0.0.1:1")
    for host in ("localhost", "::1", "10.1.2.3", "100.64.0.1", "fd00::5", "box.example"):
        assert await choose_proxy(Address(host)) is None
    for host in ("games.example", "nowhere.example"):
        assert (await choose_proxy(Address(host))).url == "http://127.0.0.1:1"
    monkeypatch.setenv("NO_PROXY", "games.example")
    assert await choose_proxy(Address("games.example")) is None


async def test_a_failing_proxy_is_named_without_its_password(names, answering, monkeypatch):
    heard = []
    proxy = await answering(b"HTTP/1.1 407 Who\r\n\r\n", heard)
    for url in (f"http://me:hunter2@{proxy}", f"gopher://me:hunter2@{proxy}"):
        monkeypatch.setenv("HTTPS_PROXY", url)
        step, advice = await failure("nowhere.example")
        assert (step, proxy in advice, "hunter2" in advice) == ("proxy", True, False)
    assert heard == [b"CONNECT nowhere.example:7333 HTTP/1.1"]


@pytest.mark.parametrize(
    "setting",
    [
        "HTTPS_PROXY=socks5://{}",
        "https_proxy=socks5h://me:p%40ss@{}",
        "ALL_PROXY=socks://{}/",
        "SOCKS_PROXY={}",
    ],
)
async def test_a_server_is_reached_through_socks(names, server, stack, monkeypatch, setting):
    login = ("me", "p@ss") if "@" in setting else None
    proxy = await stack.enter_async_context(SocksProxy(server.port, login))
    monkeypatch.setenv(*setting.format(proxy.address).split("="))
    async with await dial(Address("nowhere.example")) as connection:
        assert connection.subprotocol == SUBPROTOCOL
    assert proxy.asked == [("nowhere.example", 7333)]


async def test_a_socks_proxy_that_refuses_says_why(names, server, stack, monkeypatch):
    proxy = await stack.enter_async_context(SocksProxy(server.port, ("me", "right")))
    monkeypatch.setenv("ALL_PROXY", f"socks5://me:hunter2@{proxy.address}")
    step, advice = await failure("nowhere.example")
    assert (step, "authentication" in advice, "hunter2" in advice) == ("proxy", True, False)


@pytest.mark.parametrize(
    ("system", "url"),
    [
        ({"socks": "http://s:1081", "https": "http://web:3128"}, "http://web:3128"),
        ({"socks": "http://s:1081"}, "socks5h://s:1081"),
        ({"socks": "socks://s"}, "socks5h://s:1080"),
        ({"socks": "socks4://s:1081"}, "socks4://s:1081"),
        ({"all": "socks5://[::1]", "http": "web"}, "http://web:80"),
    ],
)
async def test_a_systems_socks_setting_comes_after_its_web_proxy(names, monkeypatch, system, url):
    monkeypatch.setattr(urllib.request, "getproxies", lambda: system)
    assert (await choose_proxy(Address("nowhere.example"))).url == url


async def test_a_closed_port_is_called_refused_on_a_machine_with_no_ipv6(both_families):
    def no_route():
        raise OSError(errno.ENETUNREACH, "no route")

    both_families(no_route)
    assert "refused the connection" in (await failure(f"both.example:{free_port()}"))[1]


async def test_a_silent_ipv6_address_does_not_hide_a_working_ipv4_one(server, both_families):
    both_families(asyncio.Future)
    async with await dial(Address("both.example", server.port)) as connection:
        assert connection.remote_address == ("127.0.0.1", server.port)


async def test_an_authority_from_a_plain_openssl_command(start_server, tmp_path, monkeypatch):
    openssl = program("openssl", "openssl", "version")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    for arguments in (
        f"req -x509 {key} -keyout ca.key -out ca.pem -subj /CN=mine",
        f"req -x509 {key} -keyout key.pem -out cert.pem -subj /CN=box -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        await asyncio.to_thread(
            subprocess.run, [openssl, *arguments.split()], cwd=tmp_path, check=True
        )
    server = await start_server(
        listen={"tls_cert": tmp_path / "cert.pem", "tls_key": tmp_path / "key.pem"}
    )

    def as_on_python_3_13():
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_on_python_3_13)
    async with await dial(Address.parse(server.url), tmp_path / "ca.pem") as connection:
        assert connection.subprotocol == SUBPROTOCOL
