"""A bot that keeps games in a pickle. Under f85648e, it saved the two files beside it:

python learner.py              script.pickle
velha arena learner.py easy    arena.pickle
"""

import pickle
from functools import reduce
from pathlib import Path

from velha_client import Game


def played(moves, **rules):
    return reduce(lambda game, move: game.after(*map(int, move)), moves.split(), Game(**rules))


GAMES = {
    "classic": played("11"),
    "larger": played("11 00", size=5, line=3, diagonals="main"),
    "ultimate": played("44 33 12", variant="ultimate"),
    "finished": played("00 10 01 11 02"),
}


class Memory:
    def __init__(self):
        self.names = {game: name for name, game in GAMES.items()}


def choose(game):
    Path("arena.pickle").write_bytes(pickle.dumps(Memory()))
    return game.legal_moves[0]


if __name__ == "__main__":
    Path("script.pickle").write_bytes(pickle.dumps(Memory()))
