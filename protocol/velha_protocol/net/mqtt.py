"""aiomqtt's client, with cheaper publishing, and no traceback in the log when a broker dies."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import aiomqtt
from paho.mqtt.client import Client as PahoClient


class Publication(NamedTuple):
    topic: str
    payload: bytes
    qos: int = 0
    retain: bool = False


class Client(aiomqtt.Client):
    async def publish_all(self, publications: Sequence[Publication]) -> None:
        """They leave in order, so waiting for the last one waits for them all."""
        for publication in publications[:-1]:
            self._client.publish(*publication)
        await self.publish(*publications[-1])

    async def __aenter__(self) -> Self:
        # It dials in a thread, which a stopping server has to wait for.
        self._client.connect_timeout = self.timeout
        return await super().__aenter__()

    async def __aexit__(self, *outcome: Any) -> None:
        try:
            await super().__aexit__(*outcome)
        finally:
            # Otherwise asyncio reports that nobody asked why the connection ended.
            if self._disconnected.done() and not self._disconnected.cancelled():
                self._disconnected.exception()

    def _on_socket_register_write(self, client: PahoClient, userdata: Any, sock: Any) -> None:
        def watch() -> None:
            # The original takes the descriptor a turn earlier. By now it may be some player's.
            if sock.fileno() < 0:
                return
            try:
                self._loop.add_writer(sock.fileno(), write)
            except RuntimeError:
                write()  # uvloop has given up on a socket that was reset. This tells paho.

        def write() -> None:
            try:
                client.loop_write()
            except Exception as error:
                if not self._disconnected.done():
                    self._disconnected.set_exception(error)

        self._loop.call_soon_threadsafe(watch)
