"""A move made at a glance, as a person makes it: by the lines that catch the eye.

It blocks, makes and stops forks, and builds, but only on the lines that it has noticed. In Ultimate
those are the lines of the small boards, so it never sees where a move sends the opponent.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from math import dist
from random import Random

from velha_game import grid
from velha_game.position import Position
from velha_game.slicing import Sliceable
from velha_game.ultimate import SMALL_AND_PLACE
from velha_game.values import ULTIMATE
from velha_game.variant import MARKS

# A line is noticed with a chance of `sight` to the power of its difficulty. That is 1 for a row or
# a column under the eye, and more by these:
DIAGONAL = 0.7
EACH_CELL_AWAY = 0.3


def move_scores(game: Position, sight: float, chance: Random) -> Sliceable[dict[int, float]]:
    """Score the moves that seem worth making. It never misses a win, or a small board."""
    rules = game.rules
    lines = _lines(rules.variant, rules.size, rules.diagonals, rules.line)
    mine = _Chances(game, game.turn, lines)
    yield
    if mine.wins:
        wins = [cell for cell in mine.wins if (result := game.after(cell).result) and result.winner]
        return dict.fromkeys(wins or mine.wins, 0)
    away = _distances(game)
    if sight < 1:
        lines = [each for each in lines if chance.random() < sight ** _difficulty(game, each, away)]
        yield
        mine = _Chances(game, game.turn, lines)
        yield
    theirs = _Chances(game, MARKS.replace(game.turn, ""), lines)
    cells = theirs.wins or mine.forks or _against_forks(mine, theirs) or game.legal_moves
    # The less it sees, the closer it stays to where it is looking.
    return {c: mine.promise[c] + theirs.promise[c] - (1 - sight) * away[c] for c in cells}


@cache
def _lines(variant: str, size: int, diagonals: str, line: int) -> Sequence[range]:
    windows = grid.windows(size, diagonals, line)
    if variant == ULTIMATE:
        return [each for each in windows if len({SMALL_AND_PLACE[cell][0] for cell in each}) == 1]
    return windows


def _distances(game: Position) -> list[float]:
    """Return how far each cell is from the eye: on the last move, or a small board's centre."""
    cells = grid.pairs(game.rules.size)
    if game.rules.variant == ULTIMATE:
        return [dist((row % 3, col % 3), (1, 1)) for row, col in cells]
    eye = cells[game.moves[-1]] if game.moves else ((game.rules.size - 1) / 2,) * 2
    return [dist(cell, eye) for cell in cells]


def _difficulty(game: Position, line: range, away: Sequence[float]) -> float:
    is_diagonal = line.step not in (1, game.rules.size)
    nearest = min(away[line.start : line.stop : line.step])
    return 1 + DIAGONAL * is_diagonal + EACH_CELL_AWAY * nearest


class _Chances:
    """What one mark can make of the lines that the other has not spoiled."""

    def __init__(self, game: Position, mark: str, lines: Iterable[range]) -> None:
        board, legal = game.board, set(game.legal_moves)
        self.wins: set[int] = set()
        self.threats: defaultdict[int, set[int]] = defaultdict(set)  # A move, then where it wins.
        self.promise: Counter[int] = Counter()
        for line in lines:
            free = [cell for cell in line if cell in legal]
            held = board[line.start : line.stop : line.step].count(mark)
            if held + len(free) < len(line):
                continue
            for cell in free:
                self.promise[cell] += 4**held
                if len(free) == 1:
                    self.wins.add(cell)
                elif len(free) == 2:
                    self.threats[cell].add(sum(free) - cell)
        self.forks = {cell for cell, wins in self.threats.items() if len(wins) > 1}


def _against_forks(mine: _Chances, theirs: _Chances) -> set[int]:
    """Take their one fork; against several, force a reply that gives them none."""
    if len(theirs.forks) < 2:
        return theirs.forks
    forcing = {cell for cell, replies in mine.threats.items() if not replies & theirs.forks}
    return forcing & theirs.forks or forcing or theirs.forks
