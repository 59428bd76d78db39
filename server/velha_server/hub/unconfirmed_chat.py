"""Chat that was sent to a player, but may have gone down a connection that had just died.

A line is kept until the player's connection confirms it, and is sent again if they come back first.
"""

from typing import NamedTuple

from velha_net.serving.connection import WebSocketConnection

# More than the chat's quota allows in the half minute that a dead connection can last.
MAX_LINES = 40


class _Line(NamedTuple):
    seat: int
    frame: bytes
    connection: WebSocketConnection
    receipt: int


class UnconfirmedChat:
    def __init__(self) -> None:
        self._lines: list[_Line] = []

    def add(self, seat: int, connection: WebSocketConnection, frame: bytes) -> None:
        """Call this just after sending the frame."""
        line = _Line(seat, frame, connection, connection.ask_receipt())
        self._lines = [*self._in_doubt(), line][-MAX_LINES:]

    def resend(self, seat: int, connection: WebSocketConnection) -> None:
        in_doubt = self._in_doubt()
        self._lines = [line for line in in_doubt if line.seat != seat]
        for line in in_doubt:
            if line.seat == seat:
                connection.send(line.frame)
                self.add(seat, connection, line.frame)

    def _in_doubt(self) -> list[_Line]:
        return [line for line in self._lines if not line.connection.has_received(line.receipt)]
