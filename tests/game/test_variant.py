"""A second variant needs the three abstract methods of `Variant`, and nothing else."""

import pytest

from velha_game import engine, position
from velha_game.analysis import review
from velha_game.line import InARow
from velha_game.position import Position
from velha_game.slicing import complete
from velha_game.values import make_rules
from velha_game.variant import Variant


class Gravity(Variant):
    """Four in a row on 4×4, where a mark must rest on the floor or on another mark."""

    def start(self):
        return "." * 16

    def legal_moves(self, board, moves):
        free = [cell for cell in range(16) if board[cell] == "."]
        return [cell for cell in free if cell + 4 not in free]

    def outcome(self, board, moves):
        return InARow(4, 4, "both").outcome(board, moves)


@pytest.fixture
def game(monkeypatch):
    monkeypatch.setattr(position, "variant_of", lambda rules: Gravity())
    return Position.start(make_rules(4))


def test_its_legal_moves_decide_what_is_refused_and_what_is_suggested(game):
    assert game.play(0, 1).suggestion == (3, 1)
    assert game.play(3, 1).play(2, 1).rows == ("....", "....", ".O..", ".X..")


def test_the_easy_level_plays_it_to_a_result_that_can_be_reviewed(game):
    for cell in (12, 8, 13, 9, 14, 10):
        game = game.after(cell)
    assert {complete(engine.play("easy", game, seed)) for seed in range(20)} == {15}
    game = game.after(15)
    assert (game.result.winner, game.legal_moves) == ("X", [])
    assert complete(review(game.rules, game.moves))[-1].board == game.rows
