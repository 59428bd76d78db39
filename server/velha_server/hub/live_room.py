"""A room in memory: who is at it on this node, its timer and its bot."""

import asyncio
from typing import TYPE_CHECKING, Protocol

from websockets.frames import CloseCode

from velha_protocol.net.connection import WebSocketConnection
from velha_protocol.net.handler import frame
from velha_protocol.replies import Refusal
from velha_protocol.requests import Move
from velha_server.game import actions, bots, reconcile, view
from velha_server.game.room import Room
from velha_server.hub.room_writer import Job, RoomWriter
from velha_server.hub.watchers import Watchers

if TYPE_CHECKING:
    from velha_server.hub.node import Node

# Each new count of watchers goes to all of them, so a crowd is recounted once a second at most.
CROWD = 20
SETTLE_DELAY_MS = 1000
RETRY_SECONDS = 1.0


class Sitter(Protocol):
    connection: WebSocketConnection
    connection_number: int

    def unseated(self, has_left: bool) -> None: ...


class LiveRoom(RoomWriter):
    __slots__ = ("_alarm", "_is_thinking", "_settle_at", "_sitters", "_watchers")

    def __init__(self, node: "Node", code: str) -> None:
        super().__init__(node, code)
        self._sitters: list[Sitter | None] = [None, None]
        self._watchers: Watchers | None = None
        self._alarm: asyncio.TimerHandle | None = None
        self._settle_at: int | None = None
        self._is_thinking = False

    @property
    def watching(self) -> int:
        return len(self._watchers.connections) if self._watchers else 0

    def sit(self, seat: int, sitter: Sitter) -> None:
        self._sitters[seat] = sitter

    def stand(self, sitter: Sitter) -> None:
        if (seat := self.seat_of(sitter)) is not None:
            self._sitters[seat] = None
            self.settle()

    def seat_of(self, sitter: Sitter) -> int | None:
        return self._sitters.index(sitter) if sitter in self._sitters else None

    def with_watcher(self, room: Room, now: int) -> Room:
        return self.settled(room, now, arriving=1) if self.watching < CROWD else room

    def add_watcher(self, connection: WebSocketConnection) -> None:
        self._watchers = self._watchers or Watchers()
        self._watchers.connections.add(connection)
        if self.watching > CROWD:
            self._settle_soon()

    def remove_watcher(self, connection: WebSocketConnection) -> None:
        if self._watchers:
            self._watchers.remove(connection)
        if self.watching < CROWD:
            self.settle()
        else:
            self._settle_soon()

    def broadcast(self, data: bytes) -> None:
        for sitter in self._sitters:
            if sitter:
                sitter.connection.send(data)
        if self._watchers:
            self._watchers.send(data)

    def state_frame(self, room: Room) -> bytes:
        return frame(view.state(room, self.node.clock.now()))

    def settled(self, room: Room, now: int, arriving: int = 0) -> Room:
        self._settle_at = None
        connections = [sitter.connection_number if sitter else None for sitter in self._sitters]
        membership = self.node.clock.membership
        return reconcile.reconcile(room, now, membership, connections, self.watching + arriving)

    def offer(self, room: Room) -> None:
        # Another node may have taken this one for dead. Answering at once would start a quarrel
        # that lasts until its next beat.
        self._settle_at = self._settle_at or self.node.clock.now() + SETTLE_DELAY_MS
        super().offer(room)

    def tell(self, room: Room) -> None:
        for index, sitter in enumerate(self._sitters):
            if sitter:
                seat = room.seats[index]
                if seat.has_left or seat.connection != sitter.connection_number:
                    self._sitters[index] = None
                    sitter.unseated(has_left=seat.connection == sitter.connection_number)
        self.broadcast(self.state_frame(room))

    def dismiss(self) -> None:
        connections = [sitter.connection for sitter in self._sitters if sitter]
        self._sitters = [None, None]
        for connection in (*connections, *(self._watchers.connections if self._watchers else ())):
            connection.close(CloseCode.SERVICE_RESTART, "the room was restored")

    def rest(self, is_current: bool) -> None:
        room = self.room
        if self._alarm:
            self.cancel_alarm()
        if self.node.is_stopping or self._is_thinking:
            return
        if room and not is_current:
            self._wake_in(RETRY_SECONDS)
        elif room and room.seats[-1].bot and (level := room.bot_to_move):
            self._is_thinking = True
            self.node.tasks.start(self._play_bot(level, room))
        elif not (any(self._sitters) or self.watching):
            self.node.forget(self)
        elif room and (room.deadline or self._settle_at):
            soonest = min(filter(None, (room.deadline, self._settle_at)))
            self._wake_in(max(0.01, (soonest - self.node.clock.now()) / 1000))

    def cancel_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()
            self._alarm = None

    def _wake_in(self, seconds: float) -> None:
        self.cancel_alarm()
        self._alarm = asyncio.get_running_loop().call_later(seconds, self.settle)

    def _settle_soon(self) -> None:
        if self._settle_at is None:
            self._settle_at = self.node.clock.now() + SETTLE_DELAY_MS
            if not self._is_busy:
                self.rest(self._is_current)

    async def _play_bot(self, level: str, room: Room) -> None:
        cell = await self.node.slicer.run(bots.choose(level, room.game, self.node.chance))
        # With its game and ply, the move counts once however many nodes think of one.
        move = Move(*divmod(cell, room.game.rules.size), room.number, len(room.game.moves))

        def done(outcome: Room | Refusal, is_told: bool) -> None:
            self._is_thinking = False

        self.submit(Job(lambda latest, now: actions.apply(latest, 1, move, now), done))
