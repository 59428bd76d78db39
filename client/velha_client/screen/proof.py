"""The line that shows why a move was a mistake, one move at a time."""

from collections.abc import Iterator
from functools import partial

from textual.app import ComposeResult

from velha_client.screen.board import Board, windows
from velha_client.screen.keys import Key
from velha_client.screen.page import Page
from velha_client.screen.picture import Diagram
from velha_client.text import analysis
from velha_client.text.i18n import tr
from velha_protocol.replies import Mistake, Rules


class ProofPage(Page):
    def __init__(self, mistake: Mistake, rules: Rules) -> None:
        super().__init__(analysis.line_heading(mistake))
        self.roomy, self.smallest = windows(rules)
        self._line = mistake.line
        self._index = 0
        self._board = Board()

    def body(self) -> ComposeResult:
        yield self._board

    def on_mount(self) -> None:
        self.tell(tr("This is the search's line, not the game."))
        self._step(0)

    def keys(self) -> Iterator[Key]:
        yield Key("left h k up", tr("step"), partial(self._step, -1))
        yield Key("right l j down space enter w", act=partial(self._step, 1))
        yield Key("escape q", tr("back to the game"), self.close)

    def _step(self, by: int) -> None:
        self._index = max(0, min(len(self._line) - 1, self._index + by))
        step = self._line[self._index]
        self._board.diagram = Diagram(step.board, step.cell, boards=step.boards)
        self.status.show(
            tr(
                "{number} of {count}: {mark} plays {row} {col}.",
                number=self._index + 1,
                count=len(self._line),
                mark=step.mark,
                row=step.cell[0],
                col=step.cell[1],
            )
        )
