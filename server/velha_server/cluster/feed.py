"""The public event feed: public games' starts, moves and results."""

from collections.abc import Iterator, Sequence

from velha_net.mqtt import MqttClient, Publication
from velha_protocol.codec import encode
from velha_server.store.base import Change

ROOT = "velha/v1"


def publish(client: MqttClient, changes: Sequence[Change]) -> None:
    for change in changes:
        for event in _events(change):
            client.publish(event)


def _events(change: Change) -> Iterator[Publication]:
    before, room, game = change.before, change.after, change.after.game
    if not room.is_public or len(room.seats) < 2:
        return

    def event(kind: str, **fields: object) -> Publication:
        header = {"event": kind, "room": room.code, "game": room.number, "seq": room.seq}
        return Publication(f"{ROOT}/games/{room.code}/{kind}", encode(header | fields))

    if before is None or before.status != "playing":
        if room.status != "playing":
            return
        players = {room.marks[index]: seat.name for index, seat in enumerate(room.seats)}
        yield event("start", rules=game.rules, players=players)
    if before and room.taken_back > before.taken_back:
        yield event("undo", ply=room.ply, board=game.rows)
    elif before and before.status == "playing" and game.moves != before.game.moves:
        row, col = divmod(game.moves[-1], game.rules.size)
        yield event("move", ply=room.ply, mark=before.game.turn, row=row, col=col, board=game.rows)
    if game.result:
        yield event("result", result=game.result, board=game.rows)
