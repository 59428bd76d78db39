"""Lists of rooms, games and ratings as aligned text."""

from collections.abc import Sequence

from wcwidth import ljust, width

from velha_client.text import wording
from velha_client.text.i18n import tr
from velha_protocol.replies import Games, Ranking, Rooms


def table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [[str(cell) for cell in row] for row in (heading, *rows)]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(ljust, row, widths)).rstrip() for row in cells]


def rooms(page: Rooms) -> list[str]:
    rows = [
        (
            room.room,
            wording.room_status(room.status),
            ", ".join(
                player.name if player.online else tr("{name} (offline)", name=player.name)
                for player in room.players
            ),
            wording.describe_rules(room.rules),
            room.watchers,
        )
        for room in page.rooms
    ]
    heading = (tr("Room"), tr("Status"), tr("Players"), tr("Rules"), tr("Watching"))
    return table(heading, rows) if rows else [tr("No public rooms.")]


def games(page: Games, first: int) -> list[str]:
    rows = [
        (
            number,
            wording.when(game),
            *(wording.name_of(game.players, mark) for mark in "XO"),
            wording.outcome(game),
            game.room,
            game.game,
        )
        for number, game in enumerate(page.games, first)
    ]
    heading = ("#", tr("Ended"), "X", "O", tr("Result"), tr("Room"), tr("Game"))
    return table(heading, rows) if rows else [tr("No finished games.")]


def ranking(page: Ranking) -> list[str]:
    rows = [
        (line.rank, line.name, line.rating, line.games, tr("you") if line.you else "")
        for line in page.players
    ]
    heading = ("#", tr("Player"), tr("Rating"), tr("Games"), "")
    return table(heading, rows) if rows else [tr("No ratings yet; quick matches are rated.")]
