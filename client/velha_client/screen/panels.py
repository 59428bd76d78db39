"""The panels beside the board: who is playing, the moves, and chat."""

import math
from collections import deque
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content

from velha_client.play.situation import Situation
from velha_client.presenter.news import News, of_delivery
from velha_client.screen.board import SIDE_WIDTH
from velha_client.screen.marks import ink
from velha_client.screen.widgets import WARNING, Entry, Text, lines
from velha_client.text import times, wording
from velha_client.text.i18n import tr, tr_plural
from velha_client.text.times import seconds_left
from velha_protocol.limits import MAX_CHAT
from velha_protocol.replies import Chat, Player, Rules

WIDTH = SIDE_WIDTH - 4  # Inside the border and the padding.
KEPT_LINES = 200


class Players(Text):
    def show_state(self, now: Situation, elapsed: float, *, is_compact: bool) -> None:
        """`elapsed` is the seconds that the clocks have run since the last state."""
        state, rules = now.state, now.state.rules
        outage = now.outage if state.status == "playing" else None
        self.border_title = tr("Game {number}", number=state.game)
        self.border_subtitle = (
            tr_plural("{count} watching", "{count} watching", state.watchers)
            if state.watchers
            else ""
        )
        left = None if state.remaining_ms is None else seconds_left(state.remaining_ms, elapsed)
        is_stopped = outage is not None and not outage.may_time_run
        time = Content() if left is None else _time(left, rules)
        if time and outage:
            time = Content(tr("{time} paused", time=time.plain)) if is_stopped else time + "?"
        totals = [
            Content()
            if player.time_ms is None
            else time
            if time and player.mark == state.turn
            else _time(seconds_left(player.time_ms), rules)
            for player in state.players
        ]
        if is_compact:
            brief = map(partial(_in_brief, rules), state.players, totals)
            self.show(Content("  ").join(filter(None, [*brief, None if rules.time else time])))
            return
        rows = []
        for seat, player in enumerate(state.players):
            who = tr("you") if now.seats == {seat} else tr("bot") if player.automated else ""
            note = ", ".join(
                filter(None, [who, "" if outage else _presence(player, rules, elapsed)])
            )
            rows.append(_name_row(player, player.mark == state.turn, totals[seat]))
            rows.append(
                Content.styled(f"    {note}", WARNING if _is_missed(player, rules) else "dim")
            )
        if rules.clock and left is not None:
            rows.append(_bar(left, rules, Content(" ") + time, is_stopped))
        self.show(lines(rows))


def _time(seconds: int, rules: Rules) -> Content:
    if seconds <= times.low_seconds(rules):
        return Content.styled(f"!{times.reading(seconds)}", f"{WARNING} reverse")
    return Content.styled(times.reading(seconds), "bold")


def _is_missed(player: Player, rules: Rules) -> bool:
    return not (player.online or rules.is_correspondence)


def _in_brief(rules: Rules, player: Player, total: Content) -> Content:
    name = Content.styled(
        wording.local_name(player.name), WARNING if _is_missed(player, rules) else ""
    )
    mark = (f"{player.mark} ", ink(player.mark))
    brief = Content.assemble(mark, name.truncate(8, ellipsis=True), f" {player.wins}")
    if total:  # There is no room for both.
        return brief + " " + total
    return brief + f" {tr('bot')}" if player.automated else brief


def _name_row(player: Player, is_to_move: bool, total: Content) -> Content:
    name = Content.styled(wording.local_name(player.name), "bold" if is_to_move else "")
    end = Content.assemble(Content(" ") + total + " " if total else "", (f" {player.wins}", "bold"))
    return Content.assemble(
        "▸ " if is_to_move else "  ",
        (f"{player.mark} ", ink(player.mark)),
        name.truncate(WIDTH - 4 - end.cell_length, ellipsis=True, pad=True),
        end,
    )


