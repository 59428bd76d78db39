"""What waits for the player's answer: an offer, a dead game, a claim, or the next level."""

from collections.abc import Callable
from typing import NamedTuple

from velha_client.play import progress
from velha_client.play.situation import Situation
from velha_client.text import wording
from velha_client.text.i18n import tr
from velha_protocol.replies import Player


class Prompt(NamedTuple):
    fact: str
    advice: str = ""  # A watcher gets none.


def prompt(now: Situation, how_to: Callable[[str], str]) -> Prompt | None:
    """`how_to` says how a view takes the request with a given name, as in "Press d"."""
    if fact := overdue(now):
        if now.state.paused:
            return Prompt(
                fact, tr("{do} to call the game off, with no winner.", do=how_to("claim"))
            )
        return Prompt(fact, tr("{do} to win.", do=how_to("claim")))
    if now.state.dead and now.can("draw"):
        advice = tr("{do} to end the game now.", do=how_to("draw"))
        return Prompt(tr("Nobody can complete a line any more."), advice)
    if now.can("rematch") and (level := progress.next_level(now)):
        number = wording.level_number(level)
        return Prompt("", tr("{do} to try level {number}.", do=how_to("next"), number=number))
    for player in now.others:
        if player.draw and now.can("draw"):
            advice = tr("{do} to accept, or move to decline.", do=how_to("draw"))
            return Prompt(offer_of(player), advice)
        if player.rematch and now.can("rematch"):
            return Prompt(offer_of(player), tr("{do} to accept.", do=how_to("rematch")))
    offers = " ".join(filter(None, map(offer_of, now.others)))
    return Prompt(offers) if offers and not now.seats else None


def overdue(now: Situation) -> str:
    if not (now.opponent and now.can("claim")):
        return ""
    return tr("{name} is still away.", name=wording.local_name(now.opponent.name))


def offer_of(player: Player, is_own: bool = False) -> str:
    name = wording.local_name(player.name)
    if player.draw:
        return tr("You offered a draw.") if is_own else tr("{name} offers a draw.", name=name)
    if player.proposal:
        game = wording.describe_rules(player.proposal)
        if is_own:
            return tr("You proposed {game}.", game=game)
        return tr("{name} proposes {game}.", name=name, game=game)
    if player.rematch:
        return (
            tr("You asked for a rematch.") if is_own else tr("{name} wants a rematch.", name=name)
        )
    return ""
