"""A program that was written for any release still finds every name and parameter."""

import json
from pathlib import Path

import pytest

from tests.support.public_api import describe

SNAPSHOTS = sorted((Path(__file__).parents[1] / "fixtures/api").iterdir())


@pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda path: path.stem)
def test_the_public_api_has_only_grown(snapshot):
    then, now = json.loads(snapshot.read_bytes()), describe()
    assert "Session.move" in then
    assert [name for name in then if name not in now or set(then[name]) - set(now[name])] == []
