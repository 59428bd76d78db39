"""How much one connection or one address may do. `--no-limits` lifts all of it."""

from typing import NamedTuple

from velha_protocol.net.handler import MESSAGE_RATE
from velha_protocol.net.ratelimit import Rate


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
