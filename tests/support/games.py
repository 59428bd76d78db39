"""Games for tests that need more than a few moves."""

import random

from velha_game.position import Position
from velha_game.values import make_rules

ULTIMATE = make_rules(variant="ultimate")
KNOWN = {"variants": ["classic", "ultimate"]}


def random_game(rules, seed, until=lambda game: game.result):
    chance, game = random.Random(seed), Position.start(rules)
    while not (until(game) or game.result):
        game = game.after(chance.choice(game.legal_moves))
    return game


def first_game(rules, until):
    """Return the first random game that reaches a position of some kind."""
    games = (random_game(rules, seed, until) for seed in range(1000))
    return next(filter(until, games))


def cells(game):
    return [divmod(cell, game.rules.size) for cell in game.moves]


WON_BY_X = first_game(ULTIMATE, lambda game: game.result and game.result.winner == "X")
DEAD_4X4 = first_game(make_rules(4), lambda game: game.is_dead)


async def check_stored_ultimate(wire):
    """What the fixtures hold from format 3 on."""
    ranking = await wire.do("top", variant="ultimate")
    assert [line["rating"] for line in ranking["players"]] == [1516, 1484]
    (game,) = (await wire.do("history", secret="eva-" * 6))["games"]
    steps = (await wire.do("replay", room=game["room"]))["steps"]
    assert [row[0] for row in steps[-1]["boards"]] == ["X", "X", "X"]
    await wire.do("create", variant="ultimate", token="ultimate-" * 3)
    assert wire.state["players"][1]["draw"]
    assert await wire.refusal("move", row=8, col=8) == "wrong_board"
    await wire.do("move", row=0, col=8)
