"""Entering a room: create, join, quick, resume and watch."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from msgspec.structs import replace

from velha_game import notation
from velha_game.values import level_named
from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.role import Role
from velha_protocol.addresses import Address
from velha_protocol.invites import Invite, new_code, tidy_code
from velha_protocol.proofs import digest
from velha_protocol.replies import CLASSIC, Code, Joined, Refusal
from velha_protocol.requests import Create, Enter, Entry, Join, Quick, Resume, Watch
from velha_server.hub.analyst import Analyst
from velha_server.hub.hosted_game import HostedGame
from velha_server.hub.live_room import LiveRoom
from velha_server.hub.matchmaker import Matchmaker
from velha_server.hub.moderator import Moderator
from velha_server.hub.node import Node
from velha_server.hub.quotas import Limiter
from velha_server.hub.tournaments import Tournaments
from velha_server.rooms import seating
from velha_server.rooms.refusals import (
    IS_TOURNAMENT,
    NO_NEW_ROOMS,
    SERVER_FULL,
    UNKNOWN_VARIANT,
    bad_moves,
)
from velha_server.rooms.room import Room
from velha_server.rooms.seating import NO_SUCH_ROOM, Guest
from velha_server.store import tournaments
from velha_server.store.base import UNAVAILABLE

MAX_ATTEMPTS = 50  # Each retry means that someone else got the seat or the code first.

_LOST_RACE = (Code.NO_SUCH_ROOM, Code.BAD_TOKEN, Code.ROOM_FULL)


@dataclass
class Lobby:
    """What all the connections to a node share."""

    node: Node
    limiter: Limiter
    moderator: Moderator
    matchmaker: Matchmaker
    tournaments: Tournaments
    analyst: Analyst
    public_url: Callable[[], Address | None]
    on_refusal: Callable[[Refusal], None]
    on_ping: Callable[[int | str | None], bool]  # It returns whether the server's probe sent it.
    hosted_game: HostedGame | None

    def serves(self, code: str) -> bool:
        return self.hosted_game is None or self.hosted_game.serves(code)

    def served_code(self, typed: str) -> str | None:
        """Tidy a request's code. None means that no room here can have it."""
        code = tidy_code(typed)
        return code if code and self.serves(code) else None

    async def stored_room(self, typed: str) -> Room | None:
        code = self.served_code(typed)
        return await self.node.store.load(code) if code else None

    async def is_tournament(self, typed: str, connection: WebSocketConnection) -> bool:
        """For a code that is no room's. Past the limit on wrong codes, this is not told."""
        code = self.served_code(typed)
        if code is None or self.limiter.check_guesses(connection):
            return False
        return await tournaments.exists(self.node.store, code)


class Visitor(Protocol):
    connection: WebSocketConnection

    def entered(self, live: LiveRoom, room: Room, joined: Joined) -> None: ...


