"""Who is following a tournament on this node, and what each of them is sent.

A projector gets every change. A player gets their own news at once, and the rest now and then,
while they are between games.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.handler import frame
from velha_protocol.replies import Joined, LiveGame, LiveGames
from velha_server.hub.live_room import LiveRoom
from velha_server.rooms.room import Room, Seat
from velha_server.tournaments.view import Table

TABLE_EVERY_MS = 2000
BOARDS_EVERY_MS = 1000
BOARDS_IN_FULL, BOARDS_IN_BRIEF = 6, 4


class Client(Protocol):
    connection: WebSocketConnection
    variants: frozenset[str]

    def entered(self, live: LiveRoom, room: Room, joined: Joined) -> None: ...
    def exit_room(self) -> None: ...
    def withdraw(self) -> None: ...


@dataclass(eq=False)
class Attendee:
    client: Client
    is_full: bool = False
    is_organiser: bool = False
    number: int | None = None  # If they are an entrant...
    seat: Seat | None = None  # ...as they were when this connection entered.
    room: str | None = None  # The last game that they were seated in.
    # What they were last sent, and when.
    news: object = None
    table_seq: int = 0
    table_at: int = 0
    boards: bytes = b""
    boards_at: int = 0


def show_table(attendee: Attendee, table: Table, now: int) -> None:
    tournament, number = table.tournament, attendee.number
    if attendee.table_seq == tournament.seq:
        return
    news: list[object] = [tournament.status, tournament.clock]
    if number is not None and (own := table.lines.get(number)):
        news += [own.name, own.resting, table.games_of(number)[-1:]]
    is_due = now - attendee.table_at >= TABLE_EVERY_MS and not _is_playing(attendee, table)
    if attendee.is_full or is_due or news != attendee.news:
        attendee.news, attendee.table_seq, attendee.table_at = news, tournament.seq, now
        attendee.client.connection.send(frame(table.state(number, attendee.is_full, now)))


def show_boards(
    attendees: Iterable[Attendee], table: Table, live: list[LiveGame], now: int
) -> None:
    in_full, in_brief = frame(LiveGames(live)), frame(LiveGames(live[:BOARDS_IN_BRIEF]))
    for attendee in attendees:
        boards = in_full if attendee.is_full else in_brief
        is_due = now - attendee.boards_at >= BOARDS_EVERY_MS and not _is_playing(attendee, table)
        if boards != attendee.boards and (attendee.is_full or is_due):
            attendee.boards, attendee.boards_at = boards, now
            attendee.client.connection.send(boards)


def _is_playing(attendee: Attendee, table: Table) -> bool:
    line = None if attendee.number is None else table.lines.get(attendee.number)
    return line is not None and line.playing
