"""Compares a move with the best that the computer finds.

In a solved game everything is proved. Elsewhere, only what the search can see to its end is.
"""

import math
from typing import NamedTuple

from velha_game.engine import forcing, search, solver
from velha_game.engine.levels import NODES
from velha_game.engine.line import LineNode
from velha_game.position import Position
from velha_game.slicing import Sliceable

EFFORT = 0.5  # Of what `hard` spends on a move, so that a whole game takes under half a minute.
FORCING_SHARE = 0.2  # Of that, for a question about a forced win. Seldom do over two need it all.
STEEPNESS = 1.5  # From the search's score to a lead: 0.35 is half way to a win.
MOST_ESTIMATED = 95  # So that only a proved result reaches 100.


class Score(NamedTuple):
    """The mover's lead after playing a cell. If proved, 100 is a win, -100 a loss and 0 a draw."""

    cell: int
    lead: int
    is_proved: bool


def analyse(game: Position, played: int) -> Sliceable[tuple[Score, Score]]:
    """Return the scores of the best move and of the one played."""
    if not game.rules.is_solved:
        return _by_search(game, played)
    scores = yield from solver.move_scores(game)
    best = max(scores, key=scores.__getitem__)
    return _exact(best, scores[best]), _exact(played, scores[played])


def _by_search(game: Position, played: int) -> tuple[Score, Score]:
    after, won, drawn = game.after(played), Score(played, 100, True), Score(played, 0, True)
    if after.result and after.result.winner:
        return won, won
    root = NODES[game.rules.variant].of(game)
    positions = int(root.positions * EFFORT)
    for_threats = int(positions * FORCING_SHARE) if isinstance(root, LineNode) else 0
    choice = search.best_move(root, positions - 2 * for_threats, {}, rival=played)
    if choice is None:
        return drawn, drawn
    best = _searched(choice.cell, choice.score)
    if after.result or after.is_dead:
        return best, drawn
    actual = best if choice.cell == played else _searched(played, choice.rival_score)
    if isinstance(root, LineNode):
        best, actual = _with_forced_wins(root, best, actual, for_threats)
    # Where only one of the two moves is proved, the other may need no more than its own search.
    if best.lead == 100 and not actual.is_proved:
        actual = _proved(root, played, positions) or actual
    elif actual.lead == -100 and not best.is_proved:
        best = _proved(root, best.cell, positions) or best
    return best, actual


def _with_forced_wins(
    root: LineNode, best: Score, actual: Score, positions: int
) -> tuple[Score, Score]:
    """Correct alpha-beta's estimates, where either side can win by threats alone."""
    checked = {score: _checked(root, score, positions) for score in dict.fromkeys((actual, best))}
    actual, best = checked[actual], max(checked.values(), key=lambda score: score.lead)
    if best.lead < 100 and (cell := forcing.Search(positions).winning_move(root)) is not None:
        best = _exact(cell, 1)
        return best, best if cell == actual.cell else actual
    if best.lead == -100:
        defence = forcing.Search(positions)
        safe = root.safe_move(defence)
        # Neither a threat nor a move that there was no time to refute shows a way out.
        if safe and defence.positions_left and safe.cell not in root.threats():
            best = _proved(root, safe.cell, positions) or _searched(safe.cell, safe.score)
    return best, actual


def _checked(root: LineNode, score: Score, positions: int) -> Score:
    if score.is_proved:
        return score
    if forcing.Search(positions).is_won(node := root.after(score.cell)):
        return _exact(score.cell, -1)
    return _exact(score.cell, 1) if forcing.Search(positions).is_lost(node) else score


def _proved(root: search.Node, cell: int, positions: int) -> Score | None:
    score = search.proof(root.after(cell), positions)
    return None if score is None else _searched(cell, -score)


def _searched(cell: int, score: float) -> Score:
    if abs(score) >= search.WIN:
        return _exact(cell, score)
    return Score(cell, round(MOST_ESTIMATED * math.tanh(STEEPNESS * score)), False)


def _exact(cell: int, score: float) -> Score:
    return Score(cell, 100 if score > 0 else -100 if score < 0 else 0, True)
