"""Velha's Python API, for bots and other programs. docs/bots.md describes it.

The names in `__all__` are the whole public API of the distribution, and stay compatible.
Every module, here and in the other `velha_` packages, is internal.
"""

from velha_client.channel import Reconnected, Reconnecting, Refused, SeatLost
from velha_client.game import Game
from velha_client.session import Session
from velha_protocol.errors import ConnectError, Failure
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
