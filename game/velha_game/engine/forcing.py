"""Looks for a win in which every move is a threat that the opponent must answer.

Such a win can be far longer than alpha-beta sees, but has few branches. This is a proof-number
search: it always goes on where the fewest positions remain to be settled. It tries every defence,
so a win that it finds is proved; when it finds none, that says nothing.
"""

from collections.abc import Hashable
from math import inf
from operator import attrgetter
from typing import Protocol, Self

from msgspec import Struct

Option = tuple[int, int]  # A cell, and a guess at how many replies it leaves.


class Tactics(Protocol):
    """The attacker succeeds by winning, and the defender by getting a move that is not forced.

    Each call returns None if the mover has succeeded, and no options if they have failed.
    """

    @property
    def key(self) -> Hashable: ...

    def attacks(self) -> list[Option] | None:
        """Return the moves that may be threats, best first."""

    def defences(self) -> list[Option] | None:
        """Return every move that may meet the threat."""

    def after(self, cell: int) -> Self: ...


class _Branch(Struct, gc=False):
    """Its numbers are of the positions yet to be settled, for the side to move after `cell`."""

    cell: int
    to_succeed: float
    to_fail: float
    node: Tactics | None = None


class Search:
    """Its questions share what it has learnt, and one budget, which is in positions."""

    def __init__(self, positions: int) -> None:
        self.positions_left = positions
        self._branches: dict[tuple[Hashable, bool], list[_Branch] | None] = {}

    def winning_move(self, node: Tactics) -> int | None:
        """Return how the mover starts to force a win, unless they win at once."""
        self._settle(node, True)
        branches = self._branches.get((node.key, True)) or ()
        return next((branch.cell for branch in branches if not branch.to_fail), None)

    def is_won(self, node: Tactics) -> bool:
        return not self._settle(node, True).to_succeed

    def is_lost(self, node: Tactics) -> bool:
        return not self._settle(node, False).to_fail

    def _settle(self, node: Tactics, is_attacking: bool) -> _Branch:
        root = _Branch(0, 1, 1)
        while self.positions_left > 0 and root.to_succeed and root.to_fail:
            self.positions_left -= 1
            self._grow(root, node, is_attacking)
        return root

    def _grow(self, parent: _Branch, node: Tactics, is_attacking: bool) -> None:
        """Look at one more position below `parent`, and bring its numbers up to date."""
        key = node.key, is_attacking
        if key not in self._branches:
            options = node.attacks() if is_attacking else node.defences()
            branches = None if options is None else [_Branch(cell, 1, n) for cell, n in options]
            self._branches[key] = branches
        elif branches := self._branches[key]:
            best = min(branches, key=attrgetter("to_fail"))
            if best.to_fail and best.to_succeed:  # Another order of moves may have settled it.
                best.node = best.node or node.after(best.cell)
                self._grow(best, best.node, not is_attacking)
        if branches is None:
            parent.to_succeed, parent.to_fail = 0, inf
        else:
            parent.to_succeed = min((branch.to_fail for branch in branches), default=inf)
            parent.to_fail = sum(branch.to_succeed for branch in branches)
