"""The lines around the board: the connection, whose turn it is, and how the game ended."""

from textual.content import Content

from velha_client.play.controller import Controller
from velha_client.play.situation import Situation
from velha_client.presenter import news, prompts
from velha_client.screen.marks import ink
from velha_client.screen.widgets import WARNING, lines
from velha_client.text import times, ultimate, wording
from velha_client.text.i18n import tr
from velha_protocol.replies import Cell

VERDICT_SECONDS = 2.5  # A server that can be heard has ended the game this long after a deadline.
_KEYS = {"next": "x", "claim": "w", "draw": "d", "rematch": "r"}


def connection(controller: Controller) -> Content:
    now = controller.now
    if not (outage := now.outage):
        word = tr("connected") if now.seats else tr("watching")
        shown = Content.assemble(("● ", "ansi_green"), (word, "dim"))
        return Content() if controller.departure.place == "local" else shown
    if now.has_player_left or (outage.is_closed_by_host and now.state.result):
        return Content.styled(f"○ {tr('room closed')}", "dim")
    if outage.is_closed_by_host or outage.is_host_away:
        return Content.styled(f"○ {tr('paused')}", WARNING)
    return Content.styled(f"○ {tr('reconnecting')}", WARNING)


def turn(controller: Controller, waited: float, elapsed: float, cursor: Cell | None) -> Content:
    """These are the seconds since the page opened, and since the last state."""
    now, state = controller.now, controller.now.state
    if now.awaits_rematch and now.opponent:
        if now.next_game:
            game = wording.describe_rules(now.own[0].proposal or state.rules)
            return Content(
                tr("You asked for {game}. One of you must accept the other's.", game=game)
            )
        name = wording.local_name(now.opponent.name)
        return Content(tr("Waiting for {name} to accept the next game.", name=name))
    if state.result:
        return Content.styled(wording.verdict(state), ink(state.result.winner))
    if now.outage:
        return Content.styled(news.of_connection(now.outage, now), WARNING)
    if state.remaining_ms is not None and elapsed > state.remaining_ms / 1000 + VERDICT_SECONDS:
        return Content.styled(tr("No word from the server; the game may be paused."), WARNING)
    if state.turn is None:
        time = f" {times.reading(waited)}" if now.is_queued else ""
        return Content(tr("Waiting for an opponent.") + time)
    name, mark = wording.name_of(state.players, state.turn), state.turn
    if controller.is_inviting:
        return Content()
    if now.is_my_turn:
        call = Content.styled(tr("Your turn, {name} ({mark}).", name=name, mark=mark), ink(mark))
        if not state.legal:
            return call
        if cursor and cursor in state.legal:
            return call + f" {ultimate.consequence(state, cursor)}"
        return call + f" {ultimate.where_to_play(state)}"
    return Content(tr("Waiting for {name} ({mark}).", name=name, mark=mark))


def clocks(now: Situation, elapsed: float) -> Content:
    """For a page that covers the game."""
    state, parts = now.state, [tr("Your turn.")] * now.is_my_turn
    for player in state.players:
        if player.mark == state.turn and state.remaining_ms is not None:
            left = times.seconds_left(state.remaining_ms, elapsed)
        elif player.time_ms is not None:
            left = times.seconds_left(player.time_ms)
        else:
            continue
        parts.append(f"{player.mark} {times.reading(left)}")
    return Content.styled("  ".join(parts), "bold")


def banner(controller: Controller) -> Content:
    """Return what goes above the board: how the game ended, a prompt, or the rule."""
    now, result = controller.now, controller.now.state.result
    if result and not now.awaits_rematch and (headline := wording.headline(result, now.mark)):
        style = "bold reverse ansi_green" if result.winner == now.mark else "bold reverse"
        return Content("  ").join(
            filter(None, [Content.styled(f"  {headline}  ", style), prompt(now)])
        )
    if controller.is_inviting and not now.can("claim"):
        return Content()
    return prompt(now) or lines(ultimate.rule_lines()[:2] if controller.is_new_to_ultimate else [])


def prompt(now: Situation) -> Content:
    found = prompts.prompt(now, lambda request: tr("Press {key}", key=_KEYS[request]))
    text = " ".join(filter(None, found or ()))
    return Content.styled(f" {text} ", "bold reverse ansi_yellow") if text else Content()
