"""Brings a tournament into line with the facts: who is here, which games have ended, the time.

Like reconciling a room, it is idempotent, and is all the recovery that there is.
"""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from velha_protocol.replies import Value
from velha_server.rooms import outages, reconcile
from velha_server.rooms.outages import StatusOf
from velha_server.rooms.reconcile import Membership
from velha_server.rooms.room import KEEP_FOR_MS, Room, Seat
from velha_server.tournaments.pairing import pairs
from velha_server.tournaments.tournament import (
    CALLED_OFF,
    DRAWN,
    FINISHING,
    MINUTE_MS,
    OVER,
    PLAYING,
    WAITING,
    Pairing,
    Tournament,
)

REST_MS = 3000  # After a game, to see its result and perhaps take a break.
WARNING_MS = 3000
LAST_GAMES_MS = 2 * MINUTE_MS
LONGEST_PAUSE_MS = 5 * MINUTE_MS  # A way in may be gone for good.
NOTICING_MS = 5000  # A connection may close this long before its way in is known to have failed.
MAX_GAMES = 20_000  # Then the bell rings, since each change writes them all.


class Facts(Value, frozen=True):
    now: int
    membership: Membership
    connections: Mapping[int, int]  # By entrant, the number of their connection to this node.
    status_of: StatusOf
    rooms: Mapping[str, Room | None]  # Of games in play. None is a room that cannot be had.


def advance(tournament: Tournament, facts: Facts, new_code: Callable[[], str]) -> Tournament:
    now = facts.now
    tournament = with_results(_with_presence(tournament, facts), facts.rooms, now)
    if tournament.is_running:
        tournament = _with_outages(tournament, facts)
    if _is_time_for_bell(tournament, now):
        tournament = with_bell(tournament, now)
    if tournament.status == PLAYING and tournament.paused_at is None:
        tournament = _with_games_begun(tournament, now)
        if new := [_pairing(tournament, new_code(), *pair, now) for pair in pairs(tournament, now)]:
            tournament = replace(tournament, games=(*tournament.games, *new))
    if tournament.status == FINISHING and not tournament.unfinished:
        tournament = _over(tournament, now)
    return tournament


def with_bell(tournament: Tournament, now: int) -> Tournament:
    if tournament.is_past_bell:
        return tournament
    rung = replace(tournament, status=FINISHING, games=tournament.begun)
    return rung.with_time(LAST_GAMES_MS, now)


def with_results(tournament: Tournament, rooms: Mapping[str, Room | None], now: int) -> Tournament:
    games = list(tournament.games)
    for index, game in enumerate(games):
        if game.room not in rooms or not game.is_in_play:
            continue
        room = rooms[game.room]
        if room and not room.game.result:
            continue
        games[index] = replace(game, outcome=_outcome(room))
        for number, mark in ((game.x, "X"), (game.o, "O")):
            tournament = tournament.with_entrant(number, ready_at=now + REST_MS)
            if room and _has_not_come(room, mark):
                tournament = tournament.with_entrant(number, is_resting=True)
        tournament = replace(tournament, games=tuple(games))
    return tournament


def closed(tournament: Tournament, rooms: Mapping[str, Room], now: int) -> Tournament:
    """End it at once, as the server's host may. A game that has no result counts for nobody."""
    ended = {c: r for c, r in rooms.items() if r.game.result and r.tournament == tournament.code}
    last = with_bell(tournament, now)
    last = with_results(last, {game.room: ended.get(game.room) for game in last.unfinished}, now)
    return _over(last, now)


def due(tournament: Tournament) -> int | None:
    """Return from when it must be advanced, even with nobody connected."""
    if tournament.status == WAITING:
        return tournament.opened_at + KEEP_FOR_MS
    return 0 if tournament.is_running else None


def _over(tournament: Tournament, now: int) -> Tournament:
    return replace(tournament, status=OVER, paused_at=None).with_time(0, now)


def _pairing(tournament: Tournament, room: str, x: int, o: int, now: int) -> Pairing:
    ready_at = max(now, tournament.entrants[x].ready_at, tournament.entrants[o].ready_at)
    return Pairing(room, x, o, starts_at=ready_at + WARNING_MS)


def _outcome(room: Room | None) -> str:
    if not (room and (result := room.game.result)):
        return CALLED_OFF
    return result.winner or (DRAWN if result.is_draw else CALLED_OFF)


def _has_not_come(room: Room, mark: str) -> bool:
    result = room.game.result
    is_timeout = result is not None and result.reason == "timeout"
    return is_timeout and room.awaits_first_move and room.game.turn == mark


def _is_time_for_bell(tournament: Tournament, now: int) -> bool:
    if tournament.status == WAITING:
        return now >= tournament.opened_at + KEEP_FOR_MS
    return tournament.clock.left(now) == 0 or len(tournament.games) >= MAX_GAMES


def _with_presence(tournament: Tournament, facts: Facts) -> Tournament:
    me = facts.membership.me
    for number, entrant in enumerate(tournament.entrants):
        connection = facts.connections.get(number)
        seat = reconcile.presence(entrant.seat, connection, facts.now, facts.membership)
        if (seat := outages.with_way_checked(seat, me, facts.status_of)) != entrant.seat:
            tournament = tournament.with_entrant(number, seat=seat)
    return tournament


def _with_outages(tournament: Tournament, facts: Facts) -> Tournament:
    """The clock stands still, and nobody is paired, while a player's way in keeps them out."""
    now, paused_at = facts.now, tournament.paused_at
    kept_out = [
        number
        for number, entrant in tournament.listed.items()
        if not entrant.is_resting and _is_kept_out(entrant.seat, facts.status_of)
    ]
    if paused_at is not None and now - paused_at >= LONGEST_PAUSE_MS:
        while kept_out:
            tournament = tournament.with_entrant(kept_out.pop(), is_resting=True)
    if bool(kept_out) == (paused_at is not None):
        return tournament
    changed = replace(tournament, paused_at=now if kept_out else None, games=tournament.begun)
    return changed.with_time(tournament.clock.left(now), now)


def _is_kept_out(seat: Seat, status_of: StatusOf) -> bool:
    if seat.offline_since is None:
        return seat.is_cut_off
    way = status_of(seat.way)
    return not way.is_working and seat.offline_since >= way.failed_at - NOTICING_MS


def _with_games_begun(tournament: Tournament, now: int) -> Tournament:
    """A game is dropped if one of its players goes before it begins."""

    def is_wanted(game: Pairing) -> bool:
        return all(tournament.entrants[number].wants_games for number in (game.x, game.o))

    games = tuple(
        replace(game, starts_at=None) if game.starts_at and game.starts_at <= now else game
        for game in tournament.games
        if game.starts_at is None or is_wanted(game)
    )
    return replace(tournament, games=games)
