"""A review as lines of text: first what mattered, and then every move for whoever wants it."""

from collections.abc import Callable, Iterator

from velha_client.plain import render
from velha_client.play.analysis import Study
from velha_client.text import analysis, wording
from velha_client.text.i18n import tr
from velha_protocol.replies import ULTIMATE, Mistake, Rules

MOST_COLUMNS = 72  # Of the graph.
_INKS = "#:-|"


def summary(study: Study, how_to_practise: Callable[[int], str]) -> Iterator[str]:
    """`how_to_practise` says how to play from before the move with a given number."""
    game, findings = study.review.summary, study.findings
    yield render.heading(game.game, game.players, wording.describe_room(game))
    if findings:
        yield f"{wording.verdict(game)} {analysis.describe_findings(findings)}"
        # The deciding move comes last, so that it is the one left on the screen.
        for number in sorted(findings.moments, key=lambda number: number == findings.decider):
            yield from ("", *_move(study, number), how_to_practise(number))
        yield from ("", *_graph(study))
    yield tr("Moves: {line}", line=study.line() or tr("none"))


def every_move(study: Study) -> Iterator[list[str]]:
    """Yield the lines of each move in turn, and then the result."""
    for number in range(1, len(study.review.steps) + 1):
        yield list(_move(study, number))
    yield [wording.verdict(study.review.summary)]


def practice_command(study: Study, before: int) -> str:
    room = study.practice(before).room
    start = " ".join(["velha local --bot", str(room.bot), *_options(study.rules)])
    command = f'{start} --from "{room.moves}"'  # These quotes suit every shell.
    return tr("To play from here: {command}", command=command)


def _options(rules: Rules) -> list[str]:
    if rules.variant == ULTIMATE:
        return ["--variant", rules.variant]
    board = ["--size", str(rules.size), "--line", str(rules.line)] if rules.size > 3 else []
    return board if rules.diagonals == "both" else [*board, "--diagonals", rules.diagonals]


def _move(study: Study, number: int) -> Iterator[str]:
    game, steps = study.review.summary, study.review.steps
    step, is_last = steps[number - 1], number == len(steps)
    name = wording.name_of(game.players, step.mark)
    yield f"{number}. {wording.describe_move(name, step.mark, step.cell)}"
    yield from render.diagram(step, game.result if is_last else None)
    if mistake := study.mistake(number):
        yield from filter(None, [analysis.describe_reason(mistake, step.mark, game.rules)])
        yield analysis.describe_mistake(mistake)
        yield from _line(mistake)
    if number <= len(study.verdicts) and not (game.rules.is_solved or is_last):
        yield analysis.describe_lead(study.verdicts[number - 1])


def _line(mistake: Mistake) -> Iterator[str]:
    if mistake.line:
        moves = ", ".join(f"{step.mark} {step.cell[0]} {step.cell[1]}" for step in mistake.line)
        yield f"{analysis.line_heading(mistake)}: {moves}."


def _graph(study: Study) -> Iterator[str]:
    if count := len(study.verdicts):
        width = min(MOST_COLUMNS, count * max(1, MOST_COLUMNS // 2 // count))
        yield f"{tr('Who stood better')} ({analysis.legend(_INKS)}):"
        yield from (
            f"  {row}".rstrip() for row in analysis.graph(study.verdicts, count, width, _INKS)
        )
