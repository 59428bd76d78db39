"""The time allowed for a move. A room keeps only its deadline, on the store's clock."""

from velha_game.position import Position


def deadline(game: Position, turn_began: int) -> int:
    return turn_began + (game.rules.clock or 0) * 1000


def turn_began(game: Position, deadline: int) -> int:
    return deadline - (game.rules.clock or 0) * 1000


def remaining(game: Position, deadline: int, now: int) -> int:
    # After a crash the clock restarts up to a second early, which must not show as extra time.
    return max(0, min(deadline - now, (game.rules.clock or 0) * 1000))
