"""One terminal's time in one room. Both views, plain and full-screen, show and drive this."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from msgspec.structs import replace

from velha_client.channel import Event, Reconnecting
from velha_client.play.network import Reach
from velha_client.session import Session
from velha_client.storage import history
from velha_protocol.errors import Failure
from velha_protocol.replies import Chat, Review, State

EXIT_TIMEOUT = 2.0  # For each request on the way out; a dead link must not hold up quitting.


class Controller:
    def __init__(
        self,
        sessions: list[Session],
        invite: str | None,
        reach: Reach,
        *,
        is_hosting: bool,
        is_muted: bool,
        save_seat: Callable[[], None],
    ) -> None:
        """There are two sessions for two people at one keyboard. No `invite`: nobody may come."""
        self.invite = invite
        self.reach = reach
        self.is_hosting = is_hosting
        self.is_muted = is_muted
        self.seats = _seats(sessions)
        self.state = sessions[0].state
        self.is_leaving = False
        self._sessions = sessions
        self._save_seat = save_seat
        self._is_cut_off = False
        self._first_seq = self.state.seq
        self._reviews: dict[int, asyncio.Task[Review]] = {}

    @property
    def is_resumable(self) -> bool:
        """Whether stopping now keeps a seat that `velha resume` can return to."""
        is_queued = self.state.status == "waiting" and self.invite is None
        return bool(self.seats) and not (
            self.is_leaving or is_queued or self.state.status == "over"
        )

    @property
    def is_my_turn(self) -> bool:
        return any(self.state.players[seat].mark == self.state.turn for seat in self.seats)

    @property
    def has_player_left(self) -> bool:
        """Whether a player has gone for good, so that nothing more can happen."""
        return any(player.left for player in self.state.players)

    @property
    def is_up_to_date(self) -> bool:
        """Whether `events` has passed on the latest state."""
        return self.state is self._sessions[0].state

    async def events(self) -> AsyncIterator[Event]:
        """Yield what happens, keeping `state` in step. It ends only by raising Failure."""
        async for event in self._sessions[0].events():
            if isinstance(event, State):
                if event.room != self.state.room:  # Quick match found someone in another room.
                    self.seats = _seats(self._sessions)
                    self._save_seat()
                elif event.seq < self._first_seq:
                    continue  # From while the controller was being set up.
                self.state, self._first_seq = event, 0
                if event.status == "over" and self.seats:
                    self._fetch_review(event)
            elif not isinstance(event, Chat):
                self._is_cut_off = isinstance(event, Reconnecting)
            if not (self.is_muted and isinstance(event, Chat) and event.seat not in self.seats):
                yield event

    # Each of these raises Failure, most often Refused; `wording.explain` puts it in words.

    async def move(self, row: int, col: int) -> None:
        mover = self._mover
        await mover.move(row, col, after=self.state)
        await self._catch_up_with(mover)

    async def resign(self) -> None:
        mover = self._mover
        await mover.resign()
        await self._catch_up_with(mover)

    async def rematch(self) -> None:
        for session in self._sessions:
            await session.wait_for(lambda state: state.seq >= self.state.seq)
            await session.rematch()
            await self._catch_up_with(session)

    async def claim(self) -> None:
        await self._sessions[0].claim()

    async def chat(self, text: str) -> None:
        await self._sessions[0].chat(text)

    async def leave(self) -> None:
        """Decide to give up the seat for good. Resigning first shows the result, and keeps it."""
        self.is_leaving = True
        if self.seats and self.state.status == "playing":
            with suppress(Failure, TimeoutError):
                await asyncio.wait_for(self.resign(), EXIT_TIMEOUT)

    async def review(self) -> Review:
        """Return the game that has just ended, move by move."""
        if self.state.status != "over":
            raise Failure("The review opens when the game is over.")
        return await asyncio.shield(self._fetch_review(self.state))

    async def finish(self) -> None:
        """Save what was played, and give up a seat that has nothing to come back to."""
        if reviews := [task for task in self._reviews.values() if not task.done()]:
            await asyncio.wait(reviews, timeout=EXIT_TIMEOUT)
            for task in reviews:
                task.cancel()
        if not self.seats or self.is_resumable or len(self._sessions) > 1:
            return
        if self._is_cut_off and self.has_player_left:
            return  # The host has gone, and their server with them.
        with suppress(Failure, TimeoutError):
            async with asyncio.timeout(EXIT_TIMEOUT):
                if self.is_hosting and self.state.status == "over":
                    await self._let_guest_save()
                await self._sessions[0].leave()

    async def _let_guest_save(self) -> None:
        """The server stops with us, and the guest may still be fetching the game."""

        def is_alone(state: State) -> bool:
            return sum(player.online and not player.bot for player in state.players) < 2

        with suppress(TimeoutError):
            await asyncio.wait_for(self._sessions[0].wait_for(is_alone), EXIT_TIMEOUT / 4)

    @property
    def _mover(self) -> Session:
        turn, players = self.state.turn, self.state.players
        movers = (s for s in self._sessions if s.seat is not None and players[s.seat].mark == turn)
        return next(movers, self._sessions[0])

    async def _catch_up_with(self, session: Session) -> None:
        seq = session.state.seq
        await self._sessions[0].wait_for(lambda state: state.seq >= seq)

    def _fetch_review(self, state: State) -> asyncio.Task[Review]:
        known = self._reviews.get(state.game)
        if known is None or (known.done() and known.exception()):
            known = asyncio.create_task(self._keep_game(state))
            known.add_done_callback(lambda task: task.cancelled() or task.exception())
            self._reviews = {n: task for n, task in self._reviews.items() if not task.done()}
            self._reviews[state.game] = known
        return known

    async def _keep_game(self, state: State) -> Review:
        review = await self._sessions[0].replay(state.room, state.game)
        you = state.players[min(self.seats)].mark if len(self.seats) == 1 else None
        review = replace(review, summary=replace(review.summary, you=you))
        if self.seats:
            await asyncio.to_thread(history.save, review)
        return review


def _seats(sessions: list[Session]) -> frozenset[int]:
    return frozenset(session.seat for session in sessions if session.seat is not None)


def progress(state: State) -> tuple[int, int, str]:
    """What changes when a game moves on, and not when someone only comes or goes."""
    return state.game, state.ply, state.status
