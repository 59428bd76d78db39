"""What a terminal asks of its room. Each raises Failure, most often Refused."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

from velha_client.bots.process import check_can_play
from velha_client.play.follower import Follower
from velha_client.play.situation import progress
from velha_client.session import Session, ask_rematch
from velha_common.errors import Failure
from velha_game.clock import TimeControl
from velha_net.aio import first_of
from velha_protocol.replies import Advice, Rules
from velha_protocol.requests import BotLevel

T = TypeVar("T")


class Requests:
    def __init__(self, follower: Follower) -> None:
        self._follower = follower
        self._session = follower.session

    async def move(self, row: int, col: int) -> None:
        mover = self._mover
        await mover.move(row, col, after=self._follower.now.state)
        await self._catch_up_with(mover)

    async def resign(self) -> None:
        mover = self._mover
        await self._now_or_never(mover.resign)
        await self._catch_up_with(mover)

    async def rematch(self, rules: Rules | None = None, bot: BotLevel | None = None) -> None:
        """Ask for these rules, with the room's clock. With none, ask for the same again."""
        last = self._follower.now.state.rules
        check_can_play(bot, rules or last)
        if rules and TimeControl.of(last).applied_to(rules) == last:
            rules = None
        await self._in_each_seat(lambda session: ask_rematch(session, rules, bot))

    async def draw(self) -> None:
        await self._in_each_seat(Session.draw)

    async def hint(self) -> Advice | None:
        """Return None if the game has moved on by the time that the hint comes."""
        asked_at = self._follower.now.progress
        advice = await self._now_or_never(self._session.advice)
        return advice if progress(self._session.state) == asked_at else None

    async def undo(self) -> None:
        await self._now_or_never(partial(self._session.undo, after=self._follower.now.state))

    async def claim(self) -> None:
        await self._now_or_never(self._session.claim)

    async def chat(self, text: str) -> None:
        await self._now_or_never(partial(self._session.chat, text))

    async def take_break(self, is_resting: bool) -> None:
        await self._now_or_never(self._session.rest if is_resting else self._session.ready)

    async def _in_each_seat(self, request: Callable[[Session], Coroutine[Any, Any, None]]) -> None:
        """Two people at one keyboard agree on a thing by asking once."""
        shown = self._follower.now.state
        for session in self._follower.sessions:
            state = await session.wait_for(lambda state: state.seq >= self._session.state.seq)
            if session is self._session or (state.game, state.status) == (shown.game, shown.status):
                await self._now_or_never(partial(request, session))
                await self._catch_up_with(session)

    async def _now_or_never(self, request: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Only a move may wait for the connection. Anything else could act unexpectedly."""

        async def fail_in_outage() -> T:
            await self._follower.outage_began.wait()
            raise unanswered()

        if self._follower.now.outage:
            raise not_sent()
        return await first_of(request(), fail_in_outage())

    @property
    def _mover(self) -> Session:
        state = self._follower.now.state
        seated = ((s, s.seat) for s in self._follower.sessions if s.seat is not None)
        return next((s for s, n in seated if state.players[n].mark == state.turn), self._session)

    async def _catch_up_with(self, session: Session) -> None:
        seq = session.state.seq
        await self._session.wait_for(lambda state: state.seq >= seq)


def not_sent() -> Failure:
    return Failure("There is no connection, so that was not sent. Try again when it is back.")


def unanswered() -> Failure:
    return Failure(
        "The server did not answer. If that reached it, it counts; it will not be sent again."
    )
