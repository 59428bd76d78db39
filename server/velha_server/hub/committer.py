"""Group commit: changes that arrive while one commit is under way share the next."""

import asyncio
from collections.abc import Callable, Sequence
from enum import Enum, auto
from time import perf_counter

from velha_net.aio import Tasks, call_safely
from velha_server.store.base import Change, Store

# A commit costs as much as several moves. Once this many share one, the server is busy enough
# that gathering more is worth the wait; a lone game never waits.
BUSY_BATCH = 4
GATHER_SECONDS = 0.001


class Outcome(Enum):
    STORED = auto()
    CONFLICT = auto()  # The stored room was not the expected version, and was left alone.
    UNKNOWN = auto()  # The store failed, before or after keeping the change.


STORED, CONFLICT, UNKNOWN = Outcome  # Python 3.11 is slow to find a member through its class.

OnOutcome = Callable[[Change, Outcome], None]  # It must not raise.


class Committer:
    def __init__(self, store: Store, tasks: Tasks) -> None:
        self.on_change: list[Callable[[Sequence[Change]], None]] = []  # Given what a commit stored.
        self.on_duration: Callable[[float], None] = lambda seconds: None  # After each commit.
        self._store = store
        self._tasks = tasks
        self._pending: list[tuple[Change, OnOutcome]] = []
        self._is_committing = False

    def write(self, change: Change, on_outcome: OnOutcome) -> None:
        self._pending.append((change, on_outcome))
        if not self._is_committing:
            self._is_committing = True
            self._tasks.start(self._commit_all())

    async def _commit_all(self) -> None:
        while self._pending:
            batch, self._pending = self._pending, []
            changes = [change for change, _ in batch]
            not_stored = await self._commit(changes)
            for change, on_outcome in batch:
                on_outcome(change, not_stored.get(change.after.code, STORED))
            if not_stored:
                changes = [change for change in changes if change.after.code not in not_stored]
            if changes:
                for listener in self.on_change:
                    call_safely(listener, changes)
            if len(batch) >= BUSY_BATCH:
                await asyncio.sleep(GATHER_SECONDS)
        self._is_committing = False

    async def _commit(self, changes: list[Change]) -> dict[str, Outcome]:
        """Return the outcome, by room code, of each change that is not known to be stored."""
        began = perf_counter()
        try:
            conflicts = await self._store.write(changes)
        except Exception as error:
            self._store.health.failed(error)
        else:
            self.on_duration(perf_counter() - began)
            self._store.health.recovered()
            return dict.fromkeys(conflicts, CONFLICT)
        return {change.after.code: UNKNOWN for change in changes}
