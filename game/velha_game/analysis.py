"""A game, move by move: who stood better after a move, whether it was a mistake, and why.

What the engine has not proved is `open`, which says nothing: it may be won, drawn or lost.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from velha_game import engine, reasons
from velha_game.position import Position
from velha_game.slicing import Sliceable, complete
from velha_game.values import HintReason, Mistake, MistakeReason, Rules, Step, Verdict

MISTAKE_LEAD = 15  # What a move must give away, to be called a mistake on an estimate.
PLAIN_LOSS_MOVES = 3  # Two threats at once, a block, and the win.


def steps(game: Position, moves: Iterable[int]) -> list[Step]:
    """Play on from `game`."""
    played = []
    for cell in moves:
        mark, game = game.turn, game.after(cell)
        played.append(Step(mark, divmod(cell, game.rules.size), game.rows, boards=game.boards))
    return played


def review(rules: Rules, moves: Sequence[int]) -> Sliceable[list[Step]]:
    """Mistakes are marked only in a solved game, where finding them needs no search."""
    game, marked = Position.start(rules), []
    for cell in moves:
        [step] = steps(game, [cell])
        if rules.is_solved:
            step = replace(step, mistake=_mistake(game, *(yield from engine.analyse(game, cell))))
        marked.append(step)
        game = game.after(cell)
    return marked


def judge_last(rules: Rules, moves: Sequence[int]) -> Verdict:
    """Judge the last of the moves. It may take a search, so it is a job for a worker."""
    game = Position.of(rules, moves[:-1])
    best, actual = complete(engine.analyse(game, moves[-1]))
    if mistake := _mistake(game, best, actual) or _hastens_loss(game, best, actual):
        mistake = _explained(mistake, game, actual.cell)
    return Verdict(actual.lead if game.turn == "X" else -actual.lead, actual.is_proved, mistake)


def advise(game: Position) -> Sliceable[tuple[int, HintReason | None]]:
    """Return `hard`'s move, which is always the same one for a position, and any reason for it."""
    cell = yield from engine.play("hard", game, seed=0)
    return cell, reasons.for_hint(game, cell, (yield from engine.forces_win(game, cell)))


def _mistake(game: Position, best: engine.Score, actual: engine.Score) -> Mistake | None:
    lost, is_decisive = best.lead - actual.lead, 100 in (best.lead, -actual.lead)
    if best.cell != actual.cell and lost > 0 and (is_decisive or lost >= MISTAKE_LEAD):
        return Mistake(_prospect(best), _prospect(actual), divmod(best.cell, game.rules.size))
    return None


def _hastens_loss(game: Position, best: engine.Score, actual: engine.Score) -> Mistake | None:
    """On 6×6, O is lost with best play from the start, and must still learn to block."""
    if not best.lead == actual.lead == -100 or game.rules.is_solved or game.boards:
        return None
    [defence], after = engine.continuation(game, None), game.after(actual.cell)
    line = engine.continuation(after, after.turn)
    if len(line) > PLAIN_LOSS_MOVES or not Position.of(game.rules, (*after.moves, *line)).result:
        return None
    holds_longer = len(engine.continuation(game.after(defence), after.turn)) > len(line)
    return Mistake("open", "loss", divmod(defence, game.rules.size)) if holds_longer else None


def _explained(mistake: Mistake, game: Position, played: int) -> Mistake:
    """Add the reason, and the line that shows it."""
    better = mistake.better[0] * game.rules.size + mistake.better[1]

    def instead(reason: MistakeReason, line: Sequence[int]) -> Mistake:
        return replace(mistake, reason=reason, line=tuple(steps(game, line)), instead=True)

    if reasons.wins(game, better):
        return instead(MistakeReason.MISSED_WIN, [better])
    if mistake.before == "win" and mistake.after != "loss":
        defence = engine.continuation(game.after(better), game.turn)
        return instead(MistakeReason.MISSED_FORCED_WIN, [better, *defence])
    after = game.after(played)
    line = engine.continuation(after, after.turn if mistake.after == "loss" else None)
    reason = reasons.for_mistake(game, played, better, line)
    if reason == MistakeReason.MISSED_BOARD and mistake.after != "loss":
        return instead(reason, [better])
    return replace(mistake, reason=reason, line=tuple(steps(after, line)))


def _prospect(score: engine.Score) -> str:
    return {100: "win", 0: "draw", -100: "loss"}[score.lead] if score.is_proved else "open"
