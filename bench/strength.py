"""How well the computer plays, and whether Ultimate's rules agree with OpenSpiel's."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, starmap
from random import Random

import click

from bench import casual, forced_wins, open_spiel
from velha_game import engine
from velha_game.position import Position
from velha_game.slicing import complete
from velha_game.values import LEVELS, make_rules
from velha_game.variant import MARKS
from velha_protocol.replies import Rules

OPEN_SPIEL = "OpenSpiel"
CASUAL = "a casual player"
FIRST_SIMULATIONS = 55_000  # About half a second. After one game, it is set by measurement.
RULES_GAMES = 10_000
WINS = 200


@dataclass
class Meter:
    """The CPU that one side has used."""

    seconds: float = 0
    moves: int = 0

    def timed(self, think: Callable[[], int]) -> int:
        began = time.process_time()
        cell = think()
        self.seconds += time.process_time() - began
        self.moves += 1
        return cell

    @property
    def mean(self) -> float:
        return self.seconds / self.moves


class Match:
    def __init__(self, rules: Rules, level: str, opponent: str) -> None:
        self._rules, self._level, self._opponent = rules, level, opponent
        self._ours, self._theirs = Meter(), Meter()
        self._simulations = 0  # Asked of OpenSpiel so far.
        self._results: Counter[str] = Counter()

    def play(self, seed: int) -> None:
        game, chance, mark = Position.start(self._rules), Random(seed), MARKS[seed % 2]
        mirror, simulations = open_spiel.Mirror(), self._equal_simulations()
        while not (game.result or game.is_dead):
            if game.turn == mark:
                cell = self._ours.timed(
                    partial(complete, engine.play(self._level, game, chance.random()))
                )
            elif self._opponent == OPEN_SPIEL:
                self._simulations += simulations
                cell = self._theirs.timed(partial(mirror.search, simulations, seed))
            elif self._opponent == CASUAL:
                cell = self._theirs.timed(partial(casual.play, game, chance.random()))
            else:
                work = engine.play(self._opponent, game, chance.random())
                cell = self._theirs.timed(partial(complete, work))
            game = game.after(cell)
            if self._opponent == OPEN_SPIEL:
                mirror.play(cell)
        winner = game.result.winner if game.result else None
        self._results["won" if winner == mark else "lost" if winner else "drawn"] += 1

    def _equal_simulations(self) -> int:
        if not self._simulations:
            return FIRST_SIMULATIONS
        return round(self._simulations / self._theirs.seconds * self._ours.mean)

    def __str__(self) -> str:
        won, drawn, lost = (self._results[result] for result in ("won", "drawn", "lost"))
        return (
            f"{self._level} against {self._opponent}: {won}-{drawn}-{lost}, "
            f"{(won + drawn / 2) / self._results.total():.1%} of the points; "
            f"{self._ours.mean:.3f} s and {self._theirs.mean:.3f} s of CPU a move"
        )


def _ladder(rules: Rules) -> list[tuple[Rules, str, str]]:
    return [(rules, level, below) for below, level in pairwise(LEVELS)]


MATCHES = {
    "ultimate": [(open_spiel.RULES, "hard", OPEN_SPIEL)],
    "6x6": [(make_rules(6), "hard", "medium")],
    "9x9": [(make_rules(9), "hard", "medium")],
    "ladder-ultimate": _ladder(open_spiel.RULES),
    "ladder-6x6": _ladder(make_rules(6)),
    "ladder-9x9": _ladder(make_rules(9)),
    "ladder-3x3": _ladder(make_rules(3)),
    "casual": [(open_spiel.RULES, level, CASUAL) for level in LEVELS],
}
PARTS = ["rules", "wins", *MATCHES]


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("names", metavar="[PART]...", nargs=-1, type=click.Choice(PARTS))
@click.option("--games", type=click.IntRange(1), default=100, help="In each match; 100.")
def main(names: tuple[str, ...], games: int) -> None:
    """Run every part, or those named. Marks alternate, and results are won-drawn-lost."""
    for name in names or PARTS:
        if name == "rules":
            moves = sum(map(open_spiel.compare_rules, range(RULES_GAMES)))
            print(f"rules: they agree over {RULES_GAMES:,} random games, of {moves:,} moves")
            continue
        if name == "wins":
            found = sum(map(forced_wins.is_found, forced_wins.positions(WINS)))
            print(f"wins: hard proves {found} of {WINS}", flush=True)
            continue
        for match in starmap(Match, MATCHES[name]):
            for seed in range(games):
                match.play(seed)
                click.echo(f"\r{name}: {match}", nl=False, err=True)
            click.echo("\r", nl=False, err=True)
            print(f"{name}: {match}", flush=True)


if __name__ == "__main__":
    main(prog_name="python -m bench.strength")
