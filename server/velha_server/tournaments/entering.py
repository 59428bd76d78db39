"""Entering a tournament, coming back to it, and being put out of it."""

from collections.abc import Mapping
from itertools import chain, count

from msgspec.structs import replace

from velha_common.text import folded
from velha_protocol.limits import MAX_ENTRANTS, MAX_NAME
from velha_protocol.replies import Code, Reason, Refusal, RemovalCause
from velha_server.rooms.moderation import ERASED_NAME, ban_refusal
from velha_server.rooms.refusals import not_allowed
from velha_server.rooms.room import Removal, Seat
from velha_server.rooms.seating import REPLACED, Guest
from velha_server.tournaments.tournament import Entrant, Tournament

MAX_WITH_REMOVED = 2 * MAX_ENTRANTS  # Those who were removed stay, for their opponents' points.

NAME_TAKEN = Refusal(Code.NAME_TAKEN, "Someone in this tournament has that name. Choose another.")
TOO_LATE = not_allowed(Reason.TOURNAMENT_OVER, "The tournament has ended.")
_FULL = Refusal(
    Code.TOURNAMENT_FULL, f"A tournament takes {MAX_ENTRANTS} players, and this is full."
)
_UNKNOWN = Refusal(Code.BAD_TOKEN, "That token is no player's here. To enter, give a name.")


def own_number(tournament: Tournament, guest: Guest) -> int | None:
    """A secret alone is not enough, since several people may share a browser or a folder."""
    if (number := tournament.number_of(guest.token)) is not None:
        return number
    for number, entrant in enumerate(tournament.entrants):
        is_same_secret = guest.player and guest.player == entrant.seat.player
        if is_same_secret and folded(guest.name or "") == folded(entrant.seat.name):
            return number
    return None


def enter(tournament: Tournament, guest: Guest, now: int) -> Tournament | Refusal:
    """The caller has seen that the player is not banned."""
    number = own_number(tournament, guest)
    if number is None:
        if refusal := _objection_to_newcomer(tournament, guest.name):
            return refusal
        return replace(tournament, entrants=(*tournament.entrants, Entrant(guest.seat(0), now)))
    entrant = tournament.entrants[number]
    if removal := entrant.seat.removal:
        if removal.cause != RemovalCause.BANNED:
            return removal_refusal(removal)
        if not tournament.is_past_bell and (
            refusal := _objection_to_newcomer(tournament, entrant.seat.name)
        ):
            return refusal
    if guest.is_too_late_for(entrant.seat):
        return REPLACED
    seat = replace(guest.connected_to(entrant.seat), removal=None)
    return tournament.with_entrant(number, seat=seat, ready_at=max(entrant.ready_at, now))


def _objection_to_newcomer(tournament: Tournament, name: str | None) -> Refusal | None:
    if name is None:
        return _UNKNOWN
    if tournament.is_past_bell:
        return TOO_LATE
    if len(tournament.listed) >= MAX_ENTRANTS or len(tournament.entrants) >= MAX_WITH_REMOVED:
        return _FULL
    return NAME_TAKEN if bearer_of(tournament, name) is not None else None


def bearer_of(tournament: Tournament, name: str) -> int | None:
    wanted = _as_read(name)
    return next((n for n, e in tournament.listed.items() if _as_read(e.seat.name) == wanted), None)


def _as_read(name: str) -> str:
    return folded(name).removesuffix("[bot]").strip()  # Views put that after a bot's name.


def with_break(tournament: Tournament, number: int, is_resting: bool, now: int) -> Tournament:
    entrant = tournament.entrants[number]
    if entrant.is_resting == is_resting:
        return tournament
    return tournament.with_entrant(number, is_resting=is_resting, ready_at=now)


def removed(tournament: Tournament, number: int, removal: Removal) -> Tournament:
    if tournament.entrants[number].is_removed:
        return tournament
    return tournament.with_seat(number, removal=removal)


def removal_refusal(removal: Removal) -> Refusal:
    if removal.cause == RemovalCause.BANNED:
        return ban_refusal(removal.until)
    return Refusal(Code.BAD_TOKEN, "You were removed from this tournament.", reason=removal.cause)


def named(tournament: Tournament, names: Mapping[str, str]) -> Tournament:
    """Apply the names that the server's host has fixed, which are by player. They stay unique."""
    for number, entrant in enumerate(tournament.entrants):
        fixed = names.get(entrant.seat.player or "", entrant.seat.name)
        if fixed != entrant.seat.name:
            numbered = (f"{fixed[: MAX_NAME - 6]} ({n})" for n in count(2))
            name = next(
                n for n in chain([fixed], numbered) if bearer_of(tournament, n) in (None, number)
            )
            tournament = tournament.with_seat(number, name=name)
    return tournament


def erased(tournament: Tournament, player: str) -> Tournament:
    for number, entrant in enumerate(tournament.entrants):
        if entrant.seat.player == player:
            seat = Seat(ERASED_NAME, entrant.seat.token, removal=Removal(RemovalCause.ERASED))
            tournament = tournament.with_entrant(number, seat=seat)
    return tournament
