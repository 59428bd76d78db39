"""Analyses a game on this machine, so that it needs no server; and only once."""

from collections.abc import Callable
from contextlib import suppress
from typing import get_args

from velha_client.play.plans import Local
from velha_client.play.progress import level_to_practise
from velha_client.storage import analyses
from velha_common.errors import Failure
from velha_common.workers import Workers
from velha_game import findings, notation
from velha_game.analysis import judge_last
from velha_game.position import Position
from velha_protocol.limits import MIN_SIZE
from velha_protocol.replies import VARIANTS, Findings, Mistake, Review
from velha_protocol.requests import Create, Diagonals

UNFINISHED = "unfinished"  # In place of a result's reason, for a line of moves that stops short.


class Study:
    """A game under review, with `verdicts` on as many of its moves as have been judged."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self.rules = review.summary.rules
        self._moves = _legal_moves(review)
        self.verdicts = analyses.load(self.rules, self._moves) if self._moves else []

    @property
    def findings(self) -> Findings | None:
        """None until every move has been judged."""
        if len(self.verdicts) < len(self.review.steps):
            return None
        result = self.review.summary.result
        return findings.sum_up(self.verdicts, None if result.reason == UNFINISHED else result)

    @property
    def is_slow(self) -> bool:
        return not (self.rules.is_solved or self.findings)

    def mistake(self, number: int) -> Mistake | None:
        return self.verdicts[number - 1].mistake if 0 < number <= len(self.verdicts) else None

    def line(self, before: int | None = None) -> str:
        """Return the moves as text: all, or those before the one with this number."""
        steps = self.review.steps[: before - 1] if before else self.review.steps
        return notation.write(step.cell for step in steps)

    def practice(self, before: int) -> Local:
        """Return the plan to play the computer, from before the move with this number."""
        rules = self.rules
        if self._moves is None:
            raise _unknown_rules()
        if not 0 < before <= len(self._moves):
            raise Failure("That game has no move {number}.", number=before)
        game = {name: getattr(rules, name) for name in ("variant", "size", "line", "diagonals")}
        level = level_to_practise(self.review.summary)
        return Local(Create(**game, bot=level, moves=self.line(before)))

    async def analyse(self, on_progress: Callable[[], object]) -> None:
        """What is done is kept, even if this is cancelled."""
        if (moves := self._moves) is None:
            raise _unknown_rules()
        workers, known = Workers(1), len(self.verdicts)
        try:
            for count in range(known + 1, len(moves) + 1):
                self.verdicts.append(await workers.run(judge_last, self.rules, moves[:count]))
                on_progress()
        finally:
            if len(self.verdicts) > known:
                with suppress(Failure):  # It can be done again.
                    analyses.save(self.rules, moves, self.verdicts)
            await workers.close()


def _legal_moves(review: Review) -> tuple[int, ...] | None:
    """A review may come from a newer server, or from a damaged file."""
    rules = review.summary.rules
    is_known = rules.variant in VARIANTS and rules.diagonals in get_args(Diagonals)
    if not (is_known and MIN_SIZE <= rules.line <= rules.size):
        return None
    game = Position.start(rules)
    for step in review.steps:
        if not isinstance(after := game.play(*step.cell), Position):
            return None
        game = after
    return game.moves


def _unknown_rules() -> Failure:
    return Failure("That game cannot be analysed: it does not follow any rules that Velha knows.")
