"""A tournament of 200 players, with 5 projectors."""

import asyncio
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from random import Random
from time import perf_counter
from typing import Any

import msgspec

from bench.processes import velha
from bench.trial import BenchError, Figure, Trial, percentile
from bench.wire import TEXT, Wire

PROJECTORS = 5
THINKING_SECONDS = (0.1, 0.9)  # Several times quicker than people, so that many games end.
START_SECONDS = 2.0  # From when the first game begins.


@dataclass
class Log:
    chance: Random = field(default_factory=lambda: Random(1))
    moves: list[tuple[float, float]] = field(default_factory=list)  # When due, and how long.
    results: dict[tuple[str, int], float] = field(default_factory=dict)  # By name and games played.
    delays: list[float] = field(default_factory=list)  # Of results, to a projector.
    failures: list[str] = field(default_factory=list)


class Attendee(Wire):
    def __init__(self, log: Log) -> None:
        self.log = log
        self.bytes = 0
        self.entered: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()

    def ask(self, **request: object) -> None:
        self.send(TEXT, msgspec.json.encode(request))

    def received(self, message: bytes) -> None:
        self.bytes += len(message)
        if message.startswith(b'{"type":"entered"'):
            self.entered.set_result(msgspec.json.decode(message))
        elif message.startswith(b'{"type":"error"'):
            self.failed(message.decode())

    def failed(self, reason: str) -> None:
        self.log.failures.append(reason)


class Player(Attendee):
    name = ""
    _mark = ""
    _played = 0
    _seen: tuple[str, int, str] | None = None
    _due: float | None = None

    def received(self, message: bytes) -> None:
        if message.startswith(b'{"type":"joined"'):
            self._mark = "XO"[msgspec.json.decode(message)["seat"]]
        elif message.startswith(b'{"type":"state"'):
            self._answer(msgspec.json.decode(message))
        super().received(message)

    def _answer(self, state: dict[str, Any]) -> None:
        if self._seen == (moment := (state["room"], state["ply"], state["status"])):
            return
        self._seen, now, chance = moment, perf_counter(), self.log.chance
        if self._due:
            self.log.moves.append((self._due, now - self._due))
            self._due = None
        if state["result"]:
            self._played += 1
            self.log.results[self.name, self._played] = now
        elif state["turn"] == self._mark:
            # First moves come at once, so that some fall while other games are being opened.
            seconds = chance.uniform(*THINKING_SECONDS) if state["ply"] > 3 else 0.02
            asyncio.get_running_loop().call_later(
                seconds, self._move, chance.choice(state["legal"])
            )

    def _move(self, cell: list[int]) -> None:
        self._due = perf_counter()
        self.ask(type="move", row=cell[0], col=cell[1])


class Projector(Attendee):
    def received(self, message: bytes) -> None:
        if message.startswith(b'{"type":"tournament"'):
            for line in msgspec.json.decode(message)["players"]:
                played = line["wins"] + line["draws"] + line["losses"]
                if ended_at := self.log.results.pop((line["name"], played), None):
                    self.log.delays.append(perf_counter() - ended_at)
        super().received(message)


async def measure(trial: Trial) -> list[Figure]:
    count, seconds = trial.size((200, 60), quick=(40, 35))
    _, few_bytes = await _run(trial, 20, seconds)
    log, many_bytes = await _run(trial, count, seconds)
    began = log.moves[0][0]
    at_start = [taken for due, taken in log.moves if due < began + START_SECONDS]
    return [
        Figure(
            f"{count} players: a move's p99",
            percentile([m[1] for m in log.moves], 99) * 1000,
            "ms",
            20,
        ),
        Figure("The same while the first games start", percentile(at_start, 99) * 1000, "ms", 20),
        Figure(
            "From a result to a projector's table, at most", percentile(log.delays, 100), "s", 1
        ),
        Figure("A player's traffic between games, among 20", few_bytes, "B/s"),
        Figure(f"The same among {count}", many_bytes, "B/s", few_bytes * 1.5),
    ]


async def _run(trial: Trial, count: int, seconds: int) -> tuple[Log, float]:
    """Also return the bytes a second that went to a player who is on a break throughout."""
    log = Log()
    async with velha() as server:
        with ExitStack() as stack:

            async def attend(client: Attendee, **request: object) -> str:
                await stack.enter_context(closing(client)).connect(server.port)
                client.ask(**request)
                return str((await asyncio.wait_for(client.entered, 10))["tournament"])

            organiser, variants = Projector(log), ["ultimate"]
            code = await attend(
                organiser, type="organise", variant="ultimate", time=120, increment=2
            )
            for _ in range(PROJECTORS - 1):
                await attend(
                    Attendee(log), type="follow", tournament=code, full=True, variants=variants
                )
            for number in range(count):
                player = Player(log)
                player.name = f"Player {number:03}"
                await attend(
                    player, type="enter", tournament=code, name=player.name, variants=variants
                )
            player.ask(type="rest")
            await asyncio.sleep(3)  # For the lists of who has come.
            organiser.ask(type="start")
            before = player.bytes
            for _ in trial.steps(f"{count} players", range(seconds)):
                await asyncio.sleep(1)
            if log.failures:
                raise BenchError(log.failures[0])
            return log, (player.bytes - before) / seconds
