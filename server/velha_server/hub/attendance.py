"""One client's requests about a tournament. Its role is kept here, never read from a request."""

import secrets
from functools import partial
from typing import Protocol

from msgspec.structs import replace

from velha_net.serving.ratelimit import Bucket
from velha_net.serving.role import Role
from velha_protocol.invites import Invite, new_code
from velha_protocol.proofs import digest
from velha_protocol.replies import CLASSIC, Answer, Code, Entered, Reason, Refusal
from velha_protocol.requests import (
    Enter,
    Follow,
    Order,
    Organise,
    Ready,
    Request,
    Rest,
    Results,
    TournamentRequest,
)
from velha_server.hub import audience
from velha_server.hub.admission import MAX_ATTEMPTS, Lobby, guest_for, lack_of_room
from velha_server.hub.audience import Attendee
from velha_server.hub.live_tournament import LiveTournament
from velha_server.rooms.refusals import NO_NEW_ROOMS, UNKNOWN_VARIANT, not_allowed
from velha_server.rooms.seating import NO_SUCH_ROOM, Guest
from velha_server.store import tournaments
from velha_server.store.base import UNAVAILABLE
from velha_server.tournaments import entering, orders, report
from velha_server.tournaments.tournament import OVER, Tournament, opened
from velha_server.tournaments.view import Table

_NOT_ENTERED = Refusal(Code.NOT_SEATED, "Enter a tournament first.")
_ORGANISER_ONLY = not_allowed(Reason.ORGANISER_ONLY, "Only a tournament's organiser may do that.")
_NOT_OVER = not_allowed(Reason.TOURNAMENT_NOT_OVER, "The results come when the tournament is over.")


class Client(audience.Client, Protocol):
    def answer(self, request_id: int | str | None, answer: Answer) -> None: ...
    def confirm(self, request: Request) -> None: ...


