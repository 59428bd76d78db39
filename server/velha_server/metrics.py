"""Prometheus metrics: totals only, with no codes or names."""

from collections.abc import Iterator, Sequence

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from velha_protocol.net.listener import Listener
from velha_server.hub.node import Node
from velha_server.store.base import Change

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class Metrics(Collector):
    def __init__(self, node: Node, listener: Listener) -> None:
        self._node = node
        self._listener = listener
        self._moves = self._games = self._changes = self._commits = 0
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        node.on_change.append(self._count)

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        node, gauge, counter = self._node, GaugeMetricFamily, CounterMetricFamily
        yield gauge("velha_connections", "Open connections.", len(self._listener.connections))
        yield gauge("velha_rooms", "Rooms in memory.", len(node.rooms))
        yield gauge("velha_tasks", "Requests and writes under way.", len(node.tasks))
        yield gauge("velha_store_up", "1 while the store works.", node.store.health.is_good)
        yield counter("velha_moves", "Moves stored.", self._moves)
        yield counter("velha_games", "Games finished.", self._games)
        yield counter("velha_changes", "Changes to rooms stored.", self._changes)
        yield counter("velha_commits", "Commits, of one change or many.", self._commits)
        yield counter(
            "velha_store_failures", "Failed reads and writes.", node.store.health.failures
        )

    def _count(self, changes: Sequence[Change]) -> None:
        self._commits += 1
        self._changes += len(changes)
        for change in changes:
            before, game = change.before, change.after.game
            if before and before.game is not game:
                self._moves += len(game.moves) > len(before.game.moves)
                self._games += game.result is not None and len(before.seats) == 2
