"""The computer's levels. Each move is either thought out, or made at a glance.

A weaker level thinks less often and less far ahead, and notices less at a glance. Chance picks
among the moves that a level likes about equally.
"""

from collections.abc import Mapping
from math import inf
from random import Random
from typing import NamedTuple

from velha_game.engine import glance, search, solver
from velha_game.engine.line import LineNode
from velha_game.engine.ultimate import UltimateNode
from velha_game.position import Position
from velha_game.slicing import Sliceable
from velha_game.values import CLASSIC, LEVELS, PERFECT, ULTIMATE, Rules

NODES: dict[str, type[search.Node]] = {CLASSIC: LineNode, ULTIMATE: UltimateNode}

LONGEST_SECONDS = 1.5  # What `hard`'s whole search may take on a slow machine.
FEWEST_POSITIONS = 20  # However little time there is.
OPENING_MOVES = 6  # In these, a search has at least this much slack, so that games differ.
OPENING_SLACK = 0.02


class Skill(NamedTuple):
    sight: float  # Its chance of noticing the plainest kind of line, at a glance.
    haste: float  # The share of its moves that it makes at a glance, though it could think.
    slack: float  # How far below the best a searched move may score, and still be played.
    # How far it thinks. With 0, it always plays at a glance.
    solved: float  # On 3×3, in moves of either side.
    in_a_row: float  # In positions, up to the budget of the variant's `Node`.
    ultimate: float


# fmt: off
_TABLE = (
    #     sight haste slack solved in_a_row ultimate
    Skill(0.10, 1.00, 0.10,   0,     0,       0),
    Skill(0.50, 0.70, 0.10,   2,     0,      20),
    Skill(0.80, 0.35, 0.10,   2,     0,      20),
    Skill(1.00, 0.00, 0.10,   2,     0,      20),
    Skill(1.00, 0.00, 0.05,   3,    20,     120),
    Skill(1.00, 0.00, 0.03,   4,   100,     800),
    Skill(1.00, 0.00, 0.01,   5,   600,    6000),
    Skill(1.00, 0.00, 0.00, inf,   inf,     inf),
)
# fmt: on
SKILLS = dict(zip(LEVELS, _TABLE, strict=True)) | {PERFECT: _TABLE[-1]}


def needs_search(level: str, rules: Rules) -> bool:
    """If so, `play` does not pause, and a server has it run in another process."""
    return not rules.is_solved and _foresight(SKILLS[level], rules) > 0


def play(level: str, game: Position, seed: float, seconds: float = inf) -> Sliceable[int]:
    """The budget is in positions, so the same seed and `seconds` give the same move anywhere."""
    skill, chance = SKILLS[level], Random(seed)
    foresight = _foresight(skill, game.rules)
    if not foresight or (skill.haste and chance.random() < skill.haste):
        return chance.choice(_best((yield from glance.move_scores(game, skill.sight, chance))))
    if game.rules.is_solved:
        return chance.choice(_best((yield from solver.move_scores(game, foresight))))
    return _searched_move(skill, game, chance, min(1, seconds / LONGEST_SECONDS))


def _foresight(skill: Skill, rules: Rules) -> float:
    if rules.is_solved:
        return skill.solved
    return skill.ultimate if rules.variant == ULTIMATE else skill.in_a_row


def _searched_move(skill: Skill, game: Position, chance: Random, effort: float) -> int:
    node = NODES[game.rules.variant]
    affordable = max(FEWEST_POSITIONS, int(node.positions * effort))
    positions = int(min(affordable, _foresight(skill, game.rules)))
    slack = max(skill.slack, OPENING_SLACK * (len(game.moves) < OPENING_MOVES))
    bonuses = {cell: chance.uniform(0, slack) for cell in game.legal_moves}
    choice = node.choose(game, positions, bonuses)
    return choice.cell if choice else chance.choice(game.legal_moves)


def _best(scores: Mapping[int, float]) -> list[int]:
    top = max(scores.values())
    return sorted(cell for cell, score in scores.items() if score == top)
