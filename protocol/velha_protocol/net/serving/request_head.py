"""Reads the head of an HTTP request, as RFC 9112 has it.

websockets' own parser is for handshakes only: it gives no answer to a request with a body, and
takes no line over 8 KiB, which one site's cookies can exceed.
"""

import re

from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from velha_protocol.net.serving.http import respond

MAX_BYTES = 32 * 1024  # Room for a browser's cookies.
END = re.compile(rb"\n\r?\n")

_TOKEN = r"[-!#$%&'*+.^_`|~0-9A-Za-z]+"
_REQUEST_LINE = re.compile(rf"({_TOKEN}) ([!-~]+) (HTTP/\d\.\d)")
_FIELD = re.compile(rf"({_TOKEN}):([\t -~\x80-\xff]*)")
_ABSOLUTE_FORM = re.compile(r"(?:https?|wss?)://([^/?]+)/?(.*)", re.IGNORECASE)


def parse(head: bytes) -> Request | Response:
    """Return the request, or the response that refuses it."""
    if len(head) > MAX_BYTES:
        return respond(431 if b"\n" in head[:MAX_BYTES] else 414, "The request is too large.\n")
    first, *lines = re.split(r"\r?\n", head.decode("latin-1").strip("\r\n"))
    if not (request_line := _REQUEST_LINE.fullmatch(first)):
        return respond(400, "That is not an HTTP request.\n")
    method, target, version = request_line.groups()
    if not version.startswith("HTTP/1."):
        return respond(505, "Only HTTP/1.1.\n")
    headers = Headers()
    for line in lines:
        if not (field := _FIELD.fullmatch(line)):
            return respond(400, "A header is malformed.\n")
        headers[field[1]] = field[2].strip(" \t")
    hosts = len(headers.get_all("Host"))
    if hosts > 1 or not (hosts or version == "HTTP/1.0"):
        return respond(400, "A request needs one Host header.\n")
    if absolute := _ABSOLUTE_FORM.fullmatch(target):
        headers.pop("Host", None)
        headers["Host"], target = absolute[1], f"/{absolute[2]}"
    return Request(target, headers, method, version)
