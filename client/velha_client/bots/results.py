"""A tournament's standings and cross table, as text, JSON or CSV."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import msgspec

from velha_client.bots.arena import Played
from velha_client.text.i18n import tr
from velha_common.columns import table
from velha_common.sheets import plain_number, to_csv
from velha_protocol.replies import CLASSIC

LOSSES_SHOWN = 3


@dataclass
class Score:
    name: str
    rank: int = 0
    wins: int = 0
    draws: int = 0
    lost: list[int] = field(default_factory=list)  # The games' numbers.
    against: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    failures: Counter[str] = field(default_factory=Counter)

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    @property
    def failure(self) -> str:
        """The most common one."""
        return max(self.failures, key=self.failures.__getitem__, default="")

    def summary(self) -> dict[str, object]:
        return {
            "rank": self.rank,
            "name": self.name,
            "wins": self.wins,
            "draws": self.draws,
            "losses": len(self.lost),
            "points": plain_number(self.points),
        }


def standings(games: Sequence[Played]) -> list[Score]:
    """Best first. Bots with equal points share a rank."""
    by_name: dict[str, Score] = {}
    for game in games:
        for name, opponent in (game.names, game.names[::-1]):
            bot, points = by_name.setdefault(name, Score(name)), game.points(name)
            bot.wins += points == 1
            bot.draws += points == 0.5
            bot.against[opponent] += points
            if not points:
                bot.lost.append(game.number)
            if name in game.failures:
                bot.failures[game.failures[name]] += 1
    bots = sorted(by_name.values(), key=lambda bot: (-bot.points, bot.name))
    for bot in bots:
        bot.rank = 1 + sum(other.points > bot.points for other in bots)
    return bots


def as_text(games: Sequence[Played]) -> Iterator[str]:
    bots = standings(games)
    heading = ("#", tr("Bot"), tr("Wins"), tr("Draws"), tr("Losses"), tr("Points"))
    rows = [(*bot.summary().values(), _some(bot.lost)) for bot in bots]
    yield from table((*heading, tr("Lost games")), rows)
    yield from ("", tr("Points of each row against each column:"))
    numbers = [str(number) for number in range(1, len(bots) + 1)]
    cross = [(n, bot.name, *_cross(bot, bots)) for n, bot in zip(numbers, bots, strict=True)]
    yield from table(("", "", *numbers), cross)
    forfeits = [(bot.name, bot.failures.total(), bot.failure) for bot in bots if bot.failures]
    if forfeits:
        yield from ("", *table((tr("Bot"), tr("Forfeits"), tr("Most common reason")), forfeits))


def as_json(games: Sequence[Played], seed: int) -> bytes:
    rules = games[0].rules
    report = {
        "seed": seed,
        "size": rules.size,
        "line": rules.line,
        **({} if rules.variant == CLASSIC else {"variant": rules.variant}),
        "standings": [bot.summary() for bot in standings(games)],
        "games": [
            {
                "number": game.number,
                "x": game.names[0],
                "o": game.names[1],
                "moves": [divmod(cell, rules.size) for cell in game.moves],
                "winner": game.result.winner,
                "reason": game.result.reason,
                "failures": game.failures,
            }
            for game in games
        ],
    }
    return msgspec.json.format(msgspec.json.encode(report)) + b"\n"


def as_csv(games: Sequence[Played]) -> bytes:
    bots = standings(games)
    rows: list[list[object]] = [[*bots[0].summary(), "failure", *(f"vs {b.name}" for b in bots)]]
    for bot in bots:
        rows.append([*bot.summary().values(), bot.failure, *_cross(bot, bots, itself="")])
    return to_csv(rows).encode()


def _cross(bot: Score, bots: Sequence[Score], itself: str = "-") -> list[object]:
    return [itself if other is bot else plain_number(bot.against[other.name]) for other in bots]


def _some(numbers: Sequence[int]) -> str:
    shown = " ".join(map(str, numbers[:LOSSES_SHOWN]))
    return f"{shown} ..." if len(numbers) > LOSSES_SHOWN else shown
