"""What a host may do to a room or a finished game. With nothing to change, each returns it."""

from collections.abc import Mapping
from datetime import UTC, datetime

from msgspec.structs import replace

from velha_protocol.replies import Code, EventKind, Refusal, RemovalCause
from velha_server.rooms.actions import leave
from velha_server.rooms.record import Record
from velha_server.rooms.room import Removal, Room

ERASED_NAME = "(erased)"


def ban_refusal(until: int | None) -> Refusal:
    end = f" until {datetime.fromtimestamp(until, UTC):%Y-%m-%d %H:%M} UTC" if until else ""
    return Refusal(Code.BANNED, f"The host has banned you from this server{end}.", until=until)


def close(room: Room, now: int) -> Room:
    """End the game with no winner, unless it is over, and take both seats away."""
    return remove(room, dict.fromkeys(range(len(room.seats)), Removal(RemovalCause.CLOSED)), now)


def remove(room: Room, removals: Mapping[int, Removal], now: int) -> Room:
    """Take these seats away, as if their players had left. If both go, neither has won."""
    taken = [index for index in removals if not room.seats[index].has_left]
    for index in taken:
        removal = replace(removals[index], token=room.seats[index].token)
        room = room.with_seat(index, removal=removal)
    is_by_ban = all(removals[index].cause == RemovalCause.BANNED for index in taken)
    match taken:
        case []:
            return room
        case [index]:
            return leave(room, index, now, "banned" if is_by_ban else "resign")
    empty = room.vacated(0).vacated(1)
    if room.game.result:
        return empty.changed(now)
    return empty.with_game(room.game.ended(None, "banned" if is_by_ban else "abandoned"), now)


def apply_bans(room: Room, bans: Mapping[str, int | None], now: int) -> Room:
    """Let nobody wait for a banned player who is away. `bans` has when each player's ban ends.

    They lose their invite, their request for a rematch, or a game that nobody could claim. Any
    other game is left for the opponent to claim.
    """
    absent = {
        index: Removal(RemovalCause.BANNED, bans[seat.player])
        for index, seat in enumerate(room.seats)
        if seat.player and seat.player in bans and not seat.is_online
    }
    is_unclaimable = room.status == "playing" and (room.is_on_hold or room.is_correspondence)
    if room.status == "waiting" or is_unclaimable:
        return remove(room, absent, now)
    for index in absent:
        if room.seats[index].wants_rematch:
            room = room.with_seat(index, wants_rematch=False, proposal=None).changed(now)
    return room


def rename(room: Room, player: str, name: str, now: int) -> Room:
    for index, seat in enumerate(room.seats):
        if seat.player == player and seat.name != name:
            room = room.with_seat(index, name=name).changed(now)
            room = room.with_event(EventKind.RENAMED, index)
    return room


def erase(room: Room, player: str, now: int) -> Room:
    """Return the next step: the player leaves first, so that the opponent's win is rated."""
    theirs = [index for index, seat in enumerate(room.seats) if seat.player == player]
    for index in theirs:
        if not room.seats[index].has_left:
            return remove(room, {index: Removal(RemovalCause.ERASED)}, now)
    for index in theirs:
        room = room.with_seat(index, name=ERASED_NAME, player=None, session=None)
    return room.changed(now, chat=()) if theirs else room


def rename_in_record(record: Record, player: str, name: str) -> Record:
    sides = zip(record.players, record.identities, strict=True)
    players = tuple(replace(side, name=name) if who == player else side for side, who in sides)
    return replace(record, players=players)


def erase_in_record(record: Record, player: str) -> Record:
    identities = tuple(None if who == player else who for who in record.identities)
    return replace(rename_in_record(record, player, ERASED_NAME), identities=identities)
