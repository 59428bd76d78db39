"""The clock as a value, and the ways to write one."""

from random import Random

import pytest
from msgspec.structs import replace

from velha_game import engine
from velha_game.clock import Clock, TimeControl
from velha_game.engine.ultimate import UltimateNode
from velha_game.position import Position
from velha_game.slicing import complete
from velha_game.values import make_rules

BLITZ = Clock.of(replace(make_rules(), time=180, increment=2))


def both(clock, now):
    return clock.left(now), clock.left(now, is_to_move=False)


def test_a_total_runs_for_the_mover_and_a_move_adds_the_increment():
    running = BLITZ.started(1000)
    assert both(running, 11_000) == (170_000, 180_000)
    assert both(running, 0) == (180_000, 180_000)  # Time that steps back adds nothing.
    assert both(running, 999_000) == (0, 180_000)
    assert both(running.after_move(11_000), 99_000) == (180_000, 172_000)


def test_a_pause_gives_back_only_the_move_that_it_interrupts():
    third = BLITZ.started(0).after_move(10_000).started(10_000).after_move(15_000).started(15_000)
    assert both(third.paused().started(60_000), 60_000) == (172_000, 177_000)
    assert both(third.stopped(20_000).started(60_000), 60_000) == (167_000, 177_000)
    assert third.taken_back(2) == BLITZ


def test_time_for_a_move_is_never_carried_over():
    clock = Clock.of(make_rules(clock=30)).started(0).stopped(10_000)
    assert both(clock, 99_000) == (20_000, 30_000)
    assert both(clock.after_move(0).after_move(0), 0) == both(clock.taken_back(2), 0)
    assert both(clock.taken_back(2), 0) == (30_000, 30_000)


@pytest.mark.parametrize(
    ("forms", "control"),
    [
        (["30", " 30s", "30 seconds"], (30, None, 0)),
        (["5m", "5 min"], (300, None, 0)),
        (["12h", "12 Hours", "0.5d"], (43_200, None, 0)),
        (["2d", "2 days", "2 dias"], (172_800, None, 0)),
        (["3+2", "3 + 2", "3|2", "3min+2s"], (None, 180, 2)),
        (["0.5+0", ".5+0", "0,5+0"], (None, 30, 0)),
    ],
)
def test_clocks_as_people_write_them(forms, control):
    assert [TimeControl.parse(form) for form in forms] == [control] * len(forms)


@pytest.mark.parametrize("text", ["", "0", "-3", "0+2", "3+", "+2", "1.5", "2w", "3:00", "9" * 99])
def test_any_other_is_refused_with_examples(text):
    with pytest.raises(ValueError, match=r"30, 3\+2 or 2d"):
        TimeControl.parse(text)


def test_the_computer_looks_at_less_as_its_time_runs_down(monkeypatch):
    budgets = []
    monkeypatch.setattr(
        UltimateNode, "choose", lambda game, positions, _: budgets.append(positions)
    )
    game = Position.start(make_rules(variant="ultimate"))
    for left in (180_000, 10_000, 1000):
        seconds = Clock((left, left), 0).thinking_seconds
        assert seconds <= left / 20_000
        complete(engine.play("hard", game, Random(1).random(), seconds))
    assert UltimateNode.positions == budgets[0] > budgets[1] > budgets[2] > 0
