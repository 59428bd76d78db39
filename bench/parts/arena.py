"""Wall time of a tournament of 30 trivial bots, on two cores."""

import json
from time import perf_counter

from bench.processes import CORES, SCRIPTS, output_of, scratch
from bench.trial import BenchError, Figure, Trial

BOT = "def choose(game):\n    return game.legal_moves[0]\n"


async def measure(trial: Trial) -> list[Figure]:
    count = trial.size(30, quick=4)
    games = count * (count - 1)
    with scratch() as folder:
        files = [folder / f"bot{number}.py" for number in range(count)]
        for file in files:
            file.write_text(BOT)
        # What the benchmark starts has one core, unless it is given more.
        prefix = ("taskset", "-c", f"{CORES[0]},{CORES[1]}", "env", f"VELHA_HOME={folder}")
        trial.show("playing", 0)
        began = perf_counter()
        report = await output_of(*prefix, SCRIPTS / "velha", "arena", "--json", *files)
        seconds = perf_counter() - began
    if [game["reason"] for game in json.loads(report)["games"]] != ["line"] * games:
        raise BenchError("not every game was played to its end")
    return [Figure(f"{count} bots, {games} games", seconds, "s", limit=15)]
