"""How long a piped game waits for an opponent who is away, once nobody is left to type `quit`."""

import asyncio
from typing import NoReturn

from velha_client.plain.console import Console
from velha_common.errors import Failure

ABSENCE_SECONDS = 60


class AbsenceLimit:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._timer: asyncio.TimerHandle | None = None
        self._is_reached = asyncio.Event()

    def note(self, is_opponent_away: bool) -> None:
        if is_opponent_away and not self._timer:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(ABSENCE_SECONDS, self._is_reached.set)
        elif self._timer and not is_opponent_away:
            self._timer.cancel()
            self._timer = None
            self._is_reached.clear()

    async def enforce(self) -> NoReturn:
        await self._console.pipe_closed.wait()
        await self._is_reached.wait()
        raise Failure("The input has ended, and no opponent has been here for a minute.")
