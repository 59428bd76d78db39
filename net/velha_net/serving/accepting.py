"""Takes sockets from listening ports, so that they can be counted before TLS costs anything."""

import asyncio
import socket
from collections.abc import Callable, Sequence

BATCH = 100  # In one turn of the event loop.
RETRY_SECONDS = 0.1


class Ports:
    def __init__(
        self, bound: Sequence[socket.socket], on_socket: Callable[[socket.socket, str], bool]
    ) -> None:
        """`on_socket` is given each new socket, and its peer's IP address.

        It returns True if it has dropped another to make room. That one keeps its descriptor until
        the loop turns, so no more are taken before then.
        """
        self._bound = list(bound)
        self._on_socket = on_socket
        self._loop = asyncio.get_running_loop()
        self._is_accepting = False
        for port in bound:
            port.setblocking(False)

    def add(self, port: socket.socket) -> None:
        port.setblocking(False)
        self._bound.append(port)
        if self._is_accepting:
            self._loop.add_reader(port.fileno(), self._accept, port)

    def resume(self) -> None:
        if not self._is_accepting:
            self._is_accepting = True
            for port in self._bound:
                self._loop.add_reader(port.fileno(), self._accept, port)

    def _pause(self) -> None:
        if self._is_accepting:
            self._is_accepting = False
            for port in self._bound:
                self._loop.remove_reader(port.fileno())

    def close(self) -> None:
        self._pause()
        for port in self._bound:
            port.close()
        self._bound = []

    def _accept(self, port: socket.socket) -> None:
        for _ in range(BATCH):
            try:
                sock, peer = port.accept()
            except (BlockingIOError, ConnectionError):
                return
            except OSError:  # No descriptor or no memory is left, and trying at once would spin.
                self._pause()
                self._loop.call_later(RETRY_SECONDS, self.resume)
                return
            sock.setblocking(False)
            if self._on_socket(sock, peer[0]):
                return
