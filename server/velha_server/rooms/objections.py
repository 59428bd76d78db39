"""Why the rules would refuse a seat's request just now. With no objection, they take it.

`actions` judges by these, and a state's `can` lists them, so the two cannot disagree.
"""

import math
from collections.abc import Callable

from velha_protocol.replies import Code, Reason, Refusal
from velha_protocol.requests import Claim, Draw, Hint, Quit, Rematch, Request, Resign, Undo
from velha_server.rooms.refusals import COMPUTER_ONLY, NOT_PLAYING, not_allowed
from velha_server.rooms.room import CLAIM_AFTER_MS, Room

TOURNAMENT_DRAW_PLY = 10  # Or two friends could collect half points as fast as they are paired.

_NOT_YOUR_TURN = Refusal(Code.NOT_YOUR_TURN, "It is not your turn.")
_DECLINED = not_allowed(Reason.DECLINED, "The computer plays on while a line can be completed.")
_TOO_RECENT = not_allowed(Reason.ALREADY_OFFERED, "Your last offer of a draw was too recent.")
_TOO_EARLY = not_allowed(Reason.TOO_EARLY, "In a tournament, no draw is agreed before ten moves.")
_NO_REMATCH = not_allowed(Reason.IN_TOURNAMENT, "The tournament chooses your next game.")
_NOTHING_TO_UNDO = not_allowed(Reason.NOTHING_TO_UNDO, "There is no move of yours to take back.")
_NO_GAME_TO_CLAIM = not_allowed(Reason.NOT_PLAYING, NOT_PLAYING.message)
_OPPONENT_ONLINE = not_allowed(Reason.OPPONENT_ONLINE, "A claim needs an opponent who is offline.")
_PAUSED = not_allowed(Reason.PAUSED, "The game is paused until your opponent is back.")
_ONLY_THE_DEADLINE = not_allowed(Reason.CORRESPONDENCE, "This game is lost only at the deadline.")
_EARLY_REMATCH = not_allowed(Reason.GAME_NOT_OVER, "A rematch comes after a game has ended.")
_OPPONENT_LEFT = not_allowed(Reason.OPPONENT_LEFT, "Your opponent has left.")
_EARLY_QUIT = not_allowed(Reason.GAME_NOT_OVER, "To stop in mid-game, just disconnect.")


def to_request(room: Room, seat: int, request: Request, now: int) -> Refusal | None:
    return _BY_REQUEST[type(request)](room, seat, now)


def can(room: Room, seat: int, now: int) -> list[str]:
    """Name the requests, other than a move, that a seat's player may make."""
    if room.seats[seat].has_left or room.seats[seat].bot:
        return []
    allowed = []
    for name, objection in _AFTER_GAME if room.game.result else _BEFORE_RESULT:
        if objection(room, seat, now) is None:
            allowed.append(name)
    return [*allowed, "chat", "leave"]


def is_can_steady(room: Room) -> bool:
    """Whether neither time, nor any move but the last, can change what the players may do."""
    if room.status != "playing" or room.is_on_hold or room.has_bot:
        return False
    first, second = room.seats
    is_anyone_offline = first.offline_since is not None or second.offline_since is not None
    return not is_anyone_offline and room.ply >= max(first.next_offer_ply, second.next_offer_ply)


def claimable_from(room: Room, absent: int) -> int | None:
    """Return when a seat's opponent may claim the game, or call it off if it is paused."""
    if room.hold_cause:
        waiter = room.seats[1 - absent]
        since = waiter.alone_since if waiter.is_online else None
    else:
        since = room.seats[absent].offline_since
    if since is None or room.status != "playing" or room.is_correspondence:
        return None
    return since + CLAIM_AFTER_MS


def claim_in(room: Room, absent: int, now: int) -> int | None:
    due = claimable_from(room, absent)
    return None if due is None else max(0, min(due - now, CLAIM_AFTER_MS))


def moves_to_undo(room: Room, seat: int) -> int:
    """The player's last move, and any reply to it."""
    return 2 if room.game.turn == room.marks[seat] else 1


def out_of_turn(room: Room) -> Refusal:
    return _NOT_YOUR_TURN if room.status == "playing" else NOT_PLAYING


def _to_resign(room: Room, seat: int, now: int) -> Refusal | None:
    return None if room.status == "playing" else NOT_PLAYING


def _to_draw(room: Room, seat: int, now: int) -> Refusal | None:
    if room.status != "playing":
        return NOT_PLAYING
    player, opponent = room.seats[seat], room.seats[1 - seat]
    if opponent.bot:
        return None if room.game.is_dead else _DECLINED
    if room.ply >= player.next_offer_ply or player.offers_draw or opponent.offers_draw:
        return None
    if room.game.is_dead:
        return None
    return _TOO_EARLY if room.tournament and room.ply < TOURNAMENT_DRAW_PLY else _TOO_RECENT


def _to_claim(room: Room, seat: int, now: int) -> Refusal | None:
    if room.status != "playing":
        return _NO_GAME_TO_CLAIM
    if room.is_correspondence:
        return _ONLY_THE_DEADLINE
    if room.seats[1 - seat].is_present:
        return _OPPONENT_ONLINE
    if (wait := claim_in(room, 1 - seat, now)) is None:
        return _PAUSED
    if not (seconds := math.ceil(wait / 1000)):
        return None
    if room.is_on_hold:
        message = f"The game is paused. You may call it off in {seconds} seconds."
        return not_allowed(Reason.PAUSED, message, seconds)
    return not_allowed(Reason.TOO_SOON, f"You may claim in {seconds} seconds.", seconds)


def _to_hint(room: Room, seat: int, now: int) -> Refusal | None:
    if not room.has_bot:
        return COMPUTER_ONLY
    return None if seat == room.seat_to_move else out_of_turn(room)


def _to_undo(room: Room, seat: int, now: int) -> Refusal | None:
    if not room.has_bot:
        return COMPUTER_ONLY
    game = room.game
    is_played_out = not game.result or game.result.reason in ("line", "full")
    has_moved = moves_to_undo(room, seat) <= len(game.moves) - (room.given_moves or 0)
    return None if is_played_out and has_moved else _NOTHING_TO_UNDO


def _to_rematch(room: Room, seat: int, now: int) -> Refusal | None:
    if not room.game.result:
        return _EARLY_REMATCH
    if room.tournament:
        return _NO_REMATCH
    return _OPPONENT_LEFT if len(room.seats) < 2 or room.seats[1 - seat].has_left else None


def _to_quit(room: Room, seat: int, now: int) -> Refusal | None:
    return None if room.game.result else _EARLY_QUIT


_BY_REQUEST: dict[type, Callable[[Room, int, int], Refusal | None]] = {
    Resign: _to_resign,
    Draw: _to_draw,
    Claim: _to_claim,
    Hint: _to_hint,
    Undo: _to_undo,
    Rematch: _to_rematch,
    Quit: _to_quit,
}
# Those that are worth asking about. Asking about all shows in the cost of a short game.
_BEFORE_RESULT, _AFTER_GAME = (
    [(kind.__name__.lower(), _BY_REQUEST[kind]) for kind in kinds]
    for kinds in ((Resign, Draw, Claim, Hint, Undo), (Undo, Rematch, Quit))
)
