"""How much one connection or one address may do. `--limit` changes one, by its name here."""

from typing import NamedTuple

from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.handler import MESSAGE_RATE
from velha_net.serving.ratelimit import Buckets, Rate
from velha_protocol.replies import Code, Refusal
from velha_server.rooms.seating import NO_SUCH_ROOM


class Quotas(NamedTuple):
    messages: Rate | None = MESSAGE_RATE
    # Quick enough for a lively talk, too slow to scroll the board away.
    chat: Rate | None = Rate("chat lines", burst=5, per_second=1)
    # For each connection. Each one writes a whole tournament.
    entries: Rate | None = Rate("entries and breaks", burst=20, per_second=0.5)
    # For each address: 200 people who each start a game every 10 seconds, or a bots' tournament.
    rooms: Rate | None = Rate("new rooms from your address", burst=5000, per_second=10)
    all_rooms: Rate | None = Rate("new rooms on this server", burst=20_000, per_second=50)
    # For each address. One that is running costs a little even with nobody in it.
    tournaments: Rate | None = Rate("new tournaments from your address", burst=20, per_second=0.005)
    # For each address. The largest tournament's results have 200 pages.
    results: Rate | None = Rate("pages of results from your address", burst=400, per_second=2)
    # For each address. Games are kept, so this bounds how fast anyone fills the disk.
    rematches: Rate | None = Rate("rematches and undos from your address", burst=5000, per_second=5)
    # For each address: finding one given room among 887 million codes takes years.
    guesses: Rate | None = Rate("wrong codes from your address", burst=100, per_second=1)
    # For each address. An erasure searches every room.
    erasures: Rate | None = Rate("erasures from your address", burst=30, per_second=0.1)
    # For each address: hints, QR codes, moves analysed: five long games, then one in two minutes.
    searches: Rate | None = Rate("searches from your address", burst=300, per_second=0.5)


QUOTA_NAMES = [field.replace("_", "-") for field in Quotas._fields]

_WRONG_GUESS = (Code.NO_SUCH_ROOM, Code.BAD_TOKEN, Code.NO_SUCH_GAME)


class Limiter:
    """What each address has left of its quotas on this node."""

    def __init__(self, quotas: Quotas) -> None:
        named = zip(QUOTA_NAMES, quotas, strict=True)
        self.quotas = quotas = Quotas._make(rate and rate._replace(name=n) for n, rate in named)
        self.erasures = Buckets(quotas.erasures)
        self._guesses = Buckets(quotas.guesses)
        self.rematches = Buckets(quotas.rematches)
        self.searches = Buckets(quotas.searches)
        self.tournaments = Buckets(quotas.tournaments)
        self.results = Buckets(quotas.results)
        self._returns = Buckets(quotas.guesses)
        self._rooms = Buckets(quotas.rooms)
        self._all_rooms = Buckets(quotas.all_rooms)

    def take_room(self, key: str) -> Refusal | None:
        return self._all_rooms.check("") or self._rooms.take(key) or self._all_rooms.take("")

    def give_back_room(self, key: str) -> None:
        self._rooms.give_back(key)
        self._all_rooms.give_back("")

    def count_return(self, connection: WebSocketConnection, refusal: Refusal) -> Refusal:
        """Count a seat that is not there, apart from guesses: a restore loses many at once.

        Past the limit the answer is still final, but no longer tells whether the room exists.
        """
        is_hidden = refusal.code in _WRONG_GUESS and self._returns.take(connection.quota_key)
        return NO_SUCH_ROOM if is_hidden else refusal

    def hides_rooms_from(self, key: str) -> bool:
        return self._returns.check(key) is not None

    def count_guess(self, connection: WebSocketConnection, refusal: Refusal) -> Refusal:
        """Count a wrong code. Past the limit, wrong and right ones get the same answer."""
        if refusal.code not in _WRONG_GUESS:
            return refusal
        connection.has_guessed = True
        return self._guesses.take(connection.quota_key) or refusal

    def check_guesses(self, connection: WebSocketConnection) -> Refusal | None:
        """Return the refusal for a right code, if the limit is reached.

        Visitors by a link or a relay share a limit, and one must not shut the others out with it.
        So there it holds only after a wrong code, and each further guess costs a new connection.
        """
        if connection.ip is None and not connection.has_guessed:
            return None
        return self._guesses.check(connection.quota_key)
