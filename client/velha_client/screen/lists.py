"""Pages that list things to pick from: rooms, ratings, finished games and kept seats."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from velha_client.play import plans
from velha_client.play.lookup import look_up, unfinished_games
from velha_client.screen.keys import Key
from velha_client.screen.page import Page
from velha_client.screen.review import ReviewPage
from velha_client.screen.widgets import Picker, Text
from velha_client.storage import history, totals
from velha_client.text import tables
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_protocol.addresses import ServerAddress
from velha_protocol.invites import Invite
from velha_protocol.replies import GameSummary, RoomSummary
from velha_protocol.requests import VariantName

PAGE_SIZE = 100

Play = Callable[[plans.Plan], None]


class Sheet(NamedTuple):
    """A heading and a line for each item, or one line that says there are none."""

    lines: list[str]
    items: Sequence[Any] = ()
    has_more: bool = False
    notes: Sequence[str] = ()  # For each item, shown while it is chosen.


class Listing(Page):
    def __init__(
        self,
        heading: str,
        fetch: Callable[[int], Awaitable[Sheet]],
        verb: str = "",
        pick: Callable[[Any], None] | None = None,
    ) -> None:
        """`verb` says what `pick` does with an item."""
        super().__init__(heading)
        self._fetch = fetch
        self._pick = pick
        self._verb = verb
        self._page = 1
        self._sheet = Sheet([])
        self._columns = Text(tr("Loading..."), id="columns")
        self._rows = Picker()

    def body(self) -> ComposeResult:
        yield from (self._columns, self._rows)

    def on_mount(self) -> None:
        self._turn_to(1)

    def keys(self) -> Iterator[Key]:
        yield Key("up k", tr("choose"), self._rows.action_cursor_up)
        yield Key("down j", act=self._rows.action_cursor_down)
        if self._sheet.items:
            yield Key("enter", self._verb, self._rows.action_select)
        if self._page > 1:
            yield Key("p", tr("previous"), partial(self._turn_to, self._page - 1))
        if self._sheet.has_more:
            yield Key("n", tr("next"), partial(self._turn_to, self._page + 1))
        yield Key("r", tr("refresh"), partial(self._turn_to, self._page))
        yield Key("escape q", tr("back"), self.close)

    def on_option_list_option_highlighted(self) -> None:
        notes = self._sheet.notes
        self.status.show(notes[self._rows.highlighted or 0] if notes else "")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self._pick and self.is_active:
            self._pick(self._sheet.items[event.option_index])

    @work(exclusive=True)
    async def _turn_to(self, page: int) -> None:
        try:
            self._sheet, self._page = await self._fetch(page), page
            self.tell("")
        except Failure as failure:
            self._sheet = Sheet([""])
            self.warn(explain(failure))
        self._columns.show(self._sheet.lines[0])
        self._rows.set_options([Content(line) for line in self._sheet.lines[1:]])
        self._rows.action_first()
        self.show_keys()


def rooms(server: ServerAddress, profile: plans.Profile, play: Play) -> Listing:
    def enter(room: RoomSummary) -> None:
        invite = Invite(server, room.room)
        play(plans.Join(invite) if room.status == "waiting" else plans.Watch(invite))

    async def fetch(page: int) -> Sheet:
        found = await look_up(server, profile, lambda s: s.rooms(page=page, limit=PAGE_SIZE))
        return Sheet(tables.rooms(found), found.rooms, found.more)

    return Listing(f"{tr('Public rooms')} · {server}", fetch, tr("join or watch"), enter)


def ratings(server: ServerAddress, variant: VariantName, profile: plans.Profile) -> Listing:
    async def fetch(page: int) -> Sheet:
        found = await look_up(
            server, profile, lambda s: s.top(page=page, limit=PAGE_SIZE, variant=variant)
        )
        return Sheet(tables.ranking(found), has_more=found.more)

    return Listing(f"{tr('Ratings')} · {server}", fetch)


def finished_games(show: Callable[[Page], object], play: Play) -> Listing:
    def review(game: GameSummary) -> None:
        if found := history.find(game.room, game.game):
            show(ReviewPage(found, play))

    async def fetch(page: int) -> Sheet:
        found = await asyncio.to_thread(history.page, page, PAGE_SIZE)
        against = await asyncio.to_thread(totals.against_opponents_in, found.games)
        lines = tables.games(found, first=(page - 1) * PAGE_SIZE + 1)
        return Sheet(lines, found.games, found.more, list(map(tables.total, against)))

    return Listing(tr("History"), fetch, tr("review"), review)


def kept_seats(play: Play) -> Listing:
    async def fetch(page: int) -> Sheet:
        free = await unfinished_games()
        return Sheet(tables.unfinished(free), free)

    return Listing(tr("Resume a game"), fetch, tr("resume"), lambda s: play(plans.Resume(s.room)))
