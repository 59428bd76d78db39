"""Judges one move of a finished game: who stands better after it, and whether it was a mistake.

On 3×3 everything is proved. Elsewhere, only a forced win that the search can see to its end is.
Whatever it cannot see is `open`, which says nothing: such a position may be won, drawn or lost.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from velha_game.engine import levels, search
from velha_game.engine.solver import move_scores
from velha_game.position import Position
from velha_game.review import proved_mistake
from velha_game.slicing import complete
from velha_game.values import Mistake, Rules

EFFORT = 0.5  # Of what `hard` spends on a move, so that a whole game takes under half a minute.
STEEPNESS = 1.5  # From the search's score to a lead: 0.35 is half way to a win.
MOST_ESTIMATED = 95  # So that only a proved result reaches 100.
MISTAKE_LEAD = 15  # What a move must give away, to be called a mistake on an estimate.


class Verdict(NamedTuple):
    lead: int  # X's, after the move.
    proved: bool
    mistake: Mistake | None = None


def judge_last(rules: Rules, moves: Sequence[int]) -> Verdict:
    """Judge the last of the moves."""
    game, played = Position.of(rules, moves[:-1]), moves[-1]
    sign = 1 if game.turn == "X" else -1
    if rules.is_solved:
        score = complete(move_scores(game))[played]
        lead = 100 * ((score > 0) - (score < 0))
        return Verdict(sign * lead, True, complete(proved_mistake(game, played)))
    after = game.after(played)
    if after.result and after.result.winner:
        return Verdict(sign * 100, True)
    root = levels.NODES[rules.variant].of(game)
    positions = int(root.positions * EFFORT)
    choice = search.best_move(root, positions, {}, rival=played)
    if choice is None:
        return Verdict(0, True)
    is_drawn = after.result is not None or after.is_dead
    best, lead = _lead(choice.score), 0 if is_drawn else _lead(choice.rival_score)
    if choice.cell == played and not is_drawn:
        lead = best
    # Where only one of the two moves is proved, the other may need no more than its own search.
    if best == 100 and abs(lead) < 100 and not is_drawn:
        lead = _proved_lead(root.after(played), positions) or lead
    elif lead == -100 and abs(best) < 100:
        best = _proved_lead(root.after(choice.cell), positions) or best
    before, now = _prospect(best), "draw" if is_drawn else _prospect(lead)
    is_worse = best > lead and (100 in (best, -lead) or best - lead >= MISTAKE_LEAD)
    is_mistake = is_worse and choice.cell != played
    mistake = Mistake(before, now, divmod(choice.cell, rules.size)) if is_mistake else None
    return Verdict(sign * lead, now != "open", mistake)


def _proved_lead(node: search.Node, positions: int) -> int | None:
    """Return the lead of the side that has just moved, if a search proves who wins."""
    score = search.proof(node, positions)
    return None if score is None else _lead(-score)


def _lead(score: float) -> int:
    if abs(score) >= search.WIN:
        return 100 if score > 0 else -100
    return round(MOST_ESTIMATED * math.tanh(STEEPNESS * score))


def _prospect(lead: int) -> str:
    return {100: "win", -100: "loss"}.get(lead, "open")
