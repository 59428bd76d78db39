from collections import Counter
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from velha_game.position import Position
from velha_game.values import make_rules


def drawn(picture, **rules):
    """Return the game in a picture whose rows are parted by spaces."""
    rows = picture.split()
    board = "".join(rows)
    return Position(make_rules(len(rows), **rules), board, (0,) * (len(board) - board.count(".")))


def test_the_whole_tree_has_the_known_counts():
    positions = {}

    @cache
    def games_from(board):
        game = positions[board]
        if game.result:
            return 1
        following = [game.play(*divmod(cell, 3)) for cell in game.legal_moves]
        positions.update({after.board: after for after in following})
        return sum(games_from(after.board) for after in following)

    positions["." * 9] = Position.start(make_rules())
    assert games_from("." * 9) == 255_168
    assert len(positions) == 5478
    winners = Counter(game.result.winner for game in positions.values() if game.result)
    assert winners == {"X": 626, "O": 316, None: 16}


@pytest.mark.parametrize(
    ("picture", "taken", "suggestion"),
    [
        ("X.. .O. ...", (1, 1), (0, 1)),
        ("XO. X.. ...", (0, 0), (1, 1)),
        ("XX. OO. ...", (1, 0), (2, 0)),  # Not the winning 0 2.
        ("XOX XOO OX.", (0, 0), (2, 2)),
    ],
)
def test_a_taken_cell_suggests_the_nearest_free_one(picture, taken, suggestion):
    refusal = drawn(picture).play(*taken)
    assert (refusal.objection, refusal.suggestion) == ("occupied", suggestion)


@pytest.mark.parametrize("cell", [(-1, 0), (0, -1), (3, 0), (0, 3), (10**30, 0)])
def test_cells_outside_the_board_are_refused(cell):
    assert Position.start(make_rules()).play(*cell).objection == "out_of_range"


def test_the_other_diagonal_counts_unless_the_room_says_main():
    assert drawn("O.X OX. ...").play(2, 0).result.line == ((0, 2), (1, 1), (2, 0))
    assert drawn("O.X OX. ...", diagonals="main").play(2, 0).result is None
    assert drawn("X.O OX. ...", diagonals="main").play(2, 2).result.winner == "X"


def test_a_line_does_not_wrap_round_the_edge():
    assert drawn("..XX .... O... ..O.", line=3).play(1, 0).result is None


def test_a_run_longer_than_needed_is_reported_whole():
    game = drawn("XX.XX ..... O.O.O ..... ..O..", line=3).play(0, 2)
    assert game.result.line == tuple((0, col) for col in range(5))


def test_the_usual_line_grows_with_the_board():
    assert [make_rules(size).line for size in range(3, 10)] == [3, 4, 4, 4, 5, 5, 5]


@given(st.integers(3, 9), st.sampled_from(["both", "main"]), st.data())
def test_any_game_ends_exactly_when_a_plain_search_says_so(size, diagonals, data):
    line = data.draw(st.integers(3, size))
    steps = [(0, 1), (1, 0), (1, 1)] + [(1, -1)] * (diagonals == "both")
    game, held = Position.start(make_rules(size, line, diagonals)), {"X": set(), "O": set()}
    for cell in data.draw(st.permutations(range(size * size))):
        mark, cells = game.turn, held[game.turn]
        cells.add(divmod(cell, size))
        game = game.play(*divmod(cell, size))
        runs = ({(r + n * a, c + n * b) for n in range(line)} for r, c in cells for a, b in steps)
        if any(run <= cells for run in runs):
            assert game.result.winner == mark
            assert set(game.result.line) <= cells
            return
        assert game.result is None or not game.legal_moves
    assert game.result.reason == "full"
