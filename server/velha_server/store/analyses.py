"""The verdicts on a stored game's moves. They can be made again, so unreadable ones are none."""

import msgspec

from velha_protocol.codec import UNREADABLE
from velha_protocol.replies import Value, Verdict
from velha_server.rooms.record import Record
from velha_server.store.base import Store


class _Analysed(Value, frozen=True):
    moves: tuple[int, ...]  # After a restore, another game may have the same room and number.
    verdicts: list[Verdict]


async def load(store: Store, record: Record) -> list[Verdict]:
    sql = "SELECT analysis FROM games WHERE room = $1 AND number = $2"
    rows = await store.query(sql, record.room, record.number)
    try:
        found = msgspec.json.decode((rows and rows[0][0]) or "", type=_Analysed)
    except UNREADABLE:
        return []
    return found.verdicts[: len(record.moves)] if found.moves == record.moves else []


async def save(store: Store, record: Record, verdicts: list[Verdict]) -> None:
    text = msgspec.json.encode(_Analysed(record.moves, verdicts)).decode()
    sql = "UPDATE games SET analysis = $3 WHERE room = $1 AND number = $2"
    await store.query(sql, record.room, record.number, text)
