"""Installs and starts the Colyseus server, and speaks its protocol."""

import asyncio
import json
import shutil
import subprocess
from contextlib import AbstractAsyncContextManager

import msgspec

from bench.match import DRAW, Match, SimulatedPlayer
from bench.processes import BENCH, HOST, Server, serving
from bench.trial import BenchError
from bench.wire import BINARY

FOLDER = BENCH / "colyseus"

# From Protocol in @colyseus/shared-types, and the encoder in @colyseus/schema.
_JOIN_ROOM, _ROOM_DATA, _ROOM_STATE, _ROOM_STATE_PATCH, _PING = 10, 13, 14, 15, 18
_SWITCH_TO_STRUCTURE, _FIELD_BITS, _ROOT = 255, 63, 0
_GAME, _BOARD, _RESULT = 0, 1, 3  # Positions in server.js's State.

_pack = msgspec.msgpack.encode
_REMATCH = bytes([_ROOM_DATA]) + _pack("rematch")
_MOVES = {
    (row, col): bytes([_ROOM_DATA]) + _pack("move") + _pack({"row": row, "col": col})
    for row, col in DRAW
}


def colyseus() -> AbstractAsyncContextManager[Server]:
    if not (shutil.which("node") and shutil.which("npm")):
        raise BenchError("Colyseus needs Node.js and npm. Install them, or name other parts.")
    if not (FOLDER / "node_modules" / ".package-lock.json").exists():
        install = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
        done = subprocess.run(install, cwd=FOLDER, capture_output=True, text=True, timeout=300)
        if done.returncode:
            raise BenchError(f"npm could not install Colyseus:\n{done.stderr}")
    return serving("node", FOLDER / "server.js")


class ColyseusPlayer(SimulatedPlayer):
    def __init__(self, match: Match) -> None:
        super().__init__(match)
        self._answered = asyncio.Event()
        self._state: dict[int, int | bytes] = {}

    async def sit(self, port: int) -> None:
        way_in = f"joinById/{self.match.room}" if self.seat else "create/velha"
        seat = await _reserve(port, way_in, f"Player {self.seat + 1}")
        self.match.room = seat["roomId"]
        path = f"/{seat['processId']}/{seat['roomId']}?sessionId={seat['sessionId']}"
        await self.connect(port, path)
        await self._answered.wait()
        if self.seat:
            for player in self.match.players:
                assert isinstance(player, ColyseusPlayer)
                await player._begin()

    async def _begin(self) -> None:
        """Follow patches from here on. Those of joining hold a map, which is not decoded here."""
        self._answered.clear()
        self.send(BINARY, bytes([_PING]))
        await self._answered.wait()
        self._state = {_GAME: 1, _BOARD: b"." * 9, _RESULT: b""}
        self.see(1, 0, "")

    def move(self, row: int, col: int) -> None:
        self.send(BINARY, _MOVES[row, col])

    def rematch(self) -> None:
        self.send(BINARY, _REMATCH)

    def received(self, message: bytes) -> None:
        if message[0] == _ROOM_STATE_PATCH:
            if self._state:
                self._patch(message)
        elif message[0] == _JOIN_ROOM:
            self.send(BINARY, bytes([_JOIN_ROOM]))
        elif message[0] in (_ROOM_STATE, _PING):
            self._answered.set()
        else:
            self.failed(repr(message))

    def failed(self, reason: str) -> None:
        super().failed(reason)
        self._answered.set()

    def _patch(self, patch: bytes) -> None:
        state, at, is_root = self._state, 1, True
        while at < len(patch):
            operation = patch[at]
            value, at = _read_value(patch, at + 1)
            if operation == _SWITCH_TO_STRUCTURE:
                is_root = value == _ROOT
            elif is_root:
                state[operation & _FIELD_BITS] = value
        game, board, result = state[_GAME], state[_BOARD], state[_RESULT]
        assert isinstance(game, int) and isinstance(board, bytes) and isinstance(result, bytes)
        self.see(game, 9 - board.count(b"."), result.decode())


def _read_value(patch: bytes, at: int) -> tuple[int | bytes, int]:
    """Read a small number or a short string, and return where it ends."""
    prefix, at = patch[at], at + 1
    if prefix < 0x80:
        return prefix, at
    if prefix & 0xE0 == 0xA0:
        end = at + (prefix & 0x1F)
        return patch[at:end], end
    end = at + {0xCC: 1, 0xCD: 2}[prefix]
    return int.from_bytes(patch[at:end], "little"), end


async def _reserve(port: int, way_in: str, name: str) -> dict[str, str]:
    options = json.dumps({"name": name})
    reader, writer = await asyncio.open_connection(HOST, port)
    try:
        writer.write(
            f"POST /matchmake/{way_in} HTTP/1.0\r\nHost: {HOST}:{port}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(options)}\r\n\r\n"
            f"{options}".encode()
        )
        head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    finally:
        writer.close()
    if not head.startswith(b"HTTP/1.1 200"):
        raise BenchError(f"Colyseus gave no seat: {body!r}")
    return msgspec.json.decode(body, type=dict[str, str])
