"""What a seated player may do."""

import math

from msgspec.structs import replace

from velha_game.position import Position
from velha_game.variant import MARKS
from velha_protocol.replies import Code, Reason, Refusal
from velha_protocol.requests import Action, Claim, Draw, Leave, Move, Quit, Rematch, Resign, Undo
from velha_server.rooms.refusals import COMPUTER_ONLY, not_allowed
from velha_server.rooms.rematch import ask_rematch
from velha_server.rooms.room import CLAIM_AFTER_MS, Room

PLIES_BETWEEN_OFFERS = 20  # Of a draw, by one player: once in a short game, and never a stream.

NOT_PLAYING = Refusal(Code.NOT_PLAYING, "No game is in play.")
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
            return ask_rematch(room, seat, action, now)
        case Draw():
            return _draw(room, seat, now)
        case Undo():
            return _undo(room, seat, action, now)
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
    return _rest_of_wait(since, now)


def call_off_in(room: Room, absent: int, now: int) -> int | None:
    """Return the time until a seat's opponent may call off the paused game, if they are waiting."""
    waiter = room.seats[1 - absent]
    since = waiter.alone_since if room.is_on_hold and waiter.is_online else None
    return None if since is None else _rest_of_wait(since, now)


def _rest_of_wait(since: int, now: int) -> int:
    return max(0, CLAIM_AFTER_MS - max(0, now - since))


def _called_off(room: Room, now: int) -> Room:
    return room.with_game(room.game.ended(None, "called_off"), now)


def _move(room: Room, seat: int, move: Move, now: int) -> Room | Refusal:
    if move.ply is not None and (move.ply != room.ply or move.game != room.number):
        return room if move.game == room.number and _is_stored(room, seat, move) else _STALE
    if seat != room.seat_to_move:
        return _not_to_move(room)
    game = room.game.play(move.row, move.col)
    if not isinstance(game, Position):
        return Refusal(game.objection, game.message, game.suggestion)
    if room.seats[1 - seat].offers_draw:
        room = room.with_seat(1 - seat, offers_draw=False)  # To play on is to decline.
    return room.with_game(game, now)


def _not_to_move(room: Room) -> Refusal:
    return _NOT_YOUR_TURN if room.status == "playing" else NOT_PLAYING


def _is_stored(room: Room, seat: int, move: Move) -> bool:
    moves, index = room.game.moves, (move.ply or 0) - 2 * room.taken_back
    return (
        0 <= index < len(moves)
        and MARKS[index % 2] == room.marks[seat]
        and divmod(moves[index], room.game.rules.size) == (move.row, move.col)
    )


def _draw(room: Room, seat: int, now: int) -> Room | Refusal:
    if room.status != "playing":
        return NOT_PLAYING
    player, opponent = room.seats[seat], room.seats[1 - seat]
    if (is_dead := room.game.is_dead) or opponent.offers_draw:
        return room.with_game(room.game.ended(None, "dead" if is_dead else "agreed"), now)
    if opponent.bot:
        return not_allowed(Reason.DECLINED, "The computer plays on while a line can be completed.")
    if player.offers_draw:
        return room
    if room.ply < player.next_offer_ply:
        return not_allowed(Reason.ALREADY_OFFERED, "Your last offer of a draw was too recent.")
    offered = room.with_seat(seat, offers_draw=True, next_offer_ply=room.ply + PLIES_BETWEEN_OFFERS)
    return offered.changed(now)


def _undo(room: Room, seat: int, undo: Undo, now: int) -> Room | Refusal:
    """Go back to before the player's last move, even from a game that the next move ended."""
    game, mark = room.game, room.marks[seat]
    if not room.has_bot:
        return COMPUTER_ONLY
    if undo.ply not in (None, room.ply):
        return _STALE
    count = 2 if game.turn == mark else 1
    if count > len(game.moves) or (game.result and game.result.reason not in ("line", "full")):
        return not_allowed(Reason.NOTHING_TO_UNDO, "There is no move of yours to take back.")
    if game.result:  # That game is on record, so play goes on as the next, with the same marks.
        if game.result.winner and not room.taken_back:
            winner = room.marks.index(game.result.winner)
            room = room.with_seat(winner, wins=room.seats[winner].wins - 1)
        room = room.with_seat(seat, has_quit=False)
        room = replace(room, number=room.number + 1, first_seat=1 - room.first_seat)
    room = replace(room, taken_back=room.taken_back + count)
    return room.with_game(Position.of(game.rules, game.moves[:-count]), now)


def objection_to_hint(room: Room, seat: int) -> Refusal | None:
    if not room.has_bot:
        return COMPUTER_ONLY
    return None if seat == room.seat_to_move else _not_to_move(room)


def _quit(room: Room, seat: int, now: int) -> Room | Refusal:
    """It takes back a request for a rematch, which would start a game with nobody there."""
    if room.status != "over":
        return not_allowed(Reason.GAME_NOT_OVER, "To stop in mid-game, just disconnect.")
    if room.seats[seat].has_quit:
        return room
    return room.with_seat(seat, has_quit=True, wants_rematch=False, proposal=None).changed(now)


def _claim(room: Room, seat: int, now: int) -> Room | Refusal:
    if room.status != "playing":
        return not_allowed(Reason.NOT_PLAYING, NOT_PLAYING.message)
    if room.seats[1 - seat].is_present:
        return not_allowed(Reason.OPPONENT_ONLINE, "A claim needs an opponent who is offline.")
    if (wait := call_off_in(room, 1 - seat, now)) is not None:
        if seconds := math.ceil(wait / 1000):
            message = f"The game is paused. You may call it off in {seconds} seconds."
            return not_allowed(Reason.PAUSED, message, seconds)
        return _called_off(room, now)
    if (wait := claim_in(room, 1 - seat, now)) is None:
        return not_allowed(Reason.PAUSED, "The game is paused until your opponent is back.")
    if seconds := math.ceil(wait / 1000):
        return not_allowed(Reason.TOO_SOON, f"You may claim in {seconds} seconds.", seconds)
    return forfeit(room, 1 - seat, "abandoned", now)


def leave(room: Room, seat: int, now: int) -> Room:
    gone = room.vacated(seat)
    match room.status:
        case "playing" if call_off_in(room, 1 - seat, now) == 0:
            return _called_off(gone, now)
        case "playing":
            return forfeit(gone, seat, "resign", now)
        case "waiting":
            return gone.with_game(room.game.ended(None, "abandoned"), now)
        case _:
            return gone.changed(now)
