"""The game that a server inside `velha host`, `local` or `tournament` is for.

Such a server has no other room or tournament, and stops when its player quits.
"""

from velha_net.interfaces import reach
from velha_net.serving.connection import WebSocketConnection


class HostedGame:
    def __init__(self, code: str | None = None, is_tournament: bool = False) -> None:
        """There is no `code` until the room is opened. A saved store may hold other rooms too."""
        self.code = code
        self.is_tournament = is_tournament

    def serves(self, code: str) -> bool:
        """A tournament's store has only its own rooms."""
        return self.is_tournament or self.code in (None, code)

    def may_be_opened_by(self, connection: WebSocketConnection) -> bool:
        """The server listens before its player has asked for a room, so others could be first."""
        ip, entrance = connection.ip, connection.entrance
        if self.code or entrance.is_link or entrance.broker:
            return False
        if ip is None or entrance.address is None:  # The port that is kept for the host.
            return True
        return ip == entrance.address.host or reach(ip) == "machine"
