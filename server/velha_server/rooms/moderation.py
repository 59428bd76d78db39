"""What a host may do to a room or a finished game. With nothing to change, each returns it."""

from msgspec.structs import replace

from velha_protocol.requests import Leave
from velha_server.rooms.actions import apply
from velha_server.rooms.record import Record
from velha_server.rooms.room import Room

ERASED_NAME = "(erased)"


def close(room: Room, now: int) -> Room:
    """End the game with no winner, unless it is over, and take both seats away."""
    if all(seat.has_left for seat in room.seats):
        return room
    for index in range(len(room.seats)):
        room = room.vacated(index).with_seat(index, is_removed=True)
    if room.game.result:
        return room.changed(now)
    return room.with_game(room.game.ended(None, "abandoned"), now)


def remove(room: Room, seat: int, now: int) -> Room:
    """Take a seat away, as if its player had left."""
    if room.seats[seat].has_left:
        return room
    left = apply(room.with_seat(seat, is_removed=True), seat, Leave(), now)
    assert isinstance(left, Room)  # Leaving is never refused.
    return left


def rename(room: Room, player: str, name: str, now: int) -> Room:
    seats = tuple(replace(s, name=name) if s.player == player else s for s in room.seats)
    return room if seats == room.seats else room.changed(now, seats=seats)


def erase(room: Room, player: str, now: int) -> Room:
    """Return the next step: the player leaves first, so that the opponent's win is rated."""
    theirs = [index for index, seat in enumerate(room.seats) if seat.player == player]
    for index in theirs:
        if not room.seats[index].has_left:
            return remove(room, index, now)
    for index in theirs:
        room = room.with_seat(index, name=ERASED_NAME, player=None, session=None)
    return room.changed(now) if theirs else room


def rename_in_record(record: Record, player: str, name: str) -> Record:
    sides = zip(record.players, record.identities, strict=True)
    players = tuple(replace(side, name=name) if who == player else side for side, who in sides)
    return replace(record, players=players)


def erase_in_record(record: Record, player: str) -> Record:
    identities = tuple(None if who == player else who for who in record.identities)
    return replace(rename_in_record(record, player, ERASED_NAME), identities=identities)
