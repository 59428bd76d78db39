"""The server's side of a conversation: decodes requests, limits their rate, and answers each."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Awaitable

from msgspec.structs import replace
from websockets.frames import CloseCode

from velha_net.aio import Tasks
from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.frames import text_frame
from velha_net.serving.ratelimit import Bucket, Rate
from velha_protocol.codec import BadMessage, decode_request, encode
from velha_protocol.replies import Answer, Code, Ok, Refusal, Reply
from velha_protocol.requests import Request

# Far beyond any person. Stored moves are not counted, so the fastest bot stays under it too.
MESSAGE_RATE = Rate("messages", burst=200, per_second=50)

log = logging.getLogger("velha.handler")


def frame(reply: Reply) -> bytes:
    return text_frame(encode(reply))


class RequestHandler(ABC):
    __slots__ = ("_allowance", "_tasks", "connection")

    def __init__(self, connection: WebSocketConnection, tasks: Tasks, rate: Rate | None) -> None:
        self.connection = connection
        self._tasks = tasks
        self._allowance = Bucket(rate) if rate else None

    @abstractmethod
    def handle(self, request: Request) -> None: ...

    def received(self, message: str | bytes) -> None:
        too_fast = self._allowance.take() if self._allowance else None
        try:
            request = decode_request(message)
        except BadMessage as error:
            self.answer(error.request_id, too_fast or Refusal(Code.BAD_MESSAGE, str(error)))
            return
        if too_fast:
            self.answer(request.id, too_fast)
        else:
            self.handle(request)

    def answer(self, request_id: int | str | None, answer: Answer) -> None:
        self.connection.send(
            frame(answer if request_id is None else replace(answer, id=request_id))
        )

    def confirm(self, request: Request) -> None:
        if request.id is not None:
            self.connection.send(frame(Ok(id=request.id)))

    def answer_later(self, request: Request, work: Awaitable[Answer | None]) -> None:
        """Hold back later requests until `work` is done. None means no answer is due."""
        self.connection.hold()
        self._tasks.start(self._answer_then_release(request, work))

    def answer_aside(self, request: Request, work: Awaitable[Answer | None]) -> None:
        """Let later requests overtake it. The caller must limit how many of these there are."""
        self._tasks.start(self._answer_when_done(request, work))

    async def _answer_then_release(self, request: Request, work: Awaitable[Answer | None]) -> None:
        try:
            await self._answer_when_done(request, work)
        finally:
            self.connection.release()

    async def _answer_when_done(self, request: Request, work: Awaitable[Answer | None]) -> None:
        try:
            if answer := await work:
                self.answer(request.id, answer)
        except Exception:
            log.exception("a request failed")
            self.connection.close(CloseCode.INTERNAL_ERROR, "internal error")
