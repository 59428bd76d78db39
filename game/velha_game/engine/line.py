"""How the search sees n in a row: forced moves first, and otherwise the lines that are still open.

A *window* is n cells in a row. It is worth GROWTH times more for each mark that one side has in
it, and nothing once both have one. A *threat* leaves a window one mark short; a *fork* is a move
that makes two threats at once, and so wins.
"""

from collections import defaultdict
from collections.abc import Container, Mapping
from functools import cache
from heapq import nlargest
from typing import ClassVar, NamedTuple, Self

from msgspec import Struct

from velha_game import grid
from velha_game.engine import forcing
from velha_game.engine.search import WIN, Choice, Move, best_move
from velha_game.position import Position

GROWTH = 2.6
NEAR_WORTH = 0.04  # Of a window that is two marks short.
REPLY_SHARE = 0.5  # Of the opponent's best next move, which a guess allows for.
WIDTH = 6
ATTACK_SHARE = 0.3  # Of the budget, at most: the search for its own forced win...
DEFENCE_SHARE = 0.2  # ...and the one for the opponent's.
TRAP_SHARE = 0.3  # Of what is left for alpha-beta.
TRAP_BONUS = 0.01  # For the move that does best against the most obvious replies.
FORK_REPLIES = 3  # About how many moves can stop a fork that has been prepared.
_ROUNDING = 1e-9


class _Layout(NamedTuple):
    line: int
    worth: tuple[float, ...]  # Of an open window, by the marks in it.
    windows: tuple[tuple[int, ...], ...]
    through: tuple[tuple[int, ...], ...]  # The numbers of each cell's windows.


@cache
def _layout(size: int, diagonals: str, line: int) -> _Layout:
    worth = tuple(NEAR_WORTH * GROWTH**marks for marks in range(2 - line, 3))
    windows = tuple(map(tuple, grid.windows(size, diagonals, line)))
    through = (tuple(n for n, w in enumerate(windows) if c in w) for c in range(size * size))
    return _Layout(line, worth, windows, tuple(through))


class _Side(NamedTuple):
    width: int
    marks: int  # A bit for each cell.
    counts: list[int]  # Its marks in each window.
    promise: list[float]  # For each cell, the worth of its open windows there.
    near: list[int]  # Its open windows that are one or two marks short.


