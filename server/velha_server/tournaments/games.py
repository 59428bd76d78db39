"""A tournament's games are ordinary rooms, whose seats are held for two of its entrants."""

from msgspec.structs import replace

from velha_game.clock import Clock
from velha_game.position import Position
from velha_protocol.replies import EventKind, PauseCause, Refusal, RemovalCause
from velha_server.rooms import moderation, seating
from velha_server.rooms.objections import TOURNAMENT_DRAW_PLY
from velha_server.rooms.room import CLAIM_AFTER_MS, Room, Seat
from velha_server.tournaments.tournament import FINISHING, Pairing, Tournament

FIRST_MOVE_MS = 20_000


def open_room(tournament: Tournament, game: Pairing, now: int) -> Room:
    players = [tournament.entrants[number].seat for number in (game.x, game.o)]
    seats = tuple(
        Seat(
            player.name,
            player=player.player,
            offline_since=now,
            way=player.way,
            next_offer_ply=TOURNAMENT_DRAW_PLY,
            is_automated=player.is_automated,
        )
        for player in players
    )
    clock = Clock((FIRST_MOVE_MS,) * 2).started(now)
    position = Position.start(tournament.rules)
    room = Room(game.room, 1, now, seats, position, clock=clock, tournament=tournament.code)
    # They are, unless the server stopped just as the game was to begin.
    is_anyone_away = not all(player.is_present for player in players)
    return room.on_hold(PauseCause.PLAYER_AWAY) if is_anyone_away else room


def take_seat(room: Room, index: int, player: Seat, now: int) -> Room | Refusal:
    """The seat takes the entrant's connection number, so no older connection can have it back."""
    seat = room.seats[index]
    if seat.has_left or seat.connection > player.connection:
        return seating.REPLACED
    connected = replace(
        seat,
        connection=player.connection,
        node=player.node,
        offline_since=None,
        way=player.way,
        is_cut_off=False,
    )
    return seating.with_connection(room, index, connected, now)


def called_off(tournament: str, room: Room, now: int) -> Room:
    if room.game.result or room.tournament != tournament:
        return room
    return room.with_game(room.game.ended(None, "called_off"), now)


def corrected(tournament: Tournament, game: Pairing, room: Room, now: int) -> Room:
    """Apply to a game in play what has happened in its tournament."""
    if room.game.result:
        return room
    players = [tournament.entrants[number].seat for number in (game.x, game.o)]
    if removals := {index: seat.removal for index, seat in enumerate(players) if seat.removal}:
        for index, removal in removals.items():
            if removal.cause == RemovalCause.ERASED:  # The erasure may have missed a new room.
                room = room.with_seat(index, name=moderation.ERASED_NAME, player=None)
        return moderation.remove(room, removals, now)
    is_time_up = tournament.status == FINISHING and tournament.clock.left(now) == 0
    if is_time_up or _is_deserted(tournament, room, now):
        reason = "called_off" if room.is_on_hold else "bell"
        return room.with_game(room.game.ended(None, reason), now)
    for index, player in enumerate(players):
        if room.seats[index].name != player.name:
            room = room.with_seat(index, name=player.name).changed(now)
            room = room.with_event(EventKind.RENAMED, index)
    return room


def _is_deserted(tournament: Tournament, room: Room, now: int) -> bool:
    """Whether a paused game has lacked a player for a minute in which they could have come."""
    open_since = tournament.clock.started_at
    if not room.is_on_hold or open_since is None:
        return False
    absences = (seat.offline_since for seat in room.seats if seat.offline_since is not None)
    return any(now - max(since, open_since) >= CLAIM_AFTER_MS for since in absences)
