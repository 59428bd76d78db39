"""What a player sees while they have an invitation to send."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content

from velha_client.play.invitation import Invitation
from velha_client.screen.widgets import Text, lines
from velha_client.text.drawing import needs_ascii, qr_rows

NOTES_WIDTH = 24  # The least that the notes beside a QR code can be read in.


class Selectable(Text):
    ALLOW_SELECT = True


class InvitePanel(Vertical):
    def __init__(self, *, is_tight: bool = False) -> None:
        """If it `is_tight`, its heading goes among the notes, to leave room for the QR code."""
        super().__init__(classes="tight" if is_tight else "")
        self._is_tight = is_tight
        self._invitation: Invitation | None = None
        self._heading = Text(id="send")
        self._line = Selectable(id="invite")  # On a row of its own, with no frame to copy.
        self._qr = Text(id="qr")
        self._notes = Selectable(id="notes")

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._line, Horizontal(self._qr, self._notes, id="under-invite"))

    def show(self, invitation: Invitation) -> None:
        if invitation != self._invitation:
            self._invitation = invitation
            self._heading.show(invitation.heading)
            self._line.show(invitation.line)
            self._notes.show(lines([invitation.heading] * self._is_tight + invitation.notes))
            self.on_resize()

    def on_resize(self) -> None:
        if not (invitation := self._invitation) or not self.size:
            return
        rows = qr_rows(invitation.web_link) if invitation.web_link and not needs_ascii() else []
        width, height = self.size
        above = (1 if self._is_tight else 3) + (len(invitation.line) - 1) // width
        fits = bool(rows) and len(rows) + above <= height and len(rows[0]) + NOTES_WIDTH <= width
        self.set_class(fits, "with-qr")
        self._qr.show(lines(Content.styled(row, "#ffffff on #000000") for row in rows))
