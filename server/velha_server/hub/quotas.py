"""How much one connection or one address may do. `--no-limits` lifts all of it."""

from typing import NamedTuple

from velha_protocol.net.handler import MESSAGE_RATE
from velha_protocol.net.ratelimit import Buckets, Rate
from velha_protocol.replies import Code, Refusal


class Quotas(NamedTuple):
    messages: Rate | None = MESSAGE_RATE
    # Quick enough for a lively talk, too slow to scroll the board away.
    chat: Rate | None = Rate("chat lines", burst=5, per_second=1)
    # For each address: a whole school may start at once.
    rooms: Rate | None = Rate("new rooms from your address", burst=500, per_second=1)
    all_rooms: Rate | None = Rate("new rooms on this server", burst=10_000, per_second=50)
    # For each address. Games are kept for good, so this bounds how fast anyone fills the disk.
    rematches: Rate | None = Rate("rematches from your address", burst=5000, per_second=5)
    # For each address: finding one given room among 887 million codes takes 14 years on average.
    guesses: Rate | None = Rate("wrong codes from your address", burst=100, per_second=1)


NO_QUOTAS = Quotas._make(None for _ in Quotas._fields)

_WRONG_GUESS = (Code.NO_SUCH_ROOM, Code.BAD_TOKEN, Code.NO_SUCH_GAME)


class Limiter:
    """What each address has left of its quotas on this node."""

    def __init__(self, quotas: Quotas) -> None:
        self.quotas = quotas
        self.guesses = Buckets(quotas.guesses)
        self.rematches = Buckets(quotas.rematches)
        self._rooms = Buckets(quotas.rooms)
        self._all_rooms = Buckets(quotas.all_rooms)

    def take_room(self, key: str) -> Refusal | None:
        return self._rooms.take(key) or self._all_rooms.take("")

    def count_guess(self, key: str, refusal: Refusal) -> Refusal:
        """Count a wrong code. Past the limit, wrong and right ones get the same answer."""
        return (refusal.code in _WRONG_GUESS and self.guesses.take(key)) or refusal
