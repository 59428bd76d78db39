"""The page with the link that takes a player's own seat to another device."""

from collections.abc import Iterator
from functools import partial

from textual.app import ComposeResult

from velha_client.play.invitation import Invitation
from velha_client.screen.invite import InvitePanel
from velha_client.screen.keys import Key
from velha_client.screen.page import Page
from velha_client.text.i18n import tr


class DevicePage(Page):
    DEFAULT_CLASSES = "inviting"

    def __init__(self, link: Invitation) -> None:
        super().__init__(tr("Continue on another device"))
        self._link = link
        self._panel = InvitePanel(is_tight=True)

    def body(self) -> ComposeResult:
        yield self._panel

    def on_mount(self) -> None:
        self._panel.show(self._link)

    def keys(self) -> Iterator[Key]:
        yield Key("c", tr("copy the link"), partial(self.copy, self._link.line))
        yield Key("escape q", tr("back"), self.close)
