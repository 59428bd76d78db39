"""The presenter picks from a state's events those that are news."""

import msgspec
import pytest

from tests.support.events import CASES
from velha_client import State
from velha_client.play.situation import Situation
from velha_client.presenter.news import unseen_events


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_each_event_is_told_once(case):
    seats = frozenset({case["seat"]} - {None})
    before, now = (
        state and Situation(msgspec.convert(state, State), seats)
        for state in (case["before"], case["now"])
    )
    assert [event.seq for event in unseen_events(before, now)] == case["told"]
