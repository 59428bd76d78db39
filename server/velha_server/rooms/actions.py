"""What a seated player may do."""

import math

from msgspec.structs import replace

from velha_game.position import NOT_PLAYING, Position
from velha_game.variant import MARKS
from velha_protocol.replies import Code, Reason, Refusal
from velha_protocol.requests import Action, Claim, Leave, Move, Quit, Rematch, Resign
from velha_server.rooms.room import CLAIM_AFTER_MS, Room

_STALE = Refusal(Code.STALE, "The game has moved on since the state that this answers.")
_NOT_YOUR_TURN = Refusal(Code.NOT_YOUR_TURN, "It is not your turn.")


def apply(room: Room, seat: int, action: Action, now: int) -> Room | Refusal:
    if isinstance(action, Move):
        return _move(room, seat, action, now)
    if isinstance(action, Leave):
        return leave(room, seat, now)
    if action.game not in (None, room.number):
        return _STALE
    match action:
        case Resign():
            return forfeit(room, seat, "resign", now) if room.status == "playing" else NOT_PLAYING
        case Rematch():
            return _rematch(room, seat, now)
        case Claim():
            return _claim(room, seat, now)
        case Quit():
            return _quit(room, seat, now)


def forfeit(room: Room, loser: int, reason: str, now: int) -> Room:
    return room.with_game(room.game.ended(room.marks[1 - loser], reason), now)


def claim_in(room: Room, absent: int, now: int) -> int | None:
    """Return the time until a seat's opponent may claim the game, if that is coming at all."""
    since = room.seats[absent].offline_since
    if since is None or room.status != "playing" or room.is_on_hold:
        return None
    return max(0, CLAIM_AFTER_MS - max(0, now - since))


def _move(room: Room, seat: int, move: Move, now: int) -> Room | Refusal:
    if move.ply is not None and (move.ply != len(room.game.moves) or move.game != room.number):
        return room if move.game == room.number and _is_stored(room, seat, move) else _STALE
    if seat != room.seat_to_move:
        return _NOT_YOUR_TURN if room.status == "playing" else NOT_PLAYING
    game = room.game.play(move.row, move.col)
    return room.with_game(game, now) if isinstance(game, Position) else game


def _is_stored(room: Room, seat: int, move: Move) -> bool:
    moves, ply = room.game.moves, move.ply
    return (
        ply is not None
        and 0 <= ply < len(moves)
        and MARKS[ply % 2] == room.marks[seat]
        and divmod(moves[ply], room.game.rules.size) == (move.row, move.col)
    )


def _rematch(room: Room, seat: int, now: int) -> Room | Refusal:
    if room.status != "over":
        return _not_allowed(Reason.GAME_NOT_OVER, "A rematch comes after a game has ended.")
    opponent = room.seats[1 - seat]
    if opponent.has_left:
        return _not_allowed(Reason.OPPONENT_LEFT, "Your opponent has left.")
    if room.seats[seat].wants_rematch:
        return room
    if not (opponent.wants_rematch or opponent.bot):
        return room.with_seat(seat, wants_rematch=True, has_quit=False).changed(now)
    seats = tuple(replace(each, wants_rematch=False, has_quit=False) for each in room.seats)
    agreed = replace(room, seats=seats, number=room.number + 1)
    return agreed.with_new_game(Position.start(room.game.rules), now)


def _quit(room: Room, seat: int, now: int) -> Room | Refusal:
    """It takes back a request for a rematch, which would start a game with nobody there."""
    if room.status != "over":
        return _not_allowed(Reason.GAME_NOT_OVER, "To stop in mid-game, just disconnect.")
    if room.seats[seat].has_quit:
        return room
    return room.with_seat(seat, has_quit=True, wants_rematch=False).changed(now)


def _claim(room: Room, seat: int, now: int) -> Room | Refusal:
    if room.status != "playing":
        return _not_allowed(Reason.NOT_PLAYING, NOT_PLAYING.message)
    if room.seats[1 - seat].is_present:
        return _not_allowed(Reason.OPPONENT_ONLINE, "A claim needs an opponent who is offline.")
    if (wait := claim_in(room, 1 - seat, now)) is None:
        return _not_allowed(Reason.PAUSED, "The game is paused until your opponent is back.")
    if seconds := math.ceil(wait / 1000):
        return _not_allowed(Reason.TOO_SOON, f"You may claim in {seconds} seconds.", seconds)
    return forfeit(room, 1 - seat, "abandoned", now)


def _not_allowed(reason: Reason, message: str, retry_after: int | None = None) -> Refusal:
    return Refusal(Code.NOT_ALLOWED, message, retry_after=retry_after, reason=reason)


def leave(room: Room, seat: int, now: int) -> Room:
    gone = room.vacated(seat)
    match room.status:
        case "playing":
            return forfeit(gone, seat, "resign", now)
        case "waiting":
            return gone.with_game(room.game.ended(None, "abandoned"), now)
        case _:
            return gone.changed(now)
