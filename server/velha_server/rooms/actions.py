"""What a seated player's requests do. `objections` says when they are refused."""

from msgspec.structs import replace

from velha_game.position import Position
from velha_game.variant import MARKS
from velha_protocol.replies import Code, EventKind, Refusal
from velha_protocol.requests import Action, Claim, Draw, Leave, Move, Quit, Rematch, Resign, Undo
from velha_server.rooms import objections
from velha_server.rooms.rematch import ask_rematch
from velha_server.rooms.room import Room

PLIES_BETWEEN_OFFERS = 20  # Of a draw, by one player: once in a short game, and never a stream.

_STALE = Refusal(Code.STALE, "The game has moved on since the state that this answers.")


def apply(room: Room, seat: int, action: Action, now: int) -> Room | Refusal:
    if isinstance(action, Move):
        return _move(room, seat, action, now)
    if isinstance(action, Leave):
        return leave(room, seat, now)
    if action.game not in (None, room.number):
        return _STALE
    if isinstance(action, Undo) and action.ply not in (None, room.ply):
        return _STALE
    if refusal := objections.to_request(room, seat, action, now):
        return refusal
    match action:
        case Resign():
            return forfeit(room, seat, "resign", now)
        case Rematch():
            return ask_rematch(room, seat, action, now)
        case Draw():
            return _draw(room, seat, now)
        case Undo():
            return _undo(room, seat, now)
        case Claim() if room.is_on_hold:
            return _called_off(room, now)
        case Claim():
            return forfeit(room, 1 - seat, "abandoned", now)
        case Quit():
            return _quit(room, seat, now)


def forfeit(room: Room, loser: int, reason: str, now: int) -> Room:
    return room.with_game(room.game.ended(room.marks[1 - loser], reason), now)


def time_out(room: Room, loser: int, now: int) -> Room:
    """Nobody loses a game that they never knew had begun."""
    if room.seats[loser].is_unaware:
        return _called_off(room, now)
    return forfeit(room, loser, "timeout", now)


def bot_move(room: Room, seat: int, move: Move, thought_ms: int, now: int) -> Room | Refusal:
    """Play the computer's move, and charge it for the time that it thought."""
    if not room.clock or (move.game, move.ply, seat) != (room.number, room.ply, room.seat_to_move):
        return _move(room, seat, move, now)
    return _move(replace(room, clock=room.clock.started(now - thought_ms)), seat, move, now)


def leave(room: Room, seat: int, now: int, reason: str = "resign") -> Room:
    """`reason` is for a game that this loses."""
    gone = room.vacated(seat)
    match room.status:
        case "playing" if room.is_on_hold and objections.claim_in(room, 1 - seat, now) == 0:
            return _called_off(gone, now)
        case "playing":
            return forfeit(gone, seat, reason, now)
        case "waiting":
            return gone.with_game(room.game.ended(None, "abandoned"), now)
        case _:
            return gone.changed(now)


def _called_off(room: Room, now: int) -> Room:
    return room.with_game(room.game.ended(None, "called_off"), now)


def _move(room: Room, seat: int, move: Move, now: int) -> Room | Refusal:
    if move.ply is not None and (move.ply != room.ply or move.game != room.number):
        return room if move.game == room.number and _is_stored(room, seat, move) else _STALE
    if seat != room.seat_to_move:
        return objections.out_of_turn(room)
    game = room.game.play(move.row, move.col)
    if not isinstance(game, Position):
        return Refusal(game.objection, game.message, game.suggestion)
    if room.seats[1 - seat].offers_draw and not game.result:  # To play on is to decline.
        declined = room.with_seat(1 - seat, offers_draw=False).with_game(game, now)
        return declined.with_event(EventKind.DRAW_DECLINED, seat)
    return room.with_game(game, now)


def _is_stored(room: Room, seat: int, move: Move) -> bool:
    moves, index = room.game.moves, (move.ply or 0) - 2 * room.taken_back
    return (
        0 <= index < len(moves)
        and MARKS[index % 2] == room.marks[seat]
        and divmod(moves[index], room.game.rules.size) == (move.row, move.col)
    )


def _draw(room: Room, seat: int, now: int) -> Room:
    if (is_dead := room.game.is_dead) or room.seats[1 - seat].offers_draw:
        return room.with_game(room.game.ended(None, "dead" if is_dead else "agreed"), now)
    if room.seats[seat].offers_draw:
        return room
    offered = room.with_seat(seat, offers_draw=True, next_offer_ply=room.ply + PLIES_BETWEEN_OFFERS)
    return offered.changed(now)


def _undo(room: Room, seat: int, now: int) -> Room:
    """Go back to before the player's last move, even from a game that the next move ended."""
    game, count = room.game, objections.moves_to_undo(room, seat)
    if game.result:  # That game is on record, so play goes on as the next, with the same marks.
        if game.result.winner and not room.is_practice:
            winner = room.marks.index(game.result.winner)
            room = room.with_seat(winner, wins=room.seats[winner].wins - 1)
        room = room.with_seat(seat, has_quit=False)
        room = replace(room, number=room.number + 1, first_seat=1 - room.first_seat)
    room = replace(room, taken_back=room.taken_back + count)
    room = room.with_game(Position.of(game.rules, game.moves[:-count]), now)
    return room.with_event(EventKind.TAKEN_BACK, seat)


def _quit(room: Room, seat: int, now: int) -> Room:
    """It takes back a request for a rematch, which would start a game with nobody there."""
    if room.seats[seat].has_quit:
        return room
    return room.with_seat(seat, has_quit=True, wants_rematch=False, proposal=None).changed(now)
