"""Proof that a server has a room. A code is the room's password, so guessing one must be slow."""

import hashlib
import hmac
import time


def today() -> int:
    return int(time.time()) // (24 * 60 * 60)


def room_key(code: str, day: int) -> bytes:
    """Take about a tenth of a second, so that trying every code takes a processor years.

    A graphics card would take days, by our estimate.

    The salt is the day, not the server, so that a guest among thirty hosts pays once, not thirty
    times. Tomorrow, any table made from today's salt is useless.
    """
    salt = f"velha discovery 1 {day}".encode()
    return hashlib.scrypt(code.encode(), salt=salt, n=2**15, r=8, p=1, maxmem=2**26, dklen=32)


def tag(key: bytes, name: str, ip: str, port: int) -> str:
    """It holds for one address, so that nobody can copy it to draw guests to another."""
    return hmac.digest(key, f"{name}|{ip}|{port}".encode(), "sha256")[:8].hex()
