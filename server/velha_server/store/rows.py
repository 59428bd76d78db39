"""How rooms and games become rows, in either database."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, cast

import msgspec
from msgspec.structs import replace

from velha_protocol.codec import UNREADABLE
from velha_protocol.limits import MAX_SIZE, MIN_SIZE
from velha_protocol.replies import VARIANTS
from velha_server.rooms.record import Record
from velha_server.rooms.room import KEEP_FOR_MS, Room

# `due` is rounded up, so that most moves leave it and its index alone. It only says when to look
# at a room that is not in memory; whoever loads one first applies the exact deadline.
_DEADLINE_STEP_MS = 10_000
_EXPIRY_STEP_MS = 60 * 60 * 1000

# The column `queued`. One room of a variant can be newly queued, so of two nodes that both find the
# queue empty, only one opens a room. Any number can be queued, so a player can always come back.
_NOT_QUEUED, _NEWLY_QUEUED, _QUEUED = 0, 1, 2

_encode = msgspec.json.Encoder().encode
_decode_room = msgspec.json.Decoder(Room).decode
_decode_record = msgspec.json.Decoder(Record).decode

ROOM_COLUMNS = "rooms.code, rooms.seq, queued, state"  # What `read_room` takes.


def encode(value: Room | Record) -> str:
    return _encode(value).decode()


def read_room(code: str, seq: int, queued: int, state: str) -> Room | None:
    """Return None for a damaged row: one that is unreadable, or that contradicts itself."""
    try:
        room = _decode_room(state)
    except UNREADABLE:
        return None
    size = room.game.rules.size
    is_sound = (
        (room.code, room.seq) == (code, seq)
        and len(room.seats) in (1, 2)
        and room.game.rules.variant in VARIANTS
        and MIN_SIZE <= size <= MAX_SIZE
        and len(room.game.board) == size * size
        and (room.clock is None or len(room.clock.times) >= 2)
        and all(line.seat in range(len(room.seats)) for line in room.chat)
        and (not queued or room.is_queued)
    )
    return room if is_sound else None


def read_record(text: str) -> Record | None:
    """Return None for a damaged row."""
    try:
        record = _decode_record(text)
    except UNREADABLE:
        return None
    is_paired = len(record.players) == len(record.identities) == 2
    return record if is_paired and record.rules.variant in VARIANTS else None


def as_practice(text: str) -> str:
    """Mark a stored game as practice. A damaged row stays as it is."""
    record = read_record(text)
    return encode(replace(record, is_practice=True)) if record else text


def keys(room: Room, *, queue_as: int = _QUEUED) -> tuple[object, ...]:
    """Return the indexed columns: due, listed, queued, token0, token1 and variant."""
    queued = queue_as if room.is_queued else _NOT_QUEUED
    second = room.seats[1].token if len(room.seats) == 2 else None
    return (
        _due(room),
        int(room.is_listed),
        queued,
        room.seats[0].token,
        second,
        room.game.rules.variant,
    )


def has_same_keys(before: Room, after: Room) -> bool:
    if before.seats is after.seats and before.game.result is after.game.result:
        return _due(before) == _due(after)  # Most moves.
    return keys(before) == keys(after)


def _due(room: Room) -> int:
    if room.clock is None or room.clock.deadline is None:
        return -(-(room.changed_at + KEEP_FOR_MS) // _EXPIRY_STEP_MS) * _EXPIRY_STEP_MS
    return -(-room.clock.deadline // _DEADLINE_STEP_MS) * _DEADLINE_STEP_MS


class Archive(NamedTuple):
    """The rows that finished games add: for `schema.SAVE_RATING` and `schema.INSERT_GAME`."""

    ratings: defaultdict[str, list[tuple[object, ...]]]  # By variant.
    games: list[tuple[object, ...]]


def rated_players(records: Iterable[Record]) -> dict[str, list[str | None]]:
    """Return whose ratings `archive` needs, by variant."""
    players: dict[str, list[str | None]] = defaultdict(list)
    for record in records:
        if record.is_rated:
            players[record.rules.variant].extend(record.identities)
    return players


def archive(records: Iterable[Record], ratings: dict[str, dict[str | None, int]]) -> Archive:
    """Rate finished games in order. A player may be in several, so `ratings` is kept current."""
    found = Archive(defaultdict(list), [])
    for record in records:
        if record.is_rated:
            variant = record.rules.variant
            record = record.rated(ratings[variant])
            for player, side in zip(record.identities, record.players, strict=True):
                ratings[variant][player] = cast(int, side.rating)
                found.ratings[variant].append((player, side.name, side.rating, int(side.automated)))
        found.games.append(game_row(record))
    return found


def game_row(record: Record) -> tuple[object, ...]:
    return (record.room, record.number, *record.identities, encode(record))


def new_room_row(room: Room, is_queue_locked: bool = False) -> tuple[object, ...]:
    # The locked room may be the one that is newly queued.
    queue_as = _QUEUED if is_queue_locked else _NEWLY_QUEUED
    return (room.code, room.seq, encode(room), *keys(room, queue_as=queue_as))
