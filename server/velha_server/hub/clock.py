"""This node's reading of the store's clock."""

import time

from velha_server.store.base import MAX_GAP_MS, Heartbeat


class Clock:
    """Runs on from the last beat. If the next one is late, the gap is downtime and is left out."""

    def __init__(self, heartbeat: Heartbeat) -> None:
        self.set(heartbeat)

    def set(self, heartbeat: Heartbeat) -> None:
        self._beat_ms, self.membership = heartbeat
        self._beat_at = time.monotonic()

    def now(self) -> int:
        gap = int((time.monotonic() - self._beat_at) * 1000)
        return self._beat_ms + gap if gap <= MAX_GAP_MS else self._beat_ms
