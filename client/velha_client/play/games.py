"""The games that a player is offered by name."""

from velha_game.values import make_rules
from velha_protocol.limits import MAX_SIZE, MIN_SIZE
from velha_protocol.replies import CLASSIC, ULTIMATE, Rules
from velha_protocol.requests import Create

BY_VARIANT = {variant: make_rules(variant=variant) for variant in (CLASSIC, ULTIMATE)}
BY_SIZE = {size: make_rules(size) for size in range(MIN_SIZE, MAX_SIZE + 1)}
# Those that are most worth playing come first.
OFFERED = tuple(dict.fromkeys([*BY_VARIANT.values(), BY_SIZE[6], BY_SIZE[9], *BY_SIZE.values()]))


def rules_of(room: Create) -> Rules:
    return make_rules(room.size, room.line, room.diagonals, room.clock, room.variant)
