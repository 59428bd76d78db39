"""Plays a bot in a room: its moves, claims and rematches."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from velha_client.bots.process import BotFailure, BotProcess, check_can_play
from velha_client.channel import Refused
from velha_client.game import clock_in, position_in
from velha_client.session import Session, ask_rematch
from velha_client.text.failures import explain
from velha_common.errors import Failure
from velha_net.aio import first_of
from velha_protocol.replies import Player, State

RETRY_SECONDS = 1.0  # After a claim that was refused.
RETURN_SECONDS = 60.0  # For an opponent who goes offline between games.
_ABSENCES = ("abandoned", "called_off")


class OnlineBot:
    def __init__(
        self, session: Session, bot: BotProcess, on_failure: Callable[[BotFailure], None]
    ) -> None:
        self._session = session
        self._bot = bot
        self._on_failure = on_failure
        self._declined: tuple[int, object] | None = None  # A game's number, and the offer after it.

    async def play(self, rematch_seconds: float | None = None) -> None:
        """Return when the opponent has gone, or has not asked for a rematch in that time."""
        await self._session.wait_for(lambda state: state.status != "waiting")
        try:
            await first_of(self._move(), self._claim(), self._take_rematches(rematch_seconds))
        finally:
            self._bot.stop()  # It may be thinking still, and its answer would come out of turn.

    async def play_tournament(self) -> None:
        """Play until cancelled."""
        await first_of(self._move(), self._claim(), self._stay_ready())

    async def _stay_ready(self) -> None:
        """A bot that was late for a first move has not walked away."""
        while True:
            await self._session.wait_for_tournament(lambda now: bool(now.you and now.you.resting))
            await self._session.ready()

    async def _move(self) -> None:
        while True:
            state = await self._session.wait_for(lambda state: state.turn == self._session.mark)
            await self._answer(state)

    async def _answer(self, state: State) -> None:
        def has_moved_on(now: State) -> bool:
            is_same_game = (now.room, now.game) == (state.room, state.game)
            return not is_same_game or (now.ply, now.status) != (state.ply, state.status)

        async def moved_on() -> None:
            await self._session.wait_for(has_moved_on)

        with suppress(Refused):  # The game ended just before the request arrived.
            try:
                await self._bot.start()
                if has_moved_on(self._session.state):
                    return
                move = await self._bot.choose(position_in(state), moved_on, clock=clock_in(state))
            except BotFailure as failure:
                self._on_failure(failure)
                self._bot.stop()  # The next game reads the file again, as it may have been fixed.
                if not has_moved_on(self._session.state):
                    await self._session.resign()
            else:
                await self._session.move(*move, after=state)
        await moved_on()

    async def _claim(self) -> None:
        while True:
            await self._session.wait_for(
                lambda s: "claim" in s.players[self._session.seat or 0].can
            )
            try:
                await self._session.claim()
            except Refused:
                await asyncio.sleep(RETRY_SECONDS)

    async def _take_rematches(self, seconds: float | None) -> None:
        while True:
            state = await self._session.wait_for(lambda state: state.status == "over")
            opponent = self._opponent(state)
            is_claimed = state.result is not None and state.result.reason in _ABSENCES
            if opponent.left or opponent.quit or (is_claimed and not opponent.online):
                return
            if opponent.rematch:
                await self._answer_offer(state)
            try:
                async with asyncio.timeout(seconds if opponent.online else RETURN_SECONDS):
                    await self._until_after(state)
            except TimeoutError:
                return

    async def _answer_offer(self, state: State) -> None:
        proposal = self._opponent(state).proposal
        try:
            check_can_play(self._bot.source, proposal or state.rules)
        except BotFailure as failure:
            if self._declined != (state.game, proposal):
                self._declined = (state.game, proposal)
                with suppress(Failure):  # A line is lost if the link drops.
                    await self._session.chat(explain(failure))
        else:
            with suppress(Refused):
                await ask_rematch(self._session, proposal)

    async def _until_after(self, state: State) -> None:
        await self._session.wait_for(lambda now: now is not state)

    def _opponent(self, state: State) -> Player:
        return state.players[1 - (self._session.seat or 0)]
