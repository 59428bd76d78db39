"""What a tournament's games add up to. No total is stored, so no game can count twice."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

from velha_server.tournaments.tournament import CALLED_OFF, DRAWN, Pairing, Tournament


@dataclass
class Score:
    games: list[Pairing] = field(default_factory=list)  # All of them, oldest first.
    beaten: list[int] = field(default_factory=list)  # An opponent for each win.
    drawn: list[int] = field(default_factory=list)
    losses: int = 0
    met: Counter[int] = field(default_factory=Counter)
    last_opponent: int | None = None
    extra_xs: int = 0  # Games as X, less games as O.

    @property
    def points(self) -> float:
        return len(self.beaten) + len(self.drawn) / 2

    @property
    def played(self) -> int:
        return len(self.beaten) + len(self.drawn) + self.losses


def scores(tournament: Tournament) -> list[Score]:
    """By entrant. They are shared, so do not change them."""
    return _scores(tournament.games, len(tournament.entrants))


@lru_cache(maxsize=16)
def _scores(games: tuple[Pairing, ...], count: int) -> list[Score]:
    found = [Score() for _ in range(count)]
    for game in games:
        for score, mark, opponent in ((found[game.x], "X", game.o), (found[game.o], "O", game.x)):
            score.games.append(game)
            if game.outcome in (None, CALLED_OFF):
                continue
            score.met[opponent] += 1
            score.last_opponent = opponent
            score.extra_xs += 1 if mark == "X" else -1
            if game.outcome == mark:
                score.beaten.append(opponent)
            elif game.outcome == DRAWN:
                score.drawn.append(opponent)
            else:
                score.losses += 1
    return found


def ranks(tournament: Tournament) -> dict[int, int]:
    """By entrant, best first. Ties go by the points of the opponents beaten, or share a rank."""
    found = scores(tournament)
    points = [score.points for score in found]
    merits = {
        number: (points[number], sum(points[beaten] for beaten in found[number].beaten))
        for number in tournament.listed
    }
    first_with: dict[tuple[float, float], int] = {}
    best_first = sorted(merits, key=merits.__getitem__, reverse=True)
    return {n: first_with.setdefault(merits[n], place) for place, n in enumerate(best_first, 1)}
