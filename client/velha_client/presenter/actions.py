"""What a player may do, and what they are asked first.

What the server would refuse has no label and no question. It can still be run, and the failure
then says why.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from velha_client.play.controller import Controller
from velha_client.text import wording
from velha_client.text.i18n import tr


class Question(NamedTuple):
    text: str
    no: str
    yes: str


class Action(NamedTuple):
    run: Callable[[], Awaitable[None]]
    label: str = ""
    question: Question | None = None


def resign(controller: Controller) -> Action:
    now, run = controller.now, controller.requests.resign
    if not now.can("resign"):
        return Action(run)
    text = tr("Resign this game?")
    if now.opponent and now.opponent.call_off_in_ms is not None:
        text += " " + tr("After a minute alone, you can call it off instead.")
    return Action(run, tr("resign"), Question(text, tr("Play on"), tr("Resign")))


def draw(controller: Controller) -> Action:
    now, run = controller.now, controller.requests.draw
    if not now.can("draw") or any(player.draw for player in now.own):
        return Action(run)
    if now.state.dead:  # Nothing can be lost.
        return Action(run, tr("draw"))
    if now.opponent and not now.opponent.draw:
        return Action(run, tr("draw"), Question(tr("Offer a draw?"), tr("Play on"), tr("Offer it")))
    text = tr("End this game in a draw?")
    return Action(run, tr("draw"), Question(text, tr("Play on"), tr("Draw")))


def claim(controller: Controller) -> Action:
    now, run = controller.now, controller.requests.claim
    if not now.can("claim"):
        return Action(run)
    if not now.state.paused:
        return Action(run, tr("claim"))
    text = tr("Call this game off, with no winner?")  # The player may be winning it.
    return Action(run, tr("call off"), Question(text, tr("Keep waiting"), tr("Call it off")))


def undo(controller: Controller) -> Action:
    return Action(controller.requests.undo, tr("undo") if controller.now.can("undo") else "")


def rematch(controller: Controller) -> Action:
    """The offer is read now, so this accepts what the player has seen and nothing later."""
    now = controller.now
    is_open = now.can("rematch") and (now.next_game or not now.awaits_rematch)
    run = partial(controller.requests.rematch, now.next_game)
    return Action(run, tr("rematch") if is_open else "")


class Reminder(NamedTuple):
    name: str
    line: str  # For the friends' own messenger.


def reminder(controller: Controller) -> Reminder | None:
    """In a correspondence game, nothing else tells the opponent that it is their move."""
    now, state = controller.now, controller.now.state
    if not (state.rules.is_correspondence and now.opponent and not now.is_my_turn):
        return None
    if now.opponent.bot or now.has_player_left or not (invite := controller.invite):
        return None
    name = wording.local_name(now.opponent.name)
    if state.result:
        return Reminder(name, tr("Our game of tic-tac-toe has ended: {link}", link=invite))
    return Reminder(name, tr("Your move in our game of tic-tac-toe: {link}", link=invite))


def may_change_game(controller: Controller) -> bool:
    return controller.now.can("rematch") and not controller.now.state.quick


def leave(controller: Controller) -> Action:
    now, departure = controller.now, controller.departure
    if now.state.paused and now.can("claim"):
        text = tr("Call off this game, with no winner, and give up the room?")
        question = Question(text, tr("Stay"), tr("Call it off"))
        return Action(departure.call_off_and_leave, tr("Quit, and call the game off"), question)
    if now.state.status == "playing":
        return Action(departure.leave, tr("Quit, and resign"), resign(controller).question)
    if departure.is_kept:  # Asked even in an outage: once the host has closed the room, it works.
        text = tr("Give up this room and its score? Quitting keeps them.")
        return Action(
            departure.leave, tr("leave"), Question(text, tr("Stay"), tr("Leave for good"))
        )
    return Action(departure.leave, tr("Quit, and close the room"))
