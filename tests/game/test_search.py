"""The search behind `hard`, hints and analysis. Its strength is for `bench.strength`."""

from random import Random

import pytest
from msgspec.structs import astuple

from tests.game.brute_force import late_games, value
from tests.support.games import ULTIMATE, WON_BY_X, random_game
from velha_game import engine
from velha_game.analysis import Verdict, judge_last
from velha_game.engine import levels, search
from velha_game.position import Position
from velha_game.slicing import complete
from velha_game.values import LEVELS, make_rules

BOARDS = [ULTIMATE, make_rules(4), make_rules(4, 3), make_rules(5, 4, "main"), make_rules(9)]


@pytest.fixture(autouse=True)
def small_budgets(monkeypatch):
    for node in levels.NODES.values():
        monkeypatch.setattr(node, "positions", 400)


@pytest.mark.parametrize("rules", BOARDS[:2] + BOARDS[3:4])
def test_what_the_search_calls_proved_is_true(rules):
    proofs = 0
    for game in late_games(rules, seeds=120, most_open=7):
        choice = search.best_move(levels.NODES[rules.variant].of(game), 400, {})
        if choice and abs(choice.score) >= search.WIN:
            proofs += 1
            assert value(game) == -value(game.after(choice.cell)) == (1 if choice.score > 0 else -1)
    assert proofs > 3


@pytest.mark.parametrize("rules", [make_rules(), *BOARDS])
@pytest.mark.parametrize("level", LEVELS)
def test_every_level_plays_legally_takes_a_win_and_repeats_with_its_seed(rules, level):
    for seed in range(3):
        moves = random_game(rules, seed).moves
        for count in [*range(0, len(moves), 9), len(moves) - 1]:
            game = Position.of(rules, moves[:count])
            cell, again = (complete(engine.play(level, game, seed)) for _ in range(2))
            results = {move: game.after(move).result for move in game.legal_moves}
            wins = [move for move, result in results.items() if result and result.winner]
            assert cell == again
            assert cell in (wins or game.legal_moves)


@pytest.mark.parametrize("rules", [ULTIMATE, make_rules(9)])
def test_hard_varies_its_openings(rules):
    def opening(seed):
        game, chance = Position.start(rules), Random(seed)
        for _ in range(3):
            game = game.after(complete(engine.play("hard", game, chance.random())))
        return game.moves

    assert len(set(map(opening, range(6)))) >= 4


@pytest.mark.parametrize("rules", BOARDS)
def test_any_move_of_any_game_can_be_analysed(rules):
    for seed in range(3):
        moves = random_game(rules, seed).moves
        for count in range(1, len(moves) + 1):
            verdict, before = (
                judge_last(rules, moves[:count]),
                Position.of(rules, moves[: count - 1]),
            )
            assert verdict.proved == (abs(verdict.lead) == 100) or verdict.lead == 0
            if verdict.mistake:
                row, col = verdict.mistake.better
                assert row * rules.size + col in set(before.legal_moves) - {moves[count - 1]}


def test_an_analysis_tells_what_is_proved_from_what_is_estimated():
    nine = make_rules(9)
    three_open = (39, 0, 40, 8, 41)
    ignored = judge_last(nine, (*three_open, 80))
    assert (ignored.lead, ignored.proved, ignored.mistake.after) == (100, True, "loss")
    assert not judge_last(nine, (40,)).proved
    assert judge_last(ULTIMATE, WON_BY_X.moves) == Verdict(100, True)
    lead, proved, edge = astuple(judge_last(make_rules(), (4, 1)))
    assert (lead, proved, *astuple(edge)[:3]) == (100, True, "draw", "loss", (0, 0))


def test_hard_fights_on_in_a_game_that_is_lost_by_force(monkeypatch):
    monkeypatch.setattr(levels.NODES["classic"], "positions", 3000)
    game, chance = Position.start(make_rules(6)), Random(1)
    while not game.result:
        level = "medium" if game.turn == "X" else "hard"
        game = game.after(complete(engine.play(level, game, chance.random())))
    assert game.result.winner == "O"
