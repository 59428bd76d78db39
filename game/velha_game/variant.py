"""What a variant must offer. `Position` does the rest: turns, refusals and the list of moves.

A board is a string with a character for each cell, in reading order, and a move is a cell's number.
"""

from collections.abc import Sequence
from typing import Protocol

from velha_protocol.replies import Result

FREE = "."
MARKS = "XO"


class Variant(Protocol):
    def start(self) -> str:
        """Return the board before the first move."""

    def legal_moves(self, board: str, moves: Sequence[int]) -> list[int]:
        """Return the cells that may be played, in reading order, in a game that is not over."""

    def after(self, board: str, cell: int, mark: str) -> str:
        """Return the board after a legal move."""

    def outcome(self, board: str, moves: Sequence[int]) -> Result | None:
        """Return the result, if the last of the moves has ended the game."""
