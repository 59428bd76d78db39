"""`shapes serve`: a server that draws, and hosts no games."""

from websockets.http11 import Response

from velha_net.aio import Tasks, termination
from velha_net.serving import http
from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.handler import MESSAGE_RATE, RequestHandler
from velha_net.serving.listener import Listener, ListenOptions
from velha_protocol.replies import Code, Reason, Refusal
from velha_protocol.requests import Ping, Request, Shape
from velha_shapes.service import ShapeService

_NO_GAMES = Refusal(
    Code.NOT_ALLOWED,
    "This server only draws. `velha serve` hosts games too.",
    reason=Reason.NO_GAMES,
)


class ShapesHandler(RequestHandler):
    may_idle = False

    def __init__(self, connection: WebSocketConnection, tasks: Tasks, shapes: ShapeService) -> None:
        super().__init__(connection, tasks, MESSAGE_RATE)
        self._shapes = shapes

    def handle(self, request: Request) -> None:
        if isinstance(request, Shape):
            self.answer_later(request, self._shapes.draw(request, self.connection))
        elif isinstance(request, Ping):
            self.confirm(request)
        else:
            self.answer(request.id, _NO_GAMES)

    def closed(self) -> None:
        """There is nothing to clean up."""


def _route(get: http.Get) -> Response | None:
    return http.respond(200, "ok\n") if get.path == "/healthz" else None


async def serve(host: str | None, port: int) -> None:
    tasks, shapes, terminated = Tasks(), ShapeService(), termination()
    listener = Listener(
        ListenOptions(host, port),
        lambda connection: ShapesHandler(connection, tasks, shapes),
        _route,
    )
    async with listener.listening():
        print(listener.ready_line, flush=True)
        await terminated.wait()
