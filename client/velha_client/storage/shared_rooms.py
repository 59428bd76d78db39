"""The rooms that this player shares with other people, and can play again in."""

import unicodedata
from itertools import islice

from velha_client.storage import seats
from velha_client.storage.seats import SavedSeat
from velha_protocol.errors import Failure
from velha_protocol.invites import tidy_code
from velha_protocol.text import excerpt

MAX_KEPT = 10


def recent() -> list[SavedSeat]:
    """Return those that no terminal has open, last used first. A game may be unfinished."""
    return [seat for seat in seats.free_seats() if seat.is_shared]


def find(name: str) -> SavedSeat:
    """Return the last room with an opponent, by their name or its start, or by the room's code."""
    rooms, wanted = recent(), _folded(name)
    if not rooms:
        raise Failure("There is nobody to play again. A room is kept once you have played in it.")
    exact = [
        seat for seat in rooms if wanted == _folded(seat.opponent) or seat.room == tidy_code(name)
    ]
    if found := exact or [seat for seat in rooms if _folded(seat.opponent).startswith(wanted)]:
        return found[0]
    raise Failure(
        "You have no room with {name}. `velha again --list` shows those that you have.",
        name=excerpt(name, 40),
    )


def last_with_each() -> list[SavedSeat]:
    """Return the last room with each name."""
    rooms: dict[str | None, SavedSeat] = {}
    for seat in recent():
        rooms.setdefault(seat.opponent, seat)
    return list(rooms.values())


def prune() -> None:
    """Make way for the room that this terminal is about to keep. No game is ever dropped."""
    kept = (file for file, seat in seats.free_files() if seat.is_kept)
    for file in islice(kept, MAX_KEPT - 1, None):
        file.forget()


def _folded(name: str | None) -> str:
    """Nobody should have to get a name's capitals and accents right."""
    letters = unicodedata.normalize("NFKD", " ".join((name or "").split())).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
