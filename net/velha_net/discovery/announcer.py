"""The server's side: announces its address, and answers requests for tags."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from websockets.http11 import Response

from velha_net.aio import first_of
from velha_net.discovery import mdns, tags
from velha_net.serving import http

CHECK_SECONDS = 1.0  # How often to look whether this machine's addresses have changed.
REFRESH_SECONDS = 0.3  # The least time between two readings of the rooms.


class Announcer:
    def __init__(
        self, host: str | None, port: int, codes: Callable[[], Awaitable[list[str]]]
    ) -> None:
        """`codes` gives the rooms that may be found, likeliest first."""
        self.name = secrets.token_hex(8)
        self._host = host
        self._port = port
        self._codes = codes
        self._ips = mdns.addresses(host)
        self._day = tags.today()
        self._keys: dict[str, bytes] = {}
        self._is_asked = asyncio.Event()

    @property
    def has_address(self) -> bool:
        return bool(self._ips)

    def prepare(self) -> None:
        """Make the keys now, for a room that someone is about to look for."""
        self._is_asked.set()

    def answer(self, path: str) -> Response | None:
        """Give the tags that are ready. The rest are made now, and the guest asks again."""
        ip = path.removeprefix(f"/nearby/{self.name}/")
        if ip not in self._ips:
            return None
        self._is_asked.set()
        found = (tags.tag(key, self.name, ip, self._port) for key in self._keys.values())
        return http.respond(200, "\n".join([str(self._day), *sorted(found)]) + "\n")

    async def run(self) -> None:
        await first_of(self._keep_announcing(), self._keep_keys())

    async def _keep_announcing(self) -> None:
        while True:
            self._ips = mdns.addresses(self._host)
            if self._ips:
                with suppress(OSError):
                    await self._announce()
            await self._until_moved()

    async def _announce(self) -> None:
        self.name = secrets.token_hex(8)  # Guests remember the old name with the old address.
        async with mdns.opened(self._ips) as zeroconf:
            from zeroconf import ServiceInfo

            service = ServiceInfo(
                mdns.SERVICE,
                f"{self.name}.{mdns.SERVICE}",
                self._port,
                server=f"velha-{self.name}.local.",
                parsed_addresses=self._ips[: mdns.MAX_ADDRESSES],  # The likeliest are first.
            )
            # A random name cannot clash, and probing for a clash would take over a second.
            await zeroconf.async_register_service(service, cooperating_responders=True)
            await self._until_moved()

    async def _until_moved(self) -> None:
        while mdns.addresses(self._host) == self._ips:  # noqa: ASYNC110 (no portable event)
            await asyncio.sleep(CHECK_SECONDS)

    async def _keep_keys(self) -> None:
        """Keys are slow to make, so a server that nobody looks for makes none."""
        while True:
            await self._is_asked.wait()
            self._is_asked.clear()
            codes, day = await self._codes(), tags.today()
            kept = (code for code in codes if code in self._keys and day == self._day)
            self._keys, self._day = {code: self._keys[code] for code in kept}, day
            refresh_at = time.monotonic() + REFRESH_SECONDS
            for code in codes:
                if code not in self._keys:
                    self._keys[code] = await asyncio.to_thread(tags.room_key, code, day)
                    if time.monotonic() > refresh_at:  # A newer room may be wanted more.
                        self._is_asked.set()
                        break
            await asyncio.sleep(refresh_at - time.monotonic())
