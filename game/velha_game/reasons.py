"""What a move does on the board, in a player's terms. Each can be seen without a search."""

from collections.abc import Sequence

from velha_game.position import Position, variant_of
from velha_game.values import HintReason, MistakeReason
from velha_game.variant import FREE, MARKS


def for_mistake(
    game: Position, played: int, better: int, line: Sequence[int]
) -> MistakeReason | None:
    """Say what `played` did that `better` would not have. `line` is how the search went on."""
    after = game.after(played)
    if game.boards is None:
        return _on_line_board(after, line)
    if line:
        if wins(after, reply := line[0]):
            return MistakeReason.SENT_TO_WIN
        if played in game.freeing:
            if better not in game.freeing:
                return MistakeReason.FREE_CHOICE
        elif _takes_board(after, reply) and reply not in game.after(better).legal_moves:
            return MistakeReason.GAVE_BOARD
    if _takes_board(game, better) and not _takes_board(game, played):
        return MistakeReason.MISSED_BOARD
    return None


def for_hint(game: Position, cell: int, is_forced_win: bool) -> HintReason | None:
    if wins(game, cell):
        return HintReason.WINS
    if game.boards is None and _completes_line(game, cell, MARKS.replace(game.turn, "")):
        return HintReason.BLOCKS
    if is_forced_win:
        is_fork = game.boards is None and _fork(game, cell)
        return HintReason.FORK if is_fork else HintReason.FORCES_WIN
    return HintReason.TAKES_BOARD if _takes_board(game, cell) else None


def wins(game: Position, cell: int) -> bool:
    return _completes_line(game, cell, game.turn)


def _on_line_board(game: Position, line: Sequence[int]) -> MistakeReason | None:
    if line and wins(game, line[0]):
        return MistakeReason.NO_BLOCK
    for index, cell in enumerate(line):
        if index % 2 == 0 and not wins(game, cell) and (fork := _fork(game, cell)):
            return MistakeReason.LEADS_TO_FORK if index else fork
        game = game.after(cell)
    return None


def _completes_line(game: Position, cell: int, mark: str) -> bool:
    """Whether it would, even if it is not that mark's turn."""
    variant = variant_of(game.rules)
    # A variant looks at the last move, and may count the moves; so one stands for a lost turn.
    moves = (*game.moves, cell, cell)
    result = variant.outcome(variant.after(game.board, cell, mark), moves)
    return result is not None and result.winner == mark


def _fork(game: Position, cell: int) -> MistakeReason | None:
    """Name the kind, if the move makes two threats at once."""
    after, size = game.after(cell), game.rules.size
    threats = [
        divmod(free, size)
        for free, mark in enumerate(after.board)
        if mark == FREE and _completes_line(after, free, game.turn)
    ]
    if len(threats) < 2:
        return None
    (row, col), (other_row, other_col) = threats[:2]
    apart, line = (other_row - row, other_col - col), game.rules.line
    if all(abs(distance) in (0, line) for distance in apart):
        step = (apart[0] * size + apart[1]) // line
        between = after.board[row * size + col + step :: step][: line - 1]
        if between == game.turn * (line - 1):
            return MistakeReason.OPEN_LINE
    return MistakeReason.FORK


def _takes_board(game: Position, cell: int) -> bool:
    before, after = ("".join(each.boards or ()) for each in (game, game.after(cell)))
    return after.count(game.turn) > before.count(game.turn)
