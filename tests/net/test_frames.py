"""The shortcut for short text frames changes nothing that a client or a handler can see."""

import asyncio
from itertools import pairwise
from unittest.mock import Mock, patch

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from websockets.frames import Frame, Opcode

from tests.net.test_connection import UPGRADE
from velha_net.serving import frames
from velha_net.serving.connection import WebSocketConnection
from velha_net.serving.http_connection import HttpConnection
from velha_net.serving.outbox import Outbox


def frame(payload, first=0x81, mask=b"abcd", is_padded=False):
    """Build any frame, valid or not. A padded one has a longer length field than it needs."""
    is_short = len(payload) < 126 and not is_padded
    length = bytes([len(payload)]) if is_short else b"\x7e" + len(payload).to_bytes(2)
    masked = bytes(byte ^ mask[n % 4] for n, byte in enumerate(payload)) if mask else payload
    return bytes([first, length[0] | (0x80 if mask else 0)]) + length[1:] + mask + masked


SHORT = frame(b"hi")
PAYLOADS = st.one_of(
    st.text(max_size=8).map(str.encode),
    st.binary(max_size=4),
    st.sampled_from([b"x" * n for n in (125, 126, 4097)] + [SHORT, b"\x03\xe8"]),
)
FRAMES = st.builds(
    frame,
    PAYLOADS,
    # Text, binary, fragments, ping, pong, close, and a reserved bit.
    st.sampled_from([0x81] * 9 + [0x82, 0x01, 0x00, 0x80, 0x89, 0x8A, 0x88, 0xC1]),
    # A zero mask leaves a payload that looks like a frame as it is.
    st.sampled_from([b"abcd"] * 5 + [bytes(4)] * 5 + [b""]),
    st.sampled_from([False] * 9 + [True]),
)


@st.composite
def reads(draw):
    """Cut a conversation anywhere, and most often around what looks like a whole frame."""
    parts = [UPGRADE, *draw(st.lists(FRAMES, max_size=6))]
    data = b"".join(parts)
    ends = [len(b"".join(parts[:n])) for n in range(1, len(parts) + 1)]
    cuts = {end for end in ends if draw(st.integers(0, 4))}
    cuts |= {at for at in range(len(data)) if data.startswith(SHORT, at)}
    cuts |= draw(st.sets(st.integers(0, len(data)), max_size=3))
    return [data[start:end] for start, end in pairwise(sorted({0, *cuts, len(data)}))]


def converse(chunks):
    """Return the messages that a handler gets, and all that is written after the handshake."""
    acceptor, transport = Mock(outbox=Outbox()), Mock()
    acceptor.answer.return_value = None
    acceptor.upgraded = lambda _, websocket: WebSocketConnection(acceptor, transport, websocket, "")
    transport.is_closing.return_value = False
    protocols = [HttpConnection(acceptor, "key")]
    transport.set_protocol = protocols.append

    async def feed():
        protocols[0].connection_made(transport)
        for chunk in chunks:
            protocols[-1].data_received(chunk)
            for _ in range(4):  # A long read is taken a slice for each turn of the loop.
                await asyncio.sleep(0)

    asyncio.run(feed())
    messages = [call.args[0] for call in acceptor.new_handler().received.call_args_list]
    return messages, transport.write.call_args_list[1:], transport.write_eof.call_count


@settings(max_examples=400)
@given(reads())
@example([UPGRADE + frame(SHORT, 0x82, bytes(4))[:6], SHORT, SHORT])
@example([UPGRADE, frame(b"a", 0x01), SHORT])
def test_any_frames_cut_anywhere_give_the_same_messages_and_closes(chunks):
    with patch.object(frames, "short_text", return_value=None):
        expected = converse(chunks)
    assert converse(chunks) == expected


def test_the_shortcut_is_taken_again_after_frames_of_other_kinds():
    chunks = [UPGRADE, frame(b"", 0x8A), frame(b"x" * 200), SHORT[:3], SHORT[3:], frame(b"last")]
    with patch.object(frames, "short_text", side_effect=frames.short_text) as shortcut:
        assert converse(chunks)[0] == ["x" * 200, "hi", "last"]
    shortcut.assert_called_with(frame(b"last"))


@pytest.mark.parametrize("length", [0, 125, 126, 65_535, 65_536])
def test_a_text_frame_is_what_the_library_would_write(length):
    payload = b"x" * length
    assert frames.text_frame(payload) == Frame(Opcode.TEXT, payload).serialize(mask=False)
