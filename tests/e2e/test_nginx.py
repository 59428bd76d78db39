"""The real commands through real nginx, over TLS, under a path prefix: deploy/nginx-site.conf."""

import re
import ssl

import pytest
import trustme
from websockets.exceptions import InvalidStatus

from tests.support.services import Site, lasting_port


@pytest.fixture
def start_site(spawn, stack, tmp_path):
    async def start(*, tells_url, kind=Site):
        authority, port = trustme.CA(), lasting_port()
        site = stack.enter_context(kind(port, authority.issue_cert("127.0.0.1")))
        site.ca = tmp_path / "ca.pem"
        authority.cert_pem.write_to_path(site.ca)
        options = ["--host", "127.0.0.1", "--port", port, "--trusted-proxy", "127.0.0.1"]
        server = await spawn("velha", "serve", *options, *["--public-url", site.url] * tells_url)
        stack.callback(assert_no_errors, server)
        site.server = await server.ready()
        return site

    return start


class SiteThatDropsThePort(Site):
    def _configuration(self):
        return super()._configuration().replace("Host $http_host", "Host $host")


def assert_no_errors(server):
    assert " ERROR " not in server.err


@pytest.mark.parametrize("tells_url", [True, False])
async def test_a_game_through_an_invite_that_keeps_scheme_host_and_prefix(
    start_site, spawn, run, tells_url
):
    site = await start_site(tells_url=tells_url)
    ana = await spawn("velha", "new", "--server", site.url, "--ca", site.ca, "--name", "Ana")
    invite = (await ana.expect(r"velha join (\S+)"))[1]
    assert re.fullmatch(rf"https://127\.0\.0\.1:{site.port}/velha/r/\w{{6}}", invite)

    ana.type("0 0\n0 1\n0 2\n")
    ana.child.stdin.close()
    rui = await run("velha", "join", invite, "--ca", site.ca, stdin="1 0\n1 1\n")
    for ending in (rui, await ana.ending()):
        assert ending.status == 0
        assert "Ana (X) wins" in ending.out


async def test_a_drawing_and_what_a_browser_would_ask(start_site, run, connect):
    site = await start_site(tells_url=False)
    drawn = await run("shapes", "cross", 40, "--server", site.url, "--ca", site.ca)
    assert drawn == (0, (await run("shapes", "cross", 40)).out, "")

    trust = ssl.create_default_context(cafile=site.ca)
    assert await site.status("/healthz", trust) == 200
    assert await site.status("/metrics", trust) == 404
    origin, site.url = site.url.removesuffix("/velha"), site.url.replace("https", "wss") + "/"
    await (await connect(site, ssl=trust, origin=origin)).do("ping")
    with pytest.raises(InvalidStatus, match="403"):
        await connect(site, ssl=trust, origin="https://example.org")


async def test_the_doctor_and_the_log_name_a_host_header_without_its_port(start_site, run):
    site = await start_site(tells_url=False, kind=SiteThatDropsThePort)
    doctor = await run("velha", "doctor", site.url, "--ca", site.ca)
    assert (doctor.status, doctor.out.split()[-2:]) == (1, ["browser", "FAILED"])
    assert "$http_host" in doctor.err
    log = (await site.server.kill()).err
    assert f"Origin, https://127.0.0.1:{site.port}, does not match the Host, 127.0.0.1." in log
