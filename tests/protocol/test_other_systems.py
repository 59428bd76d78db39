"""What macOS and Windows do differently, imitated here."""

import socket
import ssl

import pytest

from velha_protocol.addresses import Address
from velha_protocol.net.dialing.advice import explain
from velha_protocol.net.serving import sockets


def test_a_port_that_another_program_has_on_loopback_is_taken(monkeypatch):
    create_server = socket.create_server

    def lenient(address, **options):
        return create_server(("127.0.0.1", 0) if address[0] == "0.0.0.0" else address, **options)

    with create_server(("127.0.0.1", 0)) as other:
        monkeypatch.setattr(socket, "create_server", lenient)
        with pytest.raises(sockets.PortTaken):
            sockets.bind("0.0.0.0", other.getsockname()[1])


def test_a_python_with_no_authorities_is_told_how_to_get_them(monkeypatch, tmp_path):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "missing"))
    failure = explain(ssl.SSLCertVerificationError(), Address.parse("https://example.org"))
    assert ("Install Certificates" in str(failure), failure.step) == (True, "tls")
