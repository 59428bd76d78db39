"""What everyone may see of a room: no tokens, no identities, no nodes."""

from collections.abc import Sequence

from msgspec.structs import replace

from velha_game.clock import Clock
from velha_game.position import Position
from velha_protocol.replies import CLASSIC, Player, RoomSummary, State
from velha_server.rooms import objections
from velha_server.rooms.room import Room


def state(room: Room, now: int) -> State:
    return state_with(room, players(room, now), remaining(room, now))


def state_with(room: Room, players: list[Player], remaining: int | None) -> State:
    """Return the state, given the two parts that depend on the time."""
    game, status = room.game, room.status
    rules, moves = game.rules, game.moves
    turn = game.turn if status == "playing" else None
    last = divmod(moves[-1], rules.size) if moves else None
    # By position, which takes half the time of naming the fields.
    shown = State(
        room.code,
        room.seq,
        room.number,
        room.ply,
        status,
        rules,
        remaining,
        game.rows,
        turn,
        last,
        game.result,
        players,
        _watchers(room),
        room.is_quick and room.is_rated,
        room.hold_cause,
        room.is_practice,
        not rules.is_solved and game.is_dead,
        room.is_quick,
        room.events,
        room.tournament,
    )
    return shown if rules.variant == CLASSIC else _with_variant(shown, game)


def _with_variant(shown: State, game: Position) -> State:
    """Add what spares a client from knowing the rules."""
    legal, freeing = (
        [divmod(cell, game.rules.size) for cell in cells if shown.turn]
        for cells in (game.legal_moves, game.freeing)
    )
    return replace(shown, boards=game.boards, legal=legal, freeing=freeing)


def summary(room: Room, now: int) -> RoomSummary:
    seated = [_player(room, index, now, ()) for index in range(len(room.seats))]
    return RoomSummary(room.code, room.status, room.game.rules, seated, _watchers(room))


def remaining(room: Room, now: int) -> int | None:
    return room.clock.left(now) if room.clock and room.clock.deadline is not None else None


def players(room: Room, now: int) -> list[Player]:
    first = _player(room, 0, now, objections.can(room, 0, now))
    if len(room.seats) == 1:
        return [first]
    return [first, _player(room, 1, now, objections.can(room, 1, now))]


def _player(room: Room, index: int, now: int, can: Sequence[str]) -> Player:
    seat, mark = room.seats[index], room.marks[index]
    is_present, is_paused = seat.is_present, room.hold_cause is not None
    if room.tournament and not (seat.connection or is_paused or seat.has_left):
        is_present = True  # The tournament is about to seat them.
    wait = None if is_present else objections.claim_in(room, index, now)
    return Player(
        seat.name,
        mark,
        is_present,
        seat.has_left,
        seat.wins,
        seat.wants_rematch,
        seat.bot,
        None if is_paused else wait,
        seat.has_quit,
        seat.proposal,
        seat.offers_draw,
        wait if is_paused else None,
        seat.removal.cause if seat.removal else None,
        seat.is_automated,
        can,
        _total(room, room.clock, mark, now) if room.clock else None,
    )


def _total(room: Room, clock: Clock, mark: str, now: int) -> int | None:
    if not (seconds := room.game.rules.time):
        return None
    if room.awaits_first_move:
        return seconds * 1000
    return clock.left(now, is_to_move=mark == room.game.turn)


def _watchers(room: Room) -> int:
    return sum(count for _, count in room.watchers) if room.watchers else 0
