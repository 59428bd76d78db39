"""The truth about late positions, found with none of the search's code."""

from tests.support.games import random_game


def value(game):
    """By brute force, for the side to move: 1, 0 or -1."""
    if game.result:
        return -1 if game.result.winner else 0
    best = -1
    for cell in game.legal_moves:
        if (best := max(best, -value(game.after(cell)))) == 1:
            break
    return best


def late_games(rules, seeds, most_open):
    """Yield those of the random games that are still in play when few cells are open."""
    for seed in range(seeds):
        game = random_game(rules, seed, until=lambda game: open_cells(game) <= most_open)
        if not game.result:
            yield game


def open_cells(game):
    size, boards = game.rules.size, game.boards
    free = (divmod(cell, size) for cell, mark in enumerate(game.board) if mark == ".")
    return sum(not boards or boards[row // 3][col // 3] == "." for row, col in free)
