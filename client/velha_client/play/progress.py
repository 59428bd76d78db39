"""Where the player is among the computer's levels, in each game."""

from typing import cast

from velha_client.play.situation import Situation
from velha_client.storage import preferences
from velha_game.values import LEVELS, PERFECT, bot_name
from velha_protocol.replies import GameSummary, Rules
from velha_protocol.requests import BotLevel

LADDER = cast(tuple[BotLevel, ...], LEVELS)


def level_for(rules: Rules) -> BotLevel:
    """Return the one that they last played, or the next if they beat it. At first it is 1."""
    kept = preferences.load().levels.get(_game_key(rules))
    return next((level for level in LADDER if level == kept), LADDER[0])


def level_to_practise(game: GameSummary) -> BotLevel:
    """The one that played the game. Failing that, one that is strong enough to punish a mistake."""
    names = {player.name for player in game.players}
    levels: list[BotLevel] = [*LADDER, "perfect"] if game.rules.is_solved else [*LADDER]
    played = next((level for level in levels if bot_name(level) in names), None)
    return played or max(level_for(game.rules), "medium", key=LEVELS.index)


def next_level(now: Situation) -> BotLevel | None:
    """Return the level to offer, to a player who has just beaten the one below it."""
    state, bot = now.state, now.opponent and now.opponent.bot
    has_won = state.result and state.result.winner == now.mark and not state.practice
    return LADDER[LEVELS.index(bot) + 1] if has_won and bot in LEVELS[:-1] else None


def remember(now: Situation) -> None:
    if not (now.opponent and now.opponent.bot) or now.state.practice:
        return
    level = next_level(now) or (LEVELS[-1] if now.opponent.bot == PERFECT else now.opponent.bot)
    levels, key = preferences.load().levels, _game_key(now.state.rules)
    if levels.get(key) != level:
        preferences.update(levels=levels | {key: level})


def _game_key(rules: Rules) -> str:
    return f"{rules.variant} {rules.size} {rules.line}"
