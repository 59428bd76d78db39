"""Refusals that are given in several places."""

from velha_common.text import excerpt
from velha_game import notation
from velha_game.values import Objection
from velha_protocol.replies import Code, Reason, Refusal


def not_allowed(reason: Reason, message: str, retry_after: int | None = None) -> Refusal:
    return Refusal(Code.NOT_ALLOWED, message, retry_after=retry_after, reason=reason)


def bad_moves(bad: notation.BadMove) -> Refusal:
    why = {
        notation.NO_MOVES: "there are no moves",
        notation.UNREADABLE: "it is not a row and a column",
        Objection.OUT_OF_RANGE: "it is off the board",
        Objection.OCCUPIED: "its cell is taken",
        Objection.WRONG_BOARD: "it is not in a board that may be played",
        Objection.NOT_PLAYING: "the game is over by then",
    }
    message = f"Move {bad.number} cannot be played: {why[bad.reason]}."
    typed = excerpt(bad.typed, 20)
    return Refusal(Code.BAD_MOVES, message, reason=bad.reason, step=bad.number, typed=typed)


NOT_PLAYING = Refusal(Code.NOT_PLAYING, "No game is in play.")
COMPUTER_ONLY = not_allowed(Reason.COMPUTER_ONLY, "That is only for games against the computer.")
NO_NEW_ROOMS = not_allowed(Reason.NO_NEW_ROOMS, "This address is for one player's game.")
SERVER_FULL = Refusal(Code.SERVER_FULL, "The host is full, and keeps its last places for players.")
IS_TOURNAMENT = Refusal(
    Code.NO_SUCH_ROOM, "That code is a tournament's, not a room's.", reason=Reason.TOURNAMENT
)
UNKNOWN_VARIANT = Refusal(
    Code.UNKNOWN_VARIANT, "This room plays a game that your Velha does not know. Upgrade Velha."
)
