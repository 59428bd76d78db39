"""What the terminal needs of a session beyond the public API, such as running a tournament."""

import time
from collections.abc import AsyncIterator
from typing import Literal

from msgspec.structs import asdict

from velha_client.channel import Reconnected, Reconnecting, Refused, Update
from velha_client.session import Session, new_token
from velha_protocol import requests
from velha_protocol.replies import VARIANTS, Advice, Code, Ok, Report, Rules, TournamentState


class TerminalSession(Session):
    outage: Reconnecting | None = None
    _heard_at = 0.0  # Of the tournament's time.

    @property
    def role(self) -> str | None:
        """In a tournament: player, organiser or watcher."""
        return self._channel.entered.role if self._channel.entered else None

    @property
    def seconds_left(self) -> float:
        """On the tournament's clock, which runs on between its states."""
        now = self.tournament
        is_stopped = self.outage is not None and not self.outage.may_time_run
        is_running = now.status in ("playing", "finishing") and not (now.paused or is_stopped)
        return max(0, now.remaining_ms / 1000 - (time.monotonic() - self._heard_at) * is_running)

    async def advice(self) -> Advice:
        """Return a hint with its reason."""
        return await self._ask(Advice, requests.Hint)

    async def organise(self, rules: Rules, minutes: int, public: bool = False) -> TournamentState:
        fields = {"token": new_token(), "secret": self._secret, "minutes": minutes}
        return await self._attend(requests.Organise, **fields, **asdict(rules), public=public)

    async def follow(self, code: str, token: str | None = None) -> TournamentState:
        fields = {"token": token, "full": True, "variants": VARIANTS}
        return await self._attend(requests.Follow, tournament=code, **fields)

    async def return_to(self, code: str, token: str) -> TournamentState:
        """The token may be a player's or the organiser's."""
        try:
            return await self._attend(
                requests.Enter, tournament=code, token=token, variants=VARIANTS
            )
        except Refused as refused:
            if refused.code != Code.BAD_TOKEN or refused.reason:
                raise
            followed = await self.follow(code, token)
            if self.role != "organiser":
                raise
            return followed

    async def order(self, order: requests.Order) -> None:
        await self._ask(Ok, lambda: order)

    async def results(self, form: Literal["csv", "json"]) -> str:
        fields, parts = {"tournament": self.tournament.tournament, "format": form}, list[Report]()
        while not parts or parts[-1].more:
            parts.append(await self._ask(Report, requests.Results, page=len(parts) + 1, **fields))
        return "".join(part.text for part in parts)

    async def tournament_changes(self) -> AsyncIterator[TournamentState]:
        """Yield the latest state at once; and again when it, or the connection, changes."""
        while True:
            seen = self.tournament, self.outage
            yield self.tournament
            await self._until_unlike(*seen)

    def restart_events(self) -> None:
        """For a new reader, who has no use for what happened in an earlier game."""
        self._events.clear()
        self._events.extend(filter(None, [self.state, self.outage]))

    async def _until_unlike(self, state: TournamentState, outage: Reconnecting | None) -> None:
        await self._until(lambda: self.tournament is not state or self.outage is not outage)

    def _on_event(self, event: Update) -> None:
        if isinstance(event, TournamentState):
            self._heard_at = time.monotonic()
        elif isinstance(event, Reconnecting | Reconnected):
            self.outage = event if isinstance(event, Reconnecting) else None
        super()._on_event(event)
