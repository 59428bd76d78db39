"""A finished game, one move at a time. It is analysed while the player looks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from velha_client.play.analysis import analyse
from velha_client.screen.board import Board, windows
from velha_client.screen.keys import Key
from velha_client.screen.marks import ink
from velha_client.screen.page import Page
from velha_client.screen.panels import WIDTH
from velha_client.screen.picture import Diagram
from velha_client.screen.widgets import WARNING, Picker, Text, lines
from velha_client.text import analysis, wording
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_protocol.replies import ULTIMATE, Analysis, Mistake, Review

_INKS = "█░─●"


class ReviewPage(Page):
    def __init__(self, review: Review, more_keys: Callable[[], Iterable[Key]] = tuple) -> None:
        """`more_keys` are those of the room behind it, such as a rematch."""
        game = review.summary
        x, o = (wording.name_of(game.players, mark) for mark in "XO")
        super().__init__(tr("{x} (X) against {o} (O)", x=x, o=o))
        self.roomy, self.smallest = windows(game.rules)
        self._review = review
        self._analyses: Sequence[Analysis] = ()
        self._more_keys = more_keys
        self._board = Board()
        moves = map(self._entry, range(1, len(review.steps) + 1))
        self._moves = Picker(Content(tr("Start")), *moves, id="steps")
        self._moves.border_title = tr("Moves")
        self._graph = Text(id="graph")
        self._graph.border_title = tr("Who stood better")
        self._graph.border_subtitle = analysis.legend(_INKS)

    def body(self) -> ComposeResult:
        yield from (self._board, Vertical(self._moves, self._graph, id="side"))

    def on_mount(self) -> None:
        self._analyse()

    def keys(self) -> Iterator[Key]:
        yield Key("left h k up", tr("step"), partial(self._step, -1))
        yield Key("right l j down space enter", act=partial(self._step, 1))
        yield Key("m", tr("next mistake"), self._go_to_mistake)
        yield Key("home", tr("start"))
        yield Key("end", tr("finish"))
        yield from self._more_keys()
        yield Key("escape q", tr("back"), self.close)

    @work
    async def _analyse(self) -> None:
        try:
            await analyse(self._review, self._show_progress)
        except Failure as failure:
            self.corner.show("")
            self.warn(explain(failure))

    def _show_progress(self, analyses: Sequence[Analysis]) -> None:
        self._analyses, number = analyses, len(analyses)
        self._moves.replace_option_prompt_at_index(number, self._entry(number))
        self._draw()

    @property
    def _number(self) -> int:
        """Of the move that is shown; 0 is the start."""
        return self._moves.highlighted or 0

    def _step(self, by: int) -> None:
        self._moves.highlighted = self._number + by  # It clamps.

    def _go_to_mistake(self) -> None:
        numbers = [n for n in range(1, len(self._review.steps) + 1) if self._mistake(n)]
        if numbers:
            self._moves.highlighted = next((n for n in numbers if n > self._number), numbers[0])
        else:
            self.tell(tr("No mistake has been found."))

    def _analysis(self, number: int) -> Analysis | None:
        return self._analyses[number - 1] if number <= len(self._analyses) else None

    def _mistake(self, number: int) -> Mistake | None:
        return (self._analysis(number) or self._review.steps[number - 1]).mistake

    def _entry(self, number: int) -> Content:
        step, mistake = self._review.steps[number - 1], self._mistake(number)
        cell = f" {step.cell[0]} {step.cell[1]}  "
        flag = analysis.mistake_flag(mistake) if mistake else ""
        return Content.assemble(f"{number:2}. ", (step.mark, ink(step.mark)), cell, (flag, WARNING))

    def on_option_list_option_highlighted(self) -> None:
        self._draw()

    def _draw(self) -> None:
        game, done, total = self._review.summary, len(self._analyses), len(self._review.steps)
        corner = analysis.progress(done, total) if done < total else wording.when(game.ended_at)
        self.corner.show(Content.styled(corner, "dim"))
        self._graph.show(
            lines(analysis.graph(self._analyses, total, WIDTH - 2, _INKS, self._number))
        )
        self.tell(wording.verdict(game) if self._number == total else "")
        if self._number:
            self._draw_move(self._number)
        else:
            boards = ["..."] * 3 if game.rules.variant == ULTIMATE else None
            self._board.diagram = Diagram(["." * game.rules.size] * game.rules.size, boards=boards)
            self.status.show(wording.describe_rules(game.rules))

    def _draw_move(self, number: int) -> None:
        game, steps = self._review.summary, self._review.steps
        step, mistake, is_last = steps[number - 1], self._mistake(number), number == len(steps)
        winning = game.result.line if is_last else None
        better = mistake.better if mistake else None
        self._board.diagram = Diagram(step.board, step.cell, winning, better, step.boards)
        move = wording.describe_move(wording.name_of(game.players, step.mark), step.mark, step.cell)
        lead = None if is_last else self._analysis(number)
        self.status.show(f"{move} {analysis.describe_lead(lead)}" if lead else move)
        if mistake:
            self.warn(analysis.describe_mistake(mistake))
