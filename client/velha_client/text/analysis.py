"""An analysis in words, and as a graph. Both tell what is proved from what is estimated."""

import math
from collections.abc import Sequence
from itertools import pairwise

from velha_client.text.i18n import tr, tr_plural
from velha_game.findings import CLEAR
from velha_game.values import HintReason, MistakeReason
from velha_protocol.replies import Advice, Findings, Mistake, Rules, Verdict

EVEN = 10  # A lead up to this is too small to mention.
GRAPH_ROWS = 3  # For each player.


def describe_mistake(mistake: Mistake) -> str:
    row, col = mistake.better
    match mistake.before, mistake.after:
        case "draw", "loss":
            return tr("That turned a draw into a loss; {row} {col} was better.", row=row, col=col)
        case "win", "draw":
            return tr("That turned a win into a draw; {row} {col} was better.", row=row, col=col)
        case "win", "loss":
            return tr("That turned a win into a loss; {row} {col} was better.", row=row, col=col)
        case "win", _:
            return tr(
                "{row} {col} would have won by force; the move played may not.", row=row, col=col
            )
        case _, "loss":
            return tr(
                "That allowed a forced win; {row} {col} seems better, but may lose too.",
                row=row,
                col=col,
            )
        case _:
            return tr("Probably a mistake; {row} {col} seems better.", row=row, col=col)


def describe_reason(mistake: Mistake, mark: str, rules: Rules) -> str:
    """Say what the player with `mark` did on the board."""
    who = {"mark": mark, "other": "O" if mark == "X" else "X"}
    sentences: dict[str | None, str] = {
        MistakeReason.MISSED_WIN: tr("{mark} could have won at once.", mark=mark),
        MistakeReason.MISSED_FORCED_WIN: tr("{mark} had a forced win.", mark=mark),
        MistakeReason.NO_BLOCK: tr("{mark} did not block {other}'s line.", **who),
        MistakeReason.OPEN_LINE: tr(
            "{mark} let {other} make {length} in a row, open at both ends.",
            length=rules.line - 1,
            **who,
        ),
        MistakeReason.FORK: tr("{mark} let {other} make two threats at once.", **who),
        MistakeReason.LEADS_TO_FORK: tr(
            "{mark} let {other} build up to two threats at once.", **who
        ),
        MistakeReason.SENT_TO_WIN: tr("{mark} let {other} into a board that wins the game.", **who),
        MistakeReason.GAVE_BOARD: tr(
            "{mark} sent {other} to a board that {other} could win.", **who
        ),
        MistakeReason.FREE_CHOICE: tr(
            "{mark} sent {other} to a closed board, so {other} could play anywhere.", **who
        ),
        MistakeReason.MISSED_BOARD: tr("{mark} could have won a small board.", mark=mark),
    }
    return sentences.get(mistake.reason, "")


def describe_moment(number: int, mistake: Mistake, mark: str, rules: Rules) -> str:
    sentences = filter(None, [describe_reason(mistake, mark, rules), describe_mistake(mistake)])
    return tr("Move {number}: {text}", number=number, text=" ".join(sentences))


def line_heading(mistake: Mistake) -> str:
    """Say what the mistake's line shows. It is a proof only of what has been proved."""
    mark = mistake.line[0].mark
    if mistake.instead and mistake.before == "win":
        return tr("How {mark} could have won", mark=mark)
    if not mistake.instead and mistake.after == "loss":
        return tr("How {mark} wins", mark=mark)
    return tr("The better move") if mistake.instead else tr("The likely reply")


def describe_findings(findings: Findings) -> str:
    if findings.proved:
        return tr("Move {number} decided the game.", number=findings.decider)
    if findings.decider:
        return tr("Move {number} probably decided the game.", number=findings.decider)
    if findings.from_start:
        return tr("No single move lost it: X had a forced win from the start.")
    if findings.behind:
        return tr(
            "The analysis finds no single move that lost it for {mark}.", mark=findings.behind
        )
    return tr("No move decided this game.")


def describe_hint(advice: Advice) -> str:
    reasons: dict[str | None, str] = {
        HintReason.WINS: tr("It wins the game."),
        HintReason.BLOCKS: tr("It blocks your opponent's line."),
        HintReason.FORK: tr("It makes two threats at once."),
        HintReason.FORCES_WIN: tr("It leads to a forced win."),
        HintReason.TAKES_BOARD: tr("It wins a small board."),
    }
    hint = tr("Hint: try {row} {col}.", row=advice.cell[0], col=advice.cell[1])
    return f"{hint} {reasons.get(advice.reason, '')}".rstrip()


def mistake_flag(mistake: Mistake) -> str:
    """A move is proved to be a mistake only if both what it had and what it left are."""
    return tr("doubtful") if "open" in (mistake.before, mistake.after) else tr("mistake")


def describe_lead(verdict: Verdict) -> str:
    mark, lead = "X" if verdict.lead > 0 else "O", abs(verdict.lead)
    if verdict.proved:
        return tr("{mark} wins by force.", mark=mark) if lead else tr("Best play draws.")
    if lead <= EVEN:
        return tr("Estimate: about even.")
    if lead < CLEAR:
        return tr("Estimate: {mark} stands better.", mark=mark)
    return tr("Estimate: {mark} stands much better.", mark=mark)


def progress(done: int, total: int) -> str:
    return tr_plural(
        "Analysing: {done} of {count} move.",
        "Analysing: {done} of {count} moves.",
        total,
        done=done,
    )


def legend(inks: str) -> str:
    return tr("{proved} proved, {estimated} estimated", proved=inks[0], estimated=inks[1])


def graph(
    verdicts: Sequence[Verdict], moves: int, width: int, inks: str, at_move: int = 0
) -> list[str]:
    """Draw X's lead upwards and O's downwards, from the first of the `moves` to the last.

    `inks` are the characters for what is proved, what is estimated, the axis, and `at_move` on it.
    """
    proved, estimated, axis, pointer = tuple(inks)
    ends = [math.ceil((column + 1) * moves / width) for column in range(width)]
    here = next((end for end in ends if end >= at_move > 0), None)
    # Where several moves share a column it shows the largest lead, so that no swing is hidden.
    shown = {
        end: max(verdicts[start:end], key=lambda verdict: abs(verdict.lead), default=None)
        for start, end in pairwise(sorted({0, *ends}))
    }

    def dot(number: int, height: int) -> str:
        if height == 0:
            return pointer if number == here else axis
        if (verdict := shown.get(number)) is None:
            return " "
        lead = verdict.lead if height > 0 else -verdict.lead
        is_reached = lead > EVEN + (abs(height) - 1) * (100 - EVEN) / GRAPH_ROWS
        return " " if not is_reached else proved if verdict.proved else estimated

    labels = {GRAPH_ROWS: "X", -GRAPH_ROWS: "O"}
    return [
        f"{labels.get(height, ' ')} {''.join(dot(number, height) for number in ends)}"
        for height in range(GRAPH_ROWS, -GRAPH_ROWS - 1, -1)
    ]
