"""Sends the player's moves in order, and drops those that they cannot have meant."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from velha_client.play.controller import Controller
from velha_client.screen.cursor import DOUBLE_TAP_SECONDS
from velha_client.screen.page import Send
from velha_client.text.i18n import tr
from velha_protocol.replies import Cell


class MoveSender:
    def __init__(self, controller: Controller, send: Send, tell: Callable[[str], None]) -> None:
        self._controller = controller
        self._send = send
        self._tell = tell
        self._in_order = asyncio.Lock()
        self._played: Cell | None = None  # The player's last move...
        self._played_at = 0.0  # ...and when it was confirmed.

    def play(self, cell: Cell) -> None:
        is_down = self._controller.now.outage is not None
        # One move may wait out an outage. More would be played on boards that nobody has seen.
        if is_down and self._in_order.locked():
            return
        self._send(partial(self._move, cell))
        if is_down:
            row, col = cell
            self._tell(tr("{row} {col} is played when the connection is back.", row=row, col=col))

    async def _move(self, cell: Cell) -> None:
        async with self._in_order:
            if not self._is_second_tap(cell):
                await self._controller.requests.move(*cell)
                self._played, self._played_at = cell, time.monotonic()

    def _is_second_tap(self, cell: Cell) -> bool:
        """The first has played that cell, so a refusal would only scold the player."""
        if cell != self._played or time.monotonic() - self._played_at >= DOUBLE_TAP_SECONDS:
            return False
        # Unless an undo or a new game has freed it since.
        board = self._controller.follower.session.state.board
        return max(cell) < len(board) and board[cell[0]][cell[1]] != "."
