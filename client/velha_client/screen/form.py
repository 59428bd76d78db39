"""A page of labelled fields. Every field has a default, so Enter alone is often enough."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from typing import Generic, TypeVar

from textual import events, work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from velha_client.screen.keys import Key
from velha_client.screen.page import Page
from velha_client.screen.widgets import Entry, Text
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import Failure

T = TypeVar("T")


class Choice(Widget, Generic[T], can_focus=True):
    """One of a few values, each with its label. By default, it starts at the first."""

    ALLOW_SELECT = False

    class Changed(Message):
        pass

    def __init__(
        self, labels: Mapping[T, str], value: object = None, notes: Mapping[T, str] | None = None
    ) -> None:
        """`notes` say what a value means."""
        super().__init__()
        self._labels = labels
        self._notes = notes or {}
        self.value = next((each for each in labels if each == value), next(iter(labels)))
        self.after_turn: Callable[[T], object] = lambda value: None
        self._was_turned = False

    @property
    def note(self) -> str:
        return self._notes.get(self.value, "")

    def render(self) -> Content:
        return Content.assemble(("◂ ", "dim"), self._labels[self.value], (" ▸", "dim"))

    def turn(self, by: int) -> None:
        values = list(self._labels)
        self.value = values[(values.index(self.value) + by) % len(values)]
        self._was_turned = True
        self.refresh()
        self.after_turn(self.value)
        self.post_message(self.Changed())

    def suggest(self, value: T) -> None:
        """Take this value, unless the player has chosen one."""
        if not self._was_turned:
            self.value = value
            self.refresh()

    def on_click(self, event: events.Click) -> None:
        self.turn(-1 if event.x < 2 else 1)


class More(Text, can_focus=True):
    def on_click(self) -> None:
        self.app.simulate_key("space")


def entry(value: str | None, placeholder: str, longest: int = 0) -> Input:
    return Entry(value, placeholder, max_length=longest, compact=True)


class Form(Page):
    def __init__(
        self,
        heading: str,
        fields: Mapping[str, Widget],
        submit: Callable[[], object],
        rare: Mapping[str, Widget] | None = None,
    ) -> None:
        """`submit` reads the fields, and may raise Failure. `rare` ones are shown on request."""
        super().__init__(heading)
        self._heading = heading
        self._fields = {**fields, **(rare or {})}
        self._rows = [Horizontal(Text(label), field) for label, field in self._fields.items()]
        self._rare = self._rows[len(fields) :]
        self._more = More(f"{tr('More options')} ▸")
        self._submit = submit

    def body(self) -> ComposeResult:
        for row in self._rare:
            row.display = False
        self._more.display = bool(self._rare)
        form = Vertical(*self._rows, self._more, id="form")
        form.border_title = self._heading
        yield form

    def keys(self) -> Iterator[Key]:
        choice = self.focused if isinstance(self.focused, Choice) else None
        if self.focused is self._more:
            yield Key("enter space right", tr("show"), self._show_rare)
        else:
            yield Key("enter", tr("go"), self._go)
        if len(self._fields) > 1:
            yield Key("up", tr("field"), self.focus_previous)
            yield Key("down", act=self.focus_next)
        if choice:
            yield Key("left h", tr("change"), lambda: choice.turn(-1))
            yield Key("right l space", act=lambda: choice.turn(1))
        yield Key("escape", tr("back"), self.close)

    def _show_rare(self) -> None:
        for row in self._rare:
            row.display = True
        self.set_focus(self._rare[0].children[1])
        self._more.display = False

    def on_descendant_focus(self) -> None:
        self.show_keys()
        self.on_choice_changed()

    def on_choice_changed(self) -> None:
        """Show the note of the focused choice, or else of the first that has one."""
        fields = [self.focused, *self._fields.values()]
        if notes := [field.note for field in fields if isinstance(field, Choice) and field.note]:
            self.status.show(notes[0])

    @work(exclusive=True)
    async def _go(self) -> None:
        # What was typed just before Enter may still be in a field's queue.
        await asyncio.gather(
            *(f.wait_for_refresh() for f in self.query(Input) if f.is_running and f.region)
        )
        self.tell("")
        try:
            self._submit()
        except Failure as failure:
            self.warn(explain(failure))
