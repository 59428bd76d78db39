"""The computer's three levels. Each finds the moves that it likes best, and chance picks one."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from random import Random

from velha_game import grid
from velha_game.engine.solver import move_scores
from velha_game.position import FREE, MARKS, Position
from velha_game.slicing import Sliceable


def choose(level: str, game: Position, chance: Random) -> Sliceable[int]:
    return chance.choice((yield from candidates(level, game)))


def candidates(level: str, game: Position) -> Sliceable[list[int]]:
    if level == "perfect":
        return _best((yield from move_scores(game)))
    mine = _Chances(game, game.turn)
    if mine.wins or level == "easy":
        return sorted(mine.wins) or game.legal_moves
    yield
    theirs = _Chances(game, MARKS.replace(game.turn, ""))
    if game.rules.size == 3:  # Seeing forks here would make it as unbeatable as `perfect`.
        return sorted(theirs.wins) or game.legal_moves
    cells = theirs.wins or mine.forks or _against_forks(mine, theirs) or game.legal_moves
    return _best({cell: mine.promise[cell] + theirs.promise[cell] for cell in cells})


class _Chances:
    """What one mark can make of the lines that the other has not spoiled."""

    def __init__(self, game: Position, mark: str) -> None:
        rules, board = game.rules, game.board
        self.wins: set[int] = set()
        self.threats: defaultdict[int, set[int]] = defaultdict(set)  # A move, then where it wins.
        self.promise: Counter[int] = Counter()
        for window in grid.windows(rules.size, rules.diagonals, rules.line):
            free = [cell for cell in window if board[cell] == FREE]
            held = board[window.start : window.stop : window.step].count(mark)
            if held + len(free) < rules.line:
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


def _best(scores: Mapping[int, int]) -> list[int]:
    top = max(scores.values())
    return sorted(cell for cell, score in scores.items() if score == top)
