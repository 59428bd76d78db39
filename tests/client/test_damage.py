"""Damaged files, a folder that cannot be written, and servers that talk nonsense."""

import json
import os
import pwd

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from textual.content import Content

from tests.support.wire import X_WINS, play
from velha_client import Refused, Session
from velha_client.screen.board import _picture
from velha_client.screen.marks import BLOCKS
from velha_client.screen.panels import _bar
from velha_client.screen.picture import Diagram
from velha_client.storage import home as files
from velha_client.storage import preferences
from velha_client.text import wording
from velha_common.errors import Failure
from velha_protocol.codec import BadMessage, decode_reply

SEAT = {"format": 1, "server": "http://127.0.0.1:1", "room": "K7M2QX", "tokens": ["t"]}
PLAYER = {"name": "Ana", "mark": "X", "online": True, "left": False, "wins": 0, "rematch": False}
RULES = {"size": 3, "line": 3, "diagonals": "both", "clock": 30}
STATE = {
    "type": "state",
    "room": "K7M2QX",
    "seq": 1,
    "game": 1,
    "ply": 1,
    "status": "playing",
    "rules": RULES,
    "remaining_ms": 1,
    "board": ["X..", "...", "..."],
    "turn": "O",
    "last": [0, 0],
    "result": None,
    "players": [PLAYER, {**PLAYER, "mark": "O"}],
}


@pytest.mark.parametrize(
    "damage",
    [
        {"tokens": []},
        {"server": "not a server"},
        {"room": "\x1b[2J"},
        {"ca_file": "a\0b"},
        {"hosting": {"host": None, "port": 99999}},
        {"hosting": {"host": "a\0b", "port": 0}},
        {"hosting": {"host": "127.0.0.1", "port": 0, "relays": ["?"]}},
        {"saved_at": "[" * 100_000},
    ],
    ids=lambda damage: next(iter(damage)),
)
async def test_a_damaged_seat_gets_a_message(run, damage):
    text = json.dumps(SEAT | damage).replace('"saved_at": "', '"deep": ')
    (files.folder("seats") / "seat.json").write_text(text)
    ending = await run("velha", "resume")
    assert (ending.status, ending.err[:7], "\x1b" in ending.err) == (1, "velha: ", False)


@pytest.mark.parametrize(
    "content",
    ["", "[]", '{"name": 7}', '{"name": ""}', '{"name": "\\u001b"}', '{"a":' + "[" * 99_999],
    ids=range(6),
)
def test_damaged_preferences_give_the_defaults(content):
    (files.folder() / "preferences.json").write_text(content)
    assert preferences.load() == preferences.Preferences()


def test_no_home_folder_gets_advice(monkeypatch):
    for name in ("VELHA_HOME", "HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    assert preferences.load() == preferences.Preferences()
    with pytest.raises(Failure, match="Set VELHA_HOME"):
        files.folder()


async def test_a_game_goes_on_when_nothing_can_be_saved(server, connect, spawn, home):
    home.write_text("a file where the folder should be")
    ana = await connect(server)
    await ana.do("quick")
    rui = await spawn("velha", "quick", "--server", server.url)
    rui.type("1 0\n1 1\n")
    for ply in (0, 2, 4):
        await ana.until(status="playing", ply=ply)
        await ana.do("move", row=0, col=ply // 2)
    ending = await rui.ending("")
    assert (ending.status, ending.err.count("Cannot keep your files")) == (0, 1)


async def test_a_seat_is_resumed_on_a_full_disk(server, connect, run, spawn):
    ana = await connect(server)
    await ana.do("create")
    await run("velha", "join", f"{server.url}r/{ana.room}", stdin="quit\n")
    await ana.do("move", row=0, col=0)
    rui = await spawn("velha", "resume", prefix=("sh", "-c", 'ulimit -f 0; exec "$@"', "sh"))
    ending = await rui.ending("1 1\nquit\n")
    assert (ending.status, "Cannot keep your files" in ending.err) == (0, True)
    assert (await ana.until(ply=2))["last"] == [1, 1]


@pytest.mark.parametrize(
    "nonsense",
    [
        {"last": [7, 7]},
        {"last": [-1, 0]},
        {"rules": {**RULES, "clock": -1}},
        {"rules": {**RULES, "clock": 0}},
        {"result": {"winner": "X", "reason": "line", "line": [[0, 0], [9, 9]]}},
    ],
)
def test_a_state_that_cannot_be_drawn_is_refused(nonsense):
    assert decode_reply(json.dumps(STATE))
    with pytest.raises(BadMessage):
        decode_reply(json.dumps(STATE | nonsense))


def test_endless_text_is_cut():
    chat = decode_reply(json.dumps({"type": "chat", "name": "n" * 9000, "text": "x" * 900_000}))
    assert (len(chat.name), len(chat.text)) == (32, 500)


numbers = st.integers(-2, 4) | st.sampled_from([-(2**53), 2**53])
cells = st.lists(numbers, min_size=2, max_size=2)
results = st.fixed_dictionaries(
    {
        "winner": st.sampled_from([None, "X", "?"]),
        "reason": st.just("line"),
        "line": st.lists(cells, max_size=3),
    }
)


@settings(max_examples=300)
@given(st.none() | cells, st.none() | results, numbers, numbers)
def test_whatever_state_is_accepted_can_be_drawn(last, result, clock, remaining):
    fields = {"last": last, "result": result, "rules": {**RULES, "clock": clock}}
    try:
        state = decode_reply(json.dumps(STATE | fields))
    except BadMessage:
        return
    winning = state.result and state.result.line
    assert all(_picture(Diagram(state.board, state.last, winning), marks).dots for marks in BLOCKS)
    assert _bar(max(0, remaining), state.rules, Content(), False)
    assert not state.result or wording.verdict(state)


@pytest.mark.parametrize("name", ["\u200b", "\u3164 ", "\u0301\ufeff", "\u2800"])
async def test_a_name_must_show_something(server, connect, name):
    assert await (await connect(server)).refusal("create", name=name) == "bad_message"
    async with Session(server.url, name=name) as session:
        with pytest.raises(Refused):
            await session.create()


async def test_a_session_finds_the_invite_in_what_it_is_given(server, pair):
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS)
    pasted = f"{os.linesep}Come: `velha join {server.url}R/{ana.room}\u200b`"
    async with Session(pasted) as session:
        assert (await session.watch(pasted)).room == ana.room
