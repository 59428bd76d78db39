"""A room in memory: its connections on this node, its timer and its bot.

`LiveRoom.play` and `LiveRoom.on_commit` show a move from its arrival to its broadcast.
"""

from __future__ import annotations  # Or `play` would evaluate its annotations at every move.

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Protocol

from websockets.frames import CloseCode

from velha_net.aio import Tasks
from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.handler import frame as reply_frame
from velha_net.serving.ratelimit import Bucket, Rate
from velha_protocol.replies import Chat, Code, Refusal, RemovalCause, Removed
from velha_protocol.requests import Action, Claim, Move
from velha_server.hub.committer import Committer
from velha_server.hub.computer import Asker, Computer
from velha_server.hub.room_writer import IDLE, STALE, Job, RoomWriter, Verdict
from velha_server.hub.state_encoder import StateEncoder
from velha_server.hub.unconfirmed_chat import UnconfirmedChat
from velha_server.hub.watchers import Watchers
from velha_server.hub.ways import Ways
from velha_server.rooms import actions, chat, moderation, objections, reconcile
from velha_server.rooms.room import Removal, Room, Seat
from velha_server.store.base import Store, StoreClock

# Each new count of watchers goes to everyone in the room. So with a crowd, or with watchers who
# keep coming and going, they are recounted once a second.
CROWD = 20
RECOUNTS = Rate("counts of watchers", burst=CROWD, per_second=1)
RECONCILE_DELAY_MS = 1000
RETRY_SECONDS = 1.0
SOON_SECONDS = 0.02  # Also how often a timeout that waits for its proof looks again.

NOT_SEATED = Refusal(Code.NOT_SEATED, "Take a seat in a room first.")


@dataclass
class Services:
    """What all the rooms of a node share."""

    store: Store
    committer: Committer
    clock: StoreClock
    tasks: Tasks
    computer: Computer
    ways: Ways
    on_empty: Callable[[LiveRoom], None]
    bans: dict[str, int | None] = field(default_factory=dict)  # When each ends, by player.
    is_stopping: bool = False


class SeatHolder(Protocol):
    connection: WebSocketConnection
    connection_number: int  # The seat is this player's while it has the same number.
    variants: frozenset[str]  # Those that their client can play.

    def finish_action(self, action: Action, refusal: Refusal | None, is_stored: bool) -> None: ...
    def unseated(self, has_left: bool) -> None: ...


