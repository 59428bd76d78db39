"""What an organiser's requests do. Each is safe to repeat."""

from msgspec.structs import replace

from velha_protocol.replies import Reason, Refusal, RemovalCause
from velha_protocol.requests import End, Length, Order, Remove, Rename, Start
from velha_server.rooms.refusals import not_allowed
from velha_server.rooms.room import Removal
from velha_server.tournaments import entering, progress
from velha_server.tournaments.tournament import FINISHING, MINUTE_MS, PLAYING, WAITING, Tournament

_TOO_FEW = not_allowed(Reason.TOO_FEW, "A tournament needs two players to start.")
_NO_SUCH_PLAYER = not_allowed(
    Reason.NO_SUCH_PLAYER, "No player in this tournament has that number."
)


def apply(tournament: Tournament, order: Order, now: int) -> Tournament | Refusal:
    match order:
        case Start() | Length() if tournament.is_past_bell:
            return entering.TOO_LATE
        case Start():
            return _start(tournament, now)
        case Length(minutes=minutes):
            left = tournament.clock.left(now) + (minutes - tournament.minutes) * MINUTE_MS
            return replace(tournament, minutes=minutes).with_time(left, now)
        case End(at_once=at_once):
            rung = progress.with_bell(tournament, now)
            return rung.with_time(0, now) if at_once and rung.status == FINISHING else rung
        case Rename() | Remove() if order.player not in range(len(tournament.entrants)):
            return _NO_SUCH_PLAYER
        case Rename(player=number, name=name):
            if entering.bearer_of(tournament, name) not in (None, number):
                return entering.NAME_TAKEN
            return tournament.with_seat(number, name=name)
        case _:
            assert isinstance(order, Remove)
            return entering.removed(tournament, order.player, Removal(RemovalCause.ORGANISER))


def _start(tournament: Tournament, now: int) -> Tournament | Refusal:
    if tournament.status != WAITING:
        return tournament
    if len(tournament.listed) < 2:
        return _TOO_FEW
    entrants = tuple(replace(entrant, ready_at=now) for entrant in tournament.entrants)
    started = replace(tournament, status=PLAYING, entrants=entrants)
    return started.with_time(tournament.clock.left(now), now)
