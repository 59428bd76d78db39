"""The search of forcing threats, and what `hard` and the analysis make of it."""

from random import Random

import pytest

from tests.game.brute_force import late_games, value
from tests.support.games import random_game
from velha_game import engine
from velha_game.analysis import judge_last
from velha_game.engine import forcing
from velha_game.engine.line import LineNode
from velha_game.position import Position
from velha_game.slicing import complete
from velha_game.values import make_rules

NINE = make_rules(9)
# O's last move lets X force a win, which is too long for alpha-beta to see.
WON = Position.of(NINE, (24, 47, 48, 33, 29, 56, 39, 57, 49, 59, 58, 40))


def is_won(game):
    return forcing.Search(3000).is_won(LineNode.of(game))


@pytest.mark.parametrize("rules", [make_rules(4, 3), make_rules(4, 3, "main"), make_rules(5, 4)])
def test_what_it_calls_proved_is_true(rules):
    proofs = 0
    for game in late_games(rules, seeds=150, most_open=8):
        node, search = LineNode.of(game), forcing.Search(400)
        if (cell := search.winning_move(node)) is not None:
            proofs += 1
            assert value(game.after(cell)) == -1
        if search.is_lost(node):
            proofs += 1
            assert value(game) == -1
    assert proofs > 3


@pytest.mark.parametrize("rules", [make_rules(6), NINE])
def test_a_move_that_is_not_among_the_defences_loses_within_two_more(rules):
    def wins_at_once(game):
        return [c for c in game.legal_moves if (r := game.after(c).result) and r.winner]

    checked = 0
    for seed in range(12):
        game = random_game(rules, seed, until=lambda g: LineNode.of(g).defences() is not None)
        if game.result:
            continue
        defences = {cell for cell, _ in LineNode.of(game).defences()}
        for cell in Random(seed).sample(sorted(set(game.legal_moves) - defences), 2):
            after, checked = game.after(cell), checked + 1
            forks = (after.after(fork) for fork in after.legal_moves)
            assert wins_at_once(after) or any(
                not wins_at_once(fork)
                and all(wins_at_once(fork.after(reply)) for reply in fork.legal_moves)
                for fork in forks
            )
    assert checked > 10


@pytest.mark.parametrize("seed", range(4))
def test_hard_carries_a_long_forced_win_through(seed):
    game, chance = WON, Random(seed)
    while not game.result:
        if game.turn == "X":
            game = game.after(complete(engine.play("hard", game, seed)))
        else:
            defences = LineNode.of(game).defences()
            assert defences is not None, "X let the win go"
            game = game.after(chance.choice([cell for cell, _ in defences] or game.legal_moves))
    assert game.result.winner == "X"


def test_hard_does_not_allow_it():
    before = Position.of(NINE, WON.moves[:-1])
    assert is_won(WON)
    assert not is_won(before.after(complete(engine.play("hard", before, 0))))


def test_the_analysis_names_the_move_that_allowed_it_and_one_that_does_not():
    verdict = judge_last(NINE, WON.moves)
    assert (verdict.lead, verdict.proved, verdict.mistake.after) == (100, True, "loss")
    assert not is_won(Position.of(NINE, WON.moves[:-1]).play(*verdict.mistake.better))
