"""Keeps a host's invitation current, and gives their guest a way back if the link changes.

A browser keeps its seat's token under the address that it came by, so a new address loses it. The
way back is the new link with a second token for that seat.
"""

import asyncio
import hmac
from contextlib import suppress

from velha_client.play import invitation
from velha_client.play.hosting import HostedServer
from velha_client.play.invitation import Invitation
from velha_client.play.notices import Notices
from velha_client.play.seat_keeper import SeatKeeper
from velha_client.session import Session
from velha_client.text import wording
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_net.aio import first_of
from velha_protocol.addresses import Address
from velha_protocol.invites import RETURN_TOKEN_LENGTH, Invite
from velha_protocol.replies import Player, State


class Invitations:
    """What a player may send. On someone else's server, it never changes."""

    def __init__(self, first: Invitation) -> None:
        self.current = first
        self.is_guest_stranded = False  # Their link leads nowhere, and `current` is the way back.
        self.has_changed = asyncio.Event()

    async def next_change(self) -> None:
        await self.has_changed.wait()
        self.has_changed.clear()


class HostInvitations(Invitations):
    def __init__(
        self,
        hosted: HostedServer,
        own: Session,
        keeper: SeatKeeper,
        notices: Notices,
        earlier_link: str | None,
    ) -> None:
        super().__init__(hosted.invitation(own.state.room))
        self._hosted = hosted
        self._own = own
        self._guest_seat = 1 - (own.seat or 0)
        self._keeper = keeper
        self._notices = notices
        self._guests_link = self._announced_link = earlier_link
        self._guest = self._guest_in(own.state)

    async def follow(self) -> None:
        async def until_guest_changes() -> None:
            presence = _presence(self._guest)
            await self._own.wait_for(lambda state: _presence(self._guest_in(state)) != presence)

        with suppress(Failure):  # The session has ended, and the view says why.
            while True:
                await first_of(until_guest_changes(), self._hosted.ways_changed.wait())
                self._hosted.ways_changed.clear()
                await self.refresh()

    async def refresh(self) -> None:
        link, code = self._hosted.link, self._own.state.room
        before, guest = self._guest, self._guest_in(self._own.state)
        self._guest = guest
        # Not whenever they are online: they still seem so, just after the link has changed.
        has_arrived = guest and guest.online and not (before and before.online)
        if has_arrived and (way_in := self._hosted.server.public.address_in_use):
            self._guests_link = str(way_in)
        elif link and (guest is None or self._guests_link is None):
            self._guests_link = str(link)
        self._keeper.note_link(self._guests_link)
        if link and guest and not guest.online:
            self.current = await self._way_back(link, guest)
            self.is_guest_stranded = self._guests_link != str(link)
        else:
            self.current, self.is_guest_stranded = self._hosted.invitation(code), False
        if link and self._announced_link not in (None, str(link)):
            news = tr("The link has changed, and only {link} works now.", link=Invite(link, code))
            self._notices.warn(news)
        self._announced_link = str(link) if link else self._announced_link
        self.has_changed.set()

    async def _way_back(self, link: Address, guest: Player) -> Invitation:
        # Derived, so that it is the same after `velha resume`, with nothing more to save.
        secret, code = (self._own.token or "").encode(), self._own.state.room
        token = hmac.digest(secret, str(link).encode(), "sha256").hex()[:RETURN_TOKEN_LENGTH]
        await self._hosted.server.give_return_token(code, self._guest_seat, token)
        return invitation.way_back(Invite(link, code), token, wording.local_name(guest.name))

    def _guest_in(self, state: State) -> Player | None:
        is_seated = len(state.players) == 2 and not state.players[self._guest_seat].left
        return state.players[self._guest_seat] if is_seated else None


def _presence(guest: Player | None) -> bool | None:
    return guest.online if guest else None
