"""Boxes that open over a page: help, and questions."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.style import Style

from velha_client.screen.keys import Key, Keyed, hints
from velha_client.screen.widgets import ACCENT, Text, lines
from velha_client.text.i18n import tr


class Help(Keyed, ModalScreen[None]):
    def __init__(self, table: Sequence[tuple[str, str]]) -> None:
        super().__init__()
        width = max(len(keys) for keys, _ in table) + 2
        self._rows = [
            Content.assemble((keys and keys.ljust(width), ACCENT), text) for keys, text in table
        ]

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Text(lines([*self._rows, "", hints(self.keys())])), id="help")

    def keys(self) -> Iterator[Key]:
        yield Key("escape ? q enter", tr("close"), self.close)


class Button(NamedTuple):
    """Give a `key` only to a button whose action can be undone."""

    label: str
    act: Callable[[], object] | None = None
    key: str = ""


class Dialog(Keyed, ModalScreen[None]):
    """The first button is the default. Any other takes an arrow or a click, which no prose has."""

    def __init__(self, text: str, *buttons: Button) -> None:
        super().__init__()
        self._text = text
        self._buttons = buttons
        self._chosen = 0
        self._box = Text(id="dialog")

    def compose(self) -> ComposeResult:
        self._choose(0)
        yield self._box

    def keys(self) -> Iterator[Key]:
        yield Key("up left", tr("choose"), partial(self._choose, -1))
        yield Key("down right", act=partial(self._choose, 1))
        yield Key("enter", tr("go"), partial(self._answer, self._chosen))
        yield Key("escape", tr("back"), self.close)
        for index, button in enumerate(self._buttons):
            yield Key(button.key, act=partial(self._answer, index))

    def on_click(self, event: events.Click) -> None:
        # Not the second click of a double click, which was meant for what opened this.
        if (index := event.style.meta.get("answer")) is not None and event.chain == 1:
            self._answer(index)

    def _choose(self, step: int) -> None:
        self._chosen = max(0, min(self._chosen + step, len(self._buttons) - 1))
        rows = [
            Content.styled(
                f"▸ {button.label}" if index == self._chosen else f"  {button.label}",
                "bold" if index == self._chosen else "",
            ).stylize(Style.from_meta({"answer": index}))
            for index, button in enumerate(self._buttons)
        ]
        self._box.show(lines([self._text, "", *rows, "", hints(self.keys())]))

    def _answer(self, index: int) -> None:
        if self in self.app.screen_stack[-1:]:
            self.close()
            if act := self._buttons[index].act:
                act()
