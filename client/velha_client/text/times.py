"""Times and clocks, as people say them. The page passes the same table of cases."""

import math

from velha_client.text.i18n import tr, tr_plural
from velha_protocol.replies import Rules

MINUTE, HOUR, DAY = 60, 60 * 60, 24 * 60 * 60


def span(seconds: int) -> str:
    days, hours, minutes = seconds // DAY, seconds % DAY // HOUR, seconds % HOUR // MINUTE
    parts = [
        (days, tr_plural("{count} day", "{count} days", days)),
        (hours, f"{hours} h"),
        (minutes, f"{minutes} min"),
        (seconds % MINUTE, f"{seconds % MINUTE} s"),
    ]
    return " ".join(words for count, words in parts if count)


def reading(seconds: float) -> str:
    """What a clock shows. From an hour up it is rounded down, so that it promises no more."""
    whole = max(0, int(seconds))
    if whole < HOUR:
        return f"{whole // MINUTE}:{whole % MINUTE:02}"
    return span(whole - whole % (MINUTE if whole < 3 * HOUR else HOUR))


def seconds_left(milliseconds: int, elapsed: float = 0) -> int:
    return max(0, math.ceil(milliseconds / 1000 - elapsed))


def low_seconds(rules: Rules) -> int:
    """From here down, a player is warned."""
    if rules.time:
        return min(max(rules.time // 8, 10), MINUTE)
    return 5 * MINUTE if rules.is_correspondence else 5


def describe_clock(rules: Rules) -> str:
    if rules.time and rules.increment:
        return f"{span(rules.time)} + {span(rules.increment)}"
    if rules.time:
        return tr("{time} each", time=span(rules.time))
    return tr("{time} a move", time=span(rules.clock)) if rules.clock else ""


def name_clock(rules: Rules) -> str:
    """For a list to choose from."""
    clock = describe_clock(rules)
    if rules.is_correspondence:
        return tr("Correspondence: {clock}", clock=clock)
    if not rules.time:
        return clock
    if rules.time < 3 * MINUTE:
        return tr("Bullet: {clock}", clock=clock)
    is_blitz = rules.time < 10 * MINUTE
    return tr("Blitz: {clock}", clock=clock) if is_blitz else tr("Rapid: {clock}", clock=clock)
