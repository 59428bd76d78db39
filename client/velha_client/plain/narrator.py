"""Prints what happens in a room, as it happens."""

import asyncio
import operator
import time
from collections.abc import Callable
from functools import partial

from velha_client.plain import render
from velha_client.plain.console import Console
from velha_client.play.controller import Controller
from velha_client.play.invitation import Invitation
from velha_client.play.situation import Situation
from velha_client.presenter import news
from velha_client.text import times, wording
from velha_client.text.i18n import tr
from velha_net.aio import first_of
from velha_protocol.replies import Chat, EventKind, RemovalCause, State

QUEUE_REMINDER_SECONDS = 15


class Narrator:
    def __init__(self, controller: Controller, console: Console) -> None:
        self.has_opponent_quit = False  # Since we came. One who quit before may be on the way.
        self._controller = controller
        self._console = console
        self._shown: Situation | None = None
        self._has_shown = asyncio.Event()
        self._invited: Invitation | None = None
        self._warned: set[tuple[int, str | None, int]] = set()  # Of low time.

    async def run(self, on_event: Callable[[], None]) -> None:
        """Return only when someone who types has nothing left to wait for."""
        await first_of(
            self._show_events(on_event),
            self._show_notices(),
            self._show_invitations(),
            self._remind_of_queue(),
            self._warn_of_low_time(),
        )

    async def until(self, condition: Callable[[Situation], bool]) -> Situation:
        """Wait until all that has come has been printed, and `condition` holds."""
        while not (
            self._shown and self._controller.follower.is_up_to_date and condition(self._shown)
        ):
            self._has_shown.clear()
            await self._has_shown.wait()
        return self._shown

    def show_again(self) -> None:
        self._invited = None
        self._show_new_invitation()
        self._console.say(*render.position(self._controller.now))

    async def _show_events(self, on_event: Callable[[], None]) -> None:
        async for event in self._controller.events():
            now, say = self._controller.now, self._console.say
            if isinstance(event, State):
                self._show_state(now)
                # A banned player waits for the failure that says until when.
                is_done = now.has_player_left and now.removal != RemovalCause.BANNED
                is_done = is_done and not (event.tournament or (event.quick and not now.removal))
                if self._console.is_interactive and is_done:
                    return
            elif isinstance(event, Chat):
                name = wording.local_name(event.name)
                say(tr("{name} says: {text}", name=name, text=event.text))
                say(*news.of_delivery(event, now))
            elif not now.has_player_left:  # A host's server stops when they leave.
                say(news.of_connection(event, now))
            on_event()

    def _show_state(self, now: Situation) -> None:
        before, self._shown = self._shown, now
        if now.state.status == "waiting":
            self._show_new_invitation()
        self._console.say(*render.changes(before, self._controller))
        self._show_new_invitation()
        if before and _has_anyone_quit(before) != _has_anyone_quit(now):
            self.has_opponent_quit = _has_anyone_quit(now)
        if self._console.is_interactive and now.seats:
            self._console.say(*render.what_to_type(before, now))
        self._has_shown.set()

    async def _show_notices(self) -> None:
        while True:
            self._console.show_notice(await self._controller.notices.get())

    async def _show_invitations(self) -> None:
        while invitations := self._controller.invitations:
            await invitations.next_change()
            self._show_new_invitation()
        await asyncio.Event().wait()

    def _show_new_invitation(self) -> None:
        invitation = self._controller.invitation
        if invitation and invitation != self._invited and self._controller.is_inviting:
            self._invited = invitation
            self._console.say(*render.invitation_lines(invitation))

    async def _warn_of_low_time(self) -> None:
        """Once in a game for each of this terminal's players, if they have a total; and again
        after a move has been taken back, with its time."""
        while True:
            now = await self.until(lambda now: now.is_my_turn and bool(now.state.rules.time))
            state = now.state
            undone_at = (e.seq for e in state.events if e.kind == EventKind.TAKEN_BACK)
            key = (state.game, state.turn, max(undone_at, default=0))
            left, low = (state.remaining_ms or 0) / 1000, times.low_seconds(state.rules)
            is_due = state.remaining_ms is not None and key not in self._warned
            is_due = is_due and not now.is_first_move_timed
            try:
                async with asyncio.timeout(max(0, left - low) if is_due else None):
                    await self.until(partial(operator.is_not, now))
            except TimeoutError:
                self._warned.add(key)
                name, rest = (
                    wording.name_of(state.players, state.turn),
                    times.reading(min(left, low)),
                )
                self._console.say(tr("Low on time, {name}: {time} left.", name=name, time=rest))

    async def _remind_of_queue(self) -> None:
        began = time.monotonic()
        while True:
            await asyncio.sleep(max(QUEUE_REMINDER_SECONDS, time.monotonic() - began))
            if self._controller.now.is_queued and not self._controller.now.outage:
                self._console.say(
                    tr(
                        "Still waiting, for {time}. Type computer to play the computer instead.",
                        time=times.reading(time.monotonic() - began),
                    )
                )


def _has_anyone_quit(now: Situation) -> bool:
    return any(player.quit for player in now.state.players)
