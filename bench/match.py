"""Two players who draw again and again, the same way on either server."""

import asyncio
from abc import abstractmethod
from collections import deque
from collections.abc import Iterable
from time import perf_counter

from bench.wire import Wire

DRAW = ((0, 0), (1, 1), (0, 1), (0, 2), (2, 0), (1, 0), (1, 2), (2, 1), (2, 2))


class Match:
    """Plays each move once it is due and its player has seen the one before."""

    def __init__(self) -> None:
        self.players: list[SimulatedPlayer] = []
        self.room = ""
        self.latencies: list[float] = []  # From when a move was due until the opponent had it.
        self.error: str | None = None
        self.at_rest = asyncio.Event()
        self._due: deque[float] = deque()
        self._waiting: SimulatedPlayer | None = None

    def play(self, due: Iterable[float]) -> None:
        self._due.extend(due)
        if self._due and self._waiting and not self.error:
            player, self._waiting = self._waiting, None
            self.at_rest.clear()
            player.move(*DRAW[player.ply])

    def delivered(self) -> None:
        self.latencies.append(perf_counter() - self._due.popleft())

    def offer_turn(self, player: "SimulatedPlayer") -> None:
        if self._due:
            player.move(*DRAW[player.ply])
        else:
            self._waiting = player
            self.at_rest.set()

    def fail(self, reason: str) -> None:
        self.error = self.error or reason
        self.at_rest.set()


class SimulatedPlayer(Wire):
    game = ply = 0

    def __init__(self, match: Match) -> None:
        self.match = match
        self.seat = len(match.players)
        match.players.append(self)

    @abstractmethod
    async def sit(self, port: int) -> None:
        """Open the match's room, or join it."""

    @abstractmethod
    def move(self, row: int, col: int) -> None: ...

    @abstractmethod
    def rematch(self) -> None: ...

    def failed(self, reason: str) -> None:
        self.match.fail(reason)

    def see(self, game: int, ply: int, result: str) -> None:
        """`result` is empty while the game is in play."""
        if ply == self.ply and game == self.game:
            return
        self.game, self.ply = game, ply
        if result != ("draw" if ply == len(DRAW) else ""):
            self.failed(f"after {ply} moves the result was {result!r}")
            return
        is_next = (game + ply + 1) % 2 == self.seat
        if is_next and ply:
            self.match.delivered()
        if result:
            self.rematch()
        elif is_next:
            self.match.offer_turn(self)
