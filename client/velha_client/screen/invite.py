"""What a player sees while the other seat is empty."""

from itertools import zip_longest

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content

from velha_client.play.invitation import Invitation
from velha_client.screen.charset import needs_ascii
from velha_client.screen.widgets import Text, lines

NOTES_WIDTH = 24  # The least that the notes beside a QR code can be read in.


class Selectable(Text):
    ALLOW_SELECT = True


class InvitePanel(Vertical):
    def __init__(self, invitation: Invitation) -> None:
        super().__init__()
        self._invitation = invitation
        self._qr = Text(id="qr")

    def compose(self) -> ComposeResult:
        yield Text(self._invitation.heading, id="send")
        # On a row of its own, with no frame to copy.
        yield Selectable(self._invitation.line, id="invite")
        with Horizontal(id="under-invite"):
            yield self._qr
            yield Selectable(lines(self._invitation.notes), id="notes")

    def on_resize(self) -> None:
        link = self._invitation.web_link
        rows = qr_rows(link) if link and not needs_ascii() else []
        width, height = self.size
        above = 3 + (len(self._invitation.line) - 1) // max(1, width)
        fits = bool(rows) and len(rows) + above <= height and len(rows[0]) + NOTES_WIDTH <= width
        self.set_class(fits, "with-qr")
        self._qr.show(lines(Content.styled(row, "#ffffff on #000000") for row in rows))


def qr_rows(link: str) -> list[str]:
    """Draw the light modules, two to a character."""
    import segno  # Only a waiting player needs it, and the first screen should not wait for it.

    modules = list(segno.make_qr(link, error="l").matrix_iter(border=2))
    return [
        "".join("█▀▄ "[2 * top + bottom] for top, bottom in zip_longest(upper, lower, fillvalue=1))
        for upper, lower in zip_longest(modules[::2], modules[1::2], fillvalue=())
    ]
