"""A bot's move or a hint, as a worker runs it. It imports little, so that one starts quickly."""

from time import process_time

from velha_game import engine
from velha_game.analysis import advise
from velha_game.position import Position
from velha_game.slicing import complete


def think(level: str, game: Position, seed: float, seconds: float) -> tuple[int, int]:
    """Return the cell, and the milliseconds of CPU that it took."""
    began = process_time()
    cell = complete(engine.play(level, game, seed, seconds))
    return cell, round((process_time() - began) * 1000)


def find_hint(game: Position) -> tuple[int, str | None]:
    return complete(advise(game))
