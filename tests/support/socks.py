"""A SOCKS5 proxy (RFC 1928 and 1929) that takes every request to one port on loopback."""

import asyncio

from tests.support.transports import abort


class SocksProxy:
    def __init__(self, port, login=None):
        self.asked = []
        self._port = port
        self._login = login
        self._writers = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for writer in self._writers:
            abort(writer.transport)

    async def _serve(self, reader, writer):
        async def counted(skip=0):
            return await reader.readexactly((await reader.readexactly(skip + 1))[-1])

        self._writers.append(writer)
        await counted(skip=1)  # The ways to log in that the client knows.
        writer.write(b"\5\2" if self._login else b"\5\0")
        if self._login:
            is_right = ((await counted(skip=1)).decode(), (await counted()).decode()) == self._login
            writer.write(b"\1\0" if is_right else b"\1\1")
            if not is_right:
                return
        assert await reader.readexactly(4) == b"\5\1\0\3", "it should connect, by name"
        self.asked.append(((await counted()).decode(), int.from_bytes(await reader.readexactly(2))))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers.append(far_writer)
        writer.write(b"\5\0\0\1" + bytes(6))
        await asyncio.gather(
            _pump(reader, far_writer), _pump(far_reader, writer), return_exceptions=True
        )


async def _pump(reader, writer):
    while data := await reader.read(65536):
        writer.write(data)
    writer.close()
