"""Addresses, packets and streams, with no broker."""

import asyncio
import os
import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from velha_net.relay import guest, host, stream
from velha_net.relay.packets import MAX_DATA, Cipher, Kind, Packet
from velha_net.relay.stream import WINDOW, Stream
from velha_protocol.addresses import AddressError, BrokerAddress, RelayAddress, parse_server
from velha_protocol.invites import Invite

TICKET = "abcdefghijklmnopqrstuvwxyz"
CIPHER = Cipher(TICKET)
TOPIC = CIPHER.host_topic
NAME = b"12345678"
packets = st.builds(
    Packet, st.sampled_from(Kind), st.just(NAME), st.integers(0, 2**32 - 1), st.binary(max_size=50)
)
logins = st.text(st.characters(codec="utf-8"), min_size=1, max_size=8)


@given(
    st.sampled_from(["mqtt", "mqtts", "ws", "wss"]),
    st.sampled_from(["box", "a_b.example", "10.0.0.1", "fd00::1", "r"]),
    st.sampled_from(["/mqtt", "/r/ABCDEF", "/a%20b"]),
    st.none() | st.tuples(logins, st.none() | logins),
)
def test_an_invite_names_any_broker_and_needs_no_quoting(scheme, name, path, login):
    broker = BrokerAddress(scheme, name, 1883, path if "ws" in scheme else "", *(login or ()))
    invite = Invite(RelayAddress(TICKET, (broker, broker)), "K7M2QX")
    assert re.fullmatch(r"[A-Za-z0-9:/.+-]+", str(invite))
    assert Invite.parse(f"Come: `velha join {invite}`!") == invite


def test_the_built_in_brokers_invite_is_short():
    assert len(f"velha join {Invite(RelayAddress(TICKET), 'K7M2QX')}") < 60


@pytest.mark.parametrize("rest", ["short", f"{TICKET}/hush", f"{TICKET}/mqtt:box:x::u:hush"])
def test_a_damaged_address_is_refused_without_its_password(rest):
    with pytest.raises(AddressError, match="damaged") as refusal:
        parse_server(f"velha://{rest}")
    assert "hush" not in str(refusal.value)


def test_topics_and_keys_are_derived_as_the_docs_say():
    """A change here would cut this release off from the last one."""
    assert TOPIC == "velha-relay/v1/d908930290c7372a03c3dfa49c4f67db/host"
    sealed = bytes.fromhex(
        "edf6505ffad30dc1055a0bb0264b63d92b3ae3a8352262b4c18588bccbc367c990db37407aa1ad1e3baea1"
    )
    assert CIPHER.open(TOPIC, sealed) == Packet(Kind.DATA, NAME, 7, b"hi")


@given(packets, st.data())
def test_a_packet_opens_only_whole_on_its_topic_and_with_its_ticket(packet, data):
    sealed = CIPHER.seal(TOPIC, packet).payload
    at = data.draw(st.integers(0, len(sealed) - 1))
    flipped = sealed[:at] + bytes([sealed[at] ^ data.draw(st.integers(1, 255))]) + sealed[at + 1 :]
    assert CIPHER.open(TOPIC, sealed) == packet
    assert [CIPHER.open(TOPIC, bad) for bad in (flipped, sealed[:at], sealed + b"x")] == [None] * 3
    assert CIPHER.open(CIPHER.guest_topic(NAME), sealed) is None
    assert Cipher(TICKET[::-1]).open(TOPIC, sealed) is None


@settings(max_examples=1000)
@given(st.binary(max_size=60) | st.just(bytes([3]) * (MAX_DATA + 14)))
def test_the_decoder_takes_any_bytes_even_from_someone_with_the_ticket(plain):
    assert CIPHER.open(TOPIC, plain) is None
    nonce = os.urandom(12)
    packet = CIPHER.open(TOPIC, nonce + CIPHER._aead.encrypt(nonce, plain, TOPIC.encode()))
    assert (packet is not None) == (13 <= len(plain) <= 60 and 1 <= plain[0] <= 5)


async def read_through(packets):
    """Return what comes out of a stream that is given these packets, until it ends."""
    far_end = Stream(NAME, lambda packet: None)
    reader, writer = await asyncio.open_connection(sock=far_end.socket)
    for packet in packets:
        far_end.receive(packet)
    await far_end.run()
    data = await reader.read()
    writer.close()
    return data


def numbered(count):
    return [Packet(Kind.DATA, NAME, n, bytes([n])) for n in range(count)]


async def test_duplicates_and_disorder_are_mended():
    sent = [*numbered(100), Packet(Kind.CLOSE, NAME, 100)] * 2
    Random(1).shuffle(sent)
    assert await read_through(sent) == bytes(range(100))


async def test_a_gap_ends_the_stream_and_nothing_after_it_comes_out(monkeypatch):
    monkeypatch.setattr(stream, "GAP_SECONDS", 0.01)
    assert await read_through([p for p in numbered(9) if p.number != 4]) == bytes(range(4))


async def test_a_packet_beyond_the_window_ends_the_stream():
    assert await read_through([Packet(Kind.DATA, NAME, WINDOW, b"x")]) == b""


def test_pings_are_few_and_yet_a_dead_relay_is_noticed_in_time():
    assert 2 * (60 // guest.PING_INTERVAL + 1) <= 12
    assert guest.PING_INTERVAL + guest.PING_TIMEOUT + 1 < 30
    assert guest.PING_INTERVAL < host.KEEPALIVE.ping_after < host.KEEPALIVE.drop_after < 29
