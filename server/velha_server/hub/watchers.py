"""A room's watchers on this node. A crowd is served a slice at a time, between other work."""

import asyncio

from velha_protocol.net.serving.connection import WebSocketConnection

SLICE = 32  # Sends in one turn of the event loop: a third of a millisecond.
REST_SECONDS = 0.001  # Between slices. A busy loop would keep the GIL from the store's thread.
MAX_BACKLOG = 16  # Frames. A crowd that cannot keep up skips the oldest; each state is whole.


class Watchers:
    def __init__(self) -> None:
        self.connections: set[WebSocketConnection] = set()
        # Frames, and who has yet to get each.
        self._backlog: list[tuple[bytes, set[WebSocketConnection]]] = []

    def send(self, frame: bytes) -> None:
        self._backlog.append((frame, self.connections.copy()))
        if len(self._backlog) == 1:
            self._send_slice()
        elif len(self._backlog) > MAX_BACKLOG:
            del self._backlog[1]

    def remove(self, connection: WebSocketConnection) -> None:
        self.connections.discard(connection)
        for _, waiting in self._backlog:
            waiting.discard(connection)

    def _send_slice(self) -> None:
        frame, waiting = self._backlog[0]
        for _ in range(min(SLICE, len(waiting))):
            connection = waiting.pop()
            connection.send(frame)
            connection.write_outgoing()  # Now, or the writes would use up the rest that follows.
        if not waiting:
            del self._backlog[0]
        if self._backlog:
            asyncio.get_running_loop().call_later(REST_SECONDS, self._send_slice)
