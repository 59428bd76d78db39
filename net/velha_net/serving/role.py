"""What a connection is used for. When places or bandwidth run short, that decides who gets them."""

from enum import Enum, auto


class Role(Enum):
    VISITOR = auto()  # In no room. Every connection starts so.
    WATCHER = auto()
    PLAYER = auto()
    PROBE = auto()  # The server's own, through its link.
