"""The games and clocks that a player is offered by name."""

from velha_game.clock import TimeControl
from velha_game.values import make_rules
from velha_protocol.limits import MAX_SIZE, MIN_SIZE
from velha_protocol.replies import CLASSIC, ULTIMATE

BY_VARIANT = {variant: make_rules(variant=variant) for variant in (CLASSIC, ULTIMATE)}
BY_SIZE = {size: make_rules(size) for size in range(MIN_SIZE, MAX_SIZE + 1)}
# Those that are most worth playing come first.
OFFERED = tuple(dict.fromkeys([*BY_VARIANT.values(), BY_SIZE[6], BY_SIZE[9], *BY_SIZE.values()]))
_NAMED = ("1+1", "3+2", "5+0", "10+5", "10", "30", "1m", "5m", "12h", "1d", "3d")
CLOCKS = tuple(map(TimeControl.parse, _NAMED))
NO_CLOCK = TimeControl()
