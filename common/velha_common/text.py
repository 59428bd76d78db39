"""Keeps other people's text from acting on a terminal."""

import re
import unicodedata

# Controls, line separators, direction overrides and isolates, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"  # Hangul fillers and the empty Braille cell.


def printable(text: str) -> str:
    """Return `text` with a replacement mark for each character that a terminal would obey."""
    return _UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text)


def excerpt(text: str, length: int = 40) -> str:
    """Return the start of `text`, fit to quote in a message."""
    return printable(text if len(text) <= length else text[:length] + "...")


def is_visible(char: str) -> bool:
    """Whether a character shows something by itself."""
    category = unicodedata.category(char)
    return category[0] not in "MZ" and category not in ("Cc", "Cf") and char not in _BLANK_LETTERS


def folded(name: str) -> str:
    """Return what is left of a name without its capitals, accents and invisible characters."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    return " ".join(
        "".join(
            char
            for char in letters
            if not unicodedata.combining(char) and unicodedata.category(char) != "Cf"
        ).split()
    )


def check_text(field: str, text: str, longest: int) -> None:
    """Raise ValueError unless `text` can be a name or a chat line."""
    if _UNSAFE.search(text):
        raise ValueError(f"`{field}` must not have control or direction-override characters")
    if len(text) > longest or not any(map(is_visible, text)):
        raise ValueError(f"`{field}` must have 1 to {longest} characters, not all blank")
