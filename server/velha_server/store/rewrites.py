"""What every migration does to the JSON in old rows, once the tables are up to date.

Each rewrite leaves alone a row that is damaged, and one that it has rewritten before.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec

from velha_game.clock import Clock
from velha_protocol.replies import PauseCause
from velha_server.store import rows

BATCH = 500

Sides = list[tuple[str, str | None]]  # The name and the identity of X, and then of O.


class Rewrite(NamedTuple):
    # The batch after position $1. A row is its position, the id to update, and `edit`'s arguments.
    select: str
    update: str
    edit: Callable[..., str]  # It returns what should replace its first argument.

    def changes(self, batch: Iterable[Any]) -> list[tuple[str, int]]:
        """Return the arguments for `update`."""
        edited = ((self.edit(*row[2:]), row) for row in batch)
        return [(text, row[1]) for text, row in edited if text != row[2]]


class _OldRoom(msgspec.Struct):
    is_on_hold: object = False
    deadline: object = None


def _room(text: str, code: str, seq: int, queued: int) -> str:
    """Every room is encoded afresh, because PostgreSQL's versioned write compares the text."""
    if not (room := rows.read_room(code, seq, queued, text)):
        return text
    old = msgspec.json.decode(text, type=_OldRoom)
    if not room.clock and (clock := Clock.of(room.game.rules)):
        deadline = old.deadline if isinstance(old.deadline, int) else None
        room = msgspec.structs.replace(
            room, clock=msgspec.structs.replace(clock, deadline=deadline)
        )
    if room.game.result:
        room = msgspec.structs.replace(room, hold_cause=None)
    elif not room.hold_cause and old.is_on_hold:
        room = room.on_hold(PauseCause.SERVER_STOPPED)  # No cause was kept, and this one is true.
    for index, seat in enumerate(room.seats):
        if seat.has_left and seat.return_token:
            room = room.with_seat(index, return_token=None)
    return rows.encode(room)


def _game_before_game(text: str, next_text: str) -> str:
    return _as_practice_if_played_on(text, _sides(next_text))


def _game_before_room(text: str, number: int, *row: Any) -> str:
    if not (room := rows.read_room(*row)) or room.number != number + 1:
        return text
    sides = [(seat.name, seat.player) for seat in room.seats]
    return _as_practice_if_played_on(text, sides if room.marks == "XO" else sides[::-1])


def _as_practice_if_played_on(text: str, next_sides: Sides) -> str:
    """A rematch swaps the marks. The next game keeps them only if it took this ending back."""
    is_certain = len(set(next_sides)) == 2 and _sides(text) == next_sides
    return rows.as_practice(text) if is_certain else text


def _sides(text: str) -> Sides:
    if not (record := rows.read_record(text)):
        return []
    return [(side.name, who) for side, who in zip(record.players, record.identities, strict=True)]


_UPDATE_GAME = "UPDATE games SET record = $1 WHERE id = $2"
ALL = (
    Rewrite(
        f"""
        SELECT id, id, state, code, seq, queued FROM rooms WHERE id > $1 ORDER BY id LIMIT {BATCH}
        """,
        "UPDATE rooms SET state = $1 WHERE id = $2",
        _room,
    ),
    Rewrite(
        f"""
        SELECT later.id, games.id, games.record, later.record FROM games AS later
        JOIN games ON games.room = later.room AND games.number = later.number - 1
        WHERE later.id > $1 AND later.number > 1 AND later.record LIKE '%"is_practice":true%'
        ORDER BY later.id LIMIT {BATCH}
        """,
        _UPDATE_GAME,
        _game_before_game,
    ),
    Rewrite(
        f"""
        SELECT rooms.id, games.id, record, number, {rows.ROOM_COLUMNS} FROM rooms
        JOIN games ON room = code AND number = (SELECT max(number) FROM games WHERE room = code)
        WHERE rooms.id > $1 AND state LIKE '%"taken_back":%'
        ORDER BY rooms.id LIMIT {BATCH}
        """,
        _UPDATE_GAME,
        _game_before_room,
    ),
)
