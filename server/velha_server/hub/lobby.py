"""What a node's visitors share: the turn at the quick-match queue, and their addresses' quotas."""

import asyncio
import hashlib

from velha_protocol.addresses import Address
from velha_protocol.net.ratelimit import Buckets
from velha_protocol.replies import Code, Refusal
from velha_server.hub.node import Node
from velha_server.hub.quotas import Quotas

_WRONG_GUESS = (Code.NO_SUCH_ROOM, Code.BAD_TOKEN, Code.NO_SUCH_GAME)


def digest(secret: str) -> str:
    """Secrets are long and random, so a fast hash keeps them."""
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


class Lobby:
    def __init__(self, node: Node, quotas: Quotas, public_url: Address | None) -> None:
        self.node = node
        self.public_url = public_url
        self.queue_turn = asyncio.Lock()  # Spares this node's players racing each other.
        self.guesses = Buckets(quotas.guesses)
        self.rematches = Buckets(quotas.rematches)
        self._rooms = Buckets(quotas.rooms)
        self._all_rooms = Buckets(quotas.all_rooms)

    def allow_room(self, address: str) -> Refusal | None:
        return self._rooms.take(address) or self._all_rooms.take("")

    def judge_guess(self, address: str, refusal: Refusal) -> Refusal:
        """Count a wrong code. Past the limit, wrong and right ones get the same answer."""
        return (refusal.code in _WRONG_GUESS and self.guesses.take(address)) or refusal