def _presence(player: Player, rules: Rules, elapsed: float) -> str:
    if player.left:
        return tr("left")
    if player.quit:
        return tr("has quit for now")
    if player.claim_in_ms and (seconds := seconds_left(player.claim_in_ms, elapsed)):
        return tr("offline, claim in {seconds} s", seconds=seconds)
    if player.call_off_in_ms and (seconds := seconds_left(player.call_off_in_ms, elapsed)):
        return tr("away, call off in {seconds} s", seconds=seconds)
    if not (player.online or (rules.is_correspondence and (player.rematch or player.draw))):
        return tr("away") if rules.is_correspondence else tr("offline")
    return tr("wants a rematch") if player.rematch else tr("offers a draw") if player.draw else ""


def _bar(seconds: int, rules: Rules, time: Content, is_stopped: bool) -> Content:
    length = WIDTH - time.cell_length
    full = min(length, math.ceil(length * seconds / (rules.clock or 1)))
    is_low = seconds <= times.low_seconds(rules)
    style = "dim" if is_stopped else WARNING if is_low else "ansi_green"
    return Content.assemble(("━" * full, style), ("─" * (length - full), "dim"), time)


class Log(Vertical):
    """The latest lines, kept scrolled to the end."""

    def __init__(self, title: str, id: str) -> None:
        super().__init__(id=id)
        self.border_title = title
        self._lines: deque[Content] = deque(maxlen=KEPT_LINES)
        self._text = Text()
        self.scroller = VerticalScroll(self._text, can_focus=False)

    def compose(self) -> ComposeResult:
        yield self.scroller

    def note(self, text: str, style: str = "dim") -> None:
        self.add(Content.styled(text, style))

    def add(self, line: Content) -> None:
        self._lines.append(line)
        self._text.show(lines(self._lines))
        self.scroller.anchor()  # Unlike scrolling, this holds while another page covers it.


class ChatEntry(Entry):
    async def on_key(self, event: events.Key) -> None:
        """Send in order with the letters. As a binding, Enter would come after later ones."""
        if event.key == "enter":
            event.stop()
            await self.action_submit()
            self.clear()


class ChatLog(Log):
    """Chat, and who comes and goes."""

    def __init__(self, may_chat: bool) -> None:
        super().__init__(tr("Chat"), id="chat")
        self.may_chat = may_chat
        self.is_typing = False  # Whether the keyboard is the chat's.
        self.entry = ChatEntry(max_length=MAX_CHAT, compact=True, select_on_focus=False)
        self.set_typing(False)

    def compose(self) -> ComposeResult:
        yield from (self.scroller, self.entry) if self.may_chat else (self.scroller,)

    def set_typing(self, is_typing: bool) -> None:
        self.is_typing = is_typing
        self.set_class(is_typing, "typing")
        self.border_title = tr("Typing: Esc to stop") if is_typing else tr("Chat")
        self.entry.placeholder = tr("Type; Esc to stop") if is_typing else tr("Press t to chat")
        if self.is_attached:
            self.screen.set_focus(self.entry if is_typing else None)

    def close_entry(self) -> None:
        self.set_typing(False)
        self.may_chat = self.entry.display = False

    def quote(self, name: str, mark: str | None, text: str) -> None:
        self.add(Content.assemble((f"{wording.local_name(name)}: ", ink(mark)), text))


class Side(Vertical):
    def __init__(self, first: Situation) -> None:
        has_remote_opponent = len(first.seats) == 1 and not any(p.bot for p in first.others)
        self.players = Players()
        self.chat = ChatLog(may_chat=has_remote_opponent)
        self.chat.display = has_remote_opponent or not first.seats
        self._moves = Log(tr("Moves"), "moves")
        self._game = first.state.game
        super().__init__(self.players, self._moves, self.chat, id="side")

    def announce(self, news: News, game: int) -> None:
        if news.is_new_game and game != self._game:
            self._moves.note(tr("Game {number}", number=game), "bold")
        self._game = game
        for line in news.of_moves():
            self._moves.note(line)
        for line in news.of_restore():  # Last, as the panel may be short.
            self._moves.note(line, WARNING)
        for line in news.of_people():
            (self.chat if self.chat.display else self._moves).note(line)

    def show_chat(self, chat: Chat, now: Situation) -> None:
        marks = {seat: player.mark for seat, player in enumerate(now.state.players)}
        self.chat.quote(chat.name, None if chat.seat is None else marks.get(chat.seat), chat.text)
        for warning in of_delivery(chat, now):
            self.chat.note(warning, WARNING)
