"""Websocket frames (RFC 6455, section 5.2): shortcuts for the commonest kind, and sizes."""

from functools import lru_cache

from websockets.frames import Frame

_FINAL_TEXT = 0x81  # The first byte: FIN, no reserved bits, opcode 1.
_MASKED = 0x80  # In the second byte, whose other bits are a length of up to 125...
_LONGEST_SHORT = 125
_LENGTH_IN_2, _LENGTH_IN_8 = 126, 127  # ...or say how many bytes of length follow.
_SHORT_HEADER = 6  # Those two bytes, and four of mask.
_MASKS_IN_SHORT = 32

_from_bytes = int.from_bytes  # Looking it up takes as long as calling it.


def text_frame(payload: bytes) -> bytes:
    """Frame a message once, for any number of connections."""
    return _text_header(len(payload)) + payload


@lru_cache(1024)
def _text_header(length: int) -> bytes:
    if length <= _LONGEST_SHORT:
        return bytes([_FINAL_TEXT, length])
    marker, size = (_LENGTH_IN_2, 2) if length < 2**16 else (_LENGTH_IN_8, 8)
    return bytes([_FINAL_TEXT, marker]) + length.to_bytes(size)


def short_text(data: bytes) -> str | None:
    """Return the message, if `data` is exactly one short, whole, valid text frame from a client.

    Nearly every read is one, and websockets' parser takes several times as long over it.
    """
    length = len(data) - _SHORT_HEADER
    if not (
        0 < length <= _LONGEST_SHORT and data[0] == _FINAL_TEXT and data[1] == _MASKED + length
    ):
        return None
    mask = (data[2:_SHORT_HEADER] * _MASKS_IN_SHORT)[:length]
    unmasked = _from_bytes(data[_SHORT_HEADER:]) ^ _from_bytes(mask)
    try:
        return unmasked.to_bytes(length).decode()
    except UnicodeDecodeError:
        return None


def least_size(frame: Frame) -> int:
    """Return the bytes that a client's frame took, or fewer if it padded its length field."""
    length = len(frame.data)
    return _SHORT_HEADER + length + (0 if length <= _LONGEST_SHORT else 2)
