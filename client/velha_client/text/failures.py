"""What went wrong, in the player's language and time zone."""

import math
import sys

from velha_client.channel import Refused, SeatLost
from velha_client.text import ultimate, wording
from velha_client.text.i18n import tr
from velha_common.errors import AllFailed, Failure
from velha_protocol.limits import MAX_ENTRANTS
from velha_protocol.replies import Code, Reason, State


def explain(failure: Failure, state: State | None = None) -> str:
    """`state` is the room's, if the player is in one."""
    if isinstance(failure, AllFailed):
        return "\n".join(map(explain, failure.failures))
    refused = failure.refused if isinstance(failure, SeatLost) else failure
    if isinstance(refused, Refused):
        return _refusal(refused, state) or str(refused)  # What is new to us, the server words.
    return tr(failure.template, **failure.details)


def print_failure(failure: Failure) -> None:
    print(f"velha: {explain(failure)}", file=sys.stderr)


def _refusal(refused: Refused, state: State | None) -> str | None:
    seconds = math.ceil(min(refused.retry_after or 1, 3600))
    match refused.code:
        case Code.OCCUPIED if cell := refused.suggestion:
            return tr("That cell is taken; try {row} {col}.", row=cell[0], col=cell[1])
        case Code.WRONG_BOARD if state and refused.suggestion:
            return ultimate.why_wrong(state, refused.suggestion)
        case Code.OUT_OF_RANGE if state:
            return wording.valid_range(state.rules)
        case Code.NOT_ALLOWED if refused.reason == Reason.PAUSED and refused.retry_after:
            return tr("Not yet: you may call the game off in {seconds} s.", seconds=seconds)
        case Code.NOT_ALLOWED:
            return _not_allowed(refused.reason, seconds)
        case Code.RATE_LIMITED if refused.limit == "workers":
            return tr("The computer is busy. Try again soon.")
        case Code.RATE_LIMITED:
            return tr("That is too fast for the server; wait {seconds} s.", seconds=seconds)
        case Code.BANNED if refused.until:
            time = wording.when(refused.until)
            return tr("The host has banned you from this server until {time}.", time=time)
        case Code.NO_SUCH_ROOM if refused.reason == Reason.TOURNAMENT:
            return tr("That is a tournament. `velha join` enters it, and `velha watch` follows it.")
        case Code.BAD_TOKEN if refused.reason:
            return wording.removal_news(refused.reason)
    known: dict[str, str] = {
        Code.BANNED: tr("The host has banned you from this server."),
        Code.NO_SUCH_ROOM: tr("There is no such room on that server. Check the invite."),
        Code.ROOM_FULL: tr(
            "That room is full. `velha watch` follows it, and `velha resume` returns to your seat. "
            "If the link has changed, ask the host for the one that gives your seat back."
        ),
        Code.NAME_TAKEN: tr(
            "Someone in this tournament has that name. Choose another, with --name."
        ),
        Code.TOURNAMENT_FULL: tr(
            "A tournament takes {count} players, and this one is full.", count=MAX_ENTRANTS
        ),
        Code.SERVER_FULL: tr("The host is full, and keeps its last places for players."),
        Code.UNKNOWN_VARIANT: tr(
            "This room plays a game that your Velha does not know. Upgrade Velha."
        ),
        Code.NO_SUCH_GAME: tr("That server has no such finished game."),
        Code.NOT_SEATED: tr("You are watching; only players can do that."),
        Code.NOT_YOUR_TURN: tr("It is not your turn."),
        Code.NOT_PLAYING: tr("No game is in play."),
        Code.STALE: tr("The game moved on before that arrived."),
        Code.UNAVAILABLE: tr("The server cannot reach its storage. Try again in a moment."),
    }
    return known.get(refused.code)


def _not_allowed(reason: str | None, seconds: int) -> str | None:
    known: dict[str | None, str] = {
        Reason.PAUSED: tr("The game is paused until both players are here."),
        Reason.GAME_NOT_OVER: tr("Not yet: a rematch comes after the game has ended."),
        Reason.OPPONENT_LEFT: tr("Your opponent has left."),
        Reason.NOT_PLAYING: tr("No game is in play."),
        Reason.OPPONENT_ONLINE: tr("Your opponent is here, so there is nothing to claim."),
        Reason.TOO_SOON: tr("Not yet: you may claim the game in {seconds} s.", seconds=seconds),
        Reason.NO_GAMES: tr("That server only draws shapes. `velha serve` hosts games too."),
        Reason.NO_NEW_ROOMS: tr("That link is for one game. `velha join` takes its invite."),
        Reason.QUICK_MATCH: tr("A quick match is rated, so it keeps its game."),
        Reason.COMPUTER_ONLY: tr("That is only for games against the computer's own levels."),
        Reason.NOTHING_TO_UNDO: tr("There is no move of yours to take back."),
        Reason.ALREADY_OFFERED: tr("You offered a draw not long ago. Play on for now."),
        Reason.TOO_EARLY: tr("In a tournament, no draw is agreed before ten moves."),
        Reason.IN_TOURNAMENT: tr("The tournament chooses your next game."),
        Reason.TOO_FEW: tr("A tournament needs two players to start."),
        Reason.TOURNAMENT_OVER: tr("The tournament has ended."),
        Reason.CORRESPONDENCE: tr("A game of days is lost only at its deadline."),
        Reason.DECLINED: tr("The computer plays on while a line can be completed."),
    }
    return known.get(reason)
