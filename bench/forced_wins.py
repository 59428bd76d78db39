"""Positions on 9×9 that a long search of threats proves to be won, and whether `hard` sees it."""

from collections.abc import Iterator
from itertools import count, islice
from random import Random

from velha_game import engine
from velha_game.engine import forcing, search
from velha_game.engine.line import LineNode
from velha_game.position import Position
from velha_game.slicing import complete
from velha_game.values import make_rules

LONG_SEARCH = 20_000  # Positions.
OPENING_MOVES = 6
CENTRE = [9 * row + col for row in range(2, 7) for col in range(2, 7)]


def positions(wanted: int) -> Iterator[Position]:
    return islice(filter(None, map(_first_win, count())), wanted)


def is_found(game: Position) -> bool:
    choice = LineNode.choose(game, LineNode.positions, dict.fromkeys(game.legal_moves, 0.0))
    return choice is not None and choice.score >= search.WIN


def _first_win(seed: int) -> Position | None:
    """`medium` plays itself from a random opening. A game's first win is its hardest to see."""
    chance = Random(seed)
    game = Position.of(make_rules(9), chance.sample(CENTRE, OPENING_MOVES))
    while not (game.result or game.is_dead):
        if forcing.Search(LONG_SEARCH).is_won(LineNode.of(game)):
            return game
        game = game.after(complete(engine.play("medium", game, chance.random())))
    return None
