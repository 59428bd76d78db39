"""Turns a client's bytes into whole messages, with websockets' Sans-I/O parser."""

from typing import cast

from websockets.frames import CloseCode, Frame, Opcode
from websockets.server import ServerProtocol

from velha_net.serving import frames

RECEIPT_BYTES = 8


class MessageReader:
    __slots__ = ("_partial", "_unframed", "_websocket", "is_between_messages", "last_receipt")

    def __init__(self, websocket: ServerProtocol) -> None:
        self.is_between_messages = True  # Only then may a frame go round the parser.
        self.last_receipt = 0  # The number in the latest pong that had one.
        self._websocket = websocket
        self._unframed = 0  # Bytes that the parser has taken and not yet given back as frames.
        self._partial: Frame | None = None

    def read(self, data: bytes) -> list[str | bytes]:
        """Return the messages that `data` completes. A bad one fails the websocket."""
        messages: list[str | bytes] = []
        self._unframed += len(data)
        self._websocket.receive_data(data)
        try:
            for frame in cast(list[Frame], self._websocket.events_received()):
                self._unframed -= frames.least_size(frame)
                if frame.opcode < Opcode.CLOSE and (message := self._collect(frame)) is not None:
                    messages.append(message)
                elif frame.opcode is Opcode.PONG and len(frame.data) == RECEIPT_BYTES:
                    self.last_receipt = int.from_bytes(frame.data)
        except UnicodeDecodeError:
            self._websocket.fail(CloseCode.INVALID_DATA, "text must be UTF-8")
        self.is_between_messages = not (self._unframed or self._partial)
        return messages

    def _collect(self, frame: Frame) -> str | bytes | None:
        if first := self._partial:
            frame = Frame(first.opcode, b"".join((first.data, frame.data)), frame.fin)
        self._partial = None if frame.fin else frame
        if not frame.fin:
            return None
        return str(frame.data, "utf-8") if frame.opcode is Opcode.TEXT else bytes(frame.data)
