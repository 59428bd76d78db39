"""The computer's three levels. Each finds the moves that it likes best, and chance picks one."""

from collections.abc import Mapping
from random import Random

from velha_game.engine import solver, threats
from velha_game.position import Position
from velha_game.slicing import Sliceable


def choose(level: str, game: Position, chance: Random) -> Sliceable[int]:
    return chance.choice((yield from candidates(level, game)))


def candidates(level: str, game: Position) -> Sliceable[list[int]]:
    if level == "perfect":
        return _best((yield from solver.move_scores(game)))
    wins = []
    for cell in game.legal_moves:
        if (end := game.after(cell).result) and end.winner:
            wins.append(cell)
        yield
    if wins or level == "easy":
        return wins or game.legal_moves
    return _best((yield from threats.move_scores(game)))


def _best(scores: Mapping[int, int]) -> list[int]:
    top = max(scores.values())
    return sorted(cell for cell, score in scores.items() if score == top)
