"""What everyone may see of a room: no tokens, no identities, no nodes."""

from velha_game.variant import MARKS
from velha_protocol.replies import Player, RoomSummary, State
from velha_server.rooms.actions import claim_in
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
    return State(
        room.code,
        room.seq,
        room.number,
        len(moves),
        status,
        rules,
        remaining,
        game.rows,
        turn,
        last,
        game.result,
        players,
        _watchers(room) if room.watchers else 0,
        room.is_quick and room.is_rated,
        room.paused if room.is_on_hold else None,
    )


def summary(room: Room, now: int) -> RoomSummary:
    return RoomSummary(room.code, room.status, room.game.rules, players(room, now), _watchers(room))


def remaining(room: Room, now: int) -> int | None:
    if room.deadline is None:
        return None
    # After a crash the clock restarts up to a second early, which must not show as extra time.
    return max(0, min(room.deadline - now, (room.game.rules.clock or 0) * 1000))


def players(room: Room, now: int) -> list[Player]:
    first = _player(room, 0, now)
    return [first, _player(room, 1, now)] if len(room.seats) == 2 else [first]


def _player(room: Room, index: int, now: int) -> Player:
    seat, mark = room.seats[index], MARKS[(index + room.number - 1) % 2]
    claim = None if seat.offline_since is None else claim_in(room, index, now)
    online, left, rematch = seat.is_present, seat.has_left, seat.wants_rematch
    return Player(seat.name, mark, online, left, seat.wins, rematch, seat.bot, claim, seat.has_quit)


def _watchers(room: Room) -> int:
    return sum(count for _, count in room.watchers)
