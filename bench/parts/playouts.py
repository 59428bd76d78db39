"""Random Ultimate games from `Game`, as a Monte Carlo bot plays them, beside commit f85648e."""

import os
import sys
from statistics import median

from bench.processes import output_of, scratch
from bench.trial import BenchError, Figure, Trial

BASELINE = "f85648e"
PLAYOUTS = """
import random, sys, time
from velha_client import Game

def play(games):
    moves = 0
    for _ in range(games):
        game = Game(variant="ultimate")
        while not game.is_over:
            game = game.after(*random.choice(game.legal_moves))
            moves += 1
    return moves

random.seed(1)
play(int(sys.argv[1]))  # To fill the caches, as a bot's first move does.
began = time.process_time()
print(play(int(sys.argv[1])), time.process_time() - began)
"""


async def measure(trial: Trial) -> list[Figure]:
    games, rounds = trial.size((1000, 9), quick=(100, 1))
    ours, theirs = [], []
    with scratch() as folder:
        await output_of("git", "archive", "--output", folder / "old.tar", BASELINE)
        await output_of("tar", "-xf", folder / "old.tar", "-C", folder)
        old = os.pathsep.join(str(folder / name) for name in ("client", "game", "protocol"))
        command = (sys.executable, "-c", PLAYOUTS, str(games))
        # They take turns, so that the machine's drift falls on both.
        for _ in trial.steps("playing", range(rounds)):
            moves, seconds = (await output_of(*command)).split()
            old_moves, old_seconds = (await output_of("env", f"PYTHONPATH={old}", *command)).split()
            if moves != old_moves:
                raise BenchError("one seed gave different games")
            ours.append(games / float(seconds))
            theirs.append(games / float(old_seconds))
    share = median(old / new for old, new in zip(theirs, ours, strict=True))
    return [
        Figure("Games in a second of CPU", median(ours), ""),
        Figure(f"The same in {BASELINE}", median(theirs), ""),
        Figure(f"CPU a game, over {BASELINE}", share, "×", limit=0.5),
    ]
