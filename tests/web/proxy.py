"""A proxy between a browser and a server, which can fail as networks do."""

import asyncio
from contextlib import suppress

from tests.support.transports import abort

PREFIX = b"/games/velha"


class Proxy:
    """Serves a port under /games/velha/. Runs inside `async with`."""

    def __init__(self, port):
        self.is_deaf = False  # Websockets carry nothing to the browser, and stay open.
        self.is_down = False  # New connections are closed unanswered, and listed in `refused`.
        self.refused = asyncio.Queue()
        self._port = port
        self._writers = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._carry, "127.0.0.1", 0)
        self.home = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}{PREFIX.decode()}/"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()

    def cut(self):
        for writer in self._writers:
            abort(writer.transport)
        self.is_deaf = False

    def go_down(self):
        self.is_down = True
        self.cut()

    async def _carry(self, from_browser, to_browser):
        with suppress(OSError, asyncio.IncompleteReadError):
            method, path, rest = (await from_browser.readuntil(b"\r\n\r\n")).split(b" ", 2)
            is_websocket = b"sec-websocket-key" in rest.lower()
            if self.is_down:
                self.refused.put_nowait("websocket" if is_websocket else "http")
            elif path.startswith(PREFIX + b"/"):
                from_server, to_server = await asyncio.open_connection("127.0.0.1", self._port)
                if is_websocket:
                    self._writers += [to_browser, to_server]
                to_server.write(b" ".join([method, path.removeprefix(PREFIX), rest]))
                await asyncio.gather(
                    _pump(from_browser, to_server, lambda: False),
                    _pump(from_server, to_browser, lambda: is_websocket and self.is_deaf),
                )
        to_browser.close()


async def _pump(reader, writer, is_lost):
    with suppress(OSError):
        while data := await reader.read(1 << 16):
            if not is_lost():
                writer.write(data)
    writer.close()
