"""What macOS and Windows do differently, imitated here."""

import asyncio
import socket
import ssl

import pytest
import trustme

from velha_client import ConnectError, Session
from velha_net.dialing.advice import explain
from velha_net.serving import sockets
from velha_protocol.addresses import Address


def test_a_port_that_another_program_has_on_loopback_is_taken(monkeypatch):
    create_server = socket.create_server

    def lenient(address, **options):
        return create_server(("127.0.0.1", 0) if address[0] == "0.0.0.0" else address, **options)

    with create_server(("127.0.0.1", 0)) as other:
        monkeypatch.setattr(socket, "create_server", lenient)
        with pytest.raises(sockets.PortTaken):
            sockets.bind("0.0.0.0", other.getsockname()[1])


@pytest.fixture
def no_authorities(monkeypatch, tmp_path):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "missing"))


def test_a_python_with_no_authorities_is_told_how_to_get_them(no_authorities):
    failure = explain(ssl.SSLCertVerificationError(), Address.parse("https://example.org"))
    assert ("Install Certificates" in str(failure), failure.step) == (True, "tls")


async def test_it_is_told_so_of_a_broker_too(no_authorities):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    async with await asyncio.start_server(print, "127.0.0.1", 0, ssl=tls) as broker:
        port = broker.sockets[0].getsockname()[1]
        with pytest.raises(ConnectError, match="Install Certificates"):
            async with Session(f"velha://{'a' * 26}/mqtts:127.0.0.1:{port}"):
                pass
