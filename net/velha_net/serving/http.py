"""The little HTTP that a server speaks: plain responses, and who may upgrade to a websocket."""

import ipaddress
import re
from collections.abc import Collection, Mapping
from email.utils import formatdate
from http import HTTPStatus
from typing import NamedTuple

from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from velha_protocol.addresses import Address

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

# Some proxies add the client's port: 192.0.2.1:4711, or [2001:db8::1]:4711.
_WITH_PORT = re.compile(r"([\d.]+):\d+|\[(.+)\](?::\d+)?")
_FORWARDING_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host")
_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))", re.IGNORECASE)


class Get(NamedTuple):
    """What a route needs to know of a request. `is_public` is for a stranger who came by a link."""

    path: str
    is_public: bool = False
    takes_gzip: bool = False
    cached_tags: str = ""  # Its If-None-Match.


def respond(
    status: int,
    body: str | bytes,
    content_type: str = "text/plain; charset=utf-8",
    headers: Mapping[str, str] | None = None,
) -> Response:
    content = body.encode() if isinstance(body, str) else body
    fields = {
        "Date": formatdate(usegmt=True),
        "Connection": "close",
        "Content-Length": str(len(content)),
        "Content-Type": content_type,
        "Cache-Control": "no-cache",
        "X-Content-Type-Options": "nosniff",
        **(headers or {}),
    }
    return Response(status, HTTPStatus(status).phrase, Headers(fields), content)


def unless_cached(get: Get, response: Response) -> Response:
    """Turn a response with an ETag into a 304, if the client has that version."""
    if response.status_code != 200 or response.headers["ETag"] not in get.cached_tags:
        return response
    headers = response.headers.copy()
    del headers["Content-Length"]
    return Response(304, HTTPStatus.NOT_MODIFIED.phrase, headers)


def has_body(request: Request) -> bool:
    lengths = set(request.headers.get_all("Content-Length"))
    return "Transfer-Encoding" in request.headers or not lengths <= {"0"}


def takes_gzip(request: Request) -> bool:
    return any(map(_GZIP.search, request.headers.get_all("Accept-Encoding")))


def shows_proxy(request: Request, public_url: Address) -> bool:
    """Whether the request asks for the public address, or has a header that proxies add."""
    is_forwarded = any(name in request.headers for name in _FORWARDING_HEADERS)
    return is_forwarded or public_url.origin in _origins_asked_for(request)


def is_origin_allowed(request: Request, allowed: Collection[str]) -> bool:
    """Keep other sites' pages from using their visitors' browsers. Only browsers send Origin."""
    own = _origins_asked_for(request)
    origins = (origin.lower() for origin in request.headers.get_all("Origin"))
    return "*" in allowed or all(origin in own or origin in allowed for origin in origins)


def _origins_asked_for(request: Request) -> set[str]:
    """A page cannot set a websocket's headers, so anyone's X-Forwarded-Host may be believed."""
    return {
        f"{scheme}://{host.lower().removesuffix(usual_port)}"
        for name in ("Host", "X-Forwarded-Host")
        for host in request.headers.get_all(name)
        for scheme, usual_port in (("http", ":80"), ("https", ":443"))
    }


def is_trusted(ip: str | None, proxies: Collection[Network]) -> bool:
    return ip is not None and any(ipaddress.ip_address(ip) in network for network in proxies)


def client_ip(peer_ip: str, request: Request, proxies: Collection[Network]) -> str:
    """Follow X-Forwarded-For from the right, for as long as trusted proxies wrote it."""
    hops = ",".join(request.headers.get_all("X-Forwarded-For")).split(",")
    ip = peer_ip
    while hops and is_trusted(ip, proxies):
        hop = hops.pop().strip()
        if with_port := _WITH_PORT.fullmatch(hop):
            hop = with_port[1] or with_port[2]
        try:
            ip = str(ipaddress.ip_address(hop))
        except ValueError:
            break
    return ip


def quota_key(ip: str) -> str:
    """Return what limits count by: an IPv4 address, or the /64 that an IPv6 user has whole."""
    if ":" not in ip:
        return ip
    address = ipaddress.IPv6Address(ip)
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
