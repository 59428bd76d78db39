"""The first page: everything that Velha can do, one line each."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from velha_client.play.plans import FormDefaults, Plan
from velha_client.screen import lists
from velha_client.screen.charset import needs_ascii
from velha_client.screen.fields import Fields
from velha_client.screen.form import Form
from velha_client.screen.keys import Key
from velha_client.screen.marks import ink
from velha_client.screen.page import Page
from velha_client.screen.widgets import Picker, Text
from velha_client.text.i18n import tr

LOGO = """\
█   █ █▀▀▀ █    █  █ ▄▀▀▄
▀▄ ▄▀ █▀▀  █    █▀▀█ █▄▄█
 ▀▄▀  █▄▄▄ █▄▄▄ █  █ █  █"""


class Item(NamedTuple):
    """`page` builds what the item opens, given the item's name and a fresh set of fields."""

    name: str
    about: str
    page: Callable[[str, Fields], Page]


class Menu(Page):
    def __init__(self, defaults: FormDefaults, play: lists.Play) -> None:
        super().__init__(tr("tic-tac-toe between terminals"))
        self._defaults = defaults
        self._play = play
        self._items = list(self._all_items())
        names = [f" {number % 10}  {item.name}" for number, item in enumerate(self._items, 1)]
        self._list = Picker(*map(Content, names))

    def _all_items(self) -> Iterator[Item]:
        yield Item(
            tr("Host a game"),
            tr("Start a game on this machine, and get an invite to send."),
            lambda name, ask: self._form(
                name, ask, ask.where | ask.name | ask.rules, ask.host, ask.rare_rules | ask.access
            ),
        )
        yield Item(
            tr("Join a game"),
            tr("Play or watch with an invite, or with the code of a game on this network."),
            lambda name, ask: self._form(name, ask, ask.invite | ask.name, ask.join, ask.server),
        )
        yield Item(
            tr("Quick match"),
            tr("Play a rated game with whoever is on a server."),
            lambda name, ask: self._form(name, ask, ask.server | ask.name, ask.quick),
        )
        yield Item(
            tr("Play the computer"),
            tr("Three levels, and no network needed."),
            lambda name, ask: self._form(
                name, ask, ask.level | ask.mark | ask.rules | ask.name, ask.computer, ask.rare_rules
            ),
        )
        yield Item(
            tr("Two at this keyboard"),
            tr("Take turns with someone beside you."),
            lambda name, ask: self._form(
                name, ask, ask.name | ask.opponent | ask.rules, ask.two_players, ask.rare_rules
            ),
        )
        yield Item(
            tr("Resume a game"),
            tr("Return to a seat that you kept."),
            lambda name, ask: lists.kept_seats(self._play),
        )
        yield Item(
            tr("New room on a server"),
            tr("Get an invite from a server that is already running."),
            lambda name, ask: self._form(
                name, ask, ask.server | ask.name | ask.rules | ask.access, ask.new, ask.rare_rules
            ),
        )
        yield Item(
            tr("Public rooms"),
            tr("Join or watch a game on a server."),
            lambda name, ask: Form(name, ask.server | ask.name, partial(self._show_rooms, ask)),
        )
        yield Item(
            tr("History"),
            tr("Go over your finished games, move by move."),
            lambda name, ask: lists.finished_games(self.app.push_screen),
        )
        yield Item(
            tr("Ratings"),
            tr("See a server's best players."),
            lambda name, ask: Form(name, ask.server, partial(self._show_ratings, ask)),
        )

    def body(self) -> ComposeResult:
        logo = Content.styled("V  E  L  H  A" if needs_ascii() else LOGO, ink("X"))
        yield Vertical(Text(logo, id="logo"), self._list, id="menu")

    def keys(self) -> Iterator[Key]:
        yield Key("up k", tr("choose"), self._list.action_cursor_up)
        yield Key("down j", act=self._list.action_cursor_down)
        yield Key("enter space", tr("open"), lambda: self._open(self._list.highlighted or 0))
        for index in range(len(self._items)):
            yield Key(str((index + 1) % 10), act=partial(self._open, index))
        yield self.help_key(
            [
                ("↑↓ jk", tr("choose")),
                ("enter, 0-9", tr("open; a click does too")),
                ("esc", tr("go back from any page")),
                ("q, ctrl-c", tr("quit")),
            ]
        )
        yield Key("q", tr("quit"), self.app.exit)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.status.show(self._items[event.option_index].about)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._open(event.option_index)

    def _open(self, index: int) -> None:
        self._list.highlighted, item = index, self._items[index]
        self.tell("")
        self.app.push_screen(item.page(item.name, Fields(self._defaults)))

    def _form(
        self,
        name: str,
        ask: Fields,
        fields: dict[str, Widget],
        plan: Callable[[], Plan],
        rare: dict[str, Widget] | None = None,
    ) -> Form:
        def submit() -> None:
            ask.keep_name()
            self._play(plan())

        return Form(name, fields, submit, rare)

    def _show_rooms(self, ask: Fields) -> None:
        ask.keep_name()
        self.app.push_screen(lists.rooms(ask.address(), self._defaults.profile, self._play))

    def _show_ratings(self, ask: Fields) -> None:
        self.app.push_screen(lists.ratings(ask.address(), self._defaults.profile))
