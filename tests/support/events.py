"""The cases of which events are news, as pairs of states. The terminal and the page share them."""

import json
from pathlib import Path

_ENDED = {"status": "over", "result": {"winner": "O", "reason": "resign", "line": None}}


def _state(events, ply, players=2):
    return {
        "room": "K7M2QX",
        "seq": 20,
        "game": 1,
        "ply": ply,
        "status": "playing",
        "rules": {"size": 3, "line": 3, "diagonals": "both", "clock": None},
        "board": ["..."] * 3,
        **dict.fromkeys(["remaining_ms", "turn", "last", "result"]),
        "players": [
            {"name": mark, "mark": mark, "online": True, "left": False, "wins": 0, "rematch": False}
            for mark in "XO"[:players]
        ],
        "events": [dict(zip(["kind", "seat", "seq", "ply"], each, strict=True)) for each in events],
    }


CASES = [
    {
        **case,
        "before": None
        if case["before"] is None
        else _state(case["before"], 0, case.get("players_before", 2)),
        "now": _state(case["events"], case["ply"]) | (_ENDED if case.get("is_over") else {}),
    }
    for case in json.loads((Path(__file__).parents[1] / "protocol/events.json").read_text("utf-8"))
]
