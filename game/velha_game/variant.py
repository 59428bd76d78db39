"""What a variant must offer. `Position` does the rest: turns, refusals and the list of moves.

A board is a string with a character for each cell, in reading order, and a move is a cell's number.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from velha_game.values import Objection, Result

FREE = "."
MARKS = "XO"


class Variant(ABC):
    @abstractmethod
    def start(self) -> str:
        """Return the board before the first move."""

    @abstractmethod
    def legal_moves(self, board: str, moves: Sequence[int]) -> list[int]:
        """Return the cells that may be played, in reading order, in a game that is not over."""

    @abstractmethod
    def outcome(self, board: str, moves: Sequence[int]) -> Result | None:
        """Return the result, if the last of the moves has ended the game."""

    # A variant overrides the rest where it differs.

    def objection(self, board: str, moves: Sequence[int], cell: int) -> Objection | None:
        """Return why a move is not legal. Every move on a server asks this."""
        return None if cell in self.legal_moves(board, moves) else Objection.OCCUPIED

    def after(self, board: str, cell: int, mark: str) -> str:
        """Return the board after a legal move."""
        return f"{board[:cell]}{mark}{board[cell + 1 :]}"

    def can_be_won(self, board: str, moves: Sequence[int]) -> bool:
        """Return False only if no way of playing on gives anyone a win."""
        return True

    def boards(self, board: str) -> tuple[str, ...] | None:
        """Return who has each small board, as rows, if the board is made of small ones."""
        return None

    def drawn(self, rows: Sequence[str]) -> Sequence[str]:
        """Return the lines of text that show a board."""
        return rows

    def freeing(self, board: str, moves: Sequence[int]) -> list[int]:
        """Return the legal moves that let the opponent choose among the small boards."""
        return []
