"""The public event feed: public games' starts, moves and results, and each node's status."""

import re
from collections.abc import Iterator

from velha_protocol.codec import encode
from velha_server.cluster.broker import Status
from velha_server.store.base import Change

ROOT = "velha/v1"


def node_status(name: str) -> Status:
    level = re.sub(r"[^A-Za-z0-9._-]", "_", name)[:64]  # One topic level, with no wildcard.
    online, offline = (encode({"node": level, "status": s}) for s in ("online", "offline"))
    return Status(f"{ROOT}/nodes/{level}/status", online, offline)


def events(change: Change) -> Iterator[tuple[str, bytes]]:
    """Yield the topic and payload of each event in a committed change."""
    before, room, game = change.before, change.after, change.after.game
    if not room.is_public or len(room.seats) < 2:
        return

    def event(kind: str, **fields: object) -> tuple[str, bytes]:
        header = {"event": kind, "room": room.code, "game": room.number, "seq": room.seq}
        return f"{ROOT}/games/{room.code}/{kind}", encode(header | fields)

    if before is None or before.status != "playing":
        if room.status == "playing":
            players = {room.marks[index]: seat.name for index, seat in enumerate(room.seats)}
            yield event("start", rules=game.rules, players=players)
        return
    if game.moves != before.game.moves:
        row, col = divmod(game.moves[-1], game.rules.size)
        ply = len(game.moves)
        yield event("move", ply=ply, mark=before.game.turn, row=row, col=col, board=game.rows)
    if game.result:
        yield event("result", result=game.result, board=game.rows)
