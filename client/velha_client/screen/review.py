"""A finished game: what decided it, and why. It is analysed while the player looks."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from velha_client.play.analysis import Study
from velha_client.play.plans import Local
from velha_client.screen.board import Board, windows
from velha_client.screen.keys import Key
from velha_client.screen.marks import ink
from velha_client.screen.page import Page
from velha_client.screen.panels import WIDTH
from velha_client.screen.picture import Diagram
from velha_client.screen.proof import ProofPage
from velha_client.screen.widgets import WARNING, Picker, Text, lines
from velha_client.text import analysis, wording
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_protocol.replies import ULTIMATE, Review

_INKS = "█░─●"


class ReviewPage(Page):
    def __init__(
        self,
        review: Review,
        play: Callable[[Local], object],
        more_keys: Callable[[], Iterable[Key]] = tuple,
    ) -> None:
        """`more_keys` are those of the room behind it, such as a rematch."""
        game = review.summary
        x, o = (wording.name_of(game.players, mark) for mark in "XO")
        super().__init__(tr("{x} (X) against {o} (O)", x=x, o=o))
        self.roomy, self.smallest = windows(game.rules)
        self._study = Study(review)
        self._steps = review.steps
        self._play = play
        self._more_keys = more_keys
        self._shows_all_mistakes = False
        self._offer: str | Content = ""
        self._board = Board()
        self._moves = Picker(*map(self._entry, range(len(self._steps) + 1)), id="steps")
        self._moves.border_title = tr("Moves")
        self._graph = Text(id="graph")
        self._graph.border_title = tr("Who stood better")
        self._graph.border_subtitle = analysis.legend(_INKS)

    def body(self) -> ComposeResult:
        yield from (self._board, Vertical(self._moves, self._graph, id="side"))

    def on_mount(self) -> None:
        self._moves.highlighted = len(self._steps)
        self._analyse()

    def show_offer(self, offer: str | Content) -> None:
        """What the room behind it asks of the player takes the summary's place."""
        self._offer, findings = offer, self._study.findings
        summary = analysis.describe_findings(findings) if findings else ""
        self.show_banner(offer or Content.styled(summary, "bold"))

    def keys(self) -> Iterator[Key]:
        mistake = self._study.mistake(self._number)
        yield Key("left h k up", tr("step"), partial(self._step, -1))
        yield Key("right l j down space enter", act=partial(self._step, 1))
        yield Key("home", act=self._moves.action_first)
        yield Key("end", act=self._moves.action_last)
        yield Key("m", tr("next mistake"), self._go_to_mistake)
        if mistake and mistake.line:
            yield Key("w", tr("why"), self._show_line)
        if self._number:
            yield Key("p", tr("play from here"), self._practise)
        yield Key("c", tr("copy"), lambda: self.copy(self._study.line()))
        yield Key("a", act=self._toggle_mistakes)
        yield from self._more_keys()
        yield self.help_key(
            [
                ("←→ home end", tr("step through the game")),
                ("m", tr("go to the next of the mistakes that mattered most")),
                ("a", tr("mark all the mistakes, or only those")),
                ("w", tr("step through the line that shows why")),
                ("p", tr("play the computer, from before this move")),
                ("c", tr("copy the moves")),
            ]
        )
        yield Key("escape q", tr("back"), self.close)

    @work
    async def _analyse(self) -> None:
        try:
            await self._study.analyse(self._draw)
        except Failure as failure:
            self.corner.show("")
            self.warn(explain(failure))
            return
        findings = self._study.findings
        if findings and findings.moments and self._number == len(self._steps):
            self._moves.highlighted = findings.decider or findings.moments[0]
        self._mark_mistakes()

    @property
    def _number(self) -> int:
        """Of the move that is shown; 0 is the start."""
        return self._moves.highlighted or 0

    @property
    def _marked(self) -> list[int]:
        if self._shows_all_mistakes:
            return [n for n in range(1, len(self._steps) + 1) if self._study.mistake(n)]
        return list(findings.moments) if (findings := self._study.findings) else []

    def _step(self, by: int) -> None:
        self._moves.highlighted = self._number + by  # It clamps.

    def _go_to_mistake(self) -> None:
        if numbers := self._marked:
            self._moves.highlighted = next((n for n in numbers if n > self._number), numbers[0])
        else:
            self.tell(tr("No mistake has been found."))

    def _toggle_mistakes(self) -> None:
        self._shows_all_mistakes = not self._shows_all_mistakes
        self._mark_mistakes()

    def _show_line(self) -> None:
        if mistake := self._study.mistake(self._number):
            self.app.push_screen(ProofPage(mistake, self._study.rules))

    def _practise(self) -> None:
        try:
            self._play(self._study.practice(self._number))
        except Failure as failure:
            self.warn(explain(failure))

    def _mark_mistakes(self) -> None:
        marked = self._marked
        for number in range(1, len(self._steps) + 1):
            self._moves.replace_option_prompt_at_index(
                number, self._entry(number, number in marked)
            )
        self._draw()

    def _entry(self, number: int, is_marked: bool = False) -> Content:
        if not number:
            return Content(tr("Start"))
        step, mistake = self._steps[number - 1], self._study.mistake(number)
        cell = f" {step.cell[0]} {step.cell[1]}  "
        flag = analysis.mistake_flag(mistake) if mistake and is_marked else ""
        return Content.assemble(f"{number:2}. ", (step.mark, ink(step.mark)), cell, (flag, WARNING))

    def on_option_list_option_highlighted(self) -> None:
        self._draw()

    def _draw(self) -> None:
        game, verdicts, total = self._study.review.summary, self._study.verdicts, len(self._steps)
        done = len(verdicts)
        corner = analysis.progress(done, total) if done < total else wording.when(game.ended_at)
        self.corner.show(Content.styled(corner, "dim"))
        self.show_offer(self._offer)
        self._graph.show(lines(analysis.graph(verdicts, total, WIDTH - 2, _INKS, self._number)))
        self.tell(wording.verdict(game) if self._number == total else "")
        self.show_keys()
        self.call_after_refresh(self._moves.scroll_to_highlight)  # A long reason shrinks the list.
        if self._number:
            self._draw_move(self._number)
        else:
            boards = ["..."] * 3 if game.rules.variant == ULTIMATE else None
            self._board.diagram = Diagram(["." * game.rules.size] * game.rules.size, boards=boards)
            self.status.show(wording.describe_rules(game.rules))

    def _draw_move(self, number: int) -> None:
        game, verdicts = self._study.review.summary, self._study.verdicts
        step, mistake = self._steps[number - 1], self._study.mistake(number)
        is_last = number == len(self._steps)
        winning = game.result.line if is_last else None
        better = mistake.better if mistake else None
        self._board.diagram = Diagram(step.board, step.cell, winning, better, step.boards)
        move = wording.describe_move(wording.name_of(game.players, step.mark), step.mark, step.cell)
        has_lead = not is_last and number <= len(verdicts)
        lead = analysis.describe_lead(verdicts[number - 1]) if has_lead else ""
        self.status.show(f"{move} {lead}".rstrip())
        if mistake:
            self.warn(analysis.describe_moment(number, mistake, step.mark, game.rules))
