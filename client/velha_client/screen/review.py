"""A finished game, one move at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from velha_client.screen.board import Board, Diagram, roomy_window, smallest_window
from velha_client.screen.keys import Key
from velha_client.screen.marks import ink
from velha_client.screen.page import Page
from velha_client.screen.widgets import WARNING, Picker
from velha_client.text import wording
from velha_client.text.i18n import tr
from velha_protocol.replies import Review, Step


class ReviewPage(Page):
    def __init__(self, review: Review, more_keys: Callable[[], Iterable[Key]] = tuple) -> None:
        """`more_keys` are those of the room behind it, such as a rematch."""
        game = review.summary
        x, o = (wording.name_of(game.players, mark) for mark in "XO")
        super().__init__(tr("{x} (X) against {o} (O)", x=x, o=o))
        self.roomy, self.smallest = roomy_window(game.rules.size), smallest_window(game.rules.size)
        self.corner.show(Content.styled(wording.when(game.ended_at), "dim"))
        self._review = review
        self._more_keys = more_keys
        self._board = Board()
        moves = [_entry(number, step) for number, step in enumerate(review.steps, 1)]
        self._moves = Picker(Content(tr("Start")), *moves, id="side")
        self._moves.border_title = tr("Moves")

    def body(self) -> ComposeResult:
        yield from (self._board, self._moves)

    def keys(self) -> Iterator[Key]:
        yield Key("left h k up", tr("step"), partial(self._step, -1))
        yield Key("right l j down space enter", act=partial(self._step, 1))
        yield Key("home", tr("start"))
        yield Key("end", tr("finish"))
        yield from self._more_keys()
        yield Key("escape q", tr("back"), self.close)

    def _step(self, by: int) -> None:
        self._moves.highlighted = (self._moves.highlighted or 0) + by  # It clamps.

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        game, steps, number = self._review.summary, self._review.steps, event.option_index
        is_last = number == len(steps)
        self.tell(wording.verdict(game.result, game.players) if is_last else "")
        if number == 0:
            self._board.diagram = Diagram(["." * game.rules.size] * game.rules.size)
            self.status.show(wording.describe_rules(game.rules))
            return
        step = steps[number - 1]
        winning = game.result.line if is_last else None
        better = step.mistake.better if step.mistake else None
        self._board.diagram = Diagram(step.board, step.cell, winning, cursor=better)
        name = wording.name_of(game.players, step.mark)
        self.status.show(wording.describe_move(name, step.mark, step.cell))
        if mistake := wording.describe_mistake(step):
            self.warn(mistake)


def _entry(number: int, step: Step) -> Content:
    cell = f" {step.cell[0]} {step.cell[1]}  "
    flag = tr("mistake") if step.mistake else ""
    return Content.assemble(f"{number:2}. ", (step.mark, ink(step.mark)), cell, (flag, WARNING))
