"""Textual's widgets, adjusted for other people's text and for terminals without colour."""

import re
from collections.abc import Iterable

from rich.segment import Segment
from textual import events
from textual.color import Color
from textual.content import Content
from textual.filter import LineFilter
from textual.style import Style
from textual.widgets import Input, OptionList, Static

ACCENT = "bold ansi_cyan"
WARNING = "bold ansi_red"

# Textual wraps at a no-break space too. This holds a row and its column together until the line
# has been laid out.
_JOINER = "\U0010fffd"
_INSIDE_CELL = re.compile(r"(?<=\b\d) (?=\d\b)")


class JoinerFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [s._replace(text=s.text.replace(_JOINER, " ")) for s in segments]


class Text(Static):
    """Never reads markup, for it shows names and chat. It redraws only on a change."""

    ALLOW_SELECT = False

    def __init__(self, text: str | Content = "", id: str | None = None) -> None:
        super().__init__(text, id=id, markup=False)

    def show(self, text: str | Content) -> None:
        given = Content(text) if isinstance(text, str) else text
        content = Content(_INSIDE_CELL.sub(_JOINER, given.plain), list(given.spans))
        if not (isinstance(self.content, Content) and self.content.is_same(content)):
            self.update(content)


def lines(rows: Iterable[str | Content]) -> Content:
    return Content("\n").join(rows)


class Entry(Input):
    def on_paste(self, event: events.Paste) -> None:
        """Textual keeps only the first line, and an invite is often on a later one."""
        event.prevent_default()
        event.stop()
        text = " ".join(event.text.split())[: self.max_length or None]
        self.replace(re.sub(r"[\x00-\x1f\x7f-\x9f]", "", text), *self.selection)


class Picker(OptionList):
    def get_visual_style(self, *component_classes: str, partial: bool = False) -> Style:
        """Textual drops `reverse` from a style sheet here, and NO_COLOR leaves nothing else."""
        style = super().get_visual_style(*component_classes, partial=partial)
        return style + Style(reverse="option-list--option-highlighted" in component_classes)