class LiveRoom:
    __slots__ = (
        "_bot_move",
        "_claim_at",
        "_players",
        "_reconcile_at",
        "_recounts",
        "_seats",
        "_services",
        "_timer",
        "_unconfirmed",
        "_watchers",
        "code",
        "states",
        "writer",
    )

    def __init__(self, code: str, services: Services) -> None:
        self.code = code
        self.writer = RoomWriter(
            code, self, services.store, services.committer, services.clock, services.tasks
        )
        self.states = StateEncoder(services.clock)
        self._services = services
        self._seats: tuple[Seat, ...] = ()  # As they were when `_players` was last checked.
        self._players: list[SeatHolder | None] = [None, None]
        self._watchers: Watchers | None = None
        self._recounts: Bucket | None = None
        self._unconfirmed: UnconfirmedChat | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._reconcile_at: int | None = None
        self._claim_at: int | None = None  # When the last state's `can` comes to lack a claim.
        self._bot_move: asyncio.Task[None] | None = None  # Until it has been judged.

    def play(self, player: SeatHolder, seat: int, action: Action) -> None:
        """Judge a move or another action, store it, show it to everyone, and answer the player."""

        # 1. When its turn comes, the rules judge it on the latest stored room.
        def judge(room: Room, now: int) -> Verdict:
            if self._players[seat] is not player:
                return NOT_SEATED  # Another connection took the seat while this waited.
            return actions.apply(room, seat, action, now)

        # 2. The writer stores the new room, and then calls `on_commit`, below.

        # 3. The player is answered. A repeated move changed nothing, so it gets the state here.
        def answer(verdict: Verdict, is_stored: bool) -> None:
            if not is_stored and isinstance(verdict, Room):
                player.connection.send(self.states.frame(verdict))
            player.finish_action(action, verdict if type(verdict) is Refusal else None, is_stored)

        self.writer.submit(Job(judge, answer))

    async def claim(self, player: SeatHolder, seat: int, action: Claim) -> None:
        """First see that the opponent could have come back. If not, the claim finds a pause."""
        if (room := self.writer.room) and room.status == "playing":
            await self._services.ways.prove(room.seats[1 - seat].way)
            self.writer.submit(Job(self.reconciled, is_fresh=True))
        self.play(player, seat, action)

    def on_commit(self, room: Room) -> None:
        """Send the new state to everyone who still has a place in the room."""
        if room.seats is not self._seats:
            self._expect_claim(room)
            self._drop_unseated(room)
            self._drop_unless_they_know(room.game.rules.variant)
        self._broadcast(self.states.frame(room), True)
        if room.clock and room.is_correspondence:
            self._reconcile_soon()  # Its clock may now depend on another way in.

    def send_chat(self, line: Chat) -> None:
        self._broadcast(frame := reply_frame(line), False)
        for seat, player in enumerate(self._players):
            if player and seat != line.seat and line.seq is None:
                self._unconfirmed = self._unconfirmed or UnconfirmedChat()
                self._unconfirmed.add(seat, player.connection, frame)

    def resend_chat(self, room: Room, seat: int, connection: WebSocketConnection) -> None:
        for line in chat.kept(room):
            connection.send(reply_frame(line))
        if self._unconfirmed:
            self._unconfirmed.resend(seat, connection)

    def _broadcast(self, frame: bytes, is_state: bool) -> None:
        for player in self._players:
            if player is not None:
                player.connection.send(frame)
        if self._watchers is not None:
            self._watchers.send(frame, is_state)

    def _drop_unseated(self, room: Room) -> None:
        for index, seat in enumerate(room.seats):
            player = self._players[index]
            if player and (seat.has_left or seat.connection != player.connection_number):
                if seat.removal:
                    self._tell_removed(player.connection, seat.removal, room)
                self._players[index] = None
                player.unseated(has_left=seat.connection == player.connection_number)
                if seat.former_node:
                    self.reconcile()  # To show the player's new node that this one is alive.
        self._seats = room.seats

    def _drop_unless_they_know(self, variant: str) -> None:
        """After a change of variant, clients reconnect, and are refused if they cannot play it."""
        unaware = [p.connection for p in self._players if p and variant not in p.variants]
        if self._watchers and self._watchers.variant != variant:
            unaware += self.watchers
            self._watchers = None
        for connection in unaware:
            connection.close(CloseCode.SERVICE_RESTART, "the room has changed its game")

    def _tell_removed(self, connection: WebSocketConnection, removal: Removal, room: Room) -> None:
        connection.send(reply_frame(Removed(self.code, removal.cause, removal.until)))
        connection.send(self.states.frame(room))
        if removal.cause == RemovalCause.BANNED:
            connection.send(reply_frame(moderation.ban_refusal(removal.until)))

    def on_rollback(self) -> None:
        connections = [player.connection for player in self._players if player]
        self._players = [None, None]
        for connection in (*connections, *self.watchers):
            connection.close(CloseCode.SERVICE_RESTART, "the room was restored")

    # Who is here.

    def connection_at(self, seat: int) -> WebSocketConnection | None:
        return player.connection if (player := self._players[seat]) else None

    @property
    def watchers(self) -> Collection[WebSocketConnection]:
        return self._watchers.connections if self._watchers else ()

    def add_player(self, seat: int, player: SeatHolder) -> None:
        self._players[seat] = player

    def remove_player(self, seat: int, player: SeatHolder) -> None:
        if self._players[seat] is player:
            self._players[seat] = None
            self.reconcile()

    def with_watcher(self, room: Room, now: int) -> Room:
        return self.reconciled(room, now, arriving=1) if self._may_recount() else room

    def add_watcher(self, connection: WebSocketConnection, room: Room) -> None:
        self._watchers = self._watchers or Watchers(room.game.rules.variant)
        self._watchers.add(connection)
        if (self._services.clock.membership.me, len(self.watchers)) not in room.watchers:
            self._reconcile_soon()

    def remove_watcher(self, connection: WebSocketConnection) -> None:
        if self._watchers:
            self._watchers.remove(connection)
        # A room that is left empty goes out of memory, and could not be recounted later.
        if self._may_recount() or not (any(self._players) or self.watchers):
            self.reconcile()
        else:
            self._reconcile_soon()

    def _may_recount(self) -> bool:
        self._recounts = self._recounts or Bucket(RECOUNTS)
        return len(self.watchers) < CROWD and not self._recounts.take()

    # Keeping the stored room true.

    def reconcile(self) -> None:
        # When stopping there is no need: whoever reads the room next sees that this node is gone.
        if not self._services.is_stopping:
            self.writer.reconcile()

    def reconciled(self, room: Room, now: int, arriving: int = 0) -> Room:
        self._reconcile_at = None
        numbers = [player.connection_number if player else None for player in self._players]
        membership, ways = self._services.clock.membership, self._services.ways
        watching = len(self.watchers) + arriving
        if self._services.bans and room.is_correspondence:  # Before any deadline is judged.
            room = moderation.apply_bans(room, self._services.bans, now)
        room = reconcile.reconcile(room, now, membership, numbers, watching, ways.status_of)
        if room.is_overdue(now) and (loser := room.seat_to_move) is not None:
            ways.prove_soon(room.seats[loser].way)  # The timeout waits for that.
        return moderation.apply_bans(room, self._services.bans, now)

    def offer(self, room: Room) -> None:
        # The other node may think that this one is dead, and have marked our players offline. If
        # we corrected that at once, the two would keep overwriting each other until its next beat.
        self._reconcile_soon()
        self.writer.offer(room)

    def _reconcile_soon(self) -> None:
        if self._reconcile_at is None:
            self._reconcile_at = self._services.clock.now() + RECONCILE_DELAY_MS
            if self.writer.phase is IDLE:
                self.on_idle()

    # What happens with nobody asking.

    def on_idle(self) -> None:
        room, services = self.writer.room, self._services
        if self._timer:
            self.cancel_timer()
        if services.is_stopping:
            return
        if room and self._claim_at and services.clock.now() >= self._claim_at:
            self._expect_claim(room)
            self._broadcast(self.states.frame(room), True)
        if room and room.has_bot and self._keep_bot_playing(room):
            return
        if room and self.writer.phase is STALE:
            self._reconcile_in(RETRY_SECONDS)
        elif not (any(self._players) or self.watchers):
            services.on_empty(self)
        elif room and ((room.clock and room.deadline) or self._reconcile_at or self._claim_at):
            soonest = min(filter(None, (room.deadline, self._reconcile_at, self._claim_at)))
            self._reconcile_in(max(SOON_SECONDS, (soonest - services.clock.now()) / 1000))

    def _expect_claim(self, room: Room) -> None:
        """A claim falls due with no change to the room, so its state is then sent again."""
        self._claim_at = None
        for index, seat in enumerate(room.seats):
            due = None if seat.is_present else objections.claimable_from(room, index)
            if due and self._services.clock.now() < due <= (self._claim_at or due):
                self._claim_at = due

    def cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _reconcile_in(self, seconds: float) -> None:
        self._timer = asyncio.get_running_loop().call_later(seconds, self.reconcile)

    def _keep_bot_playing(self, room: Room) -> bool:
        """Return whether it is thinking. It searches only for a move that someone waits for."""
        is_awaited = any(self._players) or self.watchers or room.is_correspondence
        is_unseen = room.is_bot_searching and not is_awaited
        if is_unseen or not room.bot_to_move:
            if self._bot_move:
                self._bot_move.cancel()
            self._bot_move = None
        elif not self._bot_move and self.writer.phase is not STALE and (level := room.bot_to_move):
            self._bot_move = self._services.tasks.start(self._play_bot(level, room))
        return self._bot_move is not None

    async def _play_bot(self, level: str, room: Room) -> None:
        def done(verdict: Verdict, is_stored: bool) -> None:
            self._bot_move = None

        seat = 0 if room.seats[0].bot else 1
        opponent = self.connection_at(1 - seat)
        asker = Asker(opponent.quota_key if opponent else "", room.seats[1 - seat].player)
        try:
            cell, ms = await self._services.computer.move(level, room.game, room.clock, asker)
        except Exception:
            self._bot_move = None
            self._reconcile_in(RETRY_SECONDS)
            raise
        # With its game and ply, the move counts once however many nodes think of one.
        move = Move(*divmod(cell, room.game.rules.size), room.number, room.ply)
        self.writer.submit(
            Job(lambda latest, now: actions.bot_move(latest, seat, move, ms, now), done)
        )
