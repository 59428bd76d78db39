"""Whom a tournament pairs, and how long they wait, in a simulation."""

import itertools
from random import Random
from statistics import mean
from typing import NamedTuple

from msgspec.structs import replace

from bench.trial import Figure, Trial
from velha_game.values import make_rules
from velha_protocol.requests import Start
from velha_server.rooms.outages import WayStatus
from velha_server.rooms.reconcile import Membership
from velha_server.rooms.room import Room, Seat
from velha_server.tournaments import games, orders, progress
from velha_server.tournaments.tournament import OVER, Entrant, Tournament, opened

MINUTES, GAME_MS, STEP_MS = 30, 4 * 60_000, 1000
ONE_NODE = Membership(1, frozenset([1]), 1, 0)
# By players: the most games that may repeat a pair, in %, and the longest mean wait, in seconds.
TARGETS = {12: (20, 25), 30: (5, 10)}


class Outcome(NamedTuple):
    repeats: float
    twice_running: float
    wait: float


async def measure(trial: Trial) -> list[Figure]:
    seeds, figures = range(trial.size(12, quick=2)), []
    for count, (most_repeats, longest_wait) in TARGETS.items():
        runs = [simulate(count, Random(seed)) for seed in trial.steps(f"{count} players", seeds)]
        repeats, twice_running, wait = map(mean, zip(*runs, strict=True))
        figures += [
            Figure(f"{count} players: games of a pair who had met", repeats, "%", most_repeats),
            Figure("The same pair twice running", twice_running, "%", 2),
            Figure("Mean wait, from a result to the next pairing", wait, "s", longest_wait),
        ]
    return figures


def simulate(count: int, chance: Random) -> Outcome:
    """Run the server's own rules, on games that last 4 minutes, give or take 30%."""
    entrants = tuple(Entrant(Seat(f"Player {n}", connection=1, node=1), 0) for n in range(count))
    new = replace(opened("SIM", "", make_rules(clock=60), MINUTES, 0), entrants=entrants)
    tournament = orders.apply(new, Start(), 0)
    assert isinstance(tournament, Tournament)
    codes, connections = map(str, itertools.count()), dict.fromkeys(range(count), 1)
    ends_at: dict[str, float] = {}
    free_since: dict[int, int] = {}
    waits: list[float] = []
    for now in itertools.count(0, STEP_MS):
        ended: dict[str, Room] = {}
        for game in tournament.unfinished:
            if now >= ends_at[game.room]:
                room = games.open_room(tournament, game, now)
                ended[game.room] = room.with_game(room.game.ended(chance.choice("XO"), "line"), now)
                free_since[game.x] = free_since[game.o] = now
        facts = progress.Facts(now, ONE_NODE, connections, lambda way: WayStatus(), ended)
        tournament = progress.advance(tournament, facts, lambda: next(codes))
        for game in tournament.unfinished:
            if game.room not in ends_at:
                ends_at[game.room] = now + GAME_MS * chance.uniform(0.7, 1.3)
                waits += [(now - free_since[n]) / 1000 for n in (game.x, game.o) if n in free_since]
        if tournament.status == OVER:
            break
    return Outcome(*_repeats(tournament), mean(waits))


def _repeats(tournament: Tournament) -> tuple[float, float]:
    pairs = [frozenset([game.x, game.o]) for game in tournament.games]
    last: dict[int, frozenset[int]] = {}
    twice_running = 0
    for pair in pairs:
        twice_running += any(last.get(number) == pair for number in pair)
        last |= dict.fromkeys(pair, pair)
    return 100 * (1 - len(set(pairs)) / len(pairs)), 100 * twice_running / len(pairs)
