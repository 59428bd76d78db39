"""One client's connection: it routes each request. Its seat is kept here, never read from one."""

from collections.abc import Awaitable

from msgspec.structs import replace

from velha_net.aio import call_safely
from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.handler import RequestHandler, frame
from velha_net.serving.ratelimit import Bucket
from velha_net.serving.role import Role
from velha_protocol.limits import CLOSE_REPLACED
from velha_protocol.proofs import digest
from velha_protocol.replies import Answer, Chat, Code, Joined, Reason, Refusal
from velha_protocol.requests import (
    Action,
    Analyse,
    Claim,
    Entry,
    Erase,
    Hint,
    Leave,
    Move,
    Ping,
    Qr,
    Query,
    Rematch,
    Request,
    Results,
    Say,
    Shape,
    Study,
    TournamentRequest,
    Undo,
)
from velha_server.hub import qr, queries
from velha_server.hub.admission import Admission, Lobby
from velha_server.hub.attendance import Attendance
from velha_server.hub.computer import Asker
from velha_server.hub.live_room import NOT_SEATED, LiveRoom
from velha_server.rooms import chat, objections
from velha_server.rooms.room import Room
from velha_server.store.base import StoreError
from velha_shapes.service import ShapeService

_ALREADY_IN_ROOM = Refusal(Code.ALREADY_IN_ROOM, "This connection is in a room. Leave it first.")
_STARTS_A_GAME = Rematch | Undo  # An undo does if the game has ended by the time it is judged.


