"""Deletes old games, a few at a time. Ratings stay, and a deleted game's code is not used again."""

import asyncio
import time
from contextlib import suppress

import msgspec

from velha_protocol.codec import UNREADABLE
from velha_server.store import sanctions, schema, tournaments
from velha_server.store.base import Statement, Store, StoreError
from velha_server.store.edits import WRITE_BATCH, then_rest

READ_BATCH = 500
PERIOD_SECONDS = 60 * 60
DAY_SECONDS = 24 * 60 * 60


class _Ending(msgspec.Struct):
    """All that is needed of a record, and several times quicker to read."""

    ended_at: int


_decode_ending = msgspec.json.Decoder(_Ending).decode


async def prune(store: Store, days: int, *, reads_all: bool = True) -> int:
    """Delete the games and tournaments that ended over `days` ago, and return how many games.

    Games are stored in the order that they end, unless a clock was wrong. Without `reads_all`,
    this stops at the first batch that has no old one.
    """
    cutoff = time.time() - days * DAY_SECONDS
    sql = "SELECT id, room, record FROM games WHERE id > $1 ORDER BY id LIMIT $2"
    last = deleted = 0
    try:
        await tournaments.delete_ended(store, int(cutoff))
        while found := await store.query(sql, last, READ_BATCH):
            last = found[-1][0]
            async with then_rest():
                old = [(row[0], row[1]) for row in found if _ended_before(row[2], cutoff)]
            if not (old or reads_all):
                break
            for start in range(0, len(old), WRITE_BATCH):
                batch = old[start : start + WRITE_BATCH]
                async with then_rest():
                    await store.commit(_deletion(batch))
                    deleted += len(batch)
    finally:
        if deleted:
            await sanctions.log(store, f"pruned games older than {days} days: {deleted}")
    return deleted


async def prune_regularly(store: Store, days: int) -> None:
    while True:
        with suppress(StoreError):  # The heartbeat reports it.
            await prune(store, days, reads_all=False)
        if (task := asyncio.current_task()) and task.cancelling():
            return  # The last log entry failed, and its error took the cancellation's place.
        await asyncio.sleep(PERIOD_SECONDS)


def _ended_before(text: str, cutoff: float) -> bool:
    try:
        return _decode_ending(text).ended_at <= cutoff
    except UNREADABLE:
        return False


def _deletion(games: list[tuple[int, str]]) -> list[Statement]:
    # In one order, so that two nodes that prune at once cannot deadlock.
    codes = sorted({code for _, code in games})
    return [
        *((schema.RETIRE_CODE, code) for code in codes),
        *(("DELETE FROM games WHERE id = $1", number) for number, _ in games),
    ]
