"""What a variant must offer. `Position` does the rest: turns, refusals and the list of moves.

A board is a string with a character for each cell, in reading order, and a move is a cell's number.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from velha_protocol.replies import Result

FREE = "."
MARKS = "XO"


class Variant(ABC):
    @abstractmethod
    def start(self) -> str:
        """Return the board before the first move."""

    @abstractmethod
    def legal_moves(self, board: str, moves: Sequence[int]) -> list[int]:
        """Return the cells that may be played, in reading order, in a game that is not over."""

    def is_legal(self, board: str, moves: Sequence[int], cell: int) -> bool:
        """Every move on a server asks this, so a variant may have a quicker way."""
        return cell in self.legal_moves(board, moves)

    @abstractmethod
    def after(self, board: str, cell: int, mark: str) -> str:
        """Return the board after a legal move."""

    @abstractmethod
    def outcome(self, board: str, moves: Sequence[int]) -> Result | None:
        """Return the result, if the last of the moves has ended the game."""
