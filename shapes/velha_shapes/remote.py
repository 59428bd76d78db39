"""Asks a server for a drawing."""

import asyncio
from pathlib import Path

from websockets.exceptions import ConnectionClosed

from velha_common.errors import Failure
from velha_net.dial import dial
from velha_protocol.codec import BadMessage, decode_reply, encode
from velha_protocol.invites import server_in
from velha_protocol.replies import Drawing, Refusal
from velha_protocol.requests import Shape
from velha_shapes.figure import Figure

REPLY_TIMEOUT = 30


async def fetch(figure: Figure, server: str, ca_file: str | None) -> str:
    sizes = dict(zip(figure.kind.dimensions, figure.sizes, strict=True))
    request = Shape(figure.kind.name, figure.char, **sizes)
    async with await dial(server_in(server), Path(ca_file) if ca_file else None) as connection:
        try:
            async with asyncio.timeout(REPLY_TIMEOUT):
                await connection.send(encode(request), text=True)
                while True:
                    match decode_reply(await connection.recv()):
                        case Drawing(text=text):
                            return text
                        case Refusal(message=message):
                            raise Failure("The server refused: {message}", message=message)
        except (ConnectionClosed, BadMessage, TimeoutError) as error:
            cause = str(error) or "timed out"
            raise Failure("The server sent no drawing ({cause}).", cause=cause) from error
