"""What every screen shares: a title, a line for news, and keys that list themselves in a footer."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.geometry import Size
from textual.screen import ModalScreen, Screen
from textual.style import Style

from velha_client.screen.widgets import ACCENT, WARNING, Text, lines
from velha_client.text.i18n import tr


class Key(NamedTuple):
    """Spaces part the `names`. With no `label` it is not listed; with no `act`, only listed."""

    names: str
    label: str = ""
    act: Callable[[], object] | None = None

    @property
    def hint(self) -> Content:
        name = self.names.split()[0]
        cap = {"escape": "esc", "up": "↑↓", "left": "←→"}.get(name, name)
        hint = Content.assemble((cap, ACCENT), " ", self.label)
        return hint.stylize(Style.from_meta({"key": name}))


def hints(keys: Iterable[Key]) -> Content:
    return Content("  ").join([key.hint for key in keys if key.label])


class Keyed(Screen[None]):
    def keys(self) -> Iterable[Key]:
        """Return the keys that do something just now."""
        return ()

    def press(self, event: events.Key) -> bool:
        for key in self.keys():
            if key.act and {event.key, event.character} & set(key.names.split()):
                key.act()
                return True
        return False

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("key"):
            self.app.simulate_key(name)

    def close(self) -> None:
        self.app.pop_screen()


class Dialog(Keyed, ModalScreen[None]):
    """A question, or help. Each of its keys closes it, and then acts."""

    def __init__(self, text: str | Content, *answers: Key) -> None:
        super().__init__()
        self._text = text
        self._answers = answers

    def compose(self) -> ComposeResult:
        yield Text(lines([self._text, "", hints(self._answers)]), id="dialog")

    def keys(self) -> Iterable[Key]:
        return [key._replace(act=partial(self._answer, key)) for key in self._answers]

    def _answer(self, key: Key) -> None:
        self.close()
        if key.act:
            key.act()


class Page(Keyed):
    smallest = Size(60, 20)

    def __init__(self, heading: str) -> None:
        super().__init__()
        self.heading = Text(title(heading), id="heading")
        self.corner = Text(id="corner")
        self.status = Text(id="status")
        self._news = Text(id="news")
        self._footer = Text(id="footer")
        self._too_small = Text(id="too-small")

    def body(self) -> ComposeResult:
        return ()

    def compose(self) -> ComposeResult:
        yield Horizontal(self.heading, self.corner, id="top")
        yield Container(Container(*self.body(), id="body"), id="middle")
        yield from (self.status, self._news, self._footer, self._too_small)

    def on_mount(self) -> None:
        self.show_keys()

    def on_resize(self, event: events.Resize) -> None:
        (width, height), (columns, rows) = event.size, self.smallest
        self._too_small.display = width < columns or height < rows
        note = tr(
            "The window is too small: {has}, and Velha needs {needs}.",
            has=f"{width}x{height}",
            needs=f"{columns}x{rows}",
        )
        self._too_small.show(note)

    def show_keys(self) -> None:
        self._footer.show(hints(self.keys()))

    def tell(self, news: str) -> None:
        self._news.show(news)

    def warn(self, news: str) -> None:
        self._news.show(Content.styled(f"! {news}", WARNING))

    def come_back(self) -> None:
        """Close whatever is open on top of this page."""
        while self in self.app.screen_stack[:-1]:
            self.app.pop_screen()

    def help_key(self, table: Sequence[tuple[str, str]]) -> Key:
        def show() -> None:
            width = max(len(keys) for keys, _ in table) + 2
            rows = [Content.assemble((keys.ljust(width), ACCENT), text) for keys, text in table]
            self.app.push_screen(Dialog(lines(rows), Key("escape ? q enter", tr("close"))))

        return Key("? f1", tr("help"), show)


def title(*parts: str) -> Content:
    return Content.styled(" · ", "dim").join(
        [Content.styled("Velha", "bold"), *filter(None, parts)]
    )
