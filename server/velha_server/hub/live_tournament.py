"""A tournament in memory. Each `tick` reads the facts, stores what follows, and acts on that.

A game is stored in the tournament before its room is, and any node that misses the room opens it.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from websockets.frames import CloseCode

from velha_net.serving.handler import frame
from velha_protocol.invites import new_code
from velha_protocol.limits import CLOSE_REPLACED
from velha_protocol.replies import Code, Joined, Refusal, RemovalCause
from velha_server.hub import audience
from velha_server.hub.audience import Attendee
from velha_server.hub.moderator import Moderator
from velha_server.hub.node import Node
from velha_server.rooms.room import Removal, Room, Seat
from velha_server.rooms.seating import NO_SUCH_ROOM
from velha_server.store import tournaments
from velha_server.store.base import Change
from velha_server.tournaments import entering, games, progress
from velha_server.tournaments.tournament import OVER, Pairing, Tournament
from velha_server.tournaments.view import Table

# Rooms are opened and players seated a few at a time, so that the games in play do not wait.
SLICE = 4
RESULT_SHOWN_MS = 3000  # A finished game stays among the live ones for so long.


class LiveTournament:
    def __init__(self, code: str, node: Node, moderator: Moderator) -> None:
        self.code = code
        self.attendees: set[Attendee] = set()
        self.table: Table | None = None  # Only ever of a version that the store has confirmed.
        self.requests = 0  # That have their turn, or wait for it.
        self._lock = asyncio.Lock()
        self._node = node
        self._moderator = moderator
        self._shown: list[Pairing] = []

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        self.requests += 1
        try:
            async with self._lock:
                yield
        finally:
            self.requests -= 1

    async def change(self, step: tournaments.Step) -> Table | Refusal:
        """Call this within a `turn`."""
        known = self.table.tournament if self.table else None
        verdict = await tournaments.change(self._node.store, self.code, step, known)
        if verdict is None:
            self.drop_all()
            return NO_SUCH_ROOM
        if isinstance(verdict, Refusal):
            return verdict
        if self.table is None or verdict is not known:
            self.table = Table(verdict)
        return self.table

    async def tick(self) -> None:
        async with self.turn():
            if isinstance(table := await self.change(lambda tournament: tournament), Refusal):
                return
            rooms = await self._rooms(table.tournament)
            if isinstance(table := await self.change(partial(self._advance, rooms)), Refusal):
                return
            self.drop_displaced(table.tournament)
            found = {code: room for code, room in rooms.items() if room}
            self._show(table, found)
            await self._correct(table.tournament, found)
            await self._open_and_seat(table, rooms)

    async def seat(self, attendee: Attendee, table: Table) -> Refusal | None:
        """Put an entrant in the room of their latest game. Return only a failure of the store."""
        number, player = attendee.number, attendee.seat
        if number is None or player is None or not (game := _latest_game(table, number)):
            return None
        if game.room == attendee.room:
            return None
        index, live = (game.x, game.o).index(number), self._node.room(game.room)

        def take(room: Room, now: int) -> Room | Refusal:
            is_ours = room.tournament == self.code
            return games.take_seat(room, index, player, now) if is_ours else NO_SUCH_ROOM

        def arrive(room: Room) -> None:
            if attendee in self.attendees:
                attendee.client.exit_room()
                attendee.client.entered(live, room, Joined(room.code, index, None))
            else:
                live.reconcile()  # They have gone meanwhile.

        verdict = await live.writer.run(take, arrive)
        if isinstance(verdict, Refusal) and verdict.code == Code.UNAVAILABLE:
            return verdict
        if verdict is not NO_SUCH_ROOM or not game.is_in_play:  # Or it has yet to be opened.
            attendee.room = game.room
        return None

    async def _rooms(self, tournament: Tournament) -> dict[str, Room | None]:
        """Return those of the games in play, and of any that are still being shown."""
        in_play = [game for game in tournament.unfinished if game.is_in_play]
        self._shown = list({game.room: game for game in (*self._shown, *in_play)}.values())
        found = await self._node.store.load_all([game.room for game in self._shown])
        if missing := [game for game in in_play if game.room not in found]:
            await self._open(tournament, missing)
            found |= await self._node.store.load_all([game.room for game in missing])
        # One that is missing even now has a code that was used before.
        ours = {code: room for code, room in found.items() if room.tournament == self.code}
        return {game.room: ours.get(game.room) for game in self._shown}

    async def _open(self, tournament: Tournament, new: list[Pairing]) -> None:
        now = self._node.clock.now()
        rooms = (games.open_room(tournament, game, now) for game in new)
        await self._node.store.write([Change(None, room) for room in rooms])

    async def _open_and_seat(self, table: Table, known: dict[str, Room | None]) -> None:
        here = {attendee.number: attendee for attendee in self.attendees}
        new = [g for g in table.tournament.unfinished if g.is_in_play and g.room not in known]
        for start in range(0, len(new), SLICE):
            await self._open(table.tournament, some := new[start : start + SLICE])
            players = (here[number] for g in some for number in (g.x, g.o) if number in here)
            await asyncio.gather(*(self.seat(attendee, table) for attendee in players))
        for attendee in list(self.attendees):  # Those whose rooms another node has opened.
            await self.seat(attendee, table)

    def _advance(self, rooms: dict[str, Room | None], tournament: Tournament) -> Tournament:
        node = self._node
        connections = {
            attendee.number: attendee.seat.connection
            for attendee in self.attendees
            if attendee.number is not None and attendee.seat
        }
        facts = progress.Facts(
            node.clock.now(), node.clock.membership, connections, node.ways.status_of, rooms
        )
        return progress.advance(self._moderated(tournament), facts, new_code)

    def _moderated(self, tournament: Tournament) -> Tournament:
        """A ban that comes after the end changes no result."""
        bans = {} if tournament.status == OVER else self._node.services.bans
        for number, entrant in enumerate(tournament.entrants):
            if (player := entrant.seat.player) and player in bans:
                removal = Removal(RemovalCause.BANNED, bans[player])
                tournament = entering.removed(tournament, number, removal)
        return entering.named(tournament, self._moderator.names)

    def drop_displaced(self, tournament: Tournament) -> None:
        """Put out those who are banned or removed, or whose place another connection has."""
        for attendee in list(self.attendees):
            own, connection = attendee.seat, attendee.client.connection
            stored = _stored_seat(tournament, attendee)
            if refusal := self._moderator.refusal(own.player if own else None, connection):
                _refuse(attendee, refusal)
            elif stored and stored.removal:
                _refuse(attendee, entering.removal_refusal(stored.removal))
            elif own and stored and stored.connection > own.connection:
                _close(attendee, CLOSE_REPLACED, "another connection took this place")
            elif own and not (
                stored and (stored.token, stored.connection) == (own.token, own.connection)
            ):
                _close(attendee, CloseCode.SERVICE_RESTART, "the tournament was restored")

    def drop_all(self) -> None:
        self.table = None
        for attendee in list(self.attendees):
            _close(attendee, CloseCode.SERVICE_RESTART, "the tournament cannot be followed here")

    def _show(self, table: Table, rooms: dict[str, Room]) -> None:
        now = self._node.clock.now()
        shown = [game for game in self._shown if game.room in rooms]
        ended_at = {code: room.changed_at for code, room in rooms.items() if room.game.result}
        fresh = [game for game in shown if now - ended_at.get(game.room, now) <= RESULT_SHOWN_MS]
        self._shown = fresh or shown[: audience.BOARDS_IN_FULL]  # Old results beat an empty screen.
        for attendee in self.attendees:
            audience.show_table(attendee, table, now)
        live = table.live(self._shown, rooms, audience.BOARDS_IN_FULL)
        audience.show_boards(self.attendees, table, live, now)

    async def _correct(self, tournament: Tournament, rooms: dict[str, Room]) -> None:
        now = self._node.clock.now()
        for game in tournament.unfinished:
            step = partial(games.corrected, tournament, game)
            if (room := rooms.get(game.room)) and step(room, now) is not room:
                await self._node.room(game.room).writer.run(step)


def _latest_game(table: Table, number: int) -> Pairing | None:
    return next((g for g in reversed(table.games_of(number)) if g.starts_at is None), None)


def _stored_seat(tournament: Tournament, attendee: Attendee) -> Seat | None:
    """After a restore, the store may not know of an entrant."""
    if attendee.number is None or attendee.number >= len(tournament.entrants):
        return None
    return tournament.entrants[attendee.number].seat


def _refuse(attendee: Attendee, refusal: Refusal) -> None:
    attendee.client.withdraw()
    attendee.client.connection.send(frame(refusal))


def _close(attendee: Attendee, code: int, reason: str) -> None:
    attendee.client.withdraw()
    attendee.client.connection.close(code, reason)
