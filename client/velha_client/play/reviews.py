"""Fetches each game as it ends, since a host's server stops when they quit, and keeps it."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from velha_client.play.notices import Notices
from velha_client.session import Session
from velha_client.storage import history
from velha_client.text import wording
from velha_common.errors import Failure
from velha_net.aio import Tasks
from velha_protocol.replies import Review, State


class Reviews:
    def __init__(self, session: Session, notices: Notices) -> None:
        """A watcher's games are not put in the history."""
        self._session = session
        self._notices = notices
        self._is_player = session.seat is not None
        self._by_game: dict[int, asyncio.Task[Review]] = {}
        self._tasks = Tasks()

    def fetch(self, ended: State, own_mark: str | None) -> asyncio.Task[Review]:
        known = self._by_game.get(ended.game)
        if known is None or (known.done() and known.exception()):
            return self._start(ended.game, self._keep(ended, own_mark))
        return known

    def note_in_play(self, game: int) -> None:
        """After a restore, a game that had ended may be in play again, and so may later ones."""
        self._by_game = {number: task for number, task in self._by_game.items() if number < game}

    def mark_as_practice(self, ended: State, own_mark: str | None) -> None:
        """Its last move was taken back, so the room's score no longer counts it either."""

        async def amend(fetching: asyncio.Task[Review]) -> Review:
            return await self._save(await fetching, ended, practice=True)

        self._start(ended.game, amend(self.fetch(ended, own_mark)))

    def catch_up(self, state: State, own_mark: str | None) -> None:
        """On arriving: bring the history up to date on the game before this one.

        No older game can have been missed, since each new one needs this seat's consent.
        """
        if self._is_player and state.game > 1:
            self._tasks.start(self._catch_up(state, own_mark))

    async def finish(self, seconds: float) -> None:
        await self._tasks.finish(seconds)
        await self._tasks.cancel()
        if unfinished := [task for task in self._by_game.values() if not task.done()]:
            await asyncio.wait(unfinished, timeout=seconds)
            for task in unfinished:
                task.cancel()

    def _start(self, game: int, work: Coroutine[Any, Any, Review]) -> asyncio.Task[Review]:
        task = asyncio.create_task(work)
        task.add_done_callback(lambda task: task.cancelled() or task.exception())
        self._by_game = {n: other for n, other in self._by_game.items() if not other.done()}
        self._by_game[game] = task
        return task

    async def _keep(self, ended: State, own_mark: str | None) -> Review:
        review = await self._session.replay(ended.room, ended.game)
        if ended.rated and (news := wording.rating_news(replace(review.summary, you=own_mark))):
            self._notices.tell(news)
        return await self._save(review, ended, you=own_mark)

    async def _catch_up(self, state: State, own_mark: str | None) -> None:
        saved = await asyncio.to_thread(history.find, state.room, state.game - 1)
        with suppress(Failure):  # The next arrival tries again.
            review = await self._session.replay(state.room, state.game - 1)
            if saved and (saved.summary.result, saved.steps) == (
                review.summary.result,
                review.steps,
            ):
                # Its last move may have been taken back just as this terminal stopped.
                if review.summary.practice and not saved.summary.practice:
                    await self._save(saved, state, practice=True)
            elif own_mark and not history.bot_in(state):
                await self._save(review, state, you="O" if own_mark == "X" else "X")  # They swap.
                self._notices.tell(wording.earlier_result(review.summary))

    async def _save(self, review: Review, state: State, **changes: object) -> Review:
        review = replace(review, summary=replace(review.summary, **changes))
        if self._is_player:
            with self._notices.warning_on_failure():
                await asyncio.to_thread(history.save, review, history.bot_in(state))
        return review
