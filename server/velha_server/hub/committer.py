"""Group commit: changes that arrive while one commit is under way share the next."""

import asyncio
import logging
from collections.abc import Callable

from velha_protocol.net.aio import Tasks
from velha_server.hub.health import Health
from velha_server.store.base import Change, Store, StoreError

# A commit costs as much as several moves. Once this many share one, the server is busy enough
# that gathering more is worth the wait; a lone game never waits.
BUSY_BATCH = 4
GATHER_SECONDS = 0.001

# Gets whether the change was stored: False after a conflict, and None if nobody knows.
Written = Callable[[Change, bool | None], None]

log = logging.getLogger("velha.store")


class Committer:
    def __init__(self, store: Store, health: Health, tasks: Tasks) -> None:
        self.commits = 0
        self.changes = 0
        self._store = store
        self._health = health
        self._tasks = tasks
        self._pending: list[Change] = []
        self._waiting: list[Written] = []
        self._is_committing = False

    def write(self, change: Change, written: Written) -> None:
        self._pending.append(change)
        self._waiting.append(written)
        if not self._is_committing:
            self._is_committing = True
            self._tasks.start(self._commit_all())

    async def _commit_all(self) -> None:
        while self._pending:
            changes, waiting, self._pending, self._waiting = self._pending, self._waiting, [], []
            conflicts = await self._commit(changes)
            for change, written in zip(changes, waiting, strict=True):
                try:
                    written(
                        change, None if conflicts is None else change.after.code not in conflicts
                    )
                except Exception:
                    log.exception("telling a room of its change failed")
            if len(changes) >= BUSY_BATCH:
                await asyncio.sleep(GATHER_SECONDS)
        self._is_committing = False

    async def _commit(self, changes: list[Change]) -> set[str] | None:
        try:
            conflicts = await self._store.write(changes)
        except StoreError as error:
            self._health.failed(error)
            return None
        except Exception:
            log.exception("a commit failed")
            return None
        self._health.recovered()
        self.commits += 1
        self.changes += len(changes) - len(conflicts)
        return conflicts
