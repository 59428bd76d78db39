"""No confirmed move is lost or doubled, and every game ends, whatever is killed meanwhile.

VELHA_TEST_SOAK=full runs the long forms, and VELHA_TEST_SEED picks other games and faults.
Add -s to see the counts.
"""

import asyncio
import os
import re
import signal
from random import Random

import asyncpg
import pytest

from tests.support.bad_network import BadNetwork
from tests.support.services import Balancer, Mosquitto, Postgres, lasting_port
from tests.support.soak import Soak
from tests.support.wire import fetch
from velha_client import channel
from velha_server.store.postgres import LEASE_MS

IS_FULL = os.environ.get("VELHA_TEST_SOAK") == "full"
SEED = os.environ.get("VELHA_TEST_SEED", "1")

pytestmark = pytest.mark.timeout(1800 if IS_FULL else 180)


@pytest.fixture(autouse=True)
def eager_redial(monkeypatch):
    """Faults come so often that the back-off would never reset, and most of the run be waiting."""
    monkeypatch.setattr(channel, "LONGEST_DELAY", 0.5)


@pytest.fixture
def serve(spawn):
    async def start(*options, port=0):
        command = ("velha", "serve", "--host", "127.0.0.1", "--port", port, "--no-limits")
        start.processes.append(process := await spawn(*command, *options))
        return await process.ready()

    start.processes = []
    return start


def logged_errors(processes):
    return [line for process in processes for line in re.findall(" ERROR (.*)", process.err)]


def report(soak, **counts):
    counts |= {"games": len(soak.ledger.games), "moves": soak.ledger.moves, **soak.troubles}
    print(f"\nseed {SEED}:", ", ".join(f"{name} {count}" for name, count in counts.items()))


async def test_one_server_killed_again_and_again_behind_a_bad_network(serve):
    chance, kills, interrupted = Random(SEED), 100 if IS_FULL else 3, []
    server = await serve()
    async with BadNetwork(server.port) as network:
        soak = Soak(network.url, SEED)
        async with soak.playing():
            # A client takes 16 seconds to notice a silence, which is too long for the short form.
            network.misbehave(Random(SEED), cut=0.01, stall=0.01, silence=0.0001 if IS_FULL else 0)
            for _ in range(kills):
                await soak.progress(share=chance.uniform(0.5, 0.8), moves=chance.randint(1, 3))
                await soak.until(lambda: soak.moves_in_flight > 0)
                interrupted.append(soak.moves_in_flight)
                assert (await server.kill()).status == -signal.SIGKILL
                server = await serve()
                network.target = server.port
    await server.kill()  # The audit must read the disk, not the memory of the last server.
    await soak.audit((await serve()).url)

    report(soak, kills=kills, moves_in_flight_at_kills=sum(interrupted), **network.mishaps)
    assert network.mishaps["cut"] and network.mishaps["stall"]
    assert logged_errors(serve.processes) == []


class Cluster:
    """Three nodes, and the ways to break them. Each fault lasts until players have felt it."""

    def __init__(self, serve, database, broker):
        self.ports = [lasting_port() for _ in range(3)]
        self.nodes = {}
        self._serve = serve
        self._database = database
        self._broker = broker
        self._store = database.url()

    async def start_node(self, port):
        options = ("--store", self._store, "--mqtt", self._broker.url)
        self.nodes[port] = await self._serve(*options, port=port)

    async def kill_node(self, soak, port):
        await self.nodes[port].kill()
        await soak.progress(moves=2)
        await self.start_node(port)

    async def freeze_node(self, soak, port):
        self.nodes[port].child.send_signal(signal.SIGSTOP)
        if IS_FULL:
            await soak.progress(moves=2)  # Its players give up on it, and resume elsewhere.
        else:
            await self._outlast_leases(soak)
        self.nodes[port].child.send_signal(signal.SIGCONT)

    async def stop_broker(self, soak, _):
        await asyncio.to_thread(self._broker.crash)
        await soak.progress(moves=3 if IS_FULL else 2)
        await asyncio.to_thread(self._broker.start)

    async def stop_database(self, soak, _):
        refusals = soak.troubles["server"]
        await asyncio.to_thread(self._database.crash)
        await soak.until(lambda: soak.troubles["server"] >= refusals + 10)
        await asyncio.to_thread(self._database.start)

    async def _outlast_leases(self, soak):
        absences = soak.troubles["offline"]
        connection = await asyncpg.connect(self._store)
        await connection.execute("UPDATE clock SET ms = ms + $1", LEASE_MS)
        await connection.close()
        await soak.until(lambda: soak.troubles["offline"] > absences)

    async def most_memory(self):
        pages = [(await fetch(port, "/metrics"))[2] for port in self.ports]
        sizes = re.findall(r"^process_resident_memory_bytes (\S+)", "".join(pages), re.MULTILINE)
        return round(max(map(float, sizes), default=0) / 2**20)  # Only Linux reports it.


async def test_three_nodes_through_every_fault(serve, stack):
    chance, rounds = Random(SEED), 5 if IS_FULL else 1
    database, broker = stack.enter_context(Postgres()), stack.enter_context(Mosquitto())
    cluster = Cluster(serve, database, broker)
    balancer = stack.enter_context(Balancer(cluster.ports))
    await asyncio.gather(*map(cluster.start_node, cluster.ports))
    faults = [cluster.freeze_node, cluster.kill_node, cluster.stop_broker, cluster.stop_database]

    soak = Soak(balancer.url, SEED)
    async with soak.playing():
        first_memory = await cluster.most_memory()
        for _ in range(rounds):
            for fault in faults:
                await fault(soak, await pick_node(cluster.ports, chance))
                await soak.progress(moves=chance.randint(2, 10))
            chance.shuffle(faults)
    last_memory = await cluster.most_memory()
    await soak.audit(balancer.url)

    report(soak, of_each_fault=rounds, first_MiB=first_memory, last_MiB=last_memory)
    assert last_memory <= first_memory + 32
    assert "deadlock" not in database.log
    assert all("the store is failing" in line for line in logged_errors(serve.processes))
    assert not any("hush" in process.err + process.out for process in serve.processes)


async def pick_node(ports, chance):
    """Pick a node by its share of the players: one that has just come back has none to lose."""
    pages = [(await fetch(port, "/metrics"))[2] for port in ports]
    links = [float(re.search(r"^velha_connections (\S+)", page, re.MULTILINE)[1]) for page in pages]
    return chance.choices(ports, weights=[count - 1 for count in links])[0]
