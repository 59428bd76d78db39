"""The computer's levels. Chance picks among the moves that a level likes about equally."""

from collections.abc import Mapping
from math import inf
from random import Random

from velha_game.engine import search, solver, threats
from velha_game.engine.line import LineNode
from velha_game.engine.ultimate import UltimateNode
from velha_game.position import Position
from velha_game.slicing import Sliceable
from velha_game.values import CLASSIC, ULTIMATE, Rules

NODES: dict[str, type[search.Node]] = {CLASSIC: LineNode, ULTIMATE: UltimateNode}

LONGEST_SECONDS = 1.5  # What `hard`'s whole search may take on a slow machine.
OPENING_MOVES = 6  # In these, `hard` may play any move within OPENING_SLACK of its best.
OPENING_SLACK = 0.02
# Where `medium` searches, it sees about two moves ahead, and is careless all through the game.
MEDIUM_POSITIONS = 20
MEDIUM_SLACK = 0.1


def needs_search(level: str, rules: Rules) -> bool:
    """If so, `play` does not pause, and a server has it run in another process."""
    searches = level == "hard" or (level == "medium" and rules.variant != CLASSIC)
    return searches and not rules.is_solved


def play(level: str, game: Position, seed: float, seconds: float = inf) -> Sliceable[int]:
    """The budget is in positions, so the same seed and `seconds` give the same move anywhere."""
    chance = Random(seed)
    if needs_search(level, game.rules):
        return _searched_move(level, game, chance, min(1, seconds / LONGEST_SECONDS))
    return chance.choice((yield from candidates(level, game)))


def _searched_move(level: str, game: Position, chance: Random, effort: float) -> int:
    node = NODES[game.rules.variant]
    if level == "medium":
        positions, slack = MEDIUM_POSITIONS, MEDIUM_SLACK
    else:
        positions = max(MEDIUM_POSITIONS, int(node.positions * effort))
        slack = OPENING_SLACK * (len(game.moves) < OPENING_MOVES)
    bonuses = {cell: chance.uniform(0, slack) for cell in game.legal_moves}
    choice = node.choose(game, positions, bonuses)
    return choice.cell if choice else chance.choice(game.legal_moves)


def candidates(level: str, game: Position) -> Sliceable[list[int]]:
    if level in ("perfect", "hard"):
        return _best((yield from solver.move_scores(game)))
    wins, small_wins = [], []
    for cell in game.legal_moves:
        after = game.after(cell)
        if after.result and after.result.winner:
            wins.append(cell)
        elif _boards_won(after, game.turn) > _boards_won(game, game.turn):
            small_wins.append(cell)
        yield
    if wins or level == "easy":
        return wins or small_wins or game.legal_moves
    return _best((yield from threats.move_scores(game)))


def _boards_won(game: Position, mark: str) -> int:
    return "".join(game.boards or ()).count(mark)


def _best(scores: Mapping[int, int]) -> list[int]:
    top = max(scores.values())
    return sorted(cell for cell, score in scores.items() if score == top)
