"""Bytes to standard output, so that they are the same in every locale and on every system."""

import sys


def write_bytes(data: bytes) -> None:
    # Under PYTHONUNBUFFERED this is the raw file, and a signal can cut one write short.
    rest = memoryview(data)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) or 0 :]
    sys.stdout.buffer.flush()
