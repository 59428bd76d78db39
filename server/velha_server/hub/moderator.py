"""Applies on this node what the host has decided. `velha admin` writes only to the store."""

import asyncio
import logging
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from ipaddress import ip_network

from websockets.frames import CloseCode

from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.handler import frame
from velha_net.serving.http import Network
from velha_protocol.replies import Refusal, RemovalCause, Removed, You
from velha_server.hub.live_room import LiveRoom
from velha_server.hub.node import Node
from velha_server.hub.room_writer import Job, Verdict
from velha_server.rooms import moderation
from velha_server.rooms.room import Removal, Room
from velha_server.store import edits, sanctions
from velha_server.store.base import StoreError
from velha_server.store.sanctions import Ban, LogEntry

POLL_SECONDS = 0.25
MAX_ENTRIES = 200  # Read at once. Past that, every room is read again.

log = logging.getLogger("velha.admin")


class Moderator:
    def __init__(self, node: Node) -> None:
        self.names: dict[str, str] = {}  # Those that the host has fixed, by player.
        self._node = node
        self._bans: dict[str, Ban] = {}
        self._networks: list[tuple[Network, Ban]] = []
        self._first_expiry: int | None = None
        self._seen: list[LogEntry] = []  # The newest entry that has been acted on, if any.
        self._checking = asyncio.Lock()
        self._erasing = asyncio.Lock()  # Each searches all rooms, so they take turns.

    async def start(self) -> None:
        self._seen = await sanctions.newest_entries(self._node.store, 1)
        await self._load()

    async def run(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            with suppress(StoreError):  # The heartbeat reports it.
                await self.check()

    async def check(self) -> None:
        """Act on the new entries of the admin log."""
        store = self._node.store
        async with self._checking:
            if await sanctions.newest_entries(store, 1) != self._seen:
                entries = await sanctions.newest_entries(store, MAX_ENTRIES)
                await self._load()
                self._catch_up(entries)
                for live in list(self._node.rooms.values()):
                    self._enforce(live)
                    self._drop_watchers(live)
            elif self._first_expiry and time.time() >= self._first_expiry:
                await self._load()

    async def erase(self, player: str) -> None:
        async with self._erasing:
            await edits.erase(self._node.store, player, "a player erased themselves")
        await self.check()

    def refusal(self, player: str | None, connection: WebSocketConnection) -> Refusal | None:
        """Return the refusal for a banned player, or for anyone at a banned address."""
        ban = self._bans.get(player or "")
        if ban and ban.wants_address and connection.ip:
            self._bans[ban.subject] = ban._replace(wants_address=False)
            self._node.tasks.start(self._add_address(ban.subject, connection.quota_key))
        if not ban and self._networks and connection.ip:
            own = ip_network(connection.quota_key)
            ban = next((ban for network, ban in self._networks if network.overlaps(own)), None)
        return moderation.ban_refusal(ban.until) if ban else None

    def standing_of(self, player: str | None, connection: WebSocketConnection) -> You:
        ban = self.refusal(player, connection)
        return You(ban is not None, ban.until if ban else None, self.names.get(player or ""))

    def with_fixed_names(self, room: Room, now: int) -> Room:
        for seat in room.seats:
            if seat.player and (name := self.names.get(seat.player)):
                room = moderation.rename(room, seat.player, name, now)
        return room

    async def _load(self) -> None:
        bans = await sanctions.bans(self._node.store)
        self.names = await sanctions.fixed_names(self._node.store)
        self._bans = {ban.subject: ban for ban in bans}
        self._node.services.bans = {ban.subject: ban.until for ban in bans}
        self._networks = [(ip_network(ban.address), ban) for ban in bans if ban.address]
        self._first_expiry = min((ban.until for ban in bans if ban.until), default=None)

    def _catch_up(self, newest_first: list[LogEntry]) -> None:
        last = self._seen[0].id if self._seen else 0
        new = [entry for entry in reversed(newest_first) if entry.id > last]
        self._seen = newest_first[:1]
        for entry in new:
            log.info("%s", entry.action)
        codes = {code for entry in new for code in entry.rooms.split()}
        for code, live in list(self._node.rooms.items()):
            if code in codes or len(new) == MAX_ENTRIES:
                live.writer.read_again()

    def _enforce(self, live: LiveRoom) -> None:
        """Catch those who took a seat before this node knew of their ban or their new name."""
        seats = live.writer.room.seats if live.writer.room else ()
        refusals = {
            index: (connection, refusal)
            for index, seat in enumerate(seats)
            if (connection := live.connection_at(index))
            and (refusal := self.refusal(seat.player, connection))
        }
        if refusals:
            # A banned opponent who is offline goes too, or they would be given the win.
            ends = {
                n: ban.until for n, s in enumerate(seats) if (ban := self._bans.get(s.player or ""))
            }
            ends |= {index: refusal.until for index, (_, refusal) in refusals.items()}
            _expel(live, ends, refusals.values())
        elif any(seat.player in self._bans for seat in seats):
            live.reconcile()  # It applies the ban of one who is away.
        if any(self.names.get(seat.player or "", seat.name) != seat.name for seat in seats):
            live.writer.submit(Job(self.with_fixed_names))

    def _drop_watchers(self, live: LiveRoom) -> None:
        for connection in live.watchers:
            if refusal := self.refusal(None, connection):
                connection.send(frame(Removed(live.code, RemovalCause.BANNED, refusal.until)))
                connection.send(frame(refusal))
                connection.close(CloseCode.POLICY_VIOLATION, refusal.code)

    async def _add_address(self, player: str, quota_key: str) -> None:
        store = self._node.store
        try:
            await sanctions.add_address(store, player, str(ip_network(quota_key)))
            await sanctions.log(store, "a ban now covers the player's address", player)
        except StoreError as error:
            store.health.failed(error)


def _expel(
    live: LiveRoom,
    ends: Mapping[int, int | None],
    to_tell: Collection[tuple[WebSocketConnection, Refusal]],
) -> None:
    """Take away the seats in `ends`, which says when the ban of each one ends."""
    removals = {seat: Removal(RemovalCause.BANNED, until) for seat, until in ends.items()}

    def done(verdict: Verdict, is_stored: bool) -> None:
        if isinstance(verdict, Refusal):  # They must come in again, and are refused then.
            for connection, refusal in to_tell:
                connection.send(frame(refusal))
                connection.close(CloseCode.POLICY_VIOLATION, refusal.code)

    live.writer.submit(Job(lambda room, now: moderation.remove(room, removals, now), done))
