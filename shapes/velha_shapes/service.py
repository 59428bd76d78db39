"""Answers `shape` requests, at a pace that leaves the server free for its games."""

from contextlib import AsyncExitStack

from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.ratelimit import Throttle
from velha_protocol.replies import Code, Drawing, Refusal
from velha_protocol.requests import Shape
from velha_shapes.figure import (
    MAX_SERVED_SIZE,
    BadCharacter,
    BadDimension,
    BadShape,
    Figure,
    parse_size,
    unknown_shape,
)
from velha_shapes.outlines import KINDS

SMALL_SIZE = 25  # Up to here a drawing costs about as much as a move, and does not queue.
# A reader that stops is dropped within 20 seconds, so all of them together hold 160 MB at most.
BYTES_PER_SECOND = 8_000_000

_CODES = {
    BadShape: Code.BAD_SHAPE,
    BadDimension: Code.BAD_DIMENSION,
    BadCharacter: Code.BAD_CHARACTER,
}


class ShapeService:
    def __init__(self) -> None:
        self._throttle = Throttle(BYTES_PER_SECOND)

    async def draw(
        self, request: Shape, connection: WebSocketConnection
    ) -> Drawing | Refusal | None:
        try:
            figure = _figure(request)
            if max(figure.sizes) <= SMALL_SIZE:
                return Drawing(figure.draw())
            return await self._draw_in_turn(figure, connection)
        except (BadShape, BadDimension, BadCharacter) as error:
            return Refusal(_CODES[type(error)], str(error))

    async def _draw_in_turn(
        self, figure: Figure, connection: WebSocketConnection
    ) -> Drawing | None:
        # The slower queue first, so that those who wait in it hold up nobody else.
        throttles = [connection.uplink.large_replies] if connection.uplink else []
        throttles.append(self._throttle)
        async with AsyncExitStack() as turns:
            for throttle in throttles:
                await turns.enter_async_context(throttle.turn())
            if not connection.is_open:
                return None  # What a departed client asked for must not hold up the queue.
            text = figure.draw()
            for throttle in throttles:
                throttle.count(len(text.encode()))
            return Drawing(text)


def _figure(request: Shape) -> Figure:
    kind = next((kind for kind in KINDS if kind.name == request.kind), None)
    if kind is None:
        raise unknown_shape(request.kind, ", ".join(kind.name for kind in KINDS))
    given = {name: getattr(request, name) for name in kind.dimensions}
    sizes = tuple(
        parse_size(name, None if size is None else str(size), MAX_SERVED_SIZE)
        for name, size in given.items()
    )
    return Figure(kind, request.char, sizes)
