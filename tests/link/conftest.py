import ssl

import pytest
import trustme

from tests.support.programs import program
from tests.support.tunnel_service import TunnelService
from velha_client import Session
from velha_common.errors import AllFailed
from velha_net.tunnel import opener
from velha_protocol.addresses import TunnelAddress


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """For a front on loopback. This process and its children trust it."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("VELHA_CA", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


@pytest.fixture
def start_service(stack, tls, monkeypatch):
    program("ssh", "openssh-client", "-V")
    monkeypatch.setattr(opener, "RETRY_SECONDS", (0.05,))
    return lambda style="srv.us": stack.enter_async_context(TunnelService(tls, style))


@pytest.fixture
async def service(start_service):
    return await start_service()


@pytest.fixture
def start_linked(start_server, tmp_path):
    """Start a server with a tunnel, and wait for its `link`."""

    async def start(*services, **options):
        tunnels = tuple(TunnelAddress.parse(str(service)) for service in services)
        server = await start_server(tunnels=tunnels, ca_file=tmp_path / "ca.pem", **options)
        try:
            server.passed_over = await server.public.opener.wait_open()
        except AllFailed:
            await server.stop()
            raise
        server.link = server.public.address
        return server

    return start


@pytest.fixture
def session(stack, tmp_path):
    def open_session(server, name=None):
        opened = Session(str(server), name=name, ca_file=tmp_path / "ca.pem")
        return stack.enter_async_context(opened)

    return open_session
