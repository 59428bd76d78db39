"""Velha's Python API, for bots and other programs. docs/api.md describes it.

The names in `__all__` are the whole public API of the distribution, and stay compatible.
Every module, here and in the other `velha_` packages, is internal.
Each line below imports only from those under it.

cli/              the `velha` command
plain/, screen/   the two views: lines, and the full screen
play/             one terminal's time in a room
bots/             bots that are one function in a file
text/             what both views say
storage/          the player's folder
terminal_session  what the terminal adds to the library
session, game     the library
channel           the connection under it, which recovers by itself
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from velha_client.channel import Reconnected, Reconnecting, Refused, SeatLost
    from velha_client.game import Game
    from velha_client.session import Session
    from velha_common.errors import ConnectError, Failure
    from velha_protocol.replies import Chat, State

__all__ = [
    "Chat",
    "ConnectError",
    "Failure",
    "Game",
    "Reconnected",
    "Reconnecting",
    "Refused",
    "SeatLost",
    "Session",
    "State",
]

_HOMES = {
    **dict.fromkeys(("Reconnected", "Reconnecting", "Refused", "SeatLost"), "velha_client.channel"),
    **dict.fromkeys(("ConnectError", "Failure"), "velha_common.errors"),
    **dict.fromkeys(("Chat", "State"), "velha_protocol.replies"),
    "Game": "velha_client.game",
    "Session": "velha_client.session",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Load on first use, so that `velha` is ready for Ctrl-C before anything slow happens."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
