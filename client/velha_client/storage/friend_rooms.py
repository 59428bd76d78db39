"""The rooms that this player has with friends, and can play again in."""

from itertools import islice

from velha_client.storage import seats
from velha_client.storage.seats import SavedSeat
from velha_common.errors import Failure
from velha_common.text import excerpt, folded
from velha_protocol.invites import tidy_code

MAX_KEPT = 10


class SeveralRooms(Failure):
    """A name fits more than one room. Only the player knows which person they mean."""

    rooms: list[SavedSeat]


def recent() -> list[SavedSeat]:
    """Return those that no terminal has open, last used first. A game may be unfinished."""
    return [seat for seat in seats.free_seats() if seat.is_with_friend]


def find(name: str) -> SavedSeat:
    """Return the room with this code, or the one whose opponent has this name, or its start.

    With no name, return the last room.
    """
    # One that is open in another terminal counts too, or its name would lead to somebody else's.
    rooms = [seat for seat in seats.all_seats() if seat.is_with_friend] if name else recent()[:1]
    if not rooms:
        raise Failure("There is nobody to play again. A room is kept once you have played in it.")
    wanted = folded(name)
    found = (
        [seat for seat in rooms if seat.room == tidy_code(name)]
        or [seat for seat in rooms if folded(seat.opponent or "") == wanted]
        or [seat for seat in rooms if folded(seat.opponent or "").startswith(wanted)]
    )
    if not found:
        raise Failure(
            "You have no room with {name}. `velha again --list` shows those that you have.",
            name=excerpt(name, 40),
        )
    if len({seat.room for seat in found}) > 1:
        several = SeveralRooms(
            "More than one room fits {name}. Give the room's code instead.", name=excerpt(name, 40)
        )
        several.rooms = found
        raise several
    return found[0]


def prune() -> None:
    """Make way for the room that this terminal is about to keep. No game is ever dropped."""
    kept = (file for file, seat in seats.free_files() if seat.is_kept and not seat.is_tournament)
    for file in islice(kept, MAX_KEPT - 1, None):
        file.forget()
