"""The form that asks for another kind of game, or another level, in the same room."""

from collections.abc import Callable

from textual.widget import Widget

from velha_client.bots.process import check_can_play
from velha_client.play.games import NO_CLOCK
from velha_client.screen.fields import game_choice, level_choice
from velha_client.screen.form import Form
from velha_client.text.i18n import tr
from velha_protocol.replies import Rules
from velha_protocol.requests import BotLevel


class NextGameForm(Form):
    def __init__(
        self, rules: Rules, bot: str | None, ask: Callable[[Rules, BotLevel | None], object]
    ) -> None:
        """It starts with the last game's `rules`, and with `bot` if that was against one."""
        game = game_choice(NO_CLOCK.applied_to(rules))
        level = level_choice(game, bot)
        fields: dict[str, Widget] = {tr("Game"): game}
        if bot:
            fields[tr("Level")] = level

        def submit() -> None:
            check_can_play(level.value if bot else None, game.value)
            self.close()
            ask(game.value, level.value if bot and level.value != bot else None)

        super().__init__(tr("Next game"), fields, submit)
