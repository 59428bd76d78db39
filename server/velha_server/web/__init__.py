"""The web page: one document, at `/`, at every invite and as the 404, and the files it loads."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable

from websockets.http11 import Response

from velha_protocol.net.serving import http

_CONTENT_TYPES = {
    "css": "text/css; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",  # The address holds the room's code.
}
# The code is never looked up, so a fetch neither takes a seat nor tells whether a room exists.
_KNOWN_PATH = re.compile(r"/|/[rR]/[^/]+/?")
_MAX_DEPTH = 16  # Every link in the document grows with the depth of its path.


def page(path: str) -> Response | None:
    """Return None for an unknown path that no person would have typed."""
    if file := _static_files().get(path):
        return http.respond(200, *file, _HEADERS)
    depth = path.count("/") - 1
    if not path.startswith("/") or path.startswith("/static/") or depth > _MAX_DEPTH:
        return None
    # Relative, because a proxy may put the page under a prefix that the server never sees.
    document = _document().replace("{root}", "../" * depth or "./")
    status = 200 if _KNOWN_PATH.fullmatch(path) else 404
    return http.respond(status, document, "text/html; charset=utf-8", _HEADERS)


@cache
def _document() -> str:
    # Naming every module lets a browser fetch them together, and not one import after another.
    modules = (path[1:] for path in _static_files() if path.endswith(".js"))
    links = "\n  ".join(f'<link rel="modulepreload" href="{{root}}{path}">' for path in modules)
    template = resources.files(__name__).joinpath("index.html").read_text(encoding="utf-8")
    return template.replace("<!-- modules -->", links)


@cache
def _static_files() -> dict[str, tuple[bytes, str]]:
    """Return each file's content and type, by its path."""
    return {
        path: (file.read_bytes(), content_type)
        for path, file in _walk(resources.files(__name__) / "static", "/static")
        if (content_type := _CONTENT_TYPES.get(path.rpartition(".")[2]))
    }


def _walk(folder: Traversable, path: str) -> Iterator[tuple[str, Traversable]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _walk(entry, f"{path}/{entry.name}")
        else:
            yield f"{path}/{entry.name}", entry
