"""The order and the pace at which an uplink lets its connections' bytes leave."""

import asyncio
import time
from unittest.mock import Mock

from velha_net.serving.role import Role
from velha_net.serving.uplink import (
    MAX_QUEUED_BYTES,
    SLICE_BYTES,
    PacedTransport,
    Uplink,
)


class Line:
    """An uplink, and what has left by it."""

    def __init__(self, rate=5_000_000):
        self.uplink = Uplink(rate, lambda: None)
        self.writes = []

    def open(self, role=Role.VISITOR):
        inner = Mock(is_closing=lambda: False)
        paced = PacedTransport(inner, self.uplink)
        inner.write = lambda data: self.writes.append((paced, bytes(data)))
        paced.role, paced.inner, paced.protocol = role, inner, inner.get_protocol()
        return paced

    def flood(self, count, role=Role.VISITOR, slices=3):
        flooders = [self.open(role) for _ in range(count)]
        for flooder in flooders:
            flooder.write(bytes(slices * SLICE_BYTES))
        return flooders

    async def until_sent(self, paced):
        """Return how many writes left before its last."""
        ended = asyncio.Event()
        paced.inner.close = ended.set
        paced.close()
        await ended.wait()
        return max(n for n, (sender, _) in enumerate(self.writes) if sender is paced)


async def test_bytes_leave_whole_and_in_order_and_no_faster_than_the_rate():
    began, line = time.monotonic(), Line(rate=1_000_000)
    paced, parts = line.open(), [b"a" * 100_000, b"b", b"c" * 100_000, b"d"]
    for part in parts:
        paced.write(part)
    await line.until_sent(paced)
    assert time.monotonic() - began > 0.2
    assert b"".join(data for _, data in line.writes) == b"".join(parts)


async def test_a_move_and_a_probe_overtake_any_number_of_visitors_and_watchers():
    line = Line()
    line.flood(500)
    line.flood(500, Role.WATCHER)
    player, probe = line.open(Role.PLAYER), line.open(Role.PROBE)
    player.write(bytes(800))
    probe.write(bytes(50))
    assert await line.until_sent(player) == 1
    assert await line.until_sent(probe) == 0


async def test_players_who_flood_keep_out_neither_a_page_nor_another_game():
    line = Line()
    line.flood(100, Role.PLAYER)
    [page], player = line.flood(1, slices=14), line.open(Role.PLAYER)
    player.write(bytes(800))
    assert await line.until_sent(page) < 2 * 14 + 1
    assert await line.until_sent(player) < 14 + 30


async def test_what_was_queued_for_a_lost_connection_is_dropped():
    line = Line()
    lost, kept = line.flood(2)
    lost.connection_lost(None)
    await line.until_sent(kept)
    assert b"".join(data for _, data in line.writes) == bytes(3 * SLICE_BYTES)
    lost.protocol.connection_lost.assert_called_once()


async def test_a_protocol_holds_back_until_both_the_queue_and_the_reader_have_caught_up():
    line = Line()
    paced = line.open()
    paced.write(bytes(MAX_QUEUED_BYTES + 1))
    paced.protocol.pause_writing.assert_called_once()
    paced.pause_writing()
    await line.until_sent(paced)
    paced.protocol.resume_writing.assert_not_called()
    paced.resume_writing()
    paced.protocol.resume_writing.assert_called_once()
