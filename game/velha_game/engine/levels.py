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
    foresight: float = 0  # How far it thinks: in positions, or on 3×3 in moves. With 0, never.
    slack: float = 0  # How far below the best a searched move may score, and still be played.
    haste: float = 0  # The share of its moves that it makes at a glance all the same...
    settles: float = inf  # ...until the game has had this many.
    sight: float = 1  # Its chance of noticing the plainest kind of line, at a glance.


# Each ladder is in the order of LEVELS. `bench.strength` measures the steps.
_SOLVED = (
    Skill(sight=0.05),
    Skill(sight=0.6),
    Skill(2, haste=0.4, sight=0.6),
    Skill(2),
    Skill(3),
    Skill(4),
    Skill(5),
    Skill(inf),
)
# On 6×6 even a short search wins for X. So the upper levels differ in how soon they start to think.
_IN_A_ROW = (
    Skill(sight=0.025),
    Skill(sight=0.35),
    Skill(sight=0.68),
    Skill(),
    Skill(20, slack=0.05, haste=1, settles=8),
    Skill(200, slack=0.03, haste=0.75, settles=8),
    Skill(300, haste=0.5, settles=8),
    Skill(inf),
)
_ULTIMATE = (
    Skill(sight=0.35),
    Skill(20, slack=0.1, haste=0.65, sight=0.8),
    Skill(20, slack=0.1, haste=0.28),
    Skill(20, slack=0.1),
    Skill(100, slack=0.05),
    Skill(600, slack=0.03),
    Skill(4000, slack=0.01),
    Skill(inf),
)
_LADDERS = {CLASSIC: _IN_A_ROW, ULTIMATE: _ULTIMATE}


def needs_search(level: str, rules: Rules) -> bool:
    """If so, `play` may not pause, and a server has it run in another process."""
    return not rules.is_solved and _skill(level, rules).foresight > 0


def play(level: str, game: Position, seed: float, seconds: float = inf) -> Sliceable[int]:
    """The budget is in positions, so the same seed and `seconds` give the same move anywhere."""
    skill, chance = _skill(level, game.rules), Random(seed)
    is_hasty = skill.haste and len(game.moves) < skill.settles and chance.random() < skill.haste
    if skill.foresight and not is_hasty:
        if not game.rules.is_solved:
            return _searched_move(skill, game, chance, min(1, seconds / LONGEST_SECONDS))
        scores = yield from solver.move_scores(game, skill.foresight)
        # Against a fork every move loses alike, but a person still blocks one of its lines.
        if max(scores.values()) >= 0 or skill.foresight == inf:
            return chance.choice(_best(scores))
    return chance.choice(_best((yield from glance.move_scores(game, skill.sight, chance))))


def _skill(level: str, rules: Rules) -> Skill:
    ladder = _SOLVED if rules.is_solved else _LADDERS[rules.variant]
    return ladder[-1 if level == PERFECT else LEVELS.index(level)]


def _searched_move(skill: Skill, game: Position, chance: Random, effort: float) -> int:
    node = NODES[game.rules.variant]
    positions = int(min(skill.foresight, max(FEWEST_POSITIONS, node.positions * effort)))
    slack = max(skill.slack, OPENING_SLACK * (len(game.moves) < OPENING_MOVES))
    bonuses = {cell: chance.uniform(0, slack) for cell in game.legal_moves}
    choice = node.choose(game, positions, bonuses)
    return choice.cell if choice else chance.choice(game.legal_moves)


def _best(scores: Mapping[int, float]) -> list[int]:
    top = max(scores.values())
    return sorted(cell for cell, score in scores.items() if score == top)
