"""Alpha-beta search, for any variant that has a `Node`.

A score is for the side to move. An estimate lies between about -1 and 1. A score of WIN or more is
proved, and is higher the sooner the game ends: moves are skipped only while another move avoids a
proved loss, so skipping can hide a win, but cannot invent one.
"""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from math import inf
from typing import ClassVar, NamedTuple, Protocol, Self

from velha_game.position import Position

WIN = 1000.0
MAX_DEPTH = 81  # No game is longer.
REDUCE_FROM = 2  # Moves from this rank on are first searched one move less deep...
REDUCE_MORE_FROM = 5  # ...and from this one on, two.
THREAT_DEPTH = 2  # How many threats in a row are followed past the search's depth...
THREAT_WIDTH = 2  # ...and how many in each position.
_HAIR = 1e-9  # The narrowest window, which only asks whether a move is better.

# A guess at the score after the move; its cell; and whether it is *sharp*, a threat or the answer
# to one, so that the guess is not to be trusted.
Move = tuple[float, int, bool]


class Choice(NamedTuple):
    cell: int
    score: float
    rival_score: float  # Of the move that it was to be compared with, at the same depth.


class Node(Protocol):
    """A position, in whatever form its variant can evaluate quickly."""

    positions: ClassVar[int]  # How many a search looks at in about half a second.
    margin: ClassVar[float]  # How far a guess is likely to be out, for each move of depth.

    @classmethod
    def of(cls, game: Position) -> Self: ...

    @classmethod
    def choose(cls, game: Position, positions: int, bonuses: Mapping[int, float]) -> Choice | None:
        """Return the move to play: `best_move`, unless the variant rewards another."""

    @property
    def width(self) -> int:
        """How many of its moves are worth a search."""

    @property
    def key(self) -> Hashable: ...

    def moves(self) -> list[Move]:
        """Return the best guess first, or nothing in a draw. A proved result needs one move."""

    def after(self, cell: int) -> Self:
        """Play any legal move that does not win."""


def best_move(
    root: Node, positions: int, bonuses: Mapping[int, float], rival: int | None = None
) -> Choice | None:
    """Search ever deeper, until `positions` have been looked at. Return None in a draw."""
    if not (moves := root.moves()):
        return None
    guess, cell, _ = moves[0]
    search = _Search(positions, Choice(cell, guess, 0.0))
    cells = [] if abs(guess) >= WIN else [cell for _, cell, _ in moves]
    hopeful = cell
    with suppress(_OutOfPositions):
        for depth in range(1, MAX_DEPTH):
            choice = search.deepen(root, cells, depth, bonuses, rival)
            hopeful = choice.cell if choice.score > -WIN else hopeful
            is_settled = abs(choice.score) >= WIN or (rival is None and len(cells) == 1)
            if is_settled and (rival is None or abs(choice.rival_score) >= WIN):
                break
    if search.choice.score <= -WIN and rival is None:
        # Against best play all is lost. The move that was hardest to refute invites a mistake.
        return search.choice._replace(cell=hopeful)
    return search.choice


def proof(node: Node, positions: int) -> float | None:
    """Return the position's score, if looking at so many `positions` proves a win or a loss."""
    search = _Search(positions, Choice(0, 0.0, 0.0))
    with suppress(_OutOfPositions):
        for depth in range(1, MAX_DEPTH):
            if abs(score := search.score(node, depth, -inf, inf)) >= WIN:
                return score
    return None


class _OutOfPositions(Exception):
    pass


class _Search:
    def __init__(self, positions: int, first_guess: Choice) -> None:
        self.choice = first_guess
        self._positions_left = positions
        # For each position: the depth searched, the bounds on its score, and its best cell.
        self._known: dict[Hashable, tuple[int, float, float, int]] = {}

    def deepen(
        self,
        root: Node,
        cells: list[int],
        depth: int,
        bonuses: Mapping[int, float],
        rival: int | None,
    ) -> Choice:
        """The last choice is searched first, so `choice` is sound wherever the search stops."""
        rival_score = -inf if rival is None else -self.score(root.after(rival), depth, -inf, inf)
        if not cells:
            self.choice = self.choice._replace(rival_score=rival_score)
        cells.sort(key=lambda cell: cell != self.choice.cell)
        best = -inf
        for rank, cell in enumerate(cells):
            if rank >= 2 * root.width and best > -WIN:
                break
            bonus = bonuses.get(cell, 0.0)
            score = self._try(root.after(cell), rank, depth, best - bonus, inf)
            if score + bonus > best:
                best, self.choice = score + bonus, Choice(cell, score, rival_score)
        return self.choice

    def _try(self, child: Node, rank: int, depth: int, alpha: float, beta: float) -> float:
        """A later move gets a full search only if a cheap one shows that it may be better."""
        if rank and depth > 1:
            reduced = max(1, depth - (rank >= REDUCE_FROM) - (rank >= REDUCE_MORE_FROM))
            if (score := -self.score(child, reduced, -alpha - _HAIR, -alpha)) <= alpha:
                return score
        return -self.score(child, depth, -beta, -alpha)

    def score(self, node: Node, depth: int, alpha: float, beta: float) -> float:
        self._positions_left -= 1
        if self._positions_left < 0:
            raise _OutOfPositions
        if not (moves := node.moves()):
            return 0.0
        guess, favourite, is_sharp = moves[0]
        if abs(guess) >= WIN or (depth <= 1 and not is_sharp):
            return guess
        if depth <= 1:
            return self._follow_threats(node, moves, depth, alpha, beta)
        is_forced = len(moves) == 1 or (is_sharp and all(move[2] for move in moves))
        margin = node.margin * (depth - 1)
        if guess - margin >= beta > -WIN and not is_forced:
            return guess

        if known := self._known.get(key := node.key):
            known_depth, lower, upper, favourite = known
            if known_depth >= depth and (lower >= beta or upper <= alpha):
                return lower if lower >= beta else upper
            moves.sort(key=lambda move: move[1] != favourite)

        best, floor = -inf, alpha
        child_depth = depth if is_forced else depth - 1
        for rank, (guess, cell, _) in enumerate(moves):
            if best > -WIN and (rank >= node.width or guess + margin <= alpha):
                break
            score = self._try(node.after(cell), rank, child_depth, alpha, beta)
            best = max(best, score)
            if score > alpha:
                alpha, favourite = score, cell
                if score >= beta:
                    break
        lower, upper = best if best > floor else -inf, best if best < beta else inf
        self._known[key] = (depth, lower, upper, favourite)
        return best

    def _follow_threats(
        self, node: Node, moves: Sequence[Move], depth: int, alpha: float, beta: float
    ) -> float:
        """The mover may settle for their best quiet move, if they are free to make one."""
        best = next((guess for guess, _, is_sharp in moves if not is_sharp), -inf)
        if best > -inf and (depth := depth - 1) < 1 - THREAT_DEPTH:
            return best
        for rank, cell in enumerate(cell for _, cell, is_sharp in moves if is_sharp):
            if best >= beta or (rank >= THREAT_WIDTH and best > -WIN):
                break
            best = max(best, -self.score(node.after(cell), depth, -beta, -max(alpha, best)))
        return best
