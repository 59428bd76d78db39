"""One client's connection. Its seat comes from here, never from a message."""

from collections.abc import Awaitable, Callable
from functools import partial

from velha_protocol.limits import CLOSE_REPLACED
from velha_protocol.net import http
from velha_protocol.net.connection import WebSocketConnection
from velha_protocol.net.handler import RequestHandler, frame
from velha_protocol.net.ratelimit import Bucket
from velha_protocol.replies import Answer, Chat, Code, Joined, Ok, Refusal
from velha_protocol.requests import Action, Entry, Leave, Ping, Query, Rematch, Request, Say, Shape
from velha_server.game import actions
from velha_server.game.room import Room
from velha_server.hub import queries
from velha_server.hub.admission import Admission
from velha_server.hub.live_room import LiveRoom
from velha_server.hub.lobby import Lobby
from velha_server.hub.quotas import Quotas
from velha_server.hub.room_writer import Job
from velha_server.store.base import StoreError
from velha_shapes.service import ShapeService

_NOT_SEATED = Refusal(Code.NOT_SEATED, "Take a seat in a room first.")
_ALREADY_IN_ROOM = Refusal(Code.ALREADY_IN_ROOM, "This connection is in a room. Leave it first.")


class Peer(RequestHandler):
    __slots__ = ("_chat", "_lobby", "_seat", "_shapes", "_table", "address", "connection_number")

    def __init__(
        self, connection: WebSocketConnection, lobby: Lobby, shapes: ShapeService, quotas: Quotas
    ) -> None:
        super().__init__(connection, lobby.node.tasks, quotas.messages)
        self.address = http.quota_key(connection.address)
        self.connection_number = 0
        self._lobby = lobby
        self._shapes = shapes
        self._chat = Bucket(quotas.chat) if quotas.chat else None
        self._table: LiveRoom | None = None
        self._seat: int | None = None

    @property
    def may_idle(self) -> bool:
        return self._table is not None

    def handle(self, request: Request) -> None:
        table, seat = self._table, self._seat
        if self._lobby.node.is_stopping:
            return  # The close that follows tells the client to repeat it elsewhere, or later.
        if table and seat is not None and isinstance(request, Action):
            self._submit(table, request)
        elif table and seat is not None and isinstance(request, Say):
            self._say(table, seat, request)
        elif table and isinstance(request, Leave):
            self.closed()
            self._confirm(request)
        elif table and isinstance(request, Entry):
            self.answer(request.id, _ALREADY_IN_ROOM)
        elif isinstance(request, Entry):
            self._ask_store(request, Admission(self._lobby, self, request).enter)
        elif isinstance(request, Query):
            self._ask_store(request, partial(queries.look_up, self._lobby, self.address, request))
        elif isinstance(request, Shape):
            self.answer_later(request, self._shapes.draw(request, self.connection))
        elif isinstance(request, Ping):
            self._confirm(request)
        else:
            self.answer(request.id, _NOT_SEATED)

    def entered(self, table: LiveRoom, room: Room, joined: Joined) -> None:
        self._table, self._seat = table, joined.seat
        if joined.seat is None:
            table.add_watcher(self.connection)
        else:
            self.connection_number = room.seats[joined.seat].connection
            table.sit(joined.seat, self)
        self.connection.send(frame(joined))
        self.connection.send(table.state_frame(room))

    def unseated(self, has_left: bool) -> None:
        self._table = self._seat = None
        if not has_left:
            self.connection.close(CLOSE_REPLACED, "another connection took this seat")

    def closed(self) -> None:
        table, seat = self._table, self._seat
        self._table = self._seat = None
        if table and seat is None:
            table.remove_watcher(self.connection)
        elif table:
            table.stand(self)

    def _submit(self, table: LiveRoom, action: Action) -> None:
        if isinstance(action, Rematch) and (refusal := self._lobby.rematches.take(self.address)):
            self.answer(action.id, refusal)
            return
        self.connection.hold(cork=action.id is not None)  # The state and its `ok` travel together.
        table.submit(Job(partial(self._act, table, action), partial(self._acted, table, action)))

    def _act(self, table: LiveRoom, action: Action, room: Room, now: int) -> Room | Refusal:
        seat = table.seat_of(self)  # It may have been taken over while the job waited its turn.
        return _NOT_SEATED if seat is None else actions.apply(room, seat, action, now)

    def _acted(
        self, table: LiveRoom, action: Action, outcome: Room | Refusal, is_told: bool
    ) -> None:
        if isinstance(outcome, Refusal):
            self.answer(action.id, outcome)
        else:
            if not is_told:
                self.connection.send(table.state_frame(outcome))
            elif self._allowance:
                self._allowance.give_back()
            self._confirm(action)
        self.connection.release()

    def _say(self, table: LiveRoom, seat: int, request: Say) -> None:
        if refusal := self._chat and self._chat.take():
            self.answer(request.id, refusal)
        elif room := table.room:
            chat = Chat(room.seats[seat].name, request.text, seat)
            table.broadcast(frame(chat))
            for listener in self._lobby.node.on_chat:
                listener(room, chat)
            self._confirm(request)

    def _confirm(self, request: Request) -> None:
        if request.id is not None:
            self.connection.send(frame(Ok(id=request.id)))

    def _ask_store(self, request: Request, ask: Callable[[], Awaitable[Answer | None]]) -> None:
        async def answer() -> Answer | None:
            try:
                return await ask()
            except StoreError as error:
                return self._lobby.node.health.failed(error)

        self.answer_later(request, answer())