class Admission:
    """One request to enter. Each kind gives the room, with the visitor inside, or a refusal."""

    def __init__(self, lobby: Lobby, visitor: Visitor, request: Entry) -> None:
        self._lobby = lobby
        self._node = lobby.node
        self._visitor = visitor
        self._quota_key = visitor.connection.quota_key
        self._request = request
        token = None if isinstance(request, Watch) else request.token
        self._token = secrets.token_urlsafe(16) if token is None else token
        self.guest = guest_for(request, self._token, self._node, visitor.connection)

    async def enter(self) -> Refusal | None:
        request, limiter, connection = self._request, self._lobby.limiter, self._visitor.connection
        if refusal := self._ban_of(self.guest.player) or await self._lack_of_room():
            return refusal
        if self._lobby.hosted_game and isinstance(request, Quick):
            return NO_NEW_ROOMS
        if isinstance(request, Create):
            outcome = await _keep_trying(partial(self._create, request))
        elif isinstance(request, Quick):
            avoid = None if request.rejoin else tidy_code(request.avoid or "")
            outcome = await _keep_trying(
                partial(self._lobby.matchmaker.find, self, request.variant, avoid)
            )
        elif isinstance(outcome := await self._named_room(request), Refusal):
            if outcome is NO_SUCH_ROOM and await self._lobby.is_tournament(
                request.room, connection
            ):
                return IS_TOURNAMENT
            count = limiter.count_return if isinstance(request, Resume) else limiter.count_guess
            return count(connection, outcome)
        return outcome if isinstance(outcome, Refusal) else None

    async def _lack_of_room(self) -> Refusal | None:
        """The limits on connections never keep a player from a seat that is already theirs."""
        role = Role.WATCHER if isinstance(self._request, Watch) else Role.PLAYER
        refusal = lack_of_room(self._visitor.connection, role)
        return None if refusal is None or await self._is_returning() else refusal

    async def _is_returning(self) -> bool:
        request = self._request
        if isinstance(request, Join):  # It may bring a return token, which only the room knows.
            room = await self._lobby.stored_room(request.room)
            return room is not None and room.seat_of(self.guest.token) is not None
        return isinstance(request, Resume) or await self.own_room() is not None

    def _ban_of(self, player: str | None) -> Refusal | None:
        return self._lobby.moderator.refusal(player, self._visitor.connection)

    def objection_in(self, room: Room) -> Refusal | None:
        """A token brings a player back without their secret, so the seat says who they are."""
        index = room.seat_of(self.guest.token)
        seat = room.removed_seat(self.guest.token) if index is None else room.seats[index]
        return (seat and self._ban_of(seat.player)) or self._unknown_variant(room)

    def _unknown_variant(self, room: Room) -> Refusal | None:
        if room.game.rules.variant in self.guest.variants:
            return None
        is_guess = room.seat_of(self.guest.token) is None
        return (is_guess and self._guess_limit()) or UNKNOWN_VARIANT

    async def _named_room(self, request: Join | Resume | Watch) -> Room | Refusal:
        code = self._lobby.served_code(request.room)
        if code is None:
            return NO_SUCH_ROOM
        if isinstance(request, Watch):
            live = self._node.room(code)
            return await live.writer.run(
                lambda room, now: (
                    self._guess_limit()
                    or self._unknown_variant(room)
                    or live.with_watcher(room, now)
                ),
                partial(self._arrive, live),
            )
        if isinstance(request, Join):
            return await self.take_seat(code, self._join)
        return await self._resume(code)

    async def _resume(self, code: str) -> Room | Refusal:
        matchmaker = self._lobby.matchmaker
        if variant := await matchmaker.give_way(self, code):
            return await _keep_trying(partial(matchmaker.find, self, variant))
        outcome = await self.take_seat(code, seating.resume)
        is_unknown = isinstance(outcome, Refusal) and outcome.code == Code.BAD_TOKEN
        if is_unknown and (other := await matchmaker.moved_to(self, code)):
            return await self.take_seat(other, seating.resume)
        return outcome

    async def _create(self, options: Create) -> Room | Refusal:
        if code := await self.own_room():
            return await self.take_seat(code, seating.resume)
        hosted_game = self._lobby.hosted_game
        if hosted_game and not hosted_game.may_be_opened_by(self._visitor.connection):
            return NO_NEW_ROOMS
        outcome = await self.open_room(options, is_quick=False)
        if hosted_game and isinstance(outcome, Room):
            hosted_game.code = hosted_game.code or outcome.code
        return outcome

    async def own_room(self) -> str | None:
        """Return the room where the request's token has a seat already, as when it is a repeat."""
        if isinstance(self._request, Watch) or not self._request.token:
            return None
        code = await self._node.store.room_of(self.guest.token)
        return code if code and self._lobby.serves(code) else None

    def _guess_limit(self) -> Refusal | None:
        return self._lobby.limiter.check_guesses(self._visitor.connection)

    def _join(self, room: Room, guest: Guest, now: int) -> Room | Refusal:
        is_guess = room.seat_of(guest.token) is None
        return (is_guess and self._guess_limit()) or seating.join(room, guest, now)

    async def open_room(self, options: Create, is_quick: bool) -> Room | Refusal:
        moves = None
        if options.moves is not None:
            game = notation.read(options.rules, options.moves, to_play_on=True)
            if isinstance(game, notation.BadMove):
                return bad_moves(game)
            moves = game.moves
        if refusal := self._lobby.limiter.take_room(self._quota_key):
            return refusal
        outcome = await self._store_new_room(options, moves, is_quick)
        if isinstance(outcome, Refusal):
            self._lobby.limiter.give_back_room(self._quota_key)
        return outcome

    async def _store_new_room(
        self, options: Create, moves: tuple[int, ...] | None, is_quick: bool
    ) -> Room | Refusal:
        code = new_code()
        if code in self._node.rooms:
            return NO_SUCH_ROOM
        now = self._node.clock.now()
        room = seating.open_room(
            code,
            self.guest,
            options.rules,
            now,
            bot=level_named(options.bot) if options.bot else None,
            mark=options.mark,
            is_public=options.public,
            is_quick=is_quick,
            moves=moves,
        )
        live = self._node.room(code)
        room = self._lobby.moderator.with_fixed_names(room, now)
        return await live.writer.create(room, partial(self._arrive, live))

    async def take_seat(
        self, code: str, step: Callable[[Room, Guest, int], Room | Refusal]
    ) -> Room | Refusal:
        def seated(room: Room, now: int) -> Room | Refusal:
            outcome = self.objection_in(room) or step(room, self.guest, now)
            if isinstance(outcome, Refusal):
                return outcome
            return self._lobby.moderator.with_fixed_names(outcome, now)

        live = self._node.room(code)
        return await live.writer.run(seated, partial(self._arrive, live))

    def _arrive(self, live: LiveRoom, room: Room) -> None:
        seat, public_url = room.seat_of(self.guest.token), self._lobby.public_url()
        if self._visitor.connection.entrance.is_link:
            self._node.ways.is_link_used.set()
        token = None if seat is None else self._token
        invite = str(Invite(public_url, room.code)) if public_url else None
        joined = Joined(room.code, seat, token, invite, id=self._request.id)
        self._visitor.entered(live, room, joined)


async def _keep_trying(attempt: Callable[[], Awaitable[Room | Refusal]]) -> Room | Refusal:
    for _ in range(MAX_ATTEMPTS):
        outcome = await attempt()
        if isinstance(outcome, Room) or outcome.code not in _LOST_RACE:
            return outcome
    return UNAVAILABLE


def lack_of_room(connection: WebSocketConnection, role: Role) -> Refusal | None:
    limit = connection.limit_against(role)
    return replace(SERVER_FULL, limit=limit) if limit else None


def guest_for(
    request: Entry | Enter, token: str, here: Node, connection: WebSocketConnection
) -> Guest:
    node = here.clock.membership.me
    way = here.ways.way_of(connection.entrance, bool(here.store.cluster))
    named = [request.variant] if isinstance(request, Create | Quick) else request.variants
    variants = frozenset([CLASSIC, *named])
    if isinstance(request, Watch):
        return Guest(digest(token), node, variants=variants)
    name, secret = (None, None) if isinstance(request, Resume) else (request.name, request.secret)
    player = digest(secret) if secret else None
    return Guest(
        digest(token),
        node,
        name,
        player,
        request.session,
        request.attempt,
        request.rejoin,
        way,
        variants,
        not isinstance(request, Resume) and request.automated,
    )
