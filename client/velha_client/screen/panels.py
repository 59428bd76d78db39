"""The panels beside the board: who is playing, and what has been said."""

import math
from collections import deque
from collections.abc import Collection, Iterator

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input

from velha_client.screen.board import SIDE_WIDTH
from velha_client.screen.marks import ink
from velha_client.screen.widgets import WARNING, Text, lines
from velha_client.text.i18n import tr
from velha_protocol.limits import MAX_CHAT
from velha_protocol.replies import Player, State

WIDTH = SIDE_WIDTH - 4  # Inside the border and the padding.
HURRY_SECONDS = 5
KEPT_LINES = 200


def seconds_left(milliseconds: int, elapsed: float) -> int:
    return max(0, math.ceil(milliseconds / 1000 - elapsed))


class Players(Text):
    def show_state(self, state: State, seats: Collection[int], elapsed: float) -> None:
        """`elapsed` is the seconds since `state` came."""
        self.border_title = tr("Game {number}", number=state.game)
        self.border_subtitle = (
            tr("{count} watching", count=state.watchers) if state.watchers else ""
        )
        rows: list[Content] = []
        for seat, player in enumerate(state.players):
            rows += _player(player, state.turn, list(seats) == [seat], elapsed)
        if state.rules.clock and state.remaining_ms is not None:
            rows.append(_clock(seconds_left(state.remaining_ms, elapsed), state.rules.clock))
        self.show(lines(rows))


def _player(player: Player, turn: str | None, is_you: bool, elapsed: float) -> Iterator[Content]:
    is_to_move, wins = player.mark == turn, f" {player.wins}"
    name = Content.styled(player.name, "bold" if is_to_move else "")
    yield Content.assemble(
        "▸ " if is_to_move else "  ",
        (f"{player.mark} ", ink(player.mark)),
        name.truncate(WIDTH - 4 - len(wins), ellipsis=True, pad=True),
        (wins, "bold"),
    )
    note = ", ".join(filter(None, [tr("you") if is_you else "", _presence(player, elapsed)]))
    yield Content.styled(f"    {note}", "dim" if player.online else WARNING)


def _presence(player: Player, elapsed: float) -> str:
    if player.left:
        return tr("left")
    if player.claim_in_ms and (seconds := seconds_left(player.claim_in_ms, elapsed)):
        return tr("offline, claim in {seconds} s", seconds=seconds)
    if not player.online:
        return tr("offline")
    return tr("wants a rematch") if player.rematch else ""


def _clock(seconds: int, allowed: int) -> Content:
    time = f" {seconds // 60}:{seconds % 60:02}"
    length = WIDTH - len(time)
    full = min(length, math.ceil(length * seconds / allowed))
    style = WARNING if seconds <= HURRY_SECONDS else "ansi_green"
    return Content.assemble(("━" * full, style), ("─" * (length - full), "dim"), (time, "bold"))


class Talk(Vertical):
    """Moves, comings and goings, and chat."""

    def __init__(self, may_chat: bool) -> None:
        super().__init__()
        self.border_title = tr("Moves and chat") if may_chat else tr("Moves")
        self.entry = Input(placeholder=tr("Press t to chat"), max_length=MAX_CHAT, compact=True)
        self.entry.display = may_chat
        self._said: deque[Content] = deque(maxlen=KEPT_LINES)
        self._text = Text()
        self.scroller = VerticalScroll(self._text, can_focus=False)

    def compose(self) -> ComposeResult:
        yield from (self.scroller, self.entry)

    def note(self, news: str) -> None:
        self._add(Content.styled(news, "dim"))

    def quote(self, name: str, mark: str | None, text: str) -> None:
        self._add(Content.assemble((f"{name}: ", ink(mark)), text))

    def _add(self, line: Content) -> None:
        self._said.append(line)
        self._text.show(lines(self._said))
        self.scroller.scroll_end(animate=False)