class Peer(RequestHandler):
    __slots__ = (
        "_attendance",
        "_chat",
        "_live",
        "_lobby",
        "_seat",
        "_shapes",
        "connection_number",
        "variants",
    )

    def __init__(self, connection: WebSocketConnection, lobby: Lobby, shapes: ShapeService) -> None:
        quotas = lobby.limiter.quotas
        super().__init__(connection, lobby.node.tasks, quotas.messages)
        self.connection_number = 0
        self.variants: frozenset[str] = frozenset()
        self._lobby = lobby
        self._shapes = shapes
        self._chat = Bucket(quotas.chat) if quotas.chat else None
        self._live: LiveRoom | None = None
        self._seat: int | None = None
        self._attendance: Attendance | None = None  # Once it has asked about a tournament.

    @property
    def may_idle(self) -> bool:
        return self._live is not None or self._is_in_tournament

    @property
    def _is_in_tournament(self) -> bool:
        return self._attendance is not None and self._attendance.is_inside

    def handle(self, request: Request) -> None:
        live, seat, lobby = self._live, self._seat, self._lobby
        if lobby.node.services.is_stopping:
            return  # The close that follows tells the client to repeat it elsewhere, or later.
        if live and seat is not None and isinstance(request, Action):
            if type(request) is Move:
                self.connection.hold()  # Until `finish_action`.
                live.play(self, seat, request)
            else:
                self._act(live, seat, request)
        elif live and seat is not None and isinstance(request, Hint):
            self._hint(live, seat, request)
        elif live and seat is not None and isinstance(request, Say):
            self._say(live, seat, request)
        elif self.may_idle and isinstance(request, Leave):
            self.withdraw()
            self.confirm(request)
        elif self.may_idle and isinstance(request, Entry):
            self.answer(request.id, _ALREADY_IN_ROOM)
        elif isinstance(request, TournamentRequest):
            self._ask_tournament(request)
        elif isinstance(request, Entry):
            admission = Admission(lobby, self, request)
            self.variants = admission.guest.variants
            self.answer_later(request, self._from_store(admission.enter()))
        elif isinstance(request, Query):
            found = queries.look_up(lobby, self.connection, request)
            answer = (
                self.answer_aside if isinstance(request, Analyse | Study) else self.answer_later
            )
            answer(request, self._from_store(found))
        elif isinstance(request, Erase):
            self.answer_later(request, self._from_store(self._erase(request)))
        elif isinstance(request, Shape):
            self.answer_later(request, self._shapes.draw(request, self.connection))
        elif isinstance(request, Qr):
            refusal = lobby.limiter.searches.take(self.connection.quota_key)
            self.answer(request.id, refusal or qr.draw(request.text))
        elif isinstance(request, Ping):
            if lobby.on_ping(request.id):
                self.connection.become(Role.PROBE)
            self.confirm(request)
        else:
            self.answer(request.id, NOT_SEATED)

    def answer(self, request_id: int | str | None, answer: Answer) -> None:
        if isinstance(answer, Refusal):
            self._lobby.on_refusal(answer)
            if answer.code == Code.UNAVAILABLE and self._allowance:
                self._allowance.give_back()
            if answer.code == Code.NO_SUCH_ROOM and self._lobby.hosted_game and not answer.reason:
                answer = replace(answer, reason=Reason.OTHER_GAME)
        super().answer(request_id, answer)

    def finish_action(self, action: Action, refusal: Refusal | None, is_stored: bool) -> None:
        if refusal:
            if isinstance(action, _STARTS_A_GAME):
                self._lobby.limiter.rematches.give_back(self.connection.quota_key)
            self.answer(action.id, refusal)
        elif action.id is not None:
            self.confirm(action)
        if is_stored and self._allowance:
            self._allowance.give_back()
        self.connection.release()

    def entered(self, live: LiveRoom, room: Room, joined: Joined) -> None:
        self._live, self._seat = live, joined.seat
        self.connection.become(Role.WATCHER if joined.seat is None else Role.PLAYER)
        if joined.seat is None:
            live.add_watcher(self.connection, room)
        else:
            self.connection_number = room.seats[joined.seat].connection
            live.add_player(joined.seat, self)
        self.connection.send(frame(joined))
        self.connection.send(live.states.frame(room))
        if joined.seat is not None:
            live.resend_chat(room, joined.seat, self.connection)

    def unseated(self, has_left: bool) -> None:
        self._live = self._seat = None
        if not self._is_in_tournament:
            self.connection.become(Role.VISITOR)
        if not has_left:
            self.connection.close(CLOSE_REPLACED, "another connection took this seat")

    def closed(self) -> None:
        self.withdraw()

    def withdraw(self) -> None:
        """Go out of any tournament and room. A place in them is kept."""
        if self._attendance:
            self._attendance.leave()
        self.connection.become(Role.VISITOR)
        self.exit_room()

    def exit_room(self) -> None:
        live, seat = self._live, self._seat
        self._live = self._seat = None
        if live and seat is not None:
            live.remove_player(seat, self)
        elif live:
            live.remove_watcher(self.connection)

    def _ask_tournament(self, request: TournamentRequest) -> None:
        if self._live and not self._is_in_tournament and not isinstance(request, Results):
            self.answer(request.id, _ALREADY_IN_ROOM)
        else:
            self._attendance = self._attendance or Attendance(self._lobby, self)
            self.answer_later(request, self._from_store(self._attendance.handle(request)))

    def _act(self, live: LiveRoom, seat: int, action: Action) -> None:
        if isinstance(action, Leave) and self._attendance:
            self._attendance.leave()
        if isinstance(action, Rematch) and action.variant:
            self.variants |= {action.variant}  # A client that asks for a game can play it.
        rematches, key = self._lobby.limiter.rematches, self.connection.quota_key
        if isinstance(action, _STARTS_A_GAME) and (refusal := rematches.take(key)):
            self.answer(action.id, refusal)
            return
        self.connection.hold()  # Until `finish_action`.
        if isinstance(action, Claim):
            self._lobby.node.tasks.start(live.claim(self, seat, action))
        else:
            live.play(self, seat, action)

    def _hint(self, live: LiveRoom, seat: int, request: Hint) -> None:
        room, owner = live.writer.room, self.connection.quota_key
        node, searches = self._lobby.node, self._lobby.limiter.searches
        if room is None:
            self.answer(request.id, NOT_SEATED)
        elif refusal := (
            objections.to_request(room, seat, request, node.clock.now()) or searches.take(owner)
        ):
            self.answer(request.id, refusal)
        else:  # Aside, or a busy worker would hold back the player's move while their clock runs.
            asker = Asker(owner, room.seats[seat].player)
            self.answer_aside(request, node.computer.hint(room.game, asker))

    def _say(self, live: LiveRoom, seat: int, request: Say) -> None:
        if refusal := self._chat and self._chat.take():
            self.answer(request.id, refusal)
        elif (room := live.writer.room) and room.is_correspondence:
            self.answer_later(request, self._say_and_keep(live, seat, request))
        elif room:
            self._deliver(live, room, Chat(room.seats[seat].name, request.text, seat))
            self.confirm(request)

    async def _say_and_keep(self, live: LiveRoom, seat: int, request: Say) -> Refusal | None:
        def judge(room: Room, now: int) -> Room | Refusal:
            if live.connection_at(seat) is not self.connection:
                return NOT_SEATED  # The seat was taken while this waited, perhaps by an erasure.
            return chat.with_line(room, seat, request.text, now)

        def deliver(room: Room) -> None:
            self._deliver(live, room, chat.kept(room)[-1])
            self.confirm(request)

        verdict = await live.writer.run(judge, deliver)
        return verdict if isinstance(verdict, Refusal) else None

    def _deliver(self, live: LiveRoom, room: Room, line: Chat) -> None:
        live.send_chat(line)
        for listener in self._lobby.node.on_chat:
            call_safely(listener, room, line)

    async def _erase(self, request: Erase) -> Refusal | None:
        erasures, key = self._lobby.limiter.erasures, self.connection.quota_key
        if refusal := erasures.take(key):
            return refusal
        try:
            await self._lobby.moderator.erase(digest(request.secret))
        except StoreError:
            erasures.give_back(key)
            raise
        self.confirm(request)
        return None

    async def _from_store(self, answer: Awaitable[Answer | None]) -> Answer | None:
        try:
            return await answer
        except StoreError as error:
            return self._lobby.node.store.health.failed(error)
