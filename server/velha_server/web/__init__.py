"""The web page: one document, at `/`, at every invite and as the 404.

The document carries its style and its scripts, since each further request costs a phone three
round trips. `modules` joins the scripts, and `minify` makes each part small.
"""

import base64
import gzip
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable

from websockets.http11 import Response

from velha_net.serving import http
from velha_server.web import minify, modules

_CONTENT_TYPES = {
    "css": "text/css; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "svg": "image/svg+xml",
}
# The code is never looked up, so a fetch neither takes a seat nor tells whether a room exists.
_KNOWN_PATH = re.compile(r"/|/[rRtT]/[^/]+/?")
_MAX_DEPTH = 16  # There is a document for each depth of path.


def page(get: http.Get, *, is_for_one_game: bool = False) -> Response | None:
    """Return None for an unknown path that no person would have typed.

    With `is_for_one_game`, the page offers no new rooms, and waits for a host who is away.
    """
    if file := _static_files().get(get.path):
        # The service worker is under static/, and looks after r/ and t/.
        return http.respond(200, *file, {**_headers(), "Service-Worker-Allowed": "../../"})
    depth = get.path.count("/") - 1
    if not get.path.startswith("/") or get.path.startswith("/static/") or depth > _MAX_DEPTH:
        return None
    status = 200 if _KNOWN_PATH.fullmatch(get.path) else 404
    headers = {**_headers(), "Vary": "Accept-Encoding"}
    if get.takes_gzip:
        headers["Content-Encoding"] = "gzip"
    document = _document(depth, is_for_one_game, get.takes_gzip)
    # So that a player who reloads needs next to nothing of a link that visitors are keeping busy.
    headers["ETag"] = _tag_of(document)
    response = http.respond(status, document, "text/html; charset=utf-8", headers)
    return http.unless_cached(get, response)


@cache
def _tag_of(document: bytes) -> str:
    return f'"{hashlib.sha256(document).hexdigest()[:32]}"'


@cache
def _document(depth: int, is_for_one_game: bool, is_compressed: bool) -> bytes:
    style, script = _style_and_script()
    template = _markup("index.html").replace("<!-- review -->", _markup("review.html"))
    document = (
        # Relative, because a proxy may put the page under a prefix that the server never sees.
        minify.markup(template)
        .replace("{root}", "../" * depth or "./")
        .replace("{games}", "one" if is_for_one_game else "any")
        .replace("<!-- style -->", f"<style>{style}</style>")
        .replace("<!-- script -->", f'<script type="module">{script}</script>')
    ).encode()
    return gzip.compress(document, mtime=0) if is_compressed else document


def _markup(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")


@cache
def _style_and_script() -> tuple[str, str]:
    sources = {path: text for path, (text, _) in _static_files().items()}
    folders = ("", "home/", "review/", "tournament/")
    style = "".join(sources[f"/static/{folder}style.css"] for folder in folders)
    return minify.style(style), minify.script(modules.join(sources, "/static/main.js"))


@cache
def _headers() -> dict[str, str]:
    style, script = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in _style_and_script()
    )
    return {
        "Content-Security-Policy": (
            f"default-src 'none'; script-src 'self' 'sha256-{script}'; style-src 'sha256-{style}'; "
            "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
            "frame-ancestors 'none'; require-trusted-types-for 'script'"
        ),
        "Referrer-Policy": "no-referrer",  # The address holds the room's code.
    }


@cache
def _static_files() -> dict[str, tuple[str, str]]:
    """Return each file's content and type, by its path."""
    return {
        path: (file.read_text(encoding="utf-8"), content_type)
        for path, file in _walk(resources.files(__name__) / "static", "/static")
        if (content_type := _CONTENT_TYPES.get(path.rpartition(".")[2]))
    }


def _walk(folder: Traversable, path: str) -> Iterator[tuple[str, Traversable]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _walk(entry, f"{path}/{entry.name}")
        else:
            yield f"{path}/{entry.name}", entry
