"""A link's probes share one websocket."""

import asyncio
from types import SimpleNamespace

from velha_net.tunnel.probes import Probe


async def test_a_probe_that_waits_for_another_still_gets_its_whole_time(monkeypatch):
    loop, travelling, sent = asyncio.get_running_loop(), set(), asyncio.Queue()
    real_time, skipped = loop.time, 0

    async def send(ping, text):
        sent.put_nowait(ping)

    async def answer_after_a_second(decode):
        nonlocal skipped
        for _ in range(3):  # For the other probe to start waiting.
            await asyncio.sleep(0)
        skipped += 1
        for _ in range(3):  # For a timeout that is now due.
            await asyncio.sleep(0)
        travelling.clear()
        return sent.get_nowait()

    monkeypatch.setattr(loop, "time", lambda: real_time() + skipped)
    probe = Probe(None, SimpleNamespace(send=send, recv=answer_after_a_second), travelling)
    assert await asyncio.gather(probe.is_delivering(), probe.is_delivering()) == [True, True]
