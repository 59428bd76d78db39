"""A TCP proxy on loopback that behaves like a bad network."""

import asyncio
from collections import Counter
from contextlib import suppress

from tests.support.transports import abort


class BadNetwork:
    """Runs inside `async with`. `target` is a port, and may change."""

    def __init__(self, target):
        self.target = target
        self.mishaps = Counter()
        self.flowing = asyncio.Event()  # Clear it to stall every link, new ones too.
        self.flowing.set()
        self._chance = None
        self._odds = {}
        self._links = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0, backlog=1024)
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"ws://127.0.0.1:{self.port}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for link in self._links:
            link.cancel()
        await asyncio.gather(*self._links, return_exceptions=True)

    def misbehave(self, chance, **odds):
        """Set the odds that a `cut`, a `stall` or a `silence` befalls each chunk of data."""
        self._chance, self._odds = chance, odds

    def _accept(self, reader, writer):
        link = asyncio.create_task(self._link(reader, writer))
        self._links.add(link)
        link.add_done_callback(self._links.discard)
        link.add_done_callback(lambda _: abort(writer.transport))

    async def _link(self, near_reader, near_writer):
        with suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.target)
            is_silent = asyncio.Event()
            try:
                await asyncio.gather(
                    self._carry(near_reader, far_writer, is_silent),
                    self._carry(far_reader, near_writer, is_silent),
                )
            finally:
                abort(far_writer.transport)

    async def _carry(self, reader, writer, is_silent):
        with suppress(OSError):
            while chunk := await reader.read(65536):
                await self.flowing.wait()
                match None if is_silent.is_set() else self._mishap():
                    case "cut":  # The chunk goes down with the link.
                        break
                    case "stall":
                        await asyncio.sleep(self._chance.uniform(0.05, 0.5))
                    case "silence":  # Neither end is told, even when the other gives up.
                        is_silent.set()
                if not is_silent.is_set():
                    writer.write(chunk)
                    await writer.drain()
        if not is_silent.is_set():
            writer.close()

    def _mishap(self):
        for name, odds in self._odds.items():
            if self._chance.random() < odds:
                self.mishaps[name] += 1
                return name
        return None
