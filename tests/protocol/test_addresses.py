import json
from pathlib import Path

import pytest

from velha_protocol.addresses import Address, AddressError
from velha_protocol.invites import Invite, parse_code, return_token_in, room_in


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("box", "ws://box:7333/"),
        (" Box:80/ ", "ws://box/"),
        ("ws://box", "ws://box/"),
        ("HTTPS://box/games/velha/", "wss://box/games/velha/"),
        ("wss://box:8443", "wss://box:8443/"),
        ("::1", "ws://[::1]:7333/"),
        ("[::1]:9", "ws://[::1]:9/"),
        ("ação.example/é", "ws://xn--ao-siap.example:7333/%C3%A9/"),
    ],
)
def test_servers(text, url):
    address = Address.parse(text)
    assert address.websocket_url == url
    assert Address.parse(str(address)) == address


@pytest.mark.parametrize(
    "text",
    ["", "ftp://box", "box:0", "box:99999", "box:x", "a b", "[::1", "me:pw@box", "a..b", "$(x)"],
)
def test_bad_servers(text):
    with pytest.raises(AddressError, match="not a server address"):
        Address.parse(text)


@pytest.mark.parametrize("case", json.loads(Path(__file__).with_name("invites.json").read_text()))
def test_invites_as_people_paste_them(case):
    """The web page's tests read the same table."""
    if "error" in case:
        with pytest.raises(AddressError) as refusal:
            room_in(case["text"])
        assert ("different rooms" in str(refusal.value)) == (case["error"] == "several")
    else:
        server, code = room_in(case["text"])
        assert (server and str(server), code) == (case["server"], case["code"])
        assert return_token_in(case["text"]) == case.get("token")


def test_a_text_too_long_to_be_an_invite_is_refused():
    with pytest.raises(AddressError, match="too long"):
        room_in("/r/" * 100_000)


def test_an_invite_cannot_carry_shell_syntax():
    assert (
        str(Invite.parse("http://box/$(x);`y`/r/K7M2QX"))
        == "http://box/%24%28x%29%3B%60y%60/r/K7M2QX"
    )


@pytest.mark.parametrize("text", ["K7M2Q", "K7M2QXX", "K0M2QX", ""])
def test_bad_codes(text):
    with pytest.raises(AddressError, match="six letters"):
        parse_code(text)


@pytest.mark.parametrize(
    "text", ["velha://abcdefghijklm\n  nopqrstuvwxyz", "abcdefghijklmnopqrstuvwxyz"]
)
def test_a_relay_invite_that_was_wrapped_or_lost_its_scheme(text):
    assert str(Invite.parse(f"{text}/r/K7M2QX")) == "velha://abcdefghijklmnopqrstuvwxyz/r/K7M2QX"


def test_a_code_in_a_sentence():
    assert room_in("thanks, the code: K7M2QX!") == (None, "K7M2QX")
