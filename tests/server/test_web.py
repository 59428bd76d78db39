"""What the server sends a browser."""

import gzip
import re
from pathlib import Path
from urllib.parse import urljoin

import pytest

from tests.support.wire import fetch
from velha_net.serving.http import Get
from velha_server import web
from velha_server.web import minify, modules

FOLDER = Path(web.__file__).parent
FILES = sorted((FOLDER / "static").rglob("*.*"))
PATHS = {file: file.relative_to(FOLDER).as_posix() for file in FILES}


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_every_static_file_is_served_with_its_type(file):
    response = web.page(Get(f"/{PATHS[file]}"))
    expected = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
    assert response.headers["Content-Type"].startswith(expected[file.suffix])
    assert response.body.decode() == file.read_text("utf-8")


@pytest.mark.parametrize(
    "path", ["/static/", "/static/room", "/static/../__init__.py", "", "*", "/" * 1000]
)
def test_no_other_file_is_served(path):
    assert web.page(Get(path)) is None


@pytest.mark.parametrize(
    ("path", "status"),
    [
        *((path, 200) for path in ["/", "/r/K7M2QX", "/r/k7m2qx/", "/R/K7M2QX"]),
        *((path, 404) for path in ["/r/", "/K7M2QX", "/r/A/B", "/__init__.py", "/index.html"]),
    ],
)
def test_links_stay_under_a_prefix_that_the_server_never_sees(path, status):
    response, home = web.page(Get(path)), "http://host/games/velha/"
    assert response.status_code == status
    links = re.findall(r'(?:href|src)="([^"]*)"', response.body.decode())
    assert {urljoin(home + path[1:], link) for link in links} == {home, f"{home}static/icon.svg"}


def test_the_document_carries_every_module_and_is_small_when_compressed():
    plain, packed = (
        web.page(Get("/r/K7M2QX", takes_gzip=is_packed)) for is_packed in (False, True)
    )
    assert gzip.decompress(packed.body) == plain.body
    assert len(packed.body) < 60_000  # 0.3 s on a slow phone link.
    assert "Content-Encoding" not in plain.headers
    [script] = re.findall(r'<script type="module">(.*?)</script', plain.body.decode(), re.DOTALL)
    sources = {f"/{PATHS[file]}": file.read_text("utf-8") for file in FILES if file.suffix == ".js"}
    left_out = sources.keys() - modules.in_order(sources, "/static/main.js")
    assert left_out == {"/static/offline/worker.js"}
    assert script == minify.script(modules.join(sources, "/static/main.js"))
    assert re.findall(r"\b(?:import|export)\b|<!--", script) == []


async def test_an_invite_does_not_tell_whether_its_room_exists(server, connect):
    ana = await connect(server)
    await ana.do("create", name="Ana")
    real = await fetch(server.port, f"/r/{ana.room}")
    assert real[0] == 200
    assert real == await fetch(server.port, "/r/222222")


def test_the_policy_allows_only_the_servers_own_files():
    headers = web.page(Get("/")).headers
    policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    sources = " ".join(sources for name, sources in policy.items() if name.endswith("-src"))
    assert set(re.sub(r"sha256-[^']+", "hash", sources).split()) == {"'none'", "'self'", "'hash'"}
    assert headers["Referrer-Policy"] == "no-referrer"
