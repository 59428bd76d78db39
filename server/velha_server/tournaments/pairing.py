"""Who plays whom.

Whoever has waited longest chooses first, among those whom they have met least. The longer they
wait, the less choosy they are.
"""

from collections.abc import Collection, Iterator, Sequence

from velha_server.tournaments.scores import Score, scores
from velha_server.tournaments.tournament import Tournament

ANYONE_NEW_AFTER_MS = 40_000  # Then anyone will do but the last opponent...
ANYONE_AFTER_MS = 120_000  # ...and then so will they.


def pairs(tournament: Tournament, now: int) -> Iterator[tuple[int, int]]:
    """Yield the numbers of X and O for each game that should start now."""
    entrants, found, busy = tournament.entrants, scores(tournament), tournament.busy
    active = {number for number, entrant in enumerate(entrants) if entrant.wants_games}
    # Nobody waits for players who are away from their game.
    playing = {number for number in busy if entrants[number].seat.is_present}
    held = _bots_ahead(tournament, found, active, playing)
    waiting = sorted(active - busy - held, key=lambda number: (entrants[number].ready_at, number))
    for chooser in list(waiting):
        if chooser not in waiting:
            continue
        own = found[chooser]
        # With no game running, there is nothing to wait for.
        waited = now - entrants[chooser].ready_at if playing else ANYONE_AFTER_MS
        others = [number for number in waiting if number != chooser]
        if choices := _acceptable(own, others, active - held - {chooser}, waited):
            chosen = min(
                choices,
                key=lambda n: (
                    n == own.last_opponent,
                    own.met[n],
                    abs(found[n].points - own.points),
                ),
            )
            waiting = [number for number in others if number != chosen]
            yield (chooser, chosen) if own.extra_xs <= found[chosen].extra_xs else (chosen, chooser)


def _acceptable(own: Score, waiting: list[int], everyone: set[int], waited: int) -> list[int]:
    if waited >= ANYONE_AFTER_MS:
        return waiting
    others = [number for number in waiting if number != own.last_opponent]
    if waited >= ANYONE_NEW_AFTER_MS or not others:
        return others
    least = 0 if everyone - own.met.keys() else min(own.met[number] for number in everyone)
    return [number for number in others if own.met[number] == least]


def _bots_ahead(
    tournament: Tournament, found: Sequence[Score], active: set[int], playing: Collection[int]
) -> set[int]:
    """So that speed does not win, a bot waits while it has had more games than anyone at play."""
    bots = {n for n, entrant in enumerate(tournament.entrants) if entrant.seat.is_automated}
    if all(number in bots for number in playing):
        return set()
    most = max(found[number].played for number in active.union(playing) - bots)
    return {number for number in bots if found[number].played > most}
