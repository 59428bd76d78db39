"""The truth about late positions, found with none of the search's code."""


def value(game):
    """By brute force, for the side to move: 1, 0 or -1."""
    if game.result:
        return -1 if game.result.winner else 0
    best = -1
    for cell in game.legal_moves:
        if (best := max(best, -value(game.after(cell)))) == 1:
            break
    return best


def open_cells(game):
    size, boards = game.rules.size, game.boards
    free = (divmod(cell, size) for cell, mark in enumerate(game.board) if mark == ".")
    return sum(not boards or boards[row // 3][col // 3] == "." for row, col in free)
