"""Writes together all that was sent in one turn of the event loop.

A state and its `ok` then share a system call, and a run of calls costs less than the same calls
with Python in between.
"""

import asyncio
from typing import Protocol


class Sender(Protocol):
    def write_outgoing(self) -> None: ...


class Outbox:
    def __init__(self) -> None:
        self._senders: list[Sender] = []

    def add(self, sender: Sender) -> None:
        if not self._senders:
            asyncio.get_running_loop().call_soon(self._write_all)
        self._senders.append(sender)

    def _write_all(self) -> None:
        senders, self._senders = self._senders, []
        for sender in senders:
            sender.write_outgoing()
