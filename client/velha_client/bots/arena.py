"""A round robin on this machine, with no server."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path

from velha_client.bots.process import BotFailure, BotProcess, Source, TooSlow, name_of, running_for
from velha_client.storage.history import ARENA
from velha_client.text.failures import explain
from velha_common.errors import Failure
from velha_common.text import printable
from velha_common.workers import CORES
from velha_game.analysis import review
from velha_game.clock import Clock
from velha_game.position import Position
from velha_game.slicing import complete
from velha_game.variant import MARKS
from velha_net.serving.sockets import raise_file_limit
from velha_protocol.replies import GamePlayer, GameSummary, Result, Review, Rules


@dataclass(frozen=True, slots=True)
class Played:
    """A finished game. `names` has X first; `failures` says, by name, why a bot forfeited."""

    number: int
    names: tuple[str, str]
    rules: Rules
    moves: tuple[int, ...]
    result: Result
    failures: dict[str, str]

    def points(self, name: str) -> float:
        if self.result.is_draw:
            return 0.5
        return int(self.result.winner == MARKS[self.names.index(name)])

    def review(self) -> Review:
        players = list(map(GamePlayer, self.names, MARKS))
        summary = GameSummary(
            ARENA, self.number, int(time.time()), self.rules, players, self.result
        )
        return Review(summary, complete(review(self.rules, self.moves)))


class Arena:
    def __init__(self, sources: Sequence[Source], rules: Rules, clock: float, seed: int) -> None:
        self._rules = rules
        self._seed = seed
        self._time_up = partial(running_for, clock)
        self._clock = Clock((round(clock * 1000),) * 2)
        bots = (BotProcess(source, runs_only_in_turn=True) for source in sources)
        self._bots = dict(zip(unique_names(sources), bots, strict=True))
        self._load_failures: dict[str, str] = {}

    async def play(self, games: int, on_game: Callable[[Played], None]) -> None:
        """Call `on_game` as each ends. A Failure is Velha's own, and counts against no bot."""
        raise_file_limit()
        # One game for each core, and one bot running in each game, so that its time is its own.
        cores = asyncio.Semaphore(CORES)
        lined_up = asyncio.Semaphore(len(self._bots))  # Enough to keep the cores busy.
        latest: dict[str, asyncio.Task[None]] = {}

        async def in_turn(number: int, x: str, o: str, after: list[asyncio.Task[None]]) -> None:
            # A bot may remember things, so it must meet its games in the same order in every run.
            if after:
                await asyncio.wait(after)  # `gather` would pass Ctrl-C down every chain of games.
            async with cores:
                on_game(await self._play_game(number, (x, o)))
            lined_up.release()

        try:
            async with asyncio.TaskGroup() as group:
                for number, (x, o) in enumerate(schedule(list(self._bots), games), 1):
                    await lined_up.acquire()
                    after = [latest[name] for name in (x, o) if name in latest]
                    latest[x] = latest[o] = group.create_task(in_turn(number, x, o, after))
        except* Failure as failures:
            raise failures.exceptions[0] from None
        finally:
            for bot in self._bots.values():
                bot.stop()

    async def _play_game(self, number: int, names: tuple[str, str]) -> Played:
        game = Position.start(self._rules)
        failures = {name: why for name in names if (why := await self._load(name))}
        if failures:
            loaded = (mark for mark, name in zip(MARKS, names, strict=True) if name not in failures)
            game = game.ended(next(loaded, None), "forfeit")
        while game.result is None:
            ply = len(game.moves)
            name, seed = names[ply % 2], f"{self._seed} {number} {ply}"
            try:
                row, col = await self._bots[name].choose(game, self._time_up, seed, self._clock)
            except BotFailure as failure:
                failures[name] = explain(failure)
                reason = "timeout" if isinstance(failure, TooSlow) else "forfeit"
                game = game.ended(MARKS.replace(game.turn, ""), reason)
            else:
                game = game.after(row * self._rules.size + col)
        return Played(number, names, self._rules, game.moves, game.result, failures)

    async def _load(self, name: str) -> str | None:
        """Return why a bot cannot play. A file that has failed to load is not tried again."""
        if name not in self._load_failures:
            try:
                await self._bots[name].start(f"{self._seed} {name}")
            except BotFailure as failure:
                self._load_failures[name] = explain(failure)
        return self._load_failures.get(name)


def schedule(names: Sequence[str], games: int) -> Iterator[tuple[str, str]]:
    """Return X and O for each game, in rounds that have no bot twice and so can run together."""
    pairs = sorted(combinations(range(len(names)), 2), key=lambda pair: sum(pair) % len(names))
    return (
        (names[a], names[b]) if (a + b + repeat) % 2 else (names[b], names[a])
        for repeat in range(games)
        for a, b in pairs
    )


def unique_names(sources: Sequence[Source]) -> list[str]:
    """Name each file by its stem; where stems clash, add folders, and failing that a number."""

    def tail(source: Source, length: int) -> str:
        if isinstance(source, str):
            return name_of(source)
        return printable(Path(*source.absolute().with_suffix("").parts[-length:]).as_posix())

    names: list[str] = []
    for source in sources:
        others = {other for other in sources if other != source}
        lengths = (n for n in range(1, 9) if all(tail(o, n) != tail(source, n) for o in others))
        name = wanted = tail(source, next(lengths, 1))
        copies = 1
        while name in names:
            copies += 1
            name = f"{wanted} ({copies})"
        names.append(name)
    return names
