"""The guest's side: asks each server that it hears of for its tags."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from velha_protocol.addresses import Address
from velha_protocol.net.aio import Tasks
from velha_protocol.net.discovery import is_enabled, mdns, tags

if TYPE_CHECKING:
    from zeroconf.asyncio import AsyncZeroconf

SEARCH_SECONDS = 3.0
ASK_AGAIN_SECONDS = 0.15
MAX_SERVERS = 256
MAX_ADDRESSES = 4  # Of one server.
MAX_DAYS = 4  # Each costs a slow hash. Servers differ only if their clocks do.
MAX_ANSWER_BYTES = 16 * 1024


async def find(code: str) -> Address | None:
    """Return the server on this network that has the room, if one proves it in time."""
    if is_enabled() and (ips := mdns.addresses()):
        with suppress(OSError):  # A TimeoutError is one.
            return await _Search(code).run(ips)
    return None


class _Search:
    def __init__(self, code: str) -> None:
        self._code = code
        self._keys: dict[int, asyncio.Future[bytes]] = {}
        self._seen: set[str] = set()
        self._tasks = Tasks()
        self._found: asyncio.Future[Address] = asyncio.get_running_loop().create_future()

    async def run(self, ips: list[str]) -> Address:
        deadline = asyncio.get_running_loop().time() + SEARCH_SECONDS
        self._key(tags.today())
        async with mdns.opened(ips) as zeroconf:
            from zeroconf.asyncio import AsyncServiceBrowser

            def heard(name: str, **_: object) -> None:
                if name not in self._seen and len(self._seen) < MAX_SERVERS:
                    self._seen.add(name)
                    self._tasks.start(self._resolve(zeroconf, name))

            try:
                async with (
                    AsyncServiceBrowser(zeroconf.zeroconf, mdns.SERVICE, handlers=[heard]),
                    asyncio.timeout_at(deadline),
                ):
                    return await self._found
            finally:
                await self._tasks.cancel()

    def _key(self, day: int) -> asyncio.Future[bytes]:
        if day not in self._keys:
            if len(self._keys) >= MAX_DAYS:
                raise ValueError(day)
            loop = asyncio.get_running_loop()
            self._keys[day] = loop.run_in_executor(None, tags.room_key, self._code, day)
        return asyncio.shield(self._keys[day])

    async def _resolve(self, zeroconf: "AsyncZeroconf", full_name: str) -> None:
        from zeroconf import Error, IPVersion

        name = full_name.partition(".")[0]
        with suppress(Error):
            service = await zeroconf.async_get_service_info(mdns.SERVICE, full_name)
            if service and service.port and name.isascii() and name.isalnum():
                for ip in service.parsed_addresses(IPVersion.V4Only)[:MAX_ADDRESSES]:
                    self._tasks.start(self._check(name, Address(ip, service.port)))

    async def _check(self, name: str, server: Address) -> None:
        with suppress(OSError, ValueError):
            while True:
                day, *offered = await _fetch_tags(name, server)
                key = await self._key(int(day))
                if tags.tag(key, name, server.host, server.port) in offered:
                    break
                await asyncio.sleep(ASK_AGAIN_SECONDS)
            if not self._found.done():
                self._found.set_result(server)


async def _fetch_tags(name: str, server: Address) -> list[str]:
    reader, writer = await asyncio.open_connection(server.host, server.port)
    try:
        head = f"GET /nearby/{name}/{server.host} HTTP/1.1\r\nHost: {server.host_and_port}\r\n\r\n"
        writer.write(head.encode())
        answer = b""
        while chunk := await reader.read(MAX_ANSWER_BYTES - len(answer)):
            answer += chunk
    finally:
        writer.close()
    return answer.partition(b"\r\n\r\n")[2].decode().split()
