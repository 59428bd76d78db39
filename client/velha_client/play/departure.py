"""What becomes of a seat when its terminal stops: it is kept for later, or given up."""

import asyncio
from contextlib import suppress
from typing import Literal

from velha_client.channel import Refused
from velha_client.play.follower import Follower
from velha_client.play.requests import Requests, unanswered
from velha_client.play.seat_keeper import SeatKeeper
from velha_client.text import wording
from velha_common.errors import Failure
from velha_protocol.replies import Player, State

EXIT_TIMEOUT = 2.0  # For each request on the way out; a dead connection must not hold up quitting.
RESIGN_TIMEOUT = 8.0  # Longer, since the player stays in the room if a busy server misses this one.

Place = Literal["local", "host", "guest"]


class Departure:
    def __init__(
        self,
        follower: Follower,
        keeper: SeatKeeper,
        *,
        place: Place,
        is_by_invite: bool,
        keeps_room: bool,
    ) -> None:
        """With `keeps_room`, a room with a friend is kept after a game, to play again in."""
        self.place = place
        self.is_leaving = False
        self._follower = follower
        self._requests = Requests(follower)
        self._keeper = keeper
        self._is_by_invite = is_by_invite
        self._keeps_room = keeps_room
        self._untold: Player | None = None  # A friend who has not heard that we are leaving.

    @property
    def is_with_friend(self) -> bool:
        """Whether the other seat is an invited person's, and neither of the two has left."""
        now = self._follower.now
        is_person = now.opponent is not None and not now.opponent.bot
        return self._is_by_invite and is_person and not (now.has_player_left or self.is_leaving)

    @property
    def is_kept(self) -> bool:
        """Whether stopping now keeps a room that `velha again` can return to."""
        is_over = self._follower.now.state.status == "over"
        return self._keeps_room and self.is_with_friend and is_over

    @property
    def is_resumable(self) -> bool:
        """Whether stopping now keeps a seat that `velha resume` can return to."""
        now = self._follower.now
        is_done = self.is_leaving or now.is_queued or now.state.status == "over"
        return bool(now.seats) and not is_done

    @property
    def farewell(self) -> str | None:
        """How to come back, or whom to tell that we will not."""
        if self._untold:
            return wording.not_told(self._untold.name)
        if not self._keeper.is_saved:
            return None
        if self.is_kept and (opponent := self._follower.now.opponent):
            return wording.until_next_time(opponent.name)
        return wording.farewell(self.place == "host") if self.is_resumable else None

    def save_seat(self) -> None:
        now = self._follower.now
        if now.seats and not self.is_leaving:
            self._keeper.update(now.state, min(now.seats), self.is_with_friend)

    async def leave(self) -> None:
        """Decide to give up the seat for good. Ending the game first shows and saves it."""
        now = self._follower.now
        # A friend would wait in a room that was left unheard. But a host may stay away for good.
        if now.outage and (self.is_resumable or (self.is_kept and not now.is_closed_by_host)):
            raise Failure(
                "There is no connection, so that was not sent. If it does not come back, quit, "
                "and give the seat up with `velha resume --forget {room}`.",
                room=now.state.room,
            )
        if now.can("resign"):
            try:
                with suppress(Refused):  # The game has just ended by itself.
                    async with asyncio.timeout(RESIGN_TIMEOUT):
                        await self._end_game()
            except TimeoutError:
                raise unanswered() from None
        self._decide_to_leave()

    async def call_off_and_leave(self) -> None:
        """If the opponent has just come back, this is refused, where `leave` would resign."""
        await self._requests.claim()
        self._decide_to_leave()

    async def finish(self) -> None:
        """Give up a seat that has nothing to come back to."""
        now = self._follower.now
        if self.is_resumable and self.place != "guest":
            self._keeper.note_stop()
        if not now.seats or self.is_resumable:
            return
        # A host's server stops when they do.
        is_unheard = now.outage and (now.has_player_left or now.is_closed_by_host)
        if len(now.seats) == 1 and not is_unheard:
            with suppress(Failure, TimeoutError):
                async with asyncio.timeout(EXIT_TIMEOUT):
                    await (self._quit() if self.is_kept else self._give_up_seat())
        if self.is_kept:
            self._keeper.keep_for_next_time()
        elif not self.is_resumable:
            self._keeper.forget()

    def _decide_to_leave(self) -> None:
        self._untold = self._follower.now.opponent if self.is_with_friend else None
        self.is_leaving = True

    async def _end_game(self) -> None:
        """As the server does for a player who leaves: call the game off if it can, or resign."""
        if self._follower.now.state.paused:
            with suppress(Refused):
                await self._requests.claim()
                return
        await self._requests.resign()

    async def _quit(self) -> None:
        now = self._follower.now
        # By correspondence, a request for a rematch is meant to wait for its answer.
        if not (now.awaits_rematch and now.state.rules.is_correspondence):
            with suppress(Refused):  # A rematch has just begun.
                await self._follower.session.quit()
        if self.place == "host":
            await self._let_guest_save()
        # A bot leaves when it hears of that, and a rematch changes what is kept.
        self._follower.skip_to_latest()
        self.save_seat()

    async def _give_up_seat(self) -> None:
        now = self._follower.now
        if self.place != "guest" and now.state.status == "over":
            await self._let_guest_save()
        await self._follower.session.leave()
        # A host's server stops with them, so only a guest who is here can hear of it.
        if self.place != "host" or (now.opponent and now.opponent.online):
            self._untold = None

    async def _let_guest_save(self) -> None:
        """The server stops with us, and the guest may still be fetching the game."""

        def is_alone(state: State) -> bool:
            return sum(player.online and not player.bot for player in state.players) < 2

        with suppress(TimeoutError):
            async with asyncio.timeout(EXIT_TIMEOUT / 4):
                await self._follower.session.wait_for(is_alone)
