"""How the search sees Ultimate: each side's chance of completing a line of small boards.

A side's chance in a line is the product of its chances in that line's boards. A move changes only
one board, so all the moves of a position are scored from the same few sums.

The constants were tuned by self-play.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import ClassVar, Self

from msgspec import Struct

from velha_game.engine.search import WIN, Choice, Move, best_move
from velha_game.position import Position
from velha_game.ultimate import CELLS, PARTNERS, SMALL_AND_PLACE, owner, small_boards
from velha_game.variant import FREE

# A small board's chances are those of marks that fall at random, but these more often:
WINNING_ODDS = 3.6
BLOCKING_ODDS = 4.9
SHARPNESS = 1.4  # The power that a chance is raised to, so that a board in hand counts for more.
REPLY_SHARE = 0.45  # Of the opponent's best move in the board that they are sent to.
FREE_REPLY_SHARE = 0.62  # Of their best move anywhere, when they may choose...
FREE_CHOICE = 0.055  # ...and what choosing is worth besides.

_ANY = range(9)
_SWAP = str.maketrans("XO", "OX")


class _Small(Struct, eq=False, gc=False):
    """A small board as one side sees it, whose marks are written as X."""

    cells: str
    is_open: bool
    chance: float
    gain: float  # What this side's best move here adds to its chance...
    harm: float  # ...and takes from the other's.


# A free place, and the small board after a mark there: as the mover sees it, and as the other does.
_Option = tuple[int, _Small, _Small]


class UltimateNode(Struct, gc=False):
    mine: list[_Small]
    theirs: list[_Small]
    playable: range | tuple[int]
    free_cells: int

    positions: ClassVar[int] = 55_000
    margin: ClassVar[float] = 0.05
    width: ClassVar[int] = 12

    @classmethod
    def of(cls, game: Position) -> Self:
        x = [_small(cells) for cells in small_boards(game.board)]
        o = [_small(small.cells.translate(_SWAP)) for small in x]
        smalls = {SMALL_AND_PLACE[cell][0] for cell in game.legal_moves}
        playable = (min(smalls),) if len(smalls) == 1 else _ANY
        mine, theirs = (x, o) if game.turn == "X" else (o, x)
        return cls(mine, theirs, playable, game.board.count(FREE))

    @classmethod
    def choose(cls, game: Position, positions: int, bonuses: Mapping[int, float]) -> Choice | None:
        return best_move(cls.of(game), positions, bonuses)

    @property
    def key(self) -> tuple[object, ...]:
        return (*self.mine, self.playable)

    def moves(self) -> list[Move]:
        mine, theirs = self.mine, self.theirs
        my_total, my_stakes = _lines(mine)
        their_total, their_stakes = _lines(theirs)
        # What their best move is worth, in each board.
        replies = [
            their_stake * small.gain + my_stake * small.harm
            for small, my_stake, their_stake in zip(theirs, my_stakes, their_stakes, strict=False)
        ]
        free_reply = FREE_CHOICE + FREE_REPLY_SHARE * max(replies)
        moves = []
        for small in self.playable:
            cells, my_stake, their_stake = CELLS[small], my_stakes[small], their_stakes[small]
            elsewhere = my_total - my_stake * mine[small].chance
            elsewhere -= their_total - their_stake * theirs[small].chance
            for place, as_mine, as_theirs in _options(mine[small]):
                if as_mine.chance == 1 and my_stake >= 1 and self._completes_line(small):
                    return [(WIN + self.free_cells, cells[place], False)]
                if place != small:
                    reply = REPLY_SHARE * replies[place] if mine[place].is_open else free_reply
                elif as_theirs.is_open:
                    reply = REPLY_SHARE * (their_stake * as_theirs.gain + my_stake * as_theirs.harm)
                else:
                    reply = free_reply
                here = my_stake * as_mine.chance - their_stake * as_theirs.chance
                moves.append((elsewhere + here - reply, cells[place], False))
        moves.sort(reverse=True)
        return moves

    def after(self, cell: int) -> Self:
        small, place = SMALL_AND_PLACE[cell]
        mine, theirs = self.mine.copy(), self.theirs.copy()
        mine[small], theirs[small] = _marked(mine[small], place)
        playable = (place,) if mine[place].is_open else _ANY
        return type(self)(theirs, mine, playable, self.free_cells - 1)

    def _completes_line(self, small: int) -> bool:
        return any(self.mine[a].chance == self.mine[b].chance == 1 for a, b in PARTNERS[small])


def _lines(smalls: list[_Small]) -> tuple[float, tuple[float, ...]]:
    """Return a side's chances summed over the lines; and the *stake* of each board in that sum."""
    a, b, c, d, e, f, g, h, i = [small.chance for small in smalls]
    stakes = (
        b * c + d * g + e * i, a * c + e * h,                 a * b + f * i + e * g,
        e * f + a * g,         d * f + b * h + a * i + c * g, d * e + c * i,
        h * i + a * d + c * e, g * i + b * e,                 g * h + c * f + a * e,
    )  # fmt: skip
    # These three lie on every line between them, and share only the diagonal.
    return a * stakes[0] + e * stakes[4] + i * stakes[8] - 2 * a * e * i, stakes


@cache
def _options(small: _Small) -> list[_Option]:
    free = (place for place, mark in enumerate(small.cells) if mark == FREE and small.is_open)
    return [(place, *_marked(small, place)) for place in free]


@cache
def _marked(small: _Small, place: int) -> tuple[_Small, _Small]:
    cells = f"{small.cells[:place]}X{small.cells[place + 1 :]}"
    return _small(cells), _small(cells.translate(_SWAP))


@cache
def _small(cells: str) -> _Small:
    def chances(cells: str) -> tuple[float, float]:
        return _luck(cells) ** SHARPNESS, _luck(cells.translate(_SWAP)) ** SHARPNESS

    is_open, (mine, theirs) = owner(cells) == FREE, chances(cells)
    options = map(chances, _each_mark(cells, "X") if is_open else [cells])
    mine_after, theirs_after = max(options, key=lambda option: option[0] - option[1])
    return _Small(cells, is_open, mine, mine_after - mine, theirs - theirs_after)


@cache
def _luck(cells: str) -> float:
    """Return X's chance of winning a small board, if marks fall there at random."""
    if (winner := owner(cells)) != FREE:
        return float(winner == "X")
    total = wins = 0.0
    for x, o in zip(_each_mark(cells, "X"), _each_mark(cells, "O"), strict=True):
        x_wins, o_wins = owner(x) == "X", owner(o) == "O"
        x_odds = WINNING_ODDS if x_wins else BLOCKING_ODDS if o_wins else 1
        o_odds = WINNING_ODDS if o_wins else BLOCKING_ODDS if x_wins else 1
        total += x_odds + o_odds
        wins += x_odds * _luck(x) + o_odds * _luck(o)
    return wins / total


def _each_mark(cells: str, mark: str) -> Iterator[str]:
    return (f"{cells[:n]}{mark}{cells[n + 1 :]}" for n in range(9) if cells[n] == FREE)
