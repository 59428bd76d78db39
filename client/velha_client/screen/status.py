"""The lines around the board: the connection, whose turn it is, and how the game ended."""

from textual.content import Content

from velha_client.play.controller import Controller
from velha_client.screen.marks import ink
from velha_client.screen.widgets import WARNING, lines
from velha_client.text import ultimate, wording
from velha_client.text.i18n import tr
from velha_protocol.replies import Cell

VERDICT_SECONDS = 2.5  # A server that can be heard has ended the game this long after a deadline.


def connection(controller: Controller) -> Content:
    if not (outage := controller.outage):
        word = tr("connected") if controller.seats else tr("watching")
        shown = Content.assemble(("● ", "ansi_green"), (word, "dim"))
        return Content() if controller.place == "local" else shown
    if controller.has_player_left or (outage.is_closed_by_host and controller.state.result):
        return Content.styled(f"○ {tr('room closed')}", "dim")
    if outage.is_closed_by_host or outage.is_host_away:
        return Content.styled(f"○ {tr('paused')}", WARNING)
    return Content.styled(f"○ {tr('reconnecting')}", WARNING)


def turn(controller: Controller, waited: float, elapsed: float, cursor: Cell | None) -> Content:
    """These are the seconds since the page opened, and since the last state."""
    state = controller.state
    if controller.awaits_rematch and controller.opponent:
        name = wording.local_name(controller.opponent.name)
        if controller.offer:
            game = wording.describe_rules(
                state.players[min(controller.seats)].proposal or state.rules
            )
            return Content(
                tr("You asked for {game}. One of you must accept the other's.", game=game)
            )
        return Content(tr("Waiting for {name} to accept the next game.", name=name))
    if state.result:
        return Content.styled(wording.verdict(state), ink(state.result.winner))
    if controller.outage:
        return Content.styled(controller.connection_news(controller.outage), WARNING)
    if state.remaining_ms is not None and elapsed > state.remaining_ms / 1000 + VERDICT_SECONDS:
        return Content.styled(tr("No word from the server; the game may be paused."), WARNING)
    if state.turn is None:
        time = f" {wording.duration(waited)}" if controller.is_queued else ""
        return Content(tr("Waiting for an opponent.") + time)
    name, mark = wording.name_of(state.players, state.turn), state.turn
    if controller.is_inviting:
        return Content()
    if controller.is_my_turn:
        call = Content.styled(tr("Your turn, {name} ({mark}).", name=name, mark=mark), ink(mark))
        if not state.legal:
            return call
        if cursor and cursor in state.legal:
            return call + f" {ultimate.consequence(state, cursor)}"
        return call + f" {ultimate.where_to_play(state)}"
    return Content(tr("Waiting for {name} ({mark}).", name=name, mark=mark))


def banner(controller: Controller, may_call_off: bool) -> Content:
    """Return what goes above the board: how the game ended, an offer, or the rule."""
    state, mark, opponent = controller.state, controller.mark, controller.opponent
    if may_call_off:
        return _offer(tr("Still paused: w calls the game off"))
    if controller.is_inviting:
        return Content()
    if state.dead and controller.seats:
        return _offer(tr("Nobody can complete a line: press d for a draw"))
    if opponent and opponent.draw:
        return _offer(tr("{name} offers a draw: press d", name=wording.local_name(opponent.name)))
    if controller.is_new_to_ultimate:
        return lines(ultimate.rule_lines())
    if not state.result or not controller.seats:
        return Content()
    headline = None if controller.awaits_rematch else wording.headline(state.result, mark)
    style = "bold reverse ansi_green" if state.result.winner == mark else "bold reverse"
    won = Content.styled(f"  {headline}  ", style) if headline else Content()
    return Content("  ").join(filter(None, [won, rematch_offer(controller)]))


def rematch_offer(controller: Controller) -> Content:
    if not (opponent := controller.opponent) or not opponent.rematch:
        return Content()
    name = wording.local_name(opponent.name)
    if opponent.proposal:
        game = wording.describe_rules(opponent.proposal)
        return _offer(tr("{name} proposes {game}: press r", name=name, game=game))
    return _offer(tr("{name} wants a rematch: press r", name=name))


def _offer(text: str) -> Content:
    return Content.styled(f" {text} ", "bold reverse ansi_yellow")
