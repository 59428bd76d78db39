import json
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from velha_common.text import printable
from velha_game.values import make_rules
from velha_protocol.codec import BadMessage, decode_reply, decode_request, encode
from velha_protocol.replies import Code, Reply
from velha_protocol.requests import Request
from velha_protocol.schema import schema_text
from velha_server.rooms import seating, view

DOCS = Path(__file__).parents[2] / "docs"
KINDS = [*get_args(Request), *get_args(Reply)]
STATE = json.loads(
    encode(view.state(seating.open_room("K7M2QX", seating.Guest("t", 1), make_rules(), 0), 0))
)

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


@st.composite
def near_misses(draw):
    kind = draw(st.sampled_from(KINDS))
    fields = draw(st.dictionaries(st.sampled_from(kind.__struct_fields__), values, max_size=4))
    return json.dumps({"type": kind.__struct_config__.tag, **fields})


@settings(max_examples=400)
@given(near_misses() | values.map(json.dumps) | st.text() | st.binary())
@example('{"type":"ping","x":' + "[" * 100_000)
@example('{"type":"move","col":0,"row":' + "9" * 5000 + "}")
@example('{"type":"chat","name":"\\ud800","text":"\\ud800"}')
@example("\ud800")
def test_decoding_raises_only_its_one_error(message):
    for decode in (decode_request, decode_reply):
        try:
            decoded = decode(message)
        except BadMessage as error:
            assert str(error) == printable(str(error)) != ""
        else:
            assert decoded is None or decode(encode(decoded).decode()) == decoded


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"type": "dance"}, "type"),
        ({"type": "move", "row": 1}, "col"),
        *(({"type": "move", "row": row, "col": 0}, "row") for row in (True, 1.5, "1", None)),
        ({"type": "move", "row": 0, "col": 0, "ply": 0}, "together"),
        *(({"type": "create", "name": n}, "name") for n in ("", " ", "x" * 33, "a\nb", "\u202ex")),
        *(({"type": "create", "token": t}, "token") for t in ("short", "é" * 22, "x" * 22 + "\n")),
        ({"type": "create", "token": "a+/" * 8}, "URL-safe"),
        ({"type": "create", "size": 10}, "size"),
        ({"type": "create", "size": 4, "line": 5}, "line"),
        ({"type": "create", "size": 4, "bot": "perfect"}, "size 3"),
        ({"type": "create", "clock": 0}, "clock"),
        ({"type": "chat", "text": "\x1b[2J"}, "text"),
        ({"type": "list", "page": 0}, "page"),
    ],
)
def test_a_bad_request_names_its_cause_and_keeps_its_id(fields, cause):
    with pytest.raises(BadMessage, match=cause) as caught:
        decode_request(json.dumps({"id": 7, **fields}))
    assert caught.value.request_id == 7


@pytest.mark.parametrize("name", ["João", "李雷", "می\u200cرود", "👩‍👩‍👧", "x" * 32])
def test_names_in_any_script(name):
    assert decode_request(json.dumps({"type": "quick", "name": name})).name == name


def test_a_servers_text_is_made_safe():
    chat = decode_reply(json.dumps({"type": "chat", "name": "\x1b]0;x\x07", "text": "a\nb\x9b"}))
    assert (chat.name, chat.text) == ("�]0;x�", "a�b�")
    assert decode_reply(json.dumps({"type": "drawing", "text": "*\r\n\x1b\n"})).text == "*�\n�\n"


def test_clients_tolerate_what_a_later_server_may_add():
    assert decode_reply('{"type":"fireworks"}') is None
    assert decode_reply('{"type":"error","code":"new","message":"m","extra":[]}').code == "new"


@pytest.mark.parametrize(
    "damage",
    [{"board": ["..."]}, {"board": ["...", "...", ".\x1b."]}, {"players": []}, {"turn": "X"}],
)
def test_a_state_that_cannot_be_drawn_is_refused(damage):
    assert decode_reply(json.dumps(STATE)).status == "waiting"
    with pytest.raises(BadMessage):
        decode_reply(json.dumps(STATE | damage))


def test_the_published_schema_is_current():
    def parsed(text):
        """Versions of msgspec differ in the order of a union's members, and in indentation."""
        return json.loads(
            text.replace("\\n    ", "\\n"),
            object_hook=lambda o: o | {"anyOf": sorted(map(str, o.get("anyOf", [])))},
        )

    assert parsed((DOCS / "protocol.schema.json").read_text()) == parsed(schema_text())


def test_the_protocol_page_names_every_message_field_and_code():
    page = (DOCS / "protocol.md").read_text()
    names = {kind.__struct_config__.tag for kind in KINDS} | set(Code)
    for part in json.loads(schema_text())["$defs"].values():
        names |= set(part.get("properties", ()))
    assert {name for name in names if f"`{name}`" not in page and f"`{name}?`" not in page} == set()
