"""What a search accepts of a server's list of tags. Nothing here uses the network."""

from unittest.mock import AsyncMock

import pytest

from velha_net.discovery import search, tags
from velha_protocol.addresses import Address


@pytest.mark.parametrize(
    ("days_off", "is_found"), [(0, True), (-1, True), (1, True), (2, False), (-400, False)]
)
async def test_only_a_day_near_today_is_accepted(monkeypatch, days_off, is_found):
    day, server = tags.today() + days_off, Address("127.0.0.1")
    tag = tags.tag(tags.room_key("K7M2QX", day), "name", server.host, server.port)
    monkeypatch.setattr(search, "_fetch_tags", AsyncMock(return_value=[str(day), tag]))
    one = search._Search("K7M2QX", None)
    await one._check("name", server)
    assert one._found.done() == is_found