class Attendance:
    def __init__(self, lobby: Lobby, client: Client) -> None:
        self._lobby = lobby
        self._node = lobby.node
        self._client = client
        self._connection = client.connection
        rate = lobby.limiter.quotas.entries
        self._entries = Bucket(rate) if rate else None
        self._inside: tuple[LiveTournament, Attendee] | None = None

    @property
    def is_inside(self) -> bool:
        return self._inside is not None

    def leave(self) -> None:
        """A player keeps their place, and is offline."""
        if self._inside:
            live, attendee = self._inside
            live.attendees.discard(attendee)
        self._inside = None

    async def handle(self, request: TournamentRequest) -> Answer | None:
        """None means that it has been answered."""
        is_players = isinstance(request, Enter | Rest | Ready)
        if is_players and self._entries and (refusal := self._entries.take()):
            return refusal
        if isinstance(request, Organise):
            return await self._organise(request)
        if not isinstance(request, Enter | Follow | Results):
            return await self._act(request)
        code = self._lobby.served_code(request.tournament)
        if code is None or not await tournaments.exists(self._node.store, code):
            return self._lobby.limiter.count_guess(self._connection, NO_SUCH_ROOM)
        if isinstance(request, Results):
            return await self._results(code, request)
        self._client.variants = frozenset([CLASSIC, *request.variants])
        if isinstance(request, Enter):
            return await self._enter(code, request)
        return await self._follow(code, request.token, request.full, request)

    async def _organise(self, request: Organise) -> Refusal | None:
        store, hosted_game = self._node.store, self._lobby.hosted_game
        token = request.token or secrets.token_urlsafe(16)
        self._client.variants = frozenset([request.variant])
        if code := await tournaments.code_of(store, digest(token)):  # The request is a repeat.
            return await self._follow(code, token, True, request)
        if hosted_game and not hosted_game.may_be_opened_by(self._connection):
            return NO_NEW_ROOMS
        player = digest(request.secret) if request.secret else None
        if refusal := (
            self._lobby.moderator.refusal(player, self._connection)
            or lack_of_room(self._connection, Role.PLAYER)
            or self._lobby.limiter.tournaments.take(self._connection.quota_key)
        ):
            return refusal
        for _ in range(MAX_ATTEMPTS):
            now = self._node.clock.now()
            new = opened(new_code(), digest(token), request.rules, request.minutes, now)
            await tournaments.create(store, replace(new, is_public=request.public))
            if code := await tournaments.code_of(store, new.organiser):
                if hosted_game:
                    hosted_game.code, hosted_game.is_tournament = code, True
                return await self._follow(code, token, True, request)
        return UNAVAILABLE

    async def _follow(
        self, code: str, token: str | None, is_full: bool, request: Request
    ) -> Refusal | None:
        hashed = digest(token or "")

        def check(tournament: Tournament) -> Tournament | Refusal:
            role = None if tournament.organiser == hashed else Role.WATCHER
            return self._objection(tournament, None, role) or tournament

        live = self._lobby.tournaments.get(code)
        async with live.turn():
            if isinstance(table := await live.change(check), Refusal):
                return table
            is_organiser = table.tournament.organiser == hashed
            number = table.tournament.number_of(hashed)
            name = None if number is None else table.tournament.name_of(number)
            self._arrive(live, attendee := Attendee(self._client, is_full, is_organiser))
            role, own_token = ("organiser", token) if is_organiser else ("watcher", None)
            self._greet(attendee, table, Entered(code, role, own_token, name), request)
        return None

    async def _enter(self, code: str, request: Enter) -> Refusal | None:
        token = request.token or secrets.token_urlsafe(16)
        guest = guest_for(request, token, self._node, self._connection)
        # With no secret there would be no id, by which to ban or erase them.
        guest = replace(guest, player=guest.player or digest(guest.token))
        if guest.name and (fixed := self._lobby.moderator.names.get(guest.player or "")):
            guest = replace(guest, name=fixed)
        live = self._lobby.tournaments.get(code)
        async with live.turn():
            if isinstance(table := await live.change(partial(self._admit, guest)), Refusal):
                return table
            number = table.tournament.number_of(guest.token) or 0
            seat = table.tournament.entrants[number].seat
            self._arrive(live, attendee := Attendee(self._client, number=number, seat=seat))
            live.drop_displaced(table.tournament)
            # Before the answer, so that a move which the client then repeats finds its seat.
            if refusal := await live.seat(attendee, table):
                self._client.withdraw()
                return refusal
            self._greet(attendee, table, Entered(code, "player", token, seat.name), request)
        return None

    def _admit(self, guest: Guest, tournament: Tournament) -> Tournament | Refusal:
        if (number := entering.own_number(tournament, guest)) is None:
            refusal = self._objection(tournament, guest.player, Role.PLAYER)
        else:
            refusal = self._objection(tournament, tournament.entrants[number].seat.player, None)
        return refusal or entering.enter(tournament, guest, self._node.clock.now())

    def _objection(
        self, tournament: Tournament, player: str | None, new_role: Role | None
    ) -> Refusal | None:
        """Someone who comes back has no `new_role`, and no limit keeps them out."""
        if new_role and (
            refusal := self._lobby.limiter.check_guesses(self._connection)
            or lack_of_room(self._connection, new_role)
        ):
            return refusal
        if tournament.rules.variant not in self._client.variants:
            return UNKNOWN_VARIANT
        return self._lobby.moderator.refusal(player, self._connection)

    def _arrive(self, live: LiveTournament, attendee: Attendee) -> None:
        self._client.withdraw()  # It leaves whatever it was following.
        self._inside = live, attendee
        live.attendees.add(attendee)
        has_place = attendee.is_organiser or attendee.seat
        self._connection.become(Role.PLAYER if has_place else Role.WATCHER)
        if self._connection.entrance.is_link:
            self._node.ways.is_link_used.set()

    def _greet(self, attendee: Attendee, table: Table, entered: Entered, request: Request) -> None:
        if public_url := self._lobby.public_url():
            entered = replace(entered, invite=str(Invite(public_url, entered.tournament, True)))
        self._client.answer(request.id, entered)
        audience.show_table(attendee, table, self._node.clock.now())

    async def _act(self, request: Rest | Ready | Order) -> Refusal | None:
        if not self._inside:
            return _NOT_ENTERED
        live, attendee = self._inside

        def step(tournament: Tournament) -> Tournament | Refusal:
            now = self._node.clock.now()
            if not isinstance(request, Rest | Ready):
                is_allowed = attendee.is_organiser
                return orders.apply(tournament, request, now) if is_allowed else _ORGANISER_ONLY
            # By token, since after a restore their number may be nobody's, or another's.
            number = tournament.number_of(attendee.seat.token or "") if attendee.seat else None
            if number is None or attendee not in live.attendees:
                return _NOT_ENTERED
            return entering.with_break(tournament, number, isinstance(request, Rest), now)

        async with live.turn():
            if isinstance(table := await live.change(step), Refusal):
                return table
            audience.show_table(attendee, table, self._node.clock.now())
        self._client.confirm(request)
        return None

    async def _results(self, code: str, request: Results) -> Answer:
        store, limiter = self._node.store, self._lobby.limiter
        key = self._connection.quota_key
        if refusal := limiter.check_guesses(self._connection) or limiter.results.take(key):
            return refusal
        if (tournament := await tournaments.load(store, code)) is None:
            return NO_SUCH_ROOM
        if tournament.status != OVER:
            return _NOT_OVER
        if request.format == "csv":
            return report.as_csv(tournament)
        rooms = [game.room for game in report.games_on(tournament, request.page).values()]
        return report.as_json(tournament, request.page, await store.first_records(rooms))
