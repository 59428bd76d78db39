"""The connections that speak to Velha."""

import asyncio
import secrets

import msgspec

from bench.match import Match, SimulatedPlayer
from bench.trial import BenchError
from bench.wire import TEXT, Wire

_encode = msgspec.json.Encoder().encode


class _Result(msgspec.Struct, gc=False):
    reason: str


class _Reply(msgspec.Struct, gc=False):
    """Only the fields that are needed, since skipping the rest is cheaper."""

    type: str
    room: str = ""
    status: str = ""
    game: int = 0
    ply: int = 0
    result: _Result | None = None


_decode = msgspec.json.Decoder(_Reply).decode


class BarePlayer(SimulatedPlayer):
    """Sends the least that a safe client can."""

    def __init__(self, match: Match) -> None:
        super().__init__(match)
        self._answered = asyncio.Event()

    async def sit(self, port: int) -> None:
        await self.connect(port)
        way_in = {"type": "join", "room": self.match.room} if self.seat else {"type": "create"}
        self.request({**way_in, **self.identity()})
        await self._answered.wait()

    def identity(self) -> dict[str, object]:
        return {"name": f"Player {self.seat + 1}"}

    def request(self, fields: dict[str, object]) -> None:
        self.send(TEXT, _encode(fields))

    def move(self, row: int, col: int) -> None:
        self.request({"type": "move", "row": row, "col": col, "game": self.game, "ply": self.ply})

    def rematch(self) -> None:
        self.request({"type": "rematch", "game": self.game})

    def received(self, message: bytes) -> None:
        reply = _decode(message)
        if reply.type == "state" and reply.status != "waiting":
            reason = reply.result.reason if reply.result else ""
            self.see(reply.game, reply.ply, "draw" if reason == "full" else reason)
        elif reply.type == "joined":
            self.match.room = reply.room
            self._answered.set()
        elif reply.type == "error":
            self.failed(message.decode())

    def failed(self, reason: str) -> None:
        super().failed(reason)
        self._answered.set()


class FullPlayer(BarePlayer):
    """Sends what `velha` does: a token and a secret, and an id on every request."""

    _requests = 0

    def identity(self) -> dict[str, object]:
        proofs = {"token": secrets.token_urlsafe(16), "secret": secrets.token_urlsafe(16)}
        return {**super().identity(), **proofs}

    def request(self, fields: dict[str, object]) -> None:
        fields["id"] = self._requests = self._requests + 1
        self.send(TEXT, _encode(fields))


class Visitor(Wire):
    """Has no seat: it asks questions, or watches."""

    def __init__(self) -> None:
        self._inbox: asyncio.Queue[bytes | BenchError] = asyncio.Queue()

    async def ask(self, **fields: object) -> bytes:
        self.send(TEXT, _encode(fields))
        return await self._next()

    async def catch_up(self, player: SimulatedPlayer) -> None:
        """Read on until the room is seen as this player sees it."""
        while True:
            reply = _decode(await self._next())
            if (reply.game, reply.ply) == (player.game, player.ply):
                return

    def received(self, message: bytes) -> None:
        if message.startswith(b'{"type":"error"'):
            self.failed(message.decode())
        else:
            self._inbox.put_nowait(message)

    def failed(self, reason: str) -> None:
        self._inbox.put_nowait(BenchError(reason))

    async def _next(self) -> bytes:
        message = await asyncio.wait_for(self._inbox.get(), 30)
        if isinstance(message, BenchError):
            raise message
        return message
