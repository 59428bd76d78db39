"""An analysis states only what it has proved, and so do the words for it."""

import json
from pathlib import Path

import pytest

from tests.game.brute_force import open_cells, value
from tests.support.games import ULTIMATE, random_game
from velha_client.text.analysis import describe_mistake, graph, mistake_flag
from velha_game.analysis import Verdict, judge_last
from velha_game.engine import levels
from velha_game.values import Mistake, make_rules

VERDICTS = json.loads(Path(__file__).with_name("verdicts.json").read_text("utf-8"))
VALUES = {"win": 1, "draw": 0, "loss": -1}


def test_a_slower_forced_win_is_no_mistake():
    cells = [11, 44, 43, 54, 56, 34, 24, 65, 85, 64, 74, 63]
    moves = [9 * (cell // 10) + cell % 10 for cell in cells]
    assert judge_last(make_rules(9), moves) == Verdict(-100, True)


@pytest.mark.parametrize("rules", [ULTIMATE, make_rules(4, 3), make_rules(5, 4)])
@pytest.mark.parametrize("positions", [0, 6, 20, 400])
def test_whatever_the_budget_each_claim_is_true(rules, positions, monkeypatch):
    monkeypatch.setattr(levels.NODES[rules.variant], "positions", positions)
    claims = 0
    for seed in range(40):
        game = random_game(rules, seed, until=lambda game: open_cells(game) <= 7)
        for cell in game.legal_moves:
            verdict, left = judge_last(rules, (*game.moves, cell)), -value(game.after(cell))
            if verdict.proved:
                claims += 1
                assert verdict.lead == left * (100 if game.turn == "X" else -100)
            if mistake := verdict.mistake:
                better = game.play(*mistake.better)
                assert mistake.before == "open" or VALUES[mistake.before] == -value(better)
                assert mistake.after == "open" or VALUES[mistake.after] == left
    assert claims


@pytest.mark.parametrize("case", VERDICTS, ids=lambda case: f"{case['before']}-{case['after']}")
def test_the_terminal_words_each_verdict(case):
    mistake = Mistake(case["before"], case["after"], (1, 2))
    assert (mistake_flag(mistake), describe_mistake(mistake)) == (case["flag"], case["terminal"])


def test_the_graph_hides_no_swing_when_moves_share_a_column():
    for swing in range(81):
        verdicts = [Verdict(100 * (number == swing), True) for number in range(81)]
        assert graph(verdicts, 81, 27, "#:-|")[0].count("#") == 1
