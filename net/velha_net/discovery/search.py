"""The guest's side: asks each server that it hears of for its tags."""

import asyncio
from contextlib import closing, suppress
from typing import TYPE_CHECKING, NamedTuple

from velha_net.aio import Tasks
from velha_net.discovery import is_enabled, mdns, tags
from velha_net.discovery.proof import holds_seat
from velha_protocol.addresses import Address

if TYPE_CHECKING:
    from zeroconf.asyncio import AsyncZeroconf

SEARCH_SECONDS = 3.0
# A server makes about ten tags a second. While its list grows, the search goes on a little longer.
GROWING_SECONDS = 1.5
LONGEST_SECONDS = 60.0  # A server offers up to 100 rooms, and a busy one makes two tags a second.
ASK_AGAIN_SECONDS = 0.15
MAX_SERVERS = 256
# Each day costs a slow hash, and one far from ours could have been prepared for.
MAX_DAYS_APART = 1
MAX_ANSWER_BYTES = 16 * 1024


class Found(NamedTuple):
    server: Address
    is_trusted: bool  # Whether the token that was searched with, if any, may be sent there.


async def find(code: str, token: str | None = None) -> Found | None:
    """Return the server on this network that has the room: if any does, one that has the seat."""
    search = _Search(code, token)
    if is_enabled() and (ips := mdns.addresses()):
        with suppress(OSError):  # A TimeoutError is one.
            return Found(await search.run(ips), is_trusted=True)
    return Found(search.unproved, is_trusted=False) if search.unproved else None


class _Search:
    def __init__(self, code: str, token: str | None) -> None:
        self.unproved: Address | None = None
        self._code = code
        self._token = token
        self._keys: dict[int, asyncio.Future[bytes]] = {}
        self._seen: set[str] = set()
        self._tasks = Tasks()
        self._loop = asyncio.get_running_loop()
        self._found: asyncio.Future[Address] = self._loop.create_future()
        self._deadline = 0.0
        self._last_deadline = self._loop.time() + LONGEST_SECONDS

    async def run(self, ips: list[str]) -> Address:
        self._key(tags.today())
        async with mdns.opened(ips) as zeroconf:
            from zeroconf.asyncio import AsyncServiceBrowser

            def heard(name: str, **_: object) -> None:
                if name not in self._seen and len(self._seen) < MAX_SERVERS:
                    self._seen.add(name)
                    self._tasks.start(self._resolve(zeroconf, name))

            try:
                async with AsyncServiceBrowser(zeroconf.zeroconf, mdns.SERVICE, handlers=[heard]):
                    self._allow(SEARCH_SECONDS)  # From now: a busy machine is slow to get here.
                    while (left := self._deadline - self._loop.time()) > 0:
                        if (await asyncio.wait([self._found], timeout=left))[0]:
                            return self._found.result()
                    raise TimeoutError
            finally:
                await self._tasks.cancel()

    def _key(self, day: int) -> asyncio.Future[bytes]:
        if abs(day - tags.today()) > MAX_DAYS_APART:
            raise ValueError(day)
        if day not in self._keys:
            self._keys[day] = self._loop.run_in_executor(None, tags.room_key, self._code, day)
        return asyncio.shield(self._keys[day])

    async def _resolve(self, zeroconf: "AsyncZeroconf", full_name: str) -> None:
        from zeroconf import Error, IPVersion

        name = full_name.partition(".")[0]
        with suppress(Error):
            service = await zeroconf.async_get_service_info(mdns.SERVICE, full_name)
            if service and service.port and name.isascii() and name.isalnum():
                for ip in service.parsed_addresses(IPVersion.V4Only)[: mdns.MAX_ADDRESSES]:
                    self._tasks.start(self._check(name, Address(ip, service.port)))

    async def _check(self, name: str, server: Address) -> None:
        with suppress(OSError, ValueError):
            await self._until_tagged(name, server)
            self._allow(GROWING_SECONDS)
            if self._token and not await holds_seat(server, self._code, self._token):
                self.unproved = server
            elif not self._found.done():
                self._found.set_result(server)

    async def _until_tagged(self, name: str, server: Address) -> None:
        most = None
        while True:
            day, *offered = await _fetch_tags(name, server)
            if tags.tag(await self._key(int(day)), name, server.host, server.port) in offered:
                return
            if most is not None and len(offered) > most:
                self._allow(GROWING_SECONDS)
            most = max(len(offered), most or 0)
            await asyncio.sleep(ASK_AGAIN_SECONDS)

    def _allow(self, seconds: float) -> None:
        self._deadline = min(self._last_deadline, max(self._deadline, self._loop.time() + seconds))


async def _fetch_tags(name: str, server: Address) -> list[str]:
    """Raise OSError or ValueError unless a whole list comes."""
    import h11  # Most programs that import `Session` never search.

    http, body = h11.Connection(h11.CLIENT), b""
    path, headers = f"/nearby/{name}/{server.host}", [("Host", server.host_and_port)]
    reader, writer = await asyncio.open_connection(server.host, server.port)
    with closing(writer), suppress(h11.ProtocolError):
        writer.write(http.send(h11.Request(method="GET", target=path, headers=headers)))
        while len(body) <= MAX_ANSWER_BYTES:
            match http.next_event():
                case h11.NEED_DATA:
                    http.receive_data(await reader.read(MAX_ANSWER_BYTES))
                case h11.Response(status_code=200):
                    pass
                case h11.Data(data=data):
                    body += data
                case h11.EndOfMessage():
                    return body.decode().split()
                case _:
                    break
    raise ValueError("not a list of tags")
