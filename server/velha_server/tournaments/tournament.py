"""A tournament: for a fixed time, whoever finishes a game is paired again.

    waiting --start--> playing --the bell--> finishing --the last game ends--> over

These values are stored as they are, so any change to their fields is a new format of the store.
"""

from msgspec.structs import replace

from velha_game.clock import Clock
from velha_protocol.replies import Rules, Value
from velha_server.rooms.room import Seat

WAITING, PLAYING, FINISHING, OVER = "waiting", "playing", "finishing", "over"
DRAWN, CALLED_OFF = "drawn", "called_off"

MINUTE_MS = 60_000
LISTED_EMPTY_MS = 30 * MINUTE_MS  # After that, one with nobody in it has likely been forgotten.


class Entrant(Value, frozen=True):
    """Their `seat` is their place in the tournament: who they are, and how they are connected."""

    seat: Seat
    ready_at: int  # They have been waiting since then. After a game, it allows for a short rest.
    is_resting: bool = False

    @property
    def is_removed(self) -> bool:
        return self.seat.removal is not None

    @property
    def wants_games(self) -> bool:
        return self.seat.is_present and not (self.is_resting or self.is_removed)


class Pairing(Value, frozen=True, array_like=True):
    """A game. `x` and `o` are the entrants' numbers, which are their places in `entrants`."""

    room: str
    x: int
    o: int
    outcome: str | None = None  # The winner's mark, DRAWN or CALLED_OFF.
    starts_at: int | None = None  # While its players are being warned. It has no room until then.

    @property
    def is_in_play(self) -> bool:
        return self.outcome is None and self.starts_at is None


class Tournament(Value, frozen=True):
    code: str
    seq: int
    opened_at: int
    organiser: str  # Their token, hashed.
    rules: Rules
    minutes: int
    clock: Clock  # The time to the bell; and after the bell, the time for the last games.
    status: str = WAITING
    entrants: tuple[Entrant, ...] = ()
    games: tuple[Pairing, ...] = ()
    paused_at: int | None = None  # While a way in is down.
    is_public: bool = False

    @property
    def is_running(self) -> bool:
        return self.status in (PLAYING, FINISHING)

    @property
    def is_past_bell(self) -> bool:
        return self.status in (FINISHING, OVER)

    @property
    def begun(self) -> tuple[Pairing, ...]:
        """All the games but those whose players are still being warned."""
        return tuple(game for game in self.games if game.starts_at is None)

    @property
    def unfinished(self) -> list[Pairing]:
        return [game for game in self.games if game.outcome is None]

    @property
    def busy(self) -> set[int]:
        """The entrants who have a game."""
        return {number for game in self.unfinished for number in (game.x, game.o)}

    @property
    def listed(self) -> dict[int, Entrant]:
        """By number, those who have not been removed."""
        return {n: entrant for n, entrant in enumerate(self.entrants) if not entrant.is_removed}

    def is_listed(self, now: int) -> bool:
        """Whether `list` shows it."""
        is_new = self.status == WAITING and now < self.opened_at + LISTED_EMPTY_MS
        is_alive = is_new or any(entrant.seat.is_present for entrant in self.entrants)
        return self.is_public and not self.is_past_bell and is_alive

    def name_of(self, number: int) -> str:
        return self.entrants[number].seat.name

    def number_of(self, token: str) -> int | None:
        return next((n for n, each in enumerate(self.entrants) if each.seat.token == token), None)

    def with_entrant(self, number: int, **fields: object) -> "Tournament":
        entrants = list(self.entrants)
        entrants[number] = replace(entrants[number], **fields)
        return replace(self, entrants=tuple(entrants))

    def with_seat(self, number: int, **fields: object) -> "Tournament":
        return self.with_entrant(number, seat=replace(self.entrants[number].seat, **fields))

    def with_time(self, left_ms: int, now: int) -> "Tournament":
        """Set the clock. It runs if the tournament does."""
        clock = Clock((max(0, left_ms),) * 2)
        is_counting = self.is_running and self.paused_at is None
        return replace(self, clock=clock.started(now) if is_counting else clock)


def opened(code: str, organiser: str, rules: Rules, minutes: int, now: int) -> Tournament:
    return Tournament(code, 1, now, organiser, rules, minutes, Clock((minutes * MINUTE_MS,) * 2))
