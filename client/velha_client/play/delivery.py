"""Whether a host's guest has the result. The server stops with the host, who must wait for it.

That the guest is online does not show it, since their connection may have died unnoticed.
"""

from contextlib import suppress

from velha_client.play.hosting import HostedServer
from velha_client.session import Session
from velha_common.errors import Failure
from velha_net.aio import Tasks, first_of
from velha_protocol.replies import State

RECEIPT_SECONDS = 1.0  # For a guest who is there to confirm it, before the host is told of a wait.
GUEST_SECONDS = 30  # A guest who is reconnecting needs 5 at most, once their way in works.


class ResultDelivery:
    def __init__(self, hosted: HostedServer, own: Session, is_again: bool) -> None:
        """With `is_again`, a game that is already over is from another day."""
        self._hosted = hosted
        self._own = own
        self._guest_seat = 1 - (own.seat or 0)
        self._game = own.state.game if is_again and own.state.result else 0
        self._tasks = Tasks()

    def follow(self, state: State) -> None:
        """Start as soon as a game ends, for a guest may see that and go before we quit."""
        if state.status == "over" and len(state.players) == 2 and state.game > self._game:
            self._game = state.game
            self._tasks.start(self._confirm(state))

    async def unaware_guest(self) -> str | None:
        """Return the guest's name, if they have yet to get the result."""
        self.follow(state := self._own.state)
        if self._tasks and state.players[self._guest_seat].online:
            await self._tasks.finish(RECEIPT_SECONDS)
        return state.players[self._guest_seat].name if self._tasks else None

    async def wait(self) -> None:
        await self._tasks.finish(GUEST_SECONDS)

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _confirm(self, over: State) -> None:
        seat = self._guest_seat

        async def until_needless() -> None:
            with suppress(Failure):
                await self._own.wait_for(
                    lambda now: now.game != over.game or now.players[seat].left
                )

        await first_of(self._hosted.server.until_received(over.room, seat), until_needless())
