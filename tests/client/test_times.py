"""Times as people say them, and as `--clock` takes them."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from velha_client.text import times
from velha_game.values import make_rules

CASES = json.loads((Path(__file__).parents[1] / "protocol/times.json").read_text("utf-8"))


def test_readings():
    assert [[seconds, times.reading(seconds)] for seconds, _ in CASES["readings"]] == CASES[
        "readings"
    ]


@pytest.mark.parametrize("case", CASES["clocks"], ids=lambda case: case["name"])
def test_clocks(case):
    rules = replace(make_rules(), **case["rules"])
    assert (times.name_clock(rules), times.low_seconds(rules)) == (case["name"], case["low"])


@pytest.mark.parametrize(("clock", "advice"), [("3:00", ["30", "3+2", "2d"]), ("15d", ["14d"])])
async def test_a_clock_that_cannot_be_used_is_refused_with_advice(run, clock, advice):
    ending = await run("velha", "local", "--clock", clock)
    assert ending.status == 2
    assert all(each in ending.err for each in advice)
