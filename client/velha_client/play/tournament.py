"""One terminal's time in a tournament, as its organiser, a player or a watcher."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from velha_client.channel import SeatLost
from velha_client.play import invitation
from velha_client.play.controller import Controller
from velha_client.play.departure import Departure
from velha_client.play.follower import Follower
from velha_client.play.invitation import Invitation
from velha_client.play.notices import Notices
from velha_client.play.plans import Plan
from velha_client.play.requests import not_sent
from velha_client.play.resources import Arrival, Resources
from velha_client.play.seat_keeper import SeatKeeper
from velha_client.storage import seats
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_common.text import excerpt, folded
from velha_net.aio import first_of, in_background
from velha_protocol.invites import Invite
from velha_protocol.replies import Contestant, TournamentState
from velha_protocol.requests import End, Order, Remove, Start

UNFINISHED = ("starting", "playing")
RESULT_SECONDS = 2.0  # A finished game stays in view for so long.
PARTING_SECONDS = 1.0  # Before an organiser's server stops, for the players to get the last table.


class TournamentController:
    next_plan: Plan | None = None

    def __init__(self, resources: Resources, arrival: Arrival) -> None:
        self.session = arrival.sessions[0]
        self.notices = resources.notices
        self.is_organiser = self.session.role == "organiser"
        self.is_hosting = resources.hosted is not None
        self.is_wound_up = asyncio.Event()  # It is over, and any results have been saved.
        self._resources = resources
        self._results = arrival.results
        self.invitation = self._current_invitation()

    @property
    def now(self) -> TournamentState:
        return self.session.tournament

    @property
    def own_link(self) -> str | None:
        """An organiser's, for the projector; or a player's, for another device."""
        return self.session.token and f"{self.invitation.invite}#{self.session.token}"

    @property
    def seat_link(self) -> Invitation | None:
        token = self.session.token if self.now.you else None
        return invitation.to_own_seat(self.invitation.invite, token) if token else None

    def player_named(self, name: str) -> Contestant:
        """The start of a name will do, if only one player's starts so."""
        wanted, players = folded(name), self.now.players
        found = [each for each in players if folded(each.name) == wanted] or [
            each for each in players if wanted and folded(each.name).startswith(wanted)
        ]
        if len(found) > 1:
            raise Failure("More than one name starts with {name}.", name=excerpt(name))
        if not found:
            raise Failure("Nobody here is called {name}.", name=excerpt(name))
        return found[0]

    async def start(self) -> None:
        await self._order(Start())

    async def end(self, *, at_once: bool) -> None:
        await self._order(End(at_once))

    async def remove(self, player: Contestant) -> None:
        await self._order(Remove(player.number))

    async def take_break(self, is_resting: bool) -> None:
        self._check_connected()
        await (self.session.rest() if is_resting else self.session.ready())

    async def play_games(self, show: Callable[[Controller], Coroutine[Any, Any, None]]) -> None:
        """Have `show` run each of this player's games. It returns only if they choose to stop."""
        async for state in self.session.games():
            self.session.restart_events()
            follower, notices = Follower([self.session]), Notices()
            departure = Departure(
                follower, SeatKeeper(notices), place="guest", is_by_invite=False, keeps_room=False
            )
            is_muted = self._resources.profile.is_muted
            game = Controller(follower, departure, None, notices, None, is_muted=is_muted)
            try:
                if await first_of(_has_stopped(show(game)), self._until_seen(state.room)):
                    return
            finally:
                await game.finish()
        await asyncio.Event().wait()

    async def keep_up(self) -> None:
        with suppress(Failure):  # The session has ended, and the view says why.
            await first_of(self._wind_up(), self._follow_ways_in())

    def depart(self) -> str | None:
        """Keep or drop the saved place, and return how to come back."""
        keeper, code = self._resources.keeper, self.now.tournament
        if self.now.status == "over" and not self.is_organiser:
            keeper.forget()
        if not keeper.is_saved:
            return None
        if self.now.status == "over":
            return tr("`velha resume {code}` shows the results again.", code=code)
        if self.is_hosting:
            return tr("The tournament is paused. `velha resume` brings it back.")
        if self._results:
            return tr("It goes on without you. `velha resume` writes the results, once it is over.")
        return tr("Your place is kept. `velha resume` returns to the tournament.")

    async def _order(self, order: Order) -> None:
        self._check_connected()
        await self.session.order(order)

    def _check_connected(self) -> None:
        if self.session.outage:
            raise not_sent()

    async def _until_seen(self, room: str) -> bool:
        def has_ended(now: TournamentState) -> bool:
            return not any(game.room == room and game.status in UNFINISHED for game in now.games)

        while True:
            await self.session.wait_for_tournament(has_ended)
            await asyncio.sleep(RESULT_SECONDS)
            if has_ended(self.now):  # After a reconnect, the table comes after the game's state.
                return False

    async def _wind_up(self) -> None:
        await self.session.wait_for_tournament(lambda now: now.status == "over")
        if self.is_organiser:
            self._resources.keeper.note_status(seats.KEPT)
        if self._results:
            with self.notices.warning_on_failure():
                await self._save_results(self._results)
        self.is_wound_up.set()
        await asyncio.Event().wait()

    async def _save_results(self, file: Path) -> None:
        text = await self.session.results("csv" if file.suffix.lower() == ".csv" else "json")
        try:
            await asyncio.to_thread(file.write_bytes, text.encode())
        except OSError as error:
            raise Failure(
                "The results could not be written to {file} ({cause}). The projector's page has "
                "them, and `velha resume {code}` tries again.",
                file=file,
                cause=error.strerror,
                code=self.now.tournament,
            ) from error
        self.notices.tell(tr("The results are in {file}.", file=file))

    async def _follow_ways_in(self) -> None:
        while hosted := self._resources.hosted:
            await hosted.ways_changed.wait()
            hosted.ways_changed.clear()
            before, self.invitation = self.invitation, self._current_invitation()
            if hosted.link and self.invitation.line != before.line:
                link = self.invitation.line
                self.notices.warn(tr("The link has changed, and only {link} works now.", link=link))
        await asyncio.Event().wait()

    def _current_invitation(self) -> Invitation:
        hosted = self._resources.hosted
        return invitation.to_tournament(
            Invite.parse(self.session.invite), hosted.ways_in if hosted else None
        )


@asynccontextmanager
async def attending(
    resources: Resources, arrival: Arrival, on_farewell: Callable[[str], None]
) -> AsyncIterator[TournamentController]:
    controller = TournamentController(resources, arrival)
    _save_place(resources, arrival, controller)
    is_place_lost = False
    try:
        async with in_background(controller.keep_up()):
            yield controller
    except SeatLost:
        is_place_lost = True
        raise
    finally:
        if (farewell := controller.depart()) and not is_place_lost:
            on_farewell(farewell)
        if controller.is_hosting and controller.now.status == "over":
            await asyncio.sleep(PARTING_SECONDS)


def _save_place(resources: Resources, arrival: Arrival, controller: TournamentController) -> None:
    now, earlier = controller.now, resources.keeper.taken
    if token := controller.session.token:
        resources.keeper.save(
            replace(
                resources.seat(arrival.server, now.tournament, token),
                status="tournament",
                is_tournament=True,
                entered_as=earlier.entered_as if earlier else now.you and now.you.name,
                results=arrival.results and str(arrival.results),
            )
        )


async def _has_stopped(view: Coroutine[Any, Any, None]) -> bool:
    await view
    return True
