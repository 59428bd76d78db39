"""What a host is told when PostgreSQL's certificate is not trusted."""

import asyncio
import ssl
from contextlib import suppress

import pytest
import trustme

from velha_common.errors import Failure
from velha_server.store import open_store, postgres_url


@pytest.fixture
async def port(stack):
    """Of a server that goes as far as PostgreSQL's TLS handshake."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)

    async def greet(reader, writer):
        with suppress(OSError, EOFError):
            await reader.readexactly(8)
            writer.write(b"S")
            await writer.start_tls(context)
        writer.close()

    server = await stack.enter_async_context(await asyncio.start_server(greet, "127.0.0.1"))
    return server.sockets[0].getsockname()[1]


@pytest.mark.parametrize("options", ["", "&sslrootcert=system", "&sslrootcert={other}"])
async def test_a_certificate_failure_is_called_one(port, options, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    trustme.CA().cert_pem.write_to_path(other := tmp_path / "other.pem")
    url = f"postgresql://a:b@127.0.0.1:{port}/c?sslmode=verify-full{options.format(other=other)}"
    with pytest.raises(Failure, match=r"TLS to PostgreSQL failed \(.*certificate"):
        await open_store(url, None)


@pytest.mark.parametrize("name", ["sslrootcert", "sslcert"])
async def test_a_missing_file_is_named(port, name, tmp_path):
    url = f"postgresql://a:b@127.0.0.1:{port}/c?sslmode=require&{name}={tmp_path}/no+such.pem"
    with pytest.raises(Failure, match=rf"{name} is .*/no\+such.pem, which cannot be read"):
        await open_store(url, None)


def test_the_systems_authorities_are_read_as_psql_reads_them(monkeypatch):
    strict = ssl.create_default_context()
    strict.verify_flags |= ssl.VERIFY_X509_STRICT  # The default from Python 3.13.
    monkeypatch.setattr(ssl, "create_default_context", lambda: strict)
    arguments = postgres_url.connect_arguments("postgresql://db/velha?sslrootcert=system")
    assert not arguments["ssl"].verify_flags & ssl.VERIFY_X509_STRICT
