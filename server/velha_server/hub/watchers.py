"""A room's watchers on this node. A crowd is served a slice at a time, between other work.

Each watcher gets in one write all that it has yet to see, so a crowd never falls further behind
than one round of them all.
"""

import asyncio
from collections.abc import Collection
from typing import NamedTuple

from velha_net.serving.connection import WebSocketConnection

SLICE = 32  # Sends in one turn of the event loop: a third of a millisecond.
REST_SECONDS = 0.001  # Between slices. A busy loop would keep the GIL from the store's thread.
MAX_STATES = 16  # Past this the oldest is skipped, since each state is whole. Chat never is.


class _Message(NamedTuple):
    number: int
    frame: bytes
    is_state: bool


class Watchers:
    def __init__(self, variant: str) -> None:
        self.variant = variant  # They are all known to be able to show it.
        self._seen: dict[WebSocketConnection, int] = {}  # The number of each one's last message.
        self._count = 0
        self._backlog: list[_Message] = []
        self._round: list[WebSocketConnection] = []  # Who is yet to be served in this round.
        self._count_at_round = 0  # Once it is over, all have seen this many.

    @property
    def connections(self) -> Collection[WebSocketConnection]:
        return self._seen.keys()

    def add(self, connection: WebSocketConnection) -> None:
        self._seen[connection] = self._count

    def remove(self, connection: WebSocketConnection) -> None:
        self._seen.pop(connection, None)

    def send(self, frame: bytes, is_state: bool) -> None:
        self._count += 1
        self._backlog.append(_Message(self._count, frame, is_state))
        if len(self._backlog) == 1:
            self._send_slice()
        elif len(states := [each for each in self._backlog if each.is_state]) > MAX_STATES:
            self._backlog.remove(states[0])

    def _send_slice(self) -> None:
        if not self._round:
            self._round, self._count_at_round = list(self._seen), self._count
        for _ in range(min(SLICE, len(self._round))):
            connection = self._round.pop()
            if (seen := self._seen.get(connection, self._count)) < self._count:
                self._seen[connection] = self._count
                connection.send(self._frames_after(seen))
                connection.write_outgoing()  # Now, or the writes would use up the rest after them.
        if not self._round:
            self._backlog = [each for each in self._backlog if each.number > self._count_at_round]
        if self._backlog:
            asyncio.get_running_loop().call_later(REST_SECONDS, self._send_slice)

    def _frames_after(self, number: int) -> bytes:
        return b"".join([each.frame for each in self._backlog if each.number > number])
