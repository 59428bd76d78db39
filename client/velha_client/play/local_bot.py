"""A bot from a file, in a local game. The controller sees it as any remote opponent."""

from pathlib import Path

from velha_client.bots.online import OnlineBot
from velha_client.bots.process import BotProcess
from velha_client.play.resources import Resources
from velha_client.session import Session
from velha_client.text.failures import explain
from velha_common.errors import Failure
from velha_net.aio import in_background


async def load(resources: Resources, file: Path) -> BotProcess:
    # What a bot prints would be written over the full screen.
    bot = BotProcess(file, shows_output=resources.profile.is_plain)
    resources.stack.callback(bot.stop)
    await bot.start()
    return bot


async def let_play(
    resources: Resources, bot: BotProcess, session: Session, against: Session
) -> None:
    async def play() -> None:
        with resources.notices.warning_on_failure():
            await OnlineBot(session, bot, warn).play()

    def warn(failure: Failure) -> None:
        resources.notices.warn(explain(failure))

    seq = session.state.seq
    await against.wait_for(lambda state: state.seq >= seq)
    await resources.stack.enter_async_context(in_background(play()))
