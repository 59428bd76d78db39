"""Lists of rooms, games and ratings as aligned text."""

from collections.abc import Sequence

from velha_client.storage.seats import SavedSeat
from velha_client.storage.totals import Total
from velha_client.text import wording
from velha_client.text.i18n import tr
from velha_client.text.times import reading
from velha_common.columns import table
from velha_protocol.replies import Games, Player, Ranking, Rooms


def rooms(page: Rooms) -> list[str]:
    rows = [
        (
            room.room,
            wording.room_status(room.status),
            ", ".join(_presence(player) for player in room.players),
            wording.describe_rules(room.rules),
            room.watchers,
        )
        for room in page.rooms
    ]
    heading = (tr("Room"), tr("Status"), tr("Players"), tr("Rules"), tr("Watching"))
    return table(heading, rows) if rows else [tr("No public rooms.")]


def open_tournaments(page: Rooms) -> list[str]:
    rows = [
        (
            each.tournament,
            wording.room_status(each.status),
            each.count,
            wording.describe_rules(each.rules),
        )
        for each in page.tournaments
    ]
    heading = (tr("Tournament"), tr("Status"), tr("Players"), tr("Rules"))
    return ["", *table(heading, rows)] if rows else []


def _presence(player: Player) -> str:
    name = wording.label_of(player)
    return name if player.online else tr("{name} (offline)", name=name)


def unfinished(seats: Sequence[SavedSeat]) -> list[str]:
    return _saved(seats) if seats else [tr("There is no unfinished game to resume.")]


def with_friends(seats: Sequence[SavedSeat]) -> list[str]:
    return _saved(seats) if seats else [tr("There is nobody to play again.")]


def _saved(seats: Sequence[SavedSeat]) -> list[str]:
    rows = [
        (
            seat.room,
            wording.local_name(seat.opponent or "-"),
            _status_of(seat),
            wording.when(seat.saved_at),
            _server_of(seat),
        )
        for seat in seats
    ]
    heading = (tr("Room"), tr("Opponent"), tr("Status"), tr("Last played"), tr("Server"))
    return table(heading, rows)


def _status_of(seat: SavedSeat) -> str:
    status = wording.room_status(seat.status or "")
    if seat.seconds_left is None:
        return status
    return tr("{status}, {time} left", status=status, time=reading(seat.seconds_left))


def your_move(seat: SavedSeat) -> str:
    name, time = wording.local_name(seat.opponent or "?"), reading(seat.seconds_left or 0)
    return tr("Your move against {name}, {time} left", name=name, time=time)


def whereabouts(seat: SavedSeat) -> str:
    """What tells a room from another whose opponent has the same name."""
    return tr(
        "Room {room}, on {server}. Last played {time}.",
        room=seat.room,
        server=_server_of(seat),
        time=wording.when(seat.saved_at),
    )


def _server_of(seat: SavedSeat) -> str:
    if seat.hosting:
        return tr("this machine")
    server = seat.server
    return tr("the internet") if server.startswith("velha://") else server.removeprefix("http://")


def games(page: Games, first: int) -> list[str]:
    rows = [
        (
            number,
            wording.when(game.ended_at),
            *wording.line_up(game.players),
            wording.outcome(game),
            game.room,
            game.game,
            wording.describe_rules(game.rules),
        )
        for number, game in enumerate(page.games, first)
    ]
    heading = ("#", tr("Ended"), "X", "O", tr("Result"), tr("Room"), tr("Game"), tr("Rules"))
    return table(heading, rows) if rows else [tr("No finished games.")]


def total(against: Total | None) -> str:
    if against is None:
        return ""
    score = wording.describe_total(against.name, against.counts)
    return tr("Room {room}. {score}", room=against.room, score=score) if against.room else score


def ranking(page: Ranking) -> list[str]:
    rows = [
        (
            line.rank,
            wording.label_of(line),
            line.rating,
            line.games,
            tr("you") if line.you else "",
        )
        for line in page.players
    ]
    heading = ("#", tr("Player"), tr("Rating"), tr("Games"), "")
    return table(heading, rows) if rows else [tr("No ratings yet; quick matches are rated.")]
