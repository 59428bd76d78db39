"""Pictures made of characters, and whether the terminal can show them."""

import os
import sys
from itertools import zip_longest


def needs_ascii() -> bool:
    if choice := os.getenv("VELHA_ASCII"):
        return choice != "0"
    ctype = os.getenv("LC_CTYPE")
    if ctype == "C.UTF-8" and sys.flags.utf8_mode:
        ctype = None  # Python sets this itself when the real locale is C.
    locale = os.getenv("LC_ALL") or ctype or os.getenv("LANG") or "UTF-8"
    return "utf" not in locale.lower() or os.getenv("TERM") == "linux"


def qr_rows(link: str) -> list[str]:
    """Draw the light modules, two to a character."""
    import segno  # Only a waiting player needs it, and the first screen should not wait for it.

    modules = list(segno.make_qr(link, error="l").matrix_iter(border=2))
    return [
        "".join("█▀▄ "[2 * top + bottom] for top, bottom in zip_longest(upper, lower, fillvalue=1))
        for upper, lower in zip_longest(modules[::2], modules[1::2], fillvalue=())
    ]
