"""The numbers that both ends of a connection must agree on."""

# Raise this when our client comes to need something new of a server, and say what in protocol.md.
REVISION = 2
SUBPROTOCOLS = tuple(f"velha.v{number}" for number in range(REVISION, 0, -1))  # Newest first.
SUBPROTOCOL = SUBPROTOCOLS[0]
DEFAULT_PORT = 7333

MAX_REQUEST_BYTES = 4 * 1024  # Twice the longest chat line, in UTF-8.
MAX_REPLY_BYTES = 1024 * 1024  # The largest drawing.

MAX_NAME = 32
MAX_CHAT = 500
MAX_KEPT_CHAT = 20  # Lines, in a correspondence room.
MIN_SIZE = 3
MAX_SIZE = 9  # Rows and columns stay one digit each.
MAX_CLOCK = 14 * 24 * 60 * 60
MAX_TIME = 3 * 60 * 60
MAX_INCREMENT = 3 * 60
MAX_QR_TEXT = 300
MAX_MOVES_TEXT = 1000  # Enough for the longest game, with a numbered line for each move.

DEFAULT_MINUTES = 30  # Of a tournament.
MAX_MINUTES = 10 * 60
MAX_ENTRANTS = 200

DEFAULT_PAGE_SIZE = 100
MAX_PAGE_SIZE = 200
MAX_PAGE = 500  # A page costs as much as all before it.

CLOSE_REPLACED = 4001  # Another connection took the seat.
