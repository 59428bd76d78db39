import asyncio

import pytest

from velha_net.relay import guest


async def test_a_guest_who_is_cancelled_just_as_the_host_answers_stops(host, session, monkeypatch):
    received = guest._Guest.received

    def cancel_at_the_welcome(self, connection, payload):
        was_welcomed = self.connection is not None
        received(self, connection, payload)
        if self.connection and not was_welcomed:
            connecting.cancel()

    monkeypatch.setattr(guest._Guest, "received", cancel_at_the_welcome)
    connecting = asyncio.create_task(session(host.far))
    with pytest.raises(asyncio.CancelledError):
        await connecting
