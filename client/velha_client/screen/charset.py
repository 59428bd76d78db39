"""The ASCII fallback. It filters finished lines, so nothing that is drawn can slip past it."""

import sys
import unicodedata
from functools import lru_cache

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_STAND_INS = {
    **dict(zip("─━│┼╭╮╰╯┏┓┗┛◂▸←→↑↓●○·…┃╲╱", "-=|+++++++++<><>^v*o-~#\\/", strict=True)),  # noqa: RUF001
    **dict(zip("╔╗╚╝║═█░º", "#####=#:o", strict=True)),
}


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment("".join(map(_stand_in, text)), style) for text, style, _ in segments]


@lru_cache(1024)
def _stand_in(char: str) -> str:
    """Drop an accent. Other scripts stay, unless the terminal's encoding lacks them."""
    plain = _STAND_INS.get(char) or unicodedata.normalize("NFD", char)[0]
    if plain.isascii():
        return plain
    encoding = sys.__stderr__.encoding if sys.__stderr__ else "ascii"
    return char if char.encode(encoding, "ignore") else "?" * cell_len(char)
