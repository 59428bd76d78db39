"""Ultimate's rules, and when a game of any variant is dead."""

from functools import cache

import pytest

from tests.support.games import ULTIMATE, WON_BY_X, first_game, random_game
from velha_game.position import Position
from velha_game.ultimate import SMALL_AND_PLACE
from velha_game.values import make_rules

START = Position.start(ULTIMATE)


def count_sequences(game, moves):
    if moves == 1:
        return len(game.legal_moves)
    return sum(count_sequences(game.after(cell), moves - 1) for cell in game.legal_moves)


def smalls_of(game):
    return {SMALL_AND_PLACE[cell][0] for cell in game.legal_moves}


def test_the_numbers_of_openings():
    counts = [count_sequences(START, moves) for moves in range(1, 6)]
    assert counts == [81, 720, 6336, 55080, 473256]


def test_a_move_in_the_wrong_board_is_refused_with_the_nearest_legal_cell():
    game = START.play(0, 2)
    refusal = game.play(8, 8)
    assert (refusal.objection, refusal.suggestion) == ("wrong_board", (2, 8))
    assert START.play(0, 0).play(0, 0).objection == "occupied"


@pytest.mark.parametrize("seed", range(20))
def test_a_closed_board_takes_no_move_and_frees_whoever_is_sent_there(seed):
    moves = random_game(ULTIMATE, seed).moves
    for count in range(1, len(moves)):
        before, game = (
            Position.of(ULTIMATE, moves[: count - 1]),
            Position.of(ULTIMATE, moves[:count]),
        )
        open_smalls = {n for n, owner in enumerate("".join(game.boards)) if owner == "."}
        sent_to = SMALL_AND_PLACE[moves[count - 1]][1]
        assert smalls_of(game) == ({sent_to} if sent_to in open_smalls else open_smalls)
        assert (moves[count - 1] in before.freeing) == (sent_to not in open_smalls)


def test_three_boards_in_a_row_win_and_closed_boards_without_that_draw():
    assert [WON_BY_X.boards[row // 3][col // 3] for row, col in WON_BY_X.result.line] == ["X"] * 3
    drawn = first_game(ULTIMATE, lambda game: game.result and game.result.winner is None)
    assert "." not in "".join(drawn.boards)


@pytest.mark.parametrize("rules", [make_rules(4), make_rules(5, 5, "main"), ULTIMATE])
def test_nobody_can_win_a_dead_game(rules):
    @cache
    def can_be_won(board, last):
        game = games[board, last]
        if game.result:
            return game.result.winner is not None
        nexts = [game.after(cell) for cell in game.legal_moves]
        games.update({(each.board, each.moves[-1]): each for each in nexts})
        return any(can_be_won(each.board, each.moves[-1]) for each in nexts)

    late = (random_game(rules, seed, lambda game: game.is_dead) for seed in range(150))
    dead = [game for game in late if game.is_dead and len(game.legal_moves) < 9]
    games = {(game.board, game.moves[-1]): game for game in dead}
    assert len(dead) > 5
    assert not any(can_be_won(game.board, game.moves[-1]) for game in dead)
