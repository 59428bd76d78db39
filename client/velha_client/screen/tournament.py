"""A tournament on the screen: its invitation or its table, and over that, each game in turn."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.content import Content

from velha_client.play.controller import Controller
from velha_client.play.invitation import Invitation
from velha_client.play.tournament import TournamentController
from velha_client.presenter import news, standings
from velha_client.presenter.actions import Question
from velha_client.screen.device import DevicePage
from velha_client.screen.game import TICK_SECONDS, GamePage
from velha_client.screen.invite import InvitePanel, Selectable
from velha_client.screen.keys import Key
from velha_client.screen.page import Page, title
from velha_client.screen.widgets import ACCENT, WARNING, Picker, Text
from velha_client.text import wording
from velha_client.text.failures import explain
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_net.aio import first_of
from velha_protocol.replies import Contestant, TournamentState

NAMES_SHOWN = 8  # Beside the invitation.


class TournamentPage(Page):
    AUTO_FOCUS = ""

    def __init__(self, controller: TournamentController, stop: Callable[[], None]) -> None:
        super().__init__("")
        self._controller = controller
        self._stop = stop
        self._is_inviting = controller.is_organiser and controller.now.status == "waiting"
        self._invite, self._projector = InvitePanel(is_tight=True), Selectable(id="projector")
        self._columns, self._list = Text(id="columns"), Picker()
        self._listed: list[Contestant] = []

    def body(self) -> ComposeResult:
        yield from (self._invite, self._columns, self._list, self._projector)

    def on_mount(self) -> None:
        self._list.can_focus = False
        self.set_interval(TICK_SECONDS, self._draw)

    async def follow(self) -> None:
        """Show what happens, until it is cancelled. It may raise Failure."""
        games = self._controller.play_games(self._play)
        await first_of(self._show_changes(), self._show_notices(), games)

    async def _play(self, game: Controller) -> None:
        self.come_back()
        page = GamePage(game, self._stop, None)
        await asyncio.shield(self.app.push_screen(page))
        try:
            await page.follow()
        finally:
            self.come_back()

    async def _show_changes(self) -> None:
        before = self._controller.now
        async for now in self._controller.session.tournament_changes():
            self._is_inviting &= now.status == before.status
            if any(game.status == "starting" and game not in before.games for game in now.games):
                self.app.bell()
            self._fill(before := now)
            self._draw()

    async def _show_notices(self) -> None:
        while True:
            notice = await self._controller.notices.get()
            (self.warn if notice.is_warning else self.tell)(notice.text)

    def _fill(self, now: TournamentState) -> None:
        """The highlight stays on its player as the table moves."""
        chosen = self._chosen or now.you
        self._listed = standings.shown(now)
        heading, *rows = standings.lines(now)
        self._columns.show(heading)
        self._list.set_options([Content(row) for row in rows])
        numbers = [player.number for player in self._listed]
        if chosen and chosen.number in numbers:
            self._list.highlighted = numbers.index(chosen.number)

    @property
    def _chosen(self) -> Contestant | None:
        return None if self._list.highlighted is None else self._listed[self._list.highlighted]

    def _draw(self) -> None:
        controller, now = self._controller, self._controller.now
        self.heading.show(title(now.tournament, wording.describe_rules(now.rules)))
        self.corner.show(tr("tournament"))
        self.set_class(self._is_inviting, "inviting")
        self._projector.display = self._is_inviting and controller.is_organiser
        if self._is_inviting:
            self._invite.show(_with_names(controller.invitation, now))
            link = Content.styled(controller.own_link or "", ACCENT)
            self._projector.show(Content(f"{standings.projector_note()}\n") + link)
        own = [standings.last_result(now), standings.place(now), standings.next_step(now)]
        self.show_banner(Content.styled(" ".join(filter(None, own)), "bold"))
        if (outage := controller.session.outage) and now.status != "over":
            self.status.show(Content.styled(news.of_connection(outage, None), WARNING))
        else:
            self.status.show(standings.stage(now, controller.session.seconds_left))
        self.show_keys()

    def keys(self) -> Iterator[Key]:
        controller, now = self._controller, self._controller.now
        is_over = now.status == "over"
        if not self._is_inviting:
            yield Key("up k", act=self._list.action_cursor_up)
            yield Key("down j", act=self._list.action_cursor_down)
        if controller.is_organiser and not is_over:
            yield from self._organisers_keys()
        if now.you and not is_over:
            label = tr("I am back") if now.you.resting else tr("take a break")
            yield Key("b", label, partial(self._send, controller.take_break, not now.you.resting))
        if link := controller.seat_link:
            yield Key("ctrl+o", act=lambda: self.app.push_screen(DevicePage(link)))
        yield Key("i", tr("table") if self._is_inviting else tr("links"), self._toggle_invitation)
        if self._is_inviting:
            yield Key("c", tr("copy"), partial(self.copy, controller.invitation.line))
        if self._is_inviting and controller.is_organiser:
            yield Key("p", tr("copy yours"), partial(self.copy, controller.own_link or ""))
        yield Key("q", tr("quit"), self._quit)

    def _organisers_keys(self) -> Iterator[Key]:
        controller, now = self._controller, self._controller.now
        if now.status == "waiting":
            yield Key("s", tr("start now"), partial(self._send, controller.start))
        if not self._is_inviting and self._listed:
            yield Key("x", tr("remove"), self._remove)
        end = partial(controller.end, at_once=now.status == "finishing")
        yield Key(
            "e", tr("end"), partial(self.ask, standings.ending(now), partial(self._send, end))
        )

    def _remove(self) -> None:
        if player := self._chosen:
            remove = partial(self._send, self._controller.remove, player)
            self.ask(standings.removing(player), remove)
        else:
            self.tell(tr("Choose a player with the arrows first."))

    def _quit(self) -> None:
        if self._controller.is_hosting and self._controller.now.status != "over":
            text = tr("Quit? The tournament is paused for everyone, until you resume it.")
            self.ask(Question(text, tr("Stay"), tr("Quit")), self._stop)
        else:
            self._stop()

    def _toggle_invitation(self) -> None:
        self._is_inviting = not self._is_inviting
        self._draw()

    @work
    async def _send(self, request: Callable[..., Awaitable[None]], *arguments: object) -> None:
        self.tell("")
        try:
            await request(*arguments)
        except Failure as failure:
            self.warn(explain(failure))


def _with_names(invitation: Invitation, now: TournamentState) -> Invitation:
    latest = sorted(now.players, key=lambda player: -player.number)
    names = ", ".join(map(wording.label_of, latest[:NAMES_SHOWN]))
    more = ", ..." if len(latest) > NAMES_SHOWN else ""
    return replace(invitation, notes=[*invitation.notes, "", names + more])
