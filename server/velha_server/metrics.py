"""Prometheus metrics: totals only, with no codes or names."""

from collections import Counter
from collections.abc import Iterator, Sequence, Sized

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from velha_server.hub.node import Node
from velha_server.store.base import Change

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
COMMIT_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0)  # Seconds.


def commit_histogram() -> Histogram:
    name, description = "velha_commit_seconds", "How long commits took."
    return Histogram(name, description, buckets=COMMIT_BUCKETS, registry=None)


class Metrics(Collector):
    def __init__(self, node: Node, connections: Sized, commit_seconds: Histogram) -> None:
        self.games = self.store_bytes = 0
        self.refusals = Counter[str]()  # By code.
        self.limits_hit = Counter[str]()  # By name.
        self._node = node
        self._connections = connections
        self._moves = self._changes = self._commits = 0
        self._registry = CollectorRegistry()
        self._registry.register(self)
        self._registry.register(commit_seconds)
        ProcessCollector(registry=self._registry)
        node.on_change.append(self._count)

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        node, gauge, counter = self._node, GaugeMetricFamily, CounterMetricFamily
        yield gauge("velha_connections", "Open connections.", len(self._connections))
        yield gauge("velha_rooms", "Rooms in memory.", len(node.rooms))
        yield gauge("velha_tasks", "Requests and writes under way.", len(node.tasks))
        yield gauge("velha_store_up", "1 while the store works.", node.store.health.is_good)
        yield counter("velha_moves", "Moves stored.", self._moves)
        yield counter("velha_games", "Games finished.", self.games)
        yield counter("velha_changes", "Changes to rooms stored.", self._changes)
        yield counter("velha_commits", "Commits, of one change or many.", self._commits)
        yield counter(
            "velha_store_failures", "Failed reads and writes.", node.store.health.failures
        )
        yield gauge("velha_store_bytes", "The store's size on disk.", self.store_bytes)
        yield _labelled("velha_refusals", "Requests refused.", "code", self.refusals)
        yield _labelled("velha_limits_hit", "Times that a limit was hit.", "limit", self.limits_hit)

    def _count(self, changes: Sequence[Change]) -> None:
        self._commits += 1
        self._changes += len(changes)
        for change in changes:
            before, game = change.before, change.after.game
            if before is not None:
                self._moves += len(game.moves) > len(before.game.moves)
                if game.result is not None and before.status == "playing":
                    self.games += 1


def _labelled(name: str, description: str, label: str, counts: Counter[str]) -> Metric:
    family = CounterMetricFamily(name, description, labels=[label])
    for value, count in sorted(counts.items()):
        family.add_metric([value], count)
    return family
