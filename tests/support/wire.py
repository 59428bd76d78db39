"""A bare protocol client that shares no code with the product."""

import asyncio
import itertools
import json

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

PATIENCE = 20  # Seconds. It only ends a test that has already failed.
X_WINS = [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2)]
DRAW = [(0, 0), (1, 1), (0, 1), (0, 2), (2, 0), (1, 0), (1, 2), (2, 1), (2, 2)]


class Wire:
    def __init__(self, socket):
        self.socket = socket
        self.state = None
        self.joined = None
        self.table = None  # The latest state of its tournament.
        self.heard = []
        self._ids = itertools.count(1)

    @classmethod
    async def open(cls, url, **options):
        options = {"proxy": None, "max_queue": None, "close_timeout": 1, **options}
        return cls(await connect(url, **options))

    @property
    def room(self):
        return self.joined["room"]

    @property
    def token(self):
        return self.joined["token"]

    async def send(self, kind, /, **fields):
        await self.socket.send(json.dumps({"type": kind, **fields}))

    async def receive(self):
        message = json.loads(await asyncio.wait_for(self.socket.recv(), PATIENCE))
        self.heard.append(message)
        if message["type"] == "state":
            self.state = message
        elif message["type"] == "joined":
            self.joined = message
        elif message["type"] == "tournament":
            self.table = message
        return message

    async def next(self, kind):
        while (message := await self.receive())["type"] != kind:
            pass
        return message

    async def ask(self, kind, /, **fields):
        """Return the reply. After `joined`, the first state has been read too."""
        request_id = next(self._ids)
        await self.send(kind, id=request_id, **fields)
        while (reply := await self.receive()).get("id") != request_id:
            pass
        if reply["type"] == "joined":
            await self.next("state")
        return reply

    async def do(self, kind, /, **fields):
        reply = await self.ask(kind, **fields)
        assert reply["type"] != "error", reply
        return reply

    async def refusal(self, kind, /, **fields):
        return (await self.ask(kind, **fields)).get("code")

    async def until(self, condition=lambda state: True, **expected):
        """Return the first state, counting the latest, that has the expected fields."""
        while not (self.state and expected.items() <= self.state.items() and condition(self.state)):
            await self.receive()
        return self.state

    async def until_table(self, condition):
        while not (self.table and condition(self.table)):
            await self.receive()
        return self.table

    async def close_code(self):
        try:
            while True:
                await self.receive()
        except ConnectionClosed as closed:
            return closed.rcvd.code if closed.rcvd else None

    async def close(self):
        await self.socket.close()


async def play(first, second, cells):
    """Play `cells` in turns, and return the state once both players have it."""
    for player, (row, col) in zip(itertools.cycle([first, second]), cells):
        await player.do("move", row=row, col=col)
    seq = max(first.state["seq"], second.state["seq"])
    await second.until(lambda state: state["seq"] >= seq)
    return await first.until(lambda state: state["seq"] >= seq)


async def fetch(port, path, method="GET"):
    """Return the status, the header text and the body of a plain HTTP request."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n".encode())
    head, _, body = (await asyncio.wait_for(reader.read(), PATIENCE)).partition(b"\r\n\r\n")
    writer.close()
    return int(head.split()[1]), head.decode(), body.decode()
