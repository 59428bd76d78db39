"""What every page shares: a title, a line for messages, and a footer that lists its keys."""

from collections.abc import Awaitable, Callable, Sequence

from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.geometry import Size
from textual.widgets import Input

from velha_client.presenter.actions import Question
from velha_client.screen.dialogs import Button, Dialog, Help
from velha_client.screen.keys import Key, Keyed, hints
from velha_client.screen.widgets import WARNING, Text
from velha_client.text.i18n import tr

# Makes a request in the background, and shows why if it fails.
Send = Callable[[Callable[[], Awaitable[None]]], object]


class Page(Keyed):
    roomy = Size(60, 20)  # Below this, a page leaves out what it can.
    smallest = Size(40, 14)

    def __init__(self, heading: str) -> None:
        super().__init__()
        self.heading = Text(title(heading), id="heading")
        self.corner = Text(id="corner")
        self.status = Text(id="status")
        self.banner = Text(id="banner")
        self._news = Text(id="news")
        self._footer = Text(id="footer")
        self._too_small = Text(id="too-small")
        self._too_small.display = False

    def body(self) -> ComposeResult:
        return ()

    def compose(self) -> ComposeResult:
        yield Horizontal(self.heading, self.corner, id="top")
        yield self.banner
        yield Container(Container(*self.body(), id="body"), id="middle")
        yield from (self.status, self._news, self._footer, self._too_small)

    def on_mount(self) -> None:
        self.show_keys()

    def on_resize(self, event: events.Resize) -> None:
        self.fit(event.size)

    def fit(self, window: Size) -> None:
        (width, height), (columns, rows) = window, self.smallest
        is_roomy = width >= self.roomy.width and height >= self.roomy.height
        self.set_class(not is_roomy, "compact")
        self._too_small.display = not is_roomy and (width < columns or height < rows)
        note = tr(
            "The window is too small: {has}, and Velha needs {needs}. --plain fits any size.",
            has=f"{width}x{height}",
            needs=f"{columns}x{rows}",
        )
        self._too_small.show(note)
        self.show_keys()

    def press(self, event: events.Key) -> bool:
        """While the page is hidden by "too small", only typing and the ways out work."""
        is_blind = self._too_small.display and not isinstance(self.focused, Input)
        return (is_blind and event.key not in ("q", "escape")) or super().press(event)

    def show_keys(self) -> None:
        self._footer.show(hints(self.keys(), max(0, self.size.width - 2)))

    def show_banner(self, text: str | Content) -> None:
        self.banner.display = bool(text)
        self.banner.show(text)

    def tell(self, news: str) -> None:
        self._news.show(news)

    def warn(self, news: str) -> None:
        self._news.show(Content.styled(f"! {news}", WARNING))

    def copy(self, text: str) -> None:
        self.app.copy_to_clipboard(text)
        self.tell(tr("Copied, if your terminal allows it. If not, hold Shift and select."))

    def ask(self, question: Question, act: Callable[[], object]) -> None:
        self.app.push_screen(Dialog(question.text, Button(question.no), Button(question.yes, act)))

    def come_back(self) -> None:
        """Close whatever is open on top of this page."""
        while self in self.app.screen_stack[:-1]:
            self.app.pop_screen()

    def help_key(self, table: Sequence[tuple[str, str]]) -> Key:
        return Key("? f1", tr("help"), lambda: self.app.push_screen(Help(table)))


def title(*parts: str) -> Content:
    return Content.styled(" · ", "dim").join(
        [Content.styled("Velha", "bold"), *filter(None, parts)]
    )
