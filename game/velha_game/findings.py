"""Sums up an analysed game: the few moves that mattered, and whether one of them decided it."""

from collections.abc import Sequence
from typing import NamedTuple

from velha_game.values import Findings, Result, Verdict
from velha_game.variant import MARKS

MOMENTS = 3
CLEAR = 50  # Whoever is this far behind is losing.
IN_THE_GAME = -20  # Whoever gets back above this has had another chance.
BLUNDER = 30  # What a move must cost, to have decided the game by itself.

_PROVED = {"win": 100, "draw": 0}


class _Slip(NamedTuple):
    """A mistake, with its player's lead before it, after it, and at best from then on."""

    number: int
    mark: str
    before: int
    after: int
    best_later: int
    is_proved: bool

    @property
    def cost(self) -> int:
        return self.before - self.after


def sum_up(verdicts: Sequence[Verdict], result: Result | None) -> Findings:
    """There is a verdict for each move. A game with no `result` is judged as it stands."""
    slips = _slips(verdicts)
    behind = _behind(verdicts[-1].lead if verdicts else 0, result)
    deciding = [slip for slip in slips if slip.mark == behind and _loses(slip)]
    moments = deciding[-1:]
    worst_first = sorted(slips, key=lambda slip: -slip.cost)
    # Each player comes to learn, so each is shown their own worst move.
    each_worst = [next((s for s in worst_first if s.mark == mark), None) for mark in MARKS]
    moments += [slip for slip in each_worst if slip and slip.mark not in {m.mark for m in moments}]
    moments += [slip for slip in worst_first if slip not in moments]
    numbers = tuple(sorted(slip.number for slip in moments[:MOMENTS]))
    if deciding:
        return Findings(numbers, deciding[-1].number, behind, proved=deciding[-1].is_proved)
    from_start = behind == "O" and all(verdict.lead == 100 for verdict in verdicts)
    return Findings(numbers, None, behind, from_start)


def _slips(verdicts: Sequence[Verdict]) -> list[_Slip]:
    slips = []
    for index, verdict in enumerate(verdicts):
        if mistake := verdict.mistake:
            sign, mark = -1 if index % 2 else 1, MARKS[index % 2]
            estimate, *later = [0, *(sign * each.lead for each in verdicts)][index:]
            before = _PROVED.get(mistake.before, estimate)
            is_proved = mistake.before in _PROVED and mistake.after == "loss"
            slips.append(_Slip(index + 1, mark, before, later[0], max(later), is_proved))
    return slips


def _behind(last_lead: int, result: Result | None) -> str | None:
    """A game that is lost on time or given up may not have been lost on the board."""
    if abs(last_lead) < CLEAR:
        return None
    ahead, behind = ("X", "O") if last_lead > 0 else ("O", "X")
    return behind if result is None or result.winner == ahead else None


def _loses(slip: _Slip) -> bool:
    return slip.before > -CLEAR and slip.cost >= BLUNDER and slip.best_later <= IN_THE_GAME
