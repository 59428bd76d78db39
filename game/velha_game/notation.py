"""A game as a line of text: the row and column of each move, as in `44 33 12`."""

import re
from collections.abc import Iterable, Iterator

from velha_game.position import Position
from velha_game.values import Cell, Objection, Rules, Value

NO_MOVES = "no_moves"
UNREADABLE = "unreadable"

_BRACKETED = re.compile(r"\(([^()]*)\)")  # So that the `1)` in `(1, 1)` is not a move's number.
_WORD = re.compile(r"[^\s,;\[\].)]+[.)]*")
_NUMBERING = re.compile(r"([0-9]{1,2})[.)]+")
_MARK = re.compile(r"^[XO](?=[0-9]|$)", re.IGNORECASE)
_MOVE = re.compile(r"[0-9]{2}")


class BadMove(Value, frozen=True):
    """Why a line is not a game. `reason` is an `Objection`, NO_MOVES or UNREADABLE."""

    reason: str
    number: int  # Of the move, from 1.
    typed: str = ""


def write(cells: Iterable[Cell]) -> str:
    return " ".join(f"{row}{col}" for row, col in cells)


def read(rules: Rules, text: str, *, to_play_on: bool = False) -> Position | BadMove:
    """Commas, line breaks, marks and move numbers may come between the moves."""
    game = Position.start(rules)
    for number, typed in enumerate(_moves_in(text), 1):
        if not _MOVE.fullmatch(typed):
            return BadMove(UNREADABLE, number, typed)
        after = game.play(int(typed[0]), int(typed[1]))
        if not isinstance(after, Position):
            return BadMove(after.objection, number, typed)
        game = after
    if not (game.moves or to_play_on):
        return BadMove(NO_MOVES, 1)
    if to_play_on and game.result:
        return BadMove(Objection.NOT_PLAYING, len(game.moves) + 1)
    return game


def _moves_in(text: str) -> Iterator[str]:
    """A row and a column that are written apart are joined."""
    row = ""
    for word in _without_numbering(_WORD.findall(_BRACKETED.sub(r" \1 ", text).rstrip(". \r\n"))):
        is_digit = len(word) == 1 and word.isdecimal()
        if row and not is_digit:
            yield row
        if is_digit and not row:
            row = word
        else:
            yield row + word
            row = ""
    if row:
        yield row


def _without_numbering(words: Iterable[str]) -> Iterator[str]:
    """Numbers must count up from 1, or a move with a stray full stop would silently be dropped."""
    expected = 1
    for word in words:
        if (numbering := _NUMBERING.fullmatch(word)) and int(numbering[1]) == expected:
            expected += 1
        elif move := _MARK.sub("", word):
            yield move
