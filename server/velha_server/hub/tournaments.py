"""The tournaments in a node's memory: those that are running, and those that someone follows."""

import asyncio
from collections.abc import Container

from velha_net.aio import Tasks
from velha_protocol.replies import TournamentSummary
from velha_server.hub.live_tournament import LiveTournament
from velha_server.hub.moderator import Moderator
from velha_server.hub.node import Node
from velha_server.store import tournaments
from velha_server.store.base import StoreError
from velha_server.tournaments import view

TICK_SECONDS = 0.25
MAX_LISTED = 10


class Tournaments:
    def __init__(self, node: Node, moderator: Moderator) -> None:
        self.live: dict[str, LiveTournament] = {}
        self._node = node
        self._moderator = moderator
        self._ticking = Tasks()

    def get(self, code: str) -> LiveTournament:
        """Bring one into memory. Take a `turn` at once: it leaves when it is idle and empty."""
        if code not in self.live:
            self.live[code] = LiveTournament(code, self._node, self._moderator)
            self._ticking.start(self._keep_ticking(self.live[code]))
        return self.live[code]

    async def listed(self, variants: Container[str]) -> tuple[TournamentSummary, ...]:
        """Return the public ones that can be entered, newest first."""
        store, now, summaries = self._node.store, self._node.clock.now(), []
        for code in await tournaments.public_codes(store, MAX_LISTED):
            table = self.live[code].table if code in self.live else None
            found = table.tournament if table else await tournaments.load(store, code)
            if found and found.is_listed(now) and found.rules.variant in variants:
                summaries.append(view.summary(found, now))
        return tuple(summaries)

    async def sweep(self) -> None:
        for code in await tournaments.due(self._node.store, self._node.clock.now()):
            if table := self.get(code).table:  # Its time depends on these, as a game's does.
                for way in {entrant.seat.way for entrant in table.tournament.entrants}:
                    self._node.ways.prove_soon(way)

    async def stop(self) -> None:
        await self._ticking.cancel()

    async def _keep_ticking(self, live: LiveTournament) -> None:
        is_needed = True
        try:
            while is_needed or live.attendees or live.requests:
                await asyncio.sleep(TICK_SECONDS)
                had_attendees = bool(live.attendees)  # The next tick finds that they have gone.
                try:
                    await live.tick()
                    is_needed = had_attendees or bool(
                        live.table and live.table.tournament.is_running
                    )
                except StoreError as error:
                    self._node.store.health.failed(error)
        except Exception:
            live.drop_all()  # After a bug they come back, which starts it afresh.
            raise
        finally:
            del self.live[live.code]
