"""Packets and their topics. Only someone who has the ticket can make or read one."""

import hmac
import os
import struct
from enum import IntEnum
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from velha_net.mqtt import Publication

STREAM_NAME_BYTES = 8
COOKIE_BYTES = 16
MAX_DATA = 16 * 1024  # In a packet that is received.
SENT_DATA = 3584  # In one that is sent. With all its headers it fits a broker's limit of 4 KiB.

_HEADER = struct.Struct(f"!B{STREAM_NAME_BYTES}sI")
_NONCE_BYTES = 12
_OVERHEAD = _NONCE_BYTES + _HEADER.size + 16  # The cipher adds a tag of 16.
LARGEST_SENT = _OVERHEAD + SENT_DATA


class Kind(IntEnum):
    HELLO = 1  # From a guest. Its number counts the tries.
    WELCOME = 2  # The answer: a cookie, and the host's certificate.
    DATA = 3  # Numbered from 0 in each direction. The guest's first starts with the cookie.
    CLOSE = 4  # Numbered like DATA, after the last of it.
    RESET = 5  # From a host that does not know the stream.
    PROBE = 6  # From the host to itself, to see that the broker delivers. Its name is random.
    ARRIVAL = 7  # The same, on connecting, to see whether a copy of this host is there already.
    TWIN = 8  # That copy's answer, with proof that it has the same key.


class Packet(NamedTuple):
    kind: Kind
    stream: bytes
    number: int = 0
    data: bytes = b""


class Cipher:
    def __init__(self, ticket: str) -> None:
        def derive(label: str) -> bytes:
            return hmac.digest(ticket.encode(), f"velha relay 1 {label}".encode(), "sha256")

        self._aead = ChaCha20Poly1305(derive("key"))
        self._root = f"velha-relay/v1/{derive('topic')[:16].hex()}"
        self.host_topic = f"{self._root}/host"

    def guest_topic(self, stream: bytes) -> str:
        return f"{self._root}/guest/{stream.hex()}"

    def seal(self, topic: str, packet: Packet) -> Publication:
        nonce, plain = os.urandom(_NONCE_BYTES), _HEADER.pack(*packet[:3]) + packet.data
        return Publication(topic, nonce + self._aead.encrypt(nonce, plain, topic.encode()))

    def open(self, topic: str, payload: bytes) -> Packet | None:
        """Return None for anything but a packet of a known kind that was sealed for this topic."""
        if not _OVERHEAD <= len(payload) <= _OVERHEAD + MAX_DATA:
            return None
        nonce, sealed = payload[:_NONCE_BYTES], payload[_NONCE_BYTES:]
        try:
            plain = self._aead.decrypt(nonce, sealed, topic.encode())
            kind, stream, number = _HEADER.unpack_from(plain)
            return Packet(Kind(kind), stream, number, plain[_HEADER.size :])
        except (InvalidTag, ValueError):
            return None
