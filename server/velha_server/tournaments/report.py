"""A finished tournament's results as a file, with the fields that `velha arena` uses.

With its moves, the JSON can be larger than a message, so it comes in pages that are to be joined.
"""

import json
from collections.abc import Mapping

from velha_common.sheets import plain_number, to_csv
from velha_protocol.replies import CLASSIC, Report
from velha_server.rooms.record import Record
from velha_server.tournaments.scores import ranks, scores
from velha_server.tournaments.tournament import CALLED_OFF, DRAWN, Pairing, Tournament

PAGE = 100  # Games.
_FIELDS = ("rank", "name", "wins", "draws", "losses", "points")


def as_csv(tournament: Tournament) -> Report:
    """The standings, with each player's points against each of the others."""
    standings, found = _standings(tournament), scores(tournament)
    rows: list[list[object]] = [[*_FIELDS, *(f"vs {tournament.name_of(n)}" for n in standings)]]
    for number, line in standings.items():
        own = found[number]
        against = {n: plain_number(own.beaten.count(n) + own.drawn.count(n) / 2) for n in own.met}
        rows.append([*line, *(against.get(other, "") for other in standings)])
    return Report(to_csv(rows))


def games_on(tournament: Tournament, page: int) -> dict[int, Pairing]:
    """By their numbers, which run from 1."""
    return dict(enumerate(_counted(tournament)[(page - 1) * PAGE :][:PAGE], (page - 1) * PAGE + 1))


def as_json(tournament: Tournament, page: int, records: Mapping[str, Record]) -> Report:
    """`records` has those of the page's games that have not been pruned."""
    text = _heading(tournament) if page == 1 else ""
    for number, game in games_on(tournament, page).items():
        record, size = records.get(game.room), tournament.rules.size
        fields = {
            "number": number,
            "x": tournament.name_of(game.x),
            "o": tournament.name_of(game.o),
            "moves": record and [divmod(cell, size) for cell in record.moves],
            "winner": None if game.outcome == DRAWN else game.outcome,
            "reason": record and record.result.reason,
        }
        text += f"{',' if number > 1 else ''}\n{json.dumps(fields, ensure_ascii=False)}"
    has_more = len(_counted(tournament)) > page * PAGE
    return Report(text if has_more else f"{text}\n]}}\n", has_more)


def _heading(tournament: Tournament) -> str:
    """All that comes before the first game."""
    rules = tournament.rules
    fields = {
        "size": rules.size,
        "line": rules.line,
        **({} if rules.variant == CLASSIC else {"variant": rules.variant}),
        **({} if rules.diagonals == "both" else {"diagonals": rules.diagonals}),
        "standings": [dict(zip(_FIELDS, x, strict=True)) for x in _standings(tournament).values()],
        "games": [],
    }
    return json.dumps(fields, ensure_ascii=False, indent=1).removesuffix("]\n}")


def _standings(tournament: Tournament) -> dict[int, tuple[object, ...]]:
    found, lines = scores(tournament), dict[int, tuple[object, ...]]()
    for number, rank in ranks(tournament).items():
        own = found[number]
        counts = len(own.beaten), len(own.drawn), own.losses
        lines[number] = (rank, tournament.name_of(number), *counts, plain_number(own.points))
    return lines


def _counted(tournament: Tournament) -> list[Pairing]:
    return [game for game in tournament.games if game.outcome != CALLED_OFF]
