"""The listener as other HTTP software meets it, and what a socket costs before its handshake."""

import asyncio
import ipaddress
import ssl
from email.utils import parsedate_to_datetime

import pytest
import trustme
from websockets.datastructures import Headers
from websockets.http11 import Request

from velha_net.serving import capacity, http

HOST = "Host: x\r\n"
UPGRADE = (
    "Connection: Upgrade\r\nUpgrade: websocket\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
)
COOKIE = f"Cookie: a={'b' * 9000}\r\n"
CASES = {
    "plain": (f"GET /healthz HTTP/1.1\r\n{HOST}\r\n", 200),
    "1.0 needs no host": ("GET /healthz HTTP/1.0\r\n\r\n", 200),
    "bare line feeds": ("\r\nGET /healthz HTTP/1.1\nHost: x\n\n", 200),
    "post": (f"POST / HTTP/1.1\r\n{HOST}Content-Length: 90000\r\n\r\n{'a' * 90_000}", 405),
    "chunks": (f"PUT / HTTP/1.1\r\n{HOST}Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 405),
    "absolute form": (f"GET http://y/healthz?a HTTP/1.1\r\n{HOST}\r\n", 200),
    "its host counts": (f"GET http://y HTTP/1.1\r\n{HOST}{UPGRADE}Origin: http://y\r\n\r\n", 101),
    "cookie": (f"GET /healthz HTTP/1.1\r\n{HOST}{COOKIE}\r\n", 200),
    "cookie on an upgrade": (f"GET / HTTP/1.1\r\n{HOST}{UPGRADE}{COOKIE}\r\n", 101),
    "body on an upgrade": (f"GET / HTTP/1.1\r\n{HOST}{UPGRADE}Content-Length: 1\r\n\r\na", 400),
    "too many cookies": (f"GET / HTTP/1.1\r\n{HOST}{COOKIE * 4}\r\n", 431),
    "long target": (f"GET /{'a' * 40_000}", 414),
    "no host": ("GET / HTTP/1.1\r\n\r\n", 400),
    "two hosts": (f"GET / HTTP/1.1\r\n{HOST * 2}\r\n", 400),
    "space before a colon": ("GET / HTTP/1.1\r\nHost : x\r\n\r\n", 400),
    "control character": (f"GET / HTTP/1.1\r\n{HOST}Origin: \x1b[2J\r\n\r\n", 400),
    "head of an upgrade": (f"HEAD / HTTP/1.1\r\n{HOST}{UPGRADE}\r\n", 405),
    "connect": (f"CONNECT y:80 HTTP/1.1\r\n{HOST}\r\n", 405),
    "not http": ("hello\r\n\r\n", 400),
    "version 2": ("PRI * HTTP/2.0\r\n\r\n", 505),
}


@pytest.fixture
def dial(stack):
    async def open_socket(server, **options):
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port, **options)
        stack.callback(writer.transport.abort)
        return reader, writer

    return open_socket


@pytest.mark.parametrize("case", CASES)
async def test_each_request_gets_its_status_and_a_date(server, dial, case):
    text, status = CASES[case]
    reader, writer = await dial(server)
    writer.write(text.encode())
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    assert int(first.split()[1]) == status
    assert parsedate_to_datetime(dict(line.split(": ", 1) for line in lines)["Date"]).tzinfo


@pytest.mark.parametrize(
    ("forwarded", "ip"),
    [
        ("192.0.2.1:4711", "192.0.2.1"),
        ("[2001:db8::1]:4711", "2001:db8::1"),
        ("[2001:db8::1]", "2001:db8::1"),
        ("2001:db8::1:80", "2001:db8::1:80"),
        ("192.0.2.1:1, 127.0.0.2:2", "192.0.2.1"),
        ("unknown", "127.0.0.1"),
    ],
)
def test_a_forwarded_address_may_have_a_port(forwarded, ip):
    request = Request("/", Headers({"X-Forwarded-For": forwarded}))
    assert http.client_ip("127.0.0.1", request, [ipaddress.ip_network("127.0.0.0/8")]) == ip


async def test_silent_sockets_on_a_tls_port_count_from_accept(
    start_server, dial, connect, tmp_path, monkeypatch
):
    monkeypatch.setattr(capacity, "SPARE", 2)
    authority, trust, pem = trustme.CA(), ssl.create_default_context(), tmp_path / "pem"
    authority.configure_trust(trust)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    limits = {"max_connections": 10, "max_connections_per_address": 3}
    server = await start_server(listen={"tls_cert": pem, **limits})

    silent = [await dial(server, local_addr=("127.0.0.2", 0)) for _ in range(40)]
    assert [await reader.read() for reader, _ in silent[:35]] == [b""] * 35
    await (await connect(server, ssl=trust)).do("ping")
    assert not any(reader.at_eof() for reader, _ in silent[35:])

    for reader, writer in silent[35:]:  # A handshake that fails gives its place back.
        writer.write_eof()
        await reader.read()
    await (await connect(server, ssl=trust, local_addr=("127.0.0.2", 0))).do("ping")
