"""Each way in is cut at random, under timed games. Each timeout and claim is then judged."""

import asyncio
import os
import time
from collections import Counter, defaultdict
from contextlib import suppress
from random import Random

from tests.support.quotas import NO_QUOTAS
from tests.support.services import OpenBroker
from velha_client import Failure, Refused, Session, channel
from velha_net.relay import brokers, probes
from velha_protocol.addresses import RelayAddress
from velha_server.hub import node, ways
from velha_server.rooms import objections

SEED = int(os.getenv("VELHA_TEST_SEED", "1"))
CUTS = int(os.getenv("VELHA_TEST_CUTS", "4"))  # Of each way.
STEP_SECONDS = 0.05  # An outage is counted in steps of the event loop, which load cannot skip.
NOTICED_STEPS = 12  # Longer than the wait for a probe, and for its echo.
SLACK_SECONDS = 0.2  # Between the store's clock and this test's.
ADDRESS = "address 127.0.0.1"


class Cuts:
    """For each way, its outages: the times of each one's steps."""

    def __init__(self, chance):
        self.outages = defaultdict(list)
        self._chance = chance

    async def keep_cutting(self, way, faults):
        chance = Random(self._chance.random())
        for number in range(CUTS):
            await asyncio.sleep(chance.uniform(0.5, 4))
            cut, mend = faults[number % len(faults)]
            cut()
            self.outages[way].append(steps := [])
            for _ in range(chance.randint(1, 40)):
                steps.append(time.monotonic())
                await asyncio.sleep(STEP_SECONDS)
            steps.append(time.monotonic())
            await asyncio.to_thread(mend)

    def forbids(self, way, began, due, ended):
        """Whether the way was down for long during that time, or all through its end."""
        return any(
            sum(began <= step <= due for step in steps) >= NOTICED_STEPS
            or (steps[0] < due - SLACK_SECONDS and ended < steps[-1])
            for steps in self.outages[way]
        )


async def lose_games(near, far, chance):
    while True:
        with suppress(Failure, TimeoutError):
            async with asyncio.timeout(2.5), Session(near) as opponent, Session(far) as guest:
                await chance.choice([stall, spend_total, go_away])(guest, opponent)
        await asyncio.sleep(chance.uniform(0, 0.3))


async def stall(guest, opponent):
    await opponent.join((await guest.create(clock=1)).room)
    await opponent.wait_for(lambda state: state.result)


async def spend_total(guest, opponent):
    """Each makes two moves, and then the guest's time runs out."""
    await opponent.join((await guest.create(time=1, increment=0)).room)
    for col in range(2):
        for row, session in enumerate((guest, opponent)):
            await session.wait_for(lambda state, mark=session.mark: state.turn == mark)
            await asyncio.sleep(2 * STEP_SECONDS)
            await session.move(row, col)
    await opponent.wait_for(lambda state: state.result)


def time_unaccounted_for(before, after, status_of):
    """Return what a change has given to either total, or taken from it, beyond the rule."""
    now = after.changed_at
    expected = dict(zip("XO"[:: -1 if before.ply % 2 else 1], before.clock.times[-2:], strict=True))
    is_spent = after.ply > before.ply or after.game.result
    if is_spent and before.deadline is not None:  # Otherwise it is a pause, or no time has run.
        expected[before.game.turn] = max(0, min(expected[before.game.turn], before.deadline - now))
    actual = dict(zip("XO"[:: -1 if after.ply % 2 else 1], after.clock.times[-2:], strict=True))
    is_same_turn = None not in (before.deadline, after.deadline) and not is_spent
    # A way that has failed and come back makes a pause that is over at once.
    failed_at = max(status_of(seat.way).failed_at for seat in after.seats)
    is_running_on = is_same_turn and failed_at < before.clock.started_at
    restart = after.deadline - before.deadline if is_running_on else 0
    return sum(abs(actual[mark] - expected[mark]) for mark in "XO") + abs(restart)


async def go_away(guest, opponent):
    await opponent.join((await guest.create()).room)
    await guest.__aexit__()
    while not (opponent.state.result or opponent.state.paused):
        with suppress(Refused):
            await opponent.claim()
        await asyncio.sleep(2 * STEP_SECONDS)


async def test_no_timeout_or_claim_stands_that_the_rule_forbids(start_host, stack, monkeypatch):
    chance, has_address = Random(SEED), [True]
    monkeypatch.setattr(node, "BEAT_SECONDS", 0.1)
    monkeypatch.setattr(probes, "PROBE_SECONDS", 0.3)
    monkeypatch.setattr(objections, "CLAIM_AFTER_MS", 1000)
    monkeypatch.setattr(brokers, "RETRY_SECONDS", (0.1,))
    monkeypatch.setattr(channel, "LONGEST_DELAY", 0.2)
    monkeypatch.setattr(ways, "reach", lambda host: "network")
    monkeypatch.setattr(ways, "has_address", lambda ip: has_address[-1])
    mosquittos = [stack.enter_context(OpenBroker()) for _ in range(2)]
    server = await start_host(*(each.url for each in mosquittos), quotas=NO_QUOTAS)
    cuts, losses, errors, pauses = Cuts(chance), [], [], Counter()

    def note(changes):
        now, clock = time.monotonic(), server.node.clock.now()
        for before, after in ((change.before, change.after) for change in changes):
            guest = after.seats[0]
            if after.hold_cause and not (before and before.hold_cause):
                pauses[after.hold_cause] += 1
                pauses["of a total that was partly spent"] += bool(after.ply and before.deadline)
            if before and after.game.rules.time:
                errors.append(time_unaccounted_for(before, after, server.node.ways.status_of))
            if after.game.result and after.game.result.winner == "O" and not before.game.result:
                is_timeout = after.game.result.reason == "timeout"
                began = before.clock.started_at if is_timeout else guest.offline_since
                seconds = before.clock.times[-2] / 1000 if is_timeout else 1
                began, judged = (now - (clock - ms) / 1000 for ms in (began, after.changed_at))
                losses.append((after.game.result.reason, guest.way, began, began + seconds, judged))

    server.node.on_change.append(note)
    ticket, addresses = server.relay.address.ticket, server.relay.address.brokers
    far = [server.url, *(str(RelayAddress(ticket, (each,))) for each in addresses)]
    lose_address = (lambda: has_address.append(False), lambda: has_address.append(True))
    async with asyncio.TaskGroup() as group:
        games = [
            group.create_task(lose_games(server.url, where, Random(chance.random())))
            for where in far * 10
        ]
        await asyncio.gather(
            *(
                cuts.keep_cutting(each.url, [(each.freeze, each.thaw), (each.crash, each.start)])
                for each in mosquittos
            ),
        )
        # Apart from those, since every game's opponent comes by it, and it would pause them all.
        await cuts.keep_cutting(ADDRESS, [lose_address])
        while len({loss[:2] for loss in losses}) < 6:  # Both kinds, by each way, do stand.
            await server.node.beat()
            await asyncio.sleep(STEP_SECONDS)
        for game in games:
            game.cancel()

    print(f"seed {SEED}: {len(losses)} losses, pauses {dict(pauses)}")
    assert pauses["relay_lost"] and pauses["address_lost"]
    assert pauses["of a total that was partly spent"] and set(errors) == {0}
    assert [loss for loss in losses if cuts.forbids(*loss[1:])] == []
