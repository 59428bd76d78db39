"""One terminal's time in one room: all that a view holds on to, and what each event sets off."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from typing import cast

from velha_client.channel import Event
from velha_client.play import progress
from velha_client.play.delivery import ResultDelivery
from velha_client.play.departure import EXIT_TIMEOUT, Departure
from velha_client.play.follower import Follower
from velha_client.play.invitation import Invitation, to_own_seat
from velha_client.play.inviting import Invitations
from velha_client.play.notices import Notices
from velha_client.play.plans import Local, Plan, Quick
from velha_client.play.requests import Requests
from velha_client.play.reviews import Reviews
from velha_client.play.situation import Situation
from velha_client.storage import preferences
from velha_client.text import wording
from velha_common.errors import Failure
from velha_protocol.addresses import ServerAddress
from velha_protocol.invites import Invite
from velha_protocol.replies import ULTIMATE, Chat, EventKind, Review, State
from velha_protocol.requests import Create, VariantName


class Controller:
    def __init__(
        self,
        follower: Follower,
        departure: Departure,
        invitations: Invitations | None,
        notices: Notices,
        delivery: ResultDelivery | None,
        *,
        is_muted: bool,
    ) -> None:
        """With no `invitations`, nobody may come."""
        self.follower = follower
        self.requests = Requests(follower)
        self.departure = departure
        self.invitations = invitations
        self.notices = notices
        self.delivery = delivery  # Only a host has one, to ask before they quit.
        self.is_muted = is_muted
        self.next_plan: Plan | None = None  # What to go on to, once this room is left.
        self.quick_server: ServerAddress | None = None  # Where this quick match was found.
        self._knows_ultimate = preferences.load().knows_ultimate
        self._reviews = Reviews(follower.session, notices)
        self._reviews.catch_up(self.now.state, self.now.mark)
        self._remember_level()

    @property
    def now(self) -> Situation:
        """As of the last event that `events` yielded."""
        return self.follower.now

    @property
    def invitation(self) -> Invitation | None:
        return self.invitations.current if self.invitations else None

    @property
    def invite(self) -> Invite | None:
        """The room's address for another machine, if it has one."""
        if self.departure.place == "local":
            return None
        return (
            self.invitation.invite
            if self.invitation
            else Invite.parse(self.follower.session.invite)
        )

    @property
    def seat_link(self) -> Invitation | None:
        """What takes this seat to another device of the player's."""
        invite, token = self.invite, self.follower.session.token
        if not (invite and token) or self.now.removal:
            return None
        return to_own_seat(invite, token, is_host=self.departure.place == "host")

    @property
    def is_inviting(self) -> bool:
        """Whether nothing can happen until the invitation has been sent."""
        if not (self.invitations and self.now.seats):
            return False
        return self.now.state.status == "waiting" or self.invitations.is_guest_stranded

    @property
    def is_new_to_ultimate(self) -> bool:
        is_playing = self.now.state.rules.variant == ULTIMATE and self.now.state.turn is not None
        return is_playing and not self._knows_ultimate

    async def events(self) -> AsyncIterator[Event]:
        """Yield what happens. It ends only by raising Failure."""
        before = self.now
        async for event in self.follower.events():
            if isinstance(event, State):
                self._keep_up(before, self.now)
                before = self.now
            if not (self.is_muted and isinstance(event, Chat) and event.seat not in self.now.seats):
                yield event

    async def give_up_waiting(self) -> None:
        """Leave the quick-match queue for a game against the computer."""
        if not self.now.is_queued:
            raise Failure("You are not waiting for a quick match.")
        self.next_plan = Local(Create(bot="medium"))

    def practise_next(self, plan: Local) -> None:
        """A seat that was resumed has a name, which this run's profile may lack."""
        own = self.now.own
        self.next_plan = replace(plan, name=own[0].name) if len(own) == 1 else plan

    @property
    def may_find_next_opponent(self) -> bool:
        return bool(self.quick_server and self.now.seats and self.now.state.result)

    async def find_next_opponent(self) -> None:
        if not (self.quick_server and self.may_find_next_opponent):
            raise Failure("That comes after a quick match, or a win over the computer that counts.")
        state = self.now.state
        self.next_plan = Quick(
            self.quick_server, cast(VariantName, state.rules.variant), state.room
        )

    async def play_next_level(self) -> None:
        await self.requests.rematch(bot=progress.next_level(self.now))

    async def review(self) -> Review:
        """Return the game that has just ended, move by move."""
        if self.now.state.status != "over":
            raise Failure("The review opens when the game is over.")
        return await asyncio.shield(self._reviews.fetch(self.now.state, self.now.mark))

    async def finish(self) -> None:
        await self._reviews.finish(EXIT_TIMEOUT)
        if not self.now.state.tournament:  # That seats its players, and takes them away.
            await self.departure.finish()

    def _remember_level(self) -> None:
        with suppress(Failure):  # Saving the seat warns of the folder.
            progress.remember(self.now)

    def _keep_up(self, before: Situation, now: Situation) -> None:
        state, friend = now.state, now.opponent if self.invitations else None
        if before.awaits_rematch and friend and friend.left and not now.removal:
            self.notices.tell(wording.room_given_up(friend.name))
        if (before.state.game, before.state.status) != (state.game, state.status):
            self._remember_level()
        if before.progress != now.progress:
            self.departure.save_seat()
        happened = {event.kind for event in state.events if event not in before.state.events}
        if before.state.result and EventKind.TAKEN_BACK in happened:
            self._reviews.mark_as_practice(before.state, before.mark)
        if self.delivery:
            self.delivery.follow(state)
        if state.status == "playing":
            self._reviews.note_in_play(state.game)
        elif state.status == "over" and now.seats and len(state.players) == 2:
            self._reviews.fetch(state, now.mark)
            if state.rules.variant == ULTIMATE and not self._knows_ultimate:
                self._knows_ultimate = True
                with self.notices.warning_on_failure():
                    preferences.update(knows_ultimate=True)
