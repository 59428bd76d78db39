"""The web page: one document, at `/` and at every invite, and the files that it loads."""

import re
from functools import cache
from importlib import resources

from websockets.http11 import Response

from velha_protocol.net import http

_MODULES = (
    "board", "channel", "chat", "dom", "home", "language", "main", "memory", "players", "pt-BR",
    "room", "wording",
)  # fmt: skip
_CONTENT_TYPES = {
    "/static/icon.svg": "image/svg+xml",
    "/static/style.css": "text/css; charset=utf-8",
    **{f"/static/{name}.js": "text/javascript; charset=utf-8" for name in _MODULES},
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
_DOCUMENT_PATH = re.compile(r"/|/[rR]/[^/]+/?")


def page(path: str) -> Response | None:
    if content_type := _CONTENT_TYPES.get(path):
        return http.respond(200, _read(path), content_type, _HEADERS)
    if _DOCUMENT_PATH.fullmatch(path):
        # Relative, because a proxy may put the page under a prefix that the server never sees.
        root = "../" * (path.count("/") - 1)
        document = _read("/index.html").replace("{root}", root)
        return http.respond(200, document, "text/html; charset=utf-8", _HEADERS)
    return None


@cache
def _read(path: str) -> str:
    return resources.files(__name__).joinpath(path.lstrip("/")).read_text(encoding="utf-8")
