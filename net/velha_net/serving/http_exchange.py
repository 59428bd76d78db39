"""One HTTP request and its response, through h11.

websockets' own parser is for handshakes only: it gives no answer to a request with a body, and
takes no line over 8 KiB, which one site's cookies can exceed.
"""

import re

import h11
from websockets.datastructures import Headers
from websockets.exceptions import InvalidHeaderValue
from websockets.http11 import Request, Response

from velha_net.serving.http import respond

MAX_HEAD_BYTES = 32 * 1024  # Room for a browser's cookies.

_ABSOLUTE_FORM = re.compile(r"(?:https?|wss?)://([^/?]+)/?(.*)", re.IGNORECASE)


class HttpExchange:
    def __init__(self) -> None:
        self._h11 = h11.Connection(h11.SERVER, max_incomplete_event_size=MAX_HEAD_BYTES)
        self._received = bytearray()
        self._method = b""

    def read(self, data: bytes) -> Request | Response | None:
        """Return the request once its head is whole, or the response that refuses it."""
        if not self._received:
            data = data.lstrip(b"\r\n")  # RFC 9112 allows blank lines first, and h11 does not.
        if not data:
            return None
        self._received += data
        self._h11.receive_data(data)
        try:
            event = self._h11.next_event()
        except h11.RemoteProtocolError as error:
            if error.error_status_hint == 431:
                return self._too_large()
            return respond(error.error_status_hint, "That is not a valid HTTP request.\n")
        if not isinstance(event, h11.Request):
            return None
        self._method = event.method
        # h11's limit is only for a head that has yet to end.
        is_too_large = len(self._received) - len(self.unread) > MAX_HEAD_BYTES
        return self._too_large() if is_too_large else _request(event)

    @property
    def unread(self) -> bytes:
        """What came after the request's head."""
        return self._h11.trailing_data[0]

    def serialize(self, response: Response) -> bytes:
        kind = h11.InformationalResponse if response.status_code == 101 else h11.Response
        head = kind(
            status_code=response.status_code,
            reason=response.reason_phrase,
            headers=list(response.headers.raw_items()),
        )
        return self._h11.send(head) + (b"" if self._method == b"HEAD" else response.body)

    def _too_large(self) -> Response:
        has_request_line = b"\n" in self._received[:MAX_HEAD_BYTES]
        return respond(431 if has_request_line else 414, "The request is too large.\n")


def _request(event: h11.Request) -> Request | Response:
    if not event.http_version.startswith(b"1."):
        return respond(505, "Only HTTP/1.1.\n")
    target = event.target.decode()
    try:
        headers = Headers([(name.decode(), text.decode("latin-1")) for name, text in event.headers])
    except InvalidHeaderValue:
        return respond(400, "A header is malformed.\n")
    if absolute := _ABSOLUTE_FORM.fullmatch(target):
        headers.pop("Host", None)
        headers["Host"], target = absolute[1], f"/{absolute[2]}"
    return Request(target, headers, event.method.decode(), f"HTTP/{event.http_version.decode()}")
