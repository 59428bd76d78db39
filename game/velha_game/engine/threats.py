"""How `medium` sees n in a row: as wins, forks, and cells on lines that are still open."""

from collections import Counter, defaultdict

from velha_game import grid
from velha_game.position import Position
from velha_game.slicing import Sliceable
from velha_game.variant import FREE, MARKS


def move_scores(game: Position) -> Sliceable[dict[int, int]]:
    """Score the moves worth making, for a mover who cannot win at once."""
    mine = _Chances(game, game.turn)
    yield
    theirs = _Chances(game, MARKS.replace(game.turn, ""))
    if game.rules.is_solved:  # Seeing forks here would make it as unbeatable as `perfect`.
        return dict.fromkeys(theirs.wins or game.legal_moves, 0)
    cells = theirs.wins or mine.forks or _against_forks(mine, theirs) or game.legal_moves
    return {cell: mine.promise[cell] + theirs.promise[cell] for cell in cells}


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
