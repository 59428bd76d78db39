"""The first page, and one under it: everything that Velha can do, one line each."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from velha_client.play import lookup
from velha_client.play.plans import FormDefaults, Join, Plan, Resume
from velha_client.screen import lists
from velha_client.screen.dialogs import Button, Dialog
from velha_client.screen.fields import Fields
from velha_client.screen.form import Form
from velha_client.screen.keys import Key
from velha_client.screen.marks import ink
from velha_client.screen.page import Page
from velha_client.screen.widgets import Picker, Text
from velha_client.storage import friend_rooms
from velha_client.storage.seats import SavedSeat
from velha_client.text import tables, wording
from velha_client.text.drawing import needs_ascii
from velha_client.text.i18n import tr

LOGO = """\
█   █ █▀▀▀ █    █  █ ▄▀▀▄
▀▄ ▄▀ █▀▀  █    █▀▀█ █▄▄█
 ▀▄▀  █▄▄▄ █▄▄▄ █  █ █  █"""


MOVE_KEYS = "xyz"  # For the most urgent correspondence games. "Resume a game" has the rest.
AGAIN_KEYS = "abc"  # For the last few rooms. `velha again --list` has the rest.


class Item(NamedTuple):
    """`page` builds what the item opens, given the item's name and a fresh set of fields."""

    name: str
    about: str
    page: Callable[[str, Fields], Page]


class Row(NamedTuple):
    key: str
    name: str
    about: str
    act: Callable[[], object]


class Menu(Page):
    def __init__(self, heading: str, defaults: FormDefaults, play: lists.Play) -> None:
        super().__init__(heading)
        self._defaults = defaults
        self._play = play
        self._list = Picker()
        self._rows: list[Row] = []
        self._fill()

    def items(self) -> Iterator[Item]:
        raise NotImplementedError

    def rows(self) -> Iterator[Row]:
        for number, item in enumerate(self.items(), 1):
            yield Row(str(number), item.name, item.about, partial(self._open, item))

    def body(self) -> ComposeResult:
        logo = Content.styled("V  E  L  H  A" if needs_ascii() else LOGO, ink("X"))
        yield Vertical(Text(logo, id="logo"), self._list, id="menu")

    def keys(self) -> Iterator[Key]:
        yield Key("up k", tr("choose"), self._list.action_cursor_up)
        yield Key("down j", act=self._list.action_cursor_down)
        yield Key("enter space", tr("open"), lambda: self._pick(self._list.highlighted or 0))
        for index, row in enumerate(self._rows):
            yield Key(row.key, act=partial(self._pick, index))

    def on_screen_resume(self) -> None:
        self._fill()

    def on_option_list_option_highlighted(self) -> None:
        self.status.show(self._rows[self._list.highlighted or 0].about)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._pick(event.option_index)

    def _fill(self, *, is_late: bool = False) -> None:
        before, self._rows = self._rows, list(self.rows())
        if [row.name for row in before] != [row.name for row in self._rows]:
            # Rows that come late must not take the choice from someone who has started on it.
            below = (
                len(before) - (self._list.highlighted or 0)
                if is_late and self._list.highlighted
                else None
            )
            self._list.set_options([Content(f" {row.key}  {row.name}") for row in self._rows])
            self._list.highlighted = 0 if below is None else max(0, len(self._rows) - below)

    def _pick(self, index: int) -> None:
        self._list.highlighted = index
        self.tell("")
        self._rows[index].act()

    def _open(self, item: Item) -> None:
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
            go = partial(self._play, chosen := plan())
            if isinstance(chosen, Join) and chosen.return_token:
                buttons = Button(tr("Cancel")), Button(tr("Take the seat"), go)
                self.app.push_screen(Dialog(wording.seat_link_warning(), *buttons))
            else:
                go()

        return Form(name, fields, submit, rare)


class MainMenu(Menu):
    def __init__(self, defaults: FormDefaults, play: lists.Play) -> None:
        self._due: list[SavedSeat] = []
        super().__init__(tr("tic-tac-toe between terminals"), defaults, play)

    @work(exclusive=True)
    async def _look_for_moves(self) -> None:
        self._due = (await lookup.moves_due())[: len(MOVE_KEYS)]
        self._fill(is_late=True)

    def on_screen_resume(self) -> None:
        self._due = []
        self._look_for_moves()

    def rows(self) -> Iterator[Row]:
        for key, seat in zip(MOVE_KEYS, self._due, strict=False):
            resume = partial(self._play, Resume(seat.room))
            yield Row(key, tables.your_move(seat), tables.whereabouts(seat), resume)
        due = {seat.room for seat in self._due}
        rooms = [seat for seat in friend_rooms.recent() if seat.room not in due]
        names = Counter(seat.opponent for seat in rooms)
        for key, seat in zip(AGAIN_KEYS, rooms, strict=False):
            label = tr("Play {name} again", name=wording.local_name(seat.opponent or "?"))
            about = tr("The same room, invite and score. Whoever comes first waits for the other.")
            if seat.is_correspondence and not seat.is_over:
                label = tr("Your game with {name}", name=wording.local_name(seat.opponent or "?"))
                about = tables.whereabouts(seat)
            if names[seat.opponent] > 1:  # They may be different people.
                label, about = f"{label} ({seat.room})", tables.whereabouts(seat)
            yield Row(key, label, about, partial(self._play, Resume(seat.room, is_again=True)))
        yield from super().rows()

    def items(self) -> Iterator[Item]:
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
            tr("Play the computer"),
            tr("Eight levels, with hints, and no network needed."),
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
            tr("History"),
            tr("Go over your finished games, move by move."),
            lambda name, ask: lists.finished_games(self.app.push_screen, self._play),
        )
        yield Item(
            tr("On a shared server"),
            tr("Quick match, public rooms and ratings, if you know a server's address."),
            lambda name, ask: ServerMenu(name, self._defaults, self._play),
        )

    def keys(self) -> Iterator[Key]:
        yield from super().keys()
        yield self.help_key(
            [
                ("↑↓ jk", tr("choose")),
                ("enter, 1-7", tr("open; a click does too")),
                ("esc", tr("go back from any page")),
                ("q, ctrl-c", tr("quit")),
            ]
        )
        yield Key("q", tr("quit"), self.app.exit)


class ServerMenu(Menu):
    def items(self) -> Iterator[Item]:
        yield Item(
            tr("Quick match"),
            tr("Play a rated game with whoever is on a server."),
            lambda name, ask: self._form(name, ask, ask.server | ask.name | ask.variant, ask.quick),
        )
        yield Item(
            tr("New room"),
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
            tr("Ratings"),
            tr("See a server's best players."),
            lambda name, ask: Form(
                name, ask.server | ask.variant, partial(self._show_ratings, ask)
            ),
        )

    def keys(self) -> Iterator[Key]:
        yield from super().keys()
        yield Key("escape q", tr("back"), self.close)

    def _show_rooms(self, ask: Fields) -> None:
        ask.keep_name()
        self.app.push_screen(lists.rooms(ask.address(), self._defaults.profile, self._play))

    def _show_ratings(self, ask: Fields) -> None:
        self.app.push_screen(
            lists.ratings(ask.address(), ask.chosen_variant, self._defaults.profile)
        )
