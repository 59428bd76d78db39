"""Analyses a finished game on this machine, so that it needs no server."""

from collections.abc import Callable, Sequence

from msgspec.structs import astuple

from velha_common.errors import Failure
from velha_common.workers import Workers
from velha_game.analysis import judge_last
from velha_game.position import Position
from velha_protocol.replies import VARIANTS, Analysis, Review


def is_slow(review: Review) -> bool:
    return not review.summary.rules.is_solved


async def analyse(
    review: Review, on_progress: Callable[[Sequence[Analysis]], object]
) -> list[Analysis]:
    """Return a verdict on each move. `on_progress` is given those so far, after each."""
    workers, rules, moves = Workers(1), review.summary.rules, _moves(review)
    analyses = []
    try:
        for count in range(1, len(moves) + 1):
            analyses.append(Analysis(*astuple(await workers.run(judge_last, rules, moves[:count]))))
            on_progress(analyses)
    finally:
        await workers.close()
    return analyses


def _moves(review: Review) -> tuple[int, ...]:
    """A review may come from a newer server, or from a damaged file."""
    if review.summary.rules.variant in VARIANTS:
        game = Position.start(review.summary.rules)
        for step in review.steps:
            if not isinstance(after := game.play(*step.cell), Position):
                break
            game = after
        else:
            return game.moves
    raise Failure("That game cannot be analysed: it does not follow any rules that Velha knows.")