class LineNode(Struct, gc=False):
    layout: _Layout
    free: list[int]
    mine: _Side
    theirs: _Side
    lead: float  # The worth of the mover's windows, less the opponent's.

    positions: ClassVar[int] = 8_000
    margin: ClassVar[float] = 0.15

    @classmethod
    def of(cls, game: Position, their_width: int = WIDTH) -> Self:
        layout = _layout(game.rules.size, game.rules.diagonals, game.rules.line)
        promise = [layout.worth[0] * len(windows) for windows in layout.through]
        mine = _Side(WIDTH, 0, [0] * len(layout.windows), promise, [])
        theirs = mine._replace(width=their_width)
        x, o = (mine, theirs) if game.turn == "X" else (theirs, mine)
        node = cls(layout, list(range(len(game.board))), x, o, 0.0)
        for cell in game.moves:
            node = node.after(cell)
        return node

    @classmethod
    def choose(cls, game: Position, positions: int, bonuses: Mapping[int, float]) -> Choice | None:
        """Force a win if there is one; or else play for a win, without allowing a forced loss."""
        root, attack = cls.of(game), forcing.Search(int(positions * ATTACK_SHARE))
        if (cell := attack.winning_move(root)) is not None:
            return Choice(cell, WIN, 0.0)
        defence = forcing.Search(int(positions * DEFENCE_SHARE))
        left = int(positions * (1 - ATTACK_SHARE - DEFENCE_SHARE)) + attack.positions_left
        choice = cls._play_for_a_win(game, left, bonuses)
        if choice and abs(choice.score) < WIN and defence.is_won(root.after(choice.cell)):
            return root.safe_move(defence) or choice
        return choice

    @classmethod
    def _play_for_a_win(
        cls, game: Position, positions: int, bonuses: Mapping[int, float]
    ) -> Choice | None:
        """A search that expects the best defence spoils every line, and draws.

        So a first search looks for a trap, and a second checks that it costs next to nothing.
        """
        for_trap = int(positions * TRAP_SHARE)
        if trap := best_move(cls.of(game, their_width=1), for_trap, bonuses):
            bonuses = {**bonuses, trap.cell: bonuses[trap.cell] + TRAP_BONUS}
        return best_move(cls.of(game), positions - for_trap, bonuses)

    def threats(self) -> Container[int]:
        return self._tactics(self.mine)[1]

    def safe_move(self, search: forcing.Search) -> Choice | None:
        """Return a move that `search` cannot refute. Threats come last: most only delay a loss."""
        threats = self.threats()
        for guess, cell, _ in sorted(self.moves(), key=lambda move: move[1] in threats):
            if not search.is_won(self.after(cell)):
                return Choice(cell, guess, 0.0)
        return None

    @property
    def width(self) -> int:
        return self.mine.width

    @property
    def key(self) -> tuple[int, int]:
        return self.mine.marks, self.theirs.marks

    def moves(self) -> list[Move]:
        won = WIN + len(self.free)
        my_wins, my_threats = self._tactics(self.mine)
        if my_wins:
            return [(won, min(my_wins), False)]
        their_wins, their_threats = self._tactics(self.theirs)
        if their_wins:
            return [(1 - won if len(their_wins) > 1 else self.lead, min(their_wins), True)]
        if forks := _forks(my_threats):
            return [(won - 2, min(forks), False)]
        if parries := _parries(their_threats):
            # A move must spoil every fork of theirs, or put them off with a threat.
            if not (cells := set.intersection(*parries).union(my_threats)):
                return [(3 - won, min(parries[0]), False)]
            return self._guesses(sorted(cells), my_threats, sharp=cells)
        return self._guesses(self.free, my_threats, sharp=self._builders().union(my_threats))

    def attacks(self) -> list[forcing.Option] | None:
        my_wins, my_threats = self._tactics(self.mine)
        if my_wins:
            return None
        if their_wins := self._tactics(self.theirs)[0]:
            return _block(their_wins)
        if forks := _forks(my_threats):
            return [(min(forks), 1)]
        cells = self._builders().intersection(self.free).union(my_threats)
        ranked = sorted(cells, key=lambda cell: (-self.mine.promise[cell], cell))
        return [(cell, 1 if cell in my_threats else FORK_REPLIES) for cell in ranked]

    def defences(self) -> list[forcing.Option] | None:
        my_wins, my_threats = self._tactics(self.mine)
        if my_wins:
            return None
        their_wins, their_threats = self._tactics(self.theirs)
        if their_wins:
            return _block(their_wins)
        if not (parries := _parries(their_threats)):
            return None
        return [(cell, 1) for cell in sorted(set.intersection(*parries).union(my_threats))]

    def after(self, cell: int) -> Self:
        line, worth, windows, through = self.layout
        width, marks, counts, promise, near = self.mine
        their_width, their_marks, their_counts, their_promise, their_near = self.theirs
        lead = self.lead + (GROWTH - 1) * promise[cell] + their_promise[cell]
        counts, promise, their_promise = counts.copy(), promise.copy(), their_promise.copy()
        for window in through[cell]:
            held, opposed = counts[window], their_counts[window]
            counts[window] = held + 1
            if not opposed:
                gain = worth[held + 1] - worth[held]
                for other in windows[window]:
                    promise[other] += gain
                if held == line - 3:
                    near = [*near, window]
            if not held:
                loss = worth[opposed]
                for other in windows[window]:
                    their_promise[other] -= loss
                if opposed >= line - 2:
                    their_near = [other for other in their_near if other != window]
        free = self.free.copy()
        free.remove(cell)
        theirs = _Side(their_width, their_marks, their_counts, their_promise, their_near)
        mine = _Side(width, marks | 1 << cell, counts, promise, near)
        return type(self)(self.layout, free, theirs, mine, -lead)

    def _tactics(self, side: _Side) -> tuple[list[int], dict[int, set[int]]]:
        """Return the cells that win; and those that threaten, each with where it would then win."""
        wins: set[int] = set()
        threats: dict[int, set[int]] = defaultdict(set)
        for window in side.near:
            first, *second = [
                cell for cell in self.layout.windows[window] if not side.marks >> cell & 1
            ]
            if second:
                threats[first].add(second[0])
                threats[second[0]].add(first)
            else:
                wins.add(first)
        return list(wins), threats

    def _builders(self) -> set[int]:
        """Return the cells that bring two windows near at once, and so may prepare a fork."""
        short, windows = self.layout.line - 3, self.layout.windows
        seen: set[int] = set()
        twice: set[int] = set()
        for window, held, opposed in zip(
            windows, self.mine.counts, self.theirs.counts, strict=False
        ):
            if held == short and not opposed:
                twice.update(seen.intersection(window))
                seen.update(window)
        return twice

    def _guesses(self, cells: list[int], threats: Container[int], sharp: set[int]) -> list[Move]:
        mine, theirs, gain = self.mine.promise, self.theirs.promise, GROWTH - 1
        best, second = nlargest(2, [gain * theirs[c] + mine[c] for c in self.free] + [0.0, 0.0])
        if best < _ROUNDING:
            return []  # No window is open.
        spent = self.layout.worth[-2]  # A threat is parried at once.
        moves = [
            (
                self.lead
                + gain * mine[c]
                + theirs[c]
                - REPLY_SHARE * (second if gain * theirs[c] + mine[c] == best else best)
                - (spent if c in threats else 0),
                c,
                c in sharp,
            )
            for c in cells
        ]
        moves.sort(reverse=True)
        return moves


def _block(wins: list[int]) -> list[forcing.Option]:
    return [(wins[0], 1)] if len(wins) == 1 else []


def _forks(threats: Mapping[int, set[int]]) -> list[int]:
    return [cell for cell, wins in threats.items() if len(wins) > 1]


def _parries(threats: Mapping[int, set[int]]) -> list[set[int]]:
    """Return, for each fork, the cells that may spoil it."""
    return [{cell, *wins} for cell, wins in threats.items() if len(wins) > 1]
