"""Keeps a terminal's situation in step with the events that it has been given."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from velha_client.channel import Event, Reconnected, Reconnecting
from velha_client.play.situation import Situation
from velha_client.terminal_session import TerminalSession
from velha_protocol.replies import State


class Follower:
    def __init__(self, sessions: Sequence[TerminalSession]) -> None:
        """Two people at one keyboard have two sessions. Events come from the first."""
        self.sessions = sessions
        self.session = sessions[0]
        self.now = Situation(self.session.state, self._seats())
        self.outage_began = asyncio.Event()
        self._first_seq = self.now.state.seq

    @property
    def is_up_to_date(self) -> bool:
        """Whether `events` has passed on the latest state."""
        return self.now.state is self.session.state

    async def events(self) -> AsyncIterator[Event]:
        async for event in self.session.events():
            match event:
                case State() if event.room != self.now.state.room:  # Quick match has moved us.
                    self.now, self._first_seq = Situation(event, self._seats()), 0
                case State() if event.seq < self._first_seq:
                    continue  # From before this began to follow.
                case State():
                    self.now, self._first_seq = replace(self.now, state=event), 0
                case Reconnecting():
                    self.now = replace(self.now, outage=event)
                    self.outage_began.set()
                case Reconnected():
                    self.now = replace(self.now, outage=None)
                    self.outage_began.clear()
            yield event

    def skip_to_latest(self) -> None:
        """For when nobody reads `events` any more."""
        self.now = replace(self.now, state=self.session.state)

    def _seats(self) -> frozenset[int]:
        return frozenset(session.seat for session in self.sessions if session.seat is not None)
