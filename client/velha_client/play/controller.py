"""One terminal's time in one room. Both views, plain and full-screen, show and drive this."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any, Literal, TypeVar

from msgspec.structs import replace

from velha_client.bots.process import check_can_play
from velha_client.channel import Event, Reconnected, Reconnecting, Refused
from velha_client.play.delivery import ResultDelivery
from velha_client.play.invitation import Invitation
from velha_client.play.inviting import Invitations
from velha_client.play.notices import Notices
from velha_client.play.plans import Local, Plan
from velha_client.play.reviews import Reviews
from velha_client.play.seat_keeper import SeatKeeper
from velha_client.session import Session, ask_rematch
from velha_client.storage import preferences
from velha_client.text import wording
from velha_common.errors import Failure
from velha_net.aio import first_of
from velha_protocol.replies import (
    ULTIMATE,
    Cell,
    Chat,
    Player,
    RemovalCause,
    Removed,
    Review,
    Rules,
    State,
)
from velha_protocol.requests import BotLevel, Create

T = TypeVar("T")

EXIT_TIMEOUT = 2.0  # For each request on the way out; a dead connection must not hold up quitting.


class Controller:
    def __init__(
        self,
        sessions: list[Session],
        invitations: Invitations | None,
        notices: Notices,
        keeper: SeatKeeper,
        delivery: ResultDelivery | None,
        *,
        place: Literal["local", "host", "guest"],
        is_muted: bool,
        keeps_room: bool,
    ) -> None:
        """Two people at one keyboard have two sessions. With no `invitations`, nobody may come.

        With `keeps_room`, a room with a friend is kept after a game, to play again in.
        """
        self.notices = notices
        self.delivery = delivery  # Only a host has one, to ask before they quit.
        self.place = place
        self.is_muted = is_muted
        self.seats = _seats(sessions)
        self.state = sessions[0].state
        self.outage: Reconnecting | None = None
        self.is_leaving = False
        self.next_plan: Plan | None = None  # What to go on to, once this room is left.
        self._sessions = sessions
        self._invitations = invitations
        self._keeps_room = keeps_room
        self._keeper = keeper
        self._knows_ultimate = preferences.load().knows_ultimate
        self._outage_began = asyncio.Event()
        self._first_seq = self.state.seq
        self._reviews = Reviews(sessions[0], notices)
        self._reviews.catch_up(self.state, self.mark)
        self._untold: Player | None = None  # A friend who has not heard that we are leaving.

    @property
    def invitation(self) -> Invitation | None:
        return self._invitations.current if self._invitations else None

    @property
    def is_inviting(self) -> bool:
        """Whether nothing can happen until the invitation has been sent."""
        if not (self._invitations and self.seats):
            return False
        return self.state.status == "waiting" or self._invitations.is_guest_stranded

    @property
    def opponent(self) -> Player | None:
        """Whoever has the other seat, if this terminal has exactly one."""
        others = [player for n, player in enumerate(self.state.players) if n not in self.seats]
        return others[0] if len(others) == len(self.seats) == 1 else None

    @property
    def is_with_friend(self) -> bool:
        """Whether the other seat is an invited person's, and neither of the two has left."""
        is_invited = self._invitations is not None and not self.state.rated
        is_person = self.opponent is not None and not self.opponent.bot
        return is_invited and is_person and not (self.has_player_left or self.is_leaving)

    @property
    def is_kept(self) -> bool:
        """Whether stopping now keeps a room that `velha again` can return to."""
        return self._keeps_room and self.is_with_friend and self.state.status == "over"

    @property
    def may_rematch(self) -> bool:
        is_closed = self.outage is not None and self.outage.is_closed_by_host
        is_done = is_closed or self.has_player_left
        return bool(self.seats) and self.state.status == "over" and not is_done

    @property
    def awaits_rematch(self) -> bool:
        return self.may_rematch and any(self.state.players[seat].rematch for seat in self.seats)

    @property
    def offer(self) -> Rules | None:
        """The game that the opponent asks to play next."""
        if not (self.opponent and self.opponent.rematch):
            return None
        return self.opponent.proposal or self.state.rules

    @property
    def is_against_computer(self) -> bool:
        return self.opponent is not None and self.opponent.bot is not None

    @property
    def is_new_to_ultimate(self) -> bool:
        is_playing = self.state.rules.variant == ULTIMATE and self.state.status == "playing"
        return is_playing and not self._knows_ultimate

    @property
    def is_queued(self) -> bool:
        return self.state.status == "waiting" and self.invitation is None and bool(self.seats)

    @property
    def mark(self) -> str | None:
        """This terminal's mark, if it has exactly one seat."""
        return self._mark_in(self.state)

    @property
    def farewell(self) -> str | None:
        """How to come back, or whom to tell that we will not, for when this terminal stops."""
        if self._untold:
            return wording.not_told(self._untold.name)
        if not self._keeper.is_saved:
            return None
        if self.is_kept and self.opponent:
            return wording.until_next_time(self.opponent.name)
        return wording.farewell(self.place == "host") if self.is_resumable else None

    @property
    def is_resumable(self) -> bool:
        """Whether stopping now keeps a seat that `velha resume` can return to."""
        is_done = self.is_leaving or self.is_queued or self.state.status == "over"
        return bool(self.seats) and not is_done

    @property
    def is_my_turn(self) -> bool:
        return any(self.state.players[seat].mark == self.state.turn for seat in self.seats)

    @property
    def has_player_left(self) -> bool:
        """Whether a player has gone for good, so that nothing more can happen."""
        return any(player.left for player in self.state.players)

    @property
    def removal(self) -> Removed | None:
        """Why the seat was taken away, once `state` shows that it was."""
        is_seatless = any(self.state.players[seat].left for seat in self.seats)
        return self._sessions[0].removal if is_seatless else None

    @property
    def is_banned(self) -> bool:
        """If so, `events` is about to raise SeatLost, which says until when."""
        return self.removal is not None and self.removal.cause == RemovalCause.BANNED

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
                elif event.seq < self._first_seq:
                    continue  # From before the controller was set up.
                was_waiting = self.awaits_rematch and self.is_with_friend
                before, self.state, self._first_seq = self.state, event, 0
                if was_waiting and self.opponent and self.opponent.left and not self.removal:
                    self.notices.tell(wording.room_given_up(self.opponent.name))
                if progress(before) != progress(event) and not self.is_leaving:
                    self.save_seat()
                if before.result and event.practice and event.game == before.game + 1:
                    self._reviews.mark_as_practice(before, self._mark_in(before))
                if self.delivery:
                    self.delivery.follow(event)
                if event.status == "over" and self.seats and len(event.players) == 2:
                    self._reviews.fetch(event, self.mark)
                    self._note_experience(event)
                elif event.status == "playing":
                    self._reviews.note_in_play(event.game)
            elif isinstance(event, Reconnecting):
                self.outage = event
                self._outage_began.set()
            elif not isinstance(event, Chat):
                self.outage = None
                self._outage_began.clear()
            if not (self.is_muted and isinstance(event, Chat) and event.seat not in self.seats):
                yield event

    async def invitation_changed(self) -> None:
        has_changed = self._invitations.has_changed if self._invitations else asyncio.Event()
        await has_changed.wait()
        has_changed.clear()

    def connection_news(self, event: Reconnecting | Reconnected) -> str:
        is_on_the_clock = bool(self.seats) and self.state.remaining_ms is not None
        return wording.connection_news(event, is_on_the_clock, self.state.status == "over")

    def mention_name_unless(self, asked: str | None) -> None:
        if asked and self.seats and (name := self.state.players[min(self.seats)].name) != asked:
            self.notices.tell(wording.other_name(name))

    def save_seat(self) -> None:
        if self.seats:
            self._keeper.update(self.state, min(self.seats), self.is_with_friend)

    # Each of these raises Failure, most often Refused; `explain` puts it in words.

    async def move(self, row: int, col: int) -> None:
        mover = self._mover
        await mover.move(row, col, after=self.state)
        await self._catch_up_with(mover)

    async def resign(self) -> None:
        mover = self._mover
        await self._now_or_never(mover.resign)
        await self._catch_up_with(mover)

    async def rematch(self, rules: Rules | None = None, bot: BotLevel | None = None) -> None:
        """Ask for these rules, with the room's clock. With none, ask for the same again."""
        check_can_play(bot, rules or self.state.rules)
        if rules and replace(rules, clock=self.state.rules.clock) == self.state.rules:
            rules = None
        await self._in_each_seat(lambda session: ask_rematch(session, rules, bot))

    async def draw(self) -> None:
        await self._in_each_seat(Session.draw)

    async def hint(self) -> Cell | None:
        """Return None if the game has moved on by the time that the hint comes."""
        session, asked_at = self._sessions[0], progress(self.state)
        cell = await self._now_or_never(session.hint)
        return cell if progress(session.state) == asked_at else None

    async def undo(self) -> None:
        await self._now_or_never(partial(self._sessions[0].undo, after=self.state))

    async def claim(self) -> None:
        await self._now_or_never(self._sessions[0].claim)

    async def chat(self, text: str) -> None:
        await self._now_or_never(lambda: self._sessions[0].chat(text))

    async def leave(self) -> None:
        """Decide to give up the seat for good. Ending the game first shows and saves it."""
        # A friend would wait in a room that was left unheard. But a host may stay away for good.
        may_be_heard_later = self.is_kept and self.outage and not self.outage.is_closed_by_host
        if (self.is_resumable and self.outage) or may_be_heard_later:
            raise Failure(
                "There is no connection, so that was not sent. If it does not come back, quit, "
                "and give the seat up with `velha resume --forget {room}`.",
                room=self.state.room,
            )
        if self.seats and self.state.status == "playing":
            try:
                with suppress(Refused):  # The game has just ended by itself.
                    async with asyncio.timeout(EXIT_TIMEOUT):
                        await self._end_game()
            except TimeoutError:
                raise _unanswered() from None
        self._decide_to_leave()

    async def call_off_and_leave(self) -> None:
        """If the opponent has just come back, this is refused, where `leave` would resign."""
        await self.claim()
        self._decide_to_leave()

    def _decide_to_leave(self) -> None:
        self._untold = self.opponent if self.is_with_friend else None
        self.is_leaving = True

    async def _end_game(self) -> None:
        """As the server does for a player who leaves: call the game off if it can, or resign."""
        if self.state.paused:
            with suppress(Refused):
                await self.claim()
                return
        await self.resign()

    def give_up_waiting(self) -> None:
        """Leave the quick-match queue for a game against the computer."""
        if not self.is_queued:
            raise Failure("You are not waiting for a quick match.")
        self.next_plan = Local(Create(bot="medium"))

    async def _in_each_seat(self, request: Callable[[Session], Coroutine[Any, Any, None]]) -> None:
        """Two people at one keyboard agree on a thing by asking once."""
        stage = (self.state.game, self.state.status)
        for session in self._sessions:
            state = await session.wait_for(lambda state: state.seq >= self._sessions[0].state.seq)
            if session is self._sessions[0] or (state.game, state.status) == stage:
                await self._now_or_never(partial(request, session))
                await self._catch_up_with(session)

    async def _now_or_never(self, request: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Only a move may wait for the connection. Anything else could act unexpectedly."""

        async def fail_in_outage() -> T:
            await self._outage_began.wait()
            raise _unanswered()

        if self.outage:
            raise Failure(
                "There is no connection, so that was not sent. Try again when it is back."
            )
        return await first_of(request(), fail_in_outage())

    async def review(self) -> Review:
        """Return the game that has just ended, move by move."""
        if self.state.status != "over":
            raise Failure("The review opens when the game is over.")
        return await asyncio.shield(self._reviews.fetch(self.state, self.mark))

    async def finish(self) -> None:
        """Save what was played, and give up a seat that has nothing to come back to."""
        await self._reviews.finish(EXIT_TIMEOUT)
        if not self.seats or self.is_resumable:
            return
        # A host's server stops when they do.
        is_unheard = self.outage and (self.has_player_left or self.outage.is_closed_by_host)
        if len(self._sessions) == 1 and not is_unheard:
            with suppress(Failure, TimeoutError):
                async with asyncio.timeout(EXIT_TIMEOUT):
                    await (self._quit() if self.is_kept else self._give_up_seat())
        if self.is_kept:
            self._keeper.keep_for_next_time()
        elif not self.is_resumable:
            self._keeper.forget()

    async def _quit(self) -> None:
        with suppress(Refused):  # A rematch has just begun.
            await self._sessions[0].quit()
        if self.place == "host":
            await self._let_guest_save()
        # A bot leaves when it hears of that, and a rematch changes what is kept.
        self.state = self._sessions[0].state
        self.save_seat()

    async def _give_up_seat(self) -> None:
        if self.place != "guest" and self.state.status == "over":
            await self._let_guest_save()
        await self._sessions[0].leave()
        # A host's server stops with them, so only a guest who is here can hear of it.
        if self.place != "host" or (self.opponent and self.opponent.online):
            self._untold = None

    async def _let_guest_save(self) -> None:
        """The server stops with us, and the guest may still be fetching the game."""

        def is_alone(state: State) -> bool:
            return sum(player.online and not player.bot for player in state.players) < 2

        with suppress(TimeoutError):
            async with asyncio.timeout(EXIT_TIMEOUT / 4):
                await self._sessions[0].wait_for(is_alone)

    @property
    def _mover(self) -> Session:
        turn, players = self.state.turn, self.state.players
        movers = (s for s in self._sessions if s.seat is not None and players[s.seat].mark == turn)
        return next(movers, self._sessions[0])

    async def _catch_up_with(self, session: Session) -> None:
        seq = session.state.seq
        await self._sessions[0].wait_for(lambda state: state.seq >= seq)

    def _note_experience(self, state: State) -> None:
        if state.rules.variant == ULTIMATE and not self._knows_ultimate:
            self._knows_ultimate = True
            with self.notices.warning_on_failure():
                preferences.update(knows_ultimate=True)

    def _mark_in(self, state: State) -> str | None:
        return state.players[min(self.seats)].mark if len(self.seats) == 1 else None


def _unanswered() -> Failure:
    return Failure(
        "The server did not answer. If that reached it, it counts; it will not be sent again."
    )


def _seats(sessions: list[Session]) -> frozenset[int]:
    return frozenset(session.seat for session in sessions if session.seat is not None)


def progress(state: State) -> tuple[int, int, str]:
    """What changes when a game moves on, and not when someone only comes or goes."""
    return state.game, state.ply, state.status
