"""A game's clock: so long for each move, or a total for each player, with an increment."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from velha_game.values import Rules, Value

_UNIT_SECONDS = {
    **dict.fromkeys(["", "s", "sec", "seg", "second", "segundo"], 1),
    **dict.fromkeys(["m", "min", "minute", "minuto"], 60),
    **dict.fromkeys(["h", "hr", "hour", "hora"], 60 * 60),
    **dict.fromkeys(["d", "day", "dia"], 24 * 60 * 60),
}
_NUMBER = r"(\d{0,9}[.,]?\d{1,9})"
_TOTAL = re.compile(rf"{_NUMBER}(?:m|min)?[+|](\d{{1,9}})s?")
_EACH_MOVE = re.compile(rf"{_NUMBER}({'|'.join(_UNIT_SECONDS)})s?")
_MOVES_AHEAD = 20  # That a total is shared among. Few games give a player many more.


class Clock(Value, frozen=True):
    """Times are in milliseconds, and `now` is on any scale that the caller keeps to.

    `times` ends with what the player to move had when their turn began, and then the opponent's.
    A total also keeps those of earlier turns, so that a move can be taken back.
    """

    times: tuple[int, ...]
    increment: int | None = None  # With none, each move is allowed the same.
    deadline: int | None = None  # While it runs.

    @classmethod
    def of(cls, rules: Rules) -> "Clock | None":
        if rules.time:
            return cls((rules.time * 1000,) * 2, rules.increment * 1000)
        return cls((rules.clock * 1000,) * 2) if rules.clock else None

    @property
    def started_at(self) -> int | None:
        return None if self.deadline is None else self.deadline - self.times[-2]

    @property
    def thinking_seconds(self) -> float:
        """How long this move may take, for a player who means never to run out."""
        left = self.times[-2]
        share = left if self.increment is None else left / _MOVES_AHEAD + self.increment / 2
        return min(left / 2, share) / 1000

    def left(self, now: int, *, is_to_move: bool = True) -> int:
        if not is_to_move:
            return self.times[-1]
        if self.deadline is None:
            return self.times[-2]
        # A server's time may step back after a crash, which must not show as extra time.
        return max(0, min(self.deadline - now, self.times[-2]))

    def started(self, now: int) -> "Clock":
        return Clock(self.times, self.increment, now + self.times[-2])

    def stopped(self, now: int) -> "Clock":
        """What the move has taken so far is spent."""
        return Clock((*self.times[:-2], self.left(now), self.times[-1]), self.increment)

    def paused(self) -> "Clock":
        """What the move has taken so far is given back."""
        return replace(self, deadline=None)

    def after_move(self, now: int) -> "Clock":
        """Return the opponent's turn, not yet started."""
        if self.increment is None:
            return Clock((self.times[-1],) * 2)
        return Clock((*self.times, self.left(now) + self.increment), self.increment)

    def taken_back(self, moves: int) -> "Clock":
        """Return the turn of so many moves ago, as it began."""
        if self.increment is None:
            return Clock((self.times[-1],) * 2)
        return Clock(self.times[:-moves], self.increment)


class TimeControl(NamedTuple):
    """A clock as it is asked for: these fields of `Rules`, in seconds."""

    clock: int | None = None
    time: int | None = None
    increment: int = 0

    @classmethod
    def of(cls, rules: Rules) -> "TimeControl":
        return cls(rules.clock, rules.time, rules.increment)

    @classmethod
    def parse(cls, text: str) -> "TimeControl":
        """Read 30, 3+2 or 2d. Whether those are too long is for the caller to say."""
        written = "".join(text.lower().split())
        if total := _TOTAL.fullmatch(written):
            return cls(time=_seconds(total[1], 60), increment=int(total[2]))
        if each := _EACH_MOVE.fullmatch(written):
            return cls(clock=_seconds(each[1], _UNIT_SECONDS[each[2]]))
        raise ValueError("write a clock like 30, 3+2 or 2d")

    def applied_to(self, rules: Rules) -> Rules:
        return replace(rules, **self._asdict())


def _seconds(number: str, unit: int) -> int:
    seconds = round(float(number.replace(",", ".")) * unit, 6)
    if seconds < 1 or not seconds.is_integer():
        raise ValueError("write a clock like 30, 3+2 or 2d, in whole seconds")
    return int(seconds)
