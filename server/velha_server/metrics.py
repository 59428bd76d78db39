"""Prometheus metrics: totals only, with no codes or names."""

from collections import Counter
from collections.abc import Iterator, Sized

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from websockets.http11 import Response

from velha_net.serving.http import respond
from velha_server.activity import Activity
from velha_server.hub.node import Node

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
COMMIT_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0)  # Seconds.


class Metrics(Collector):
    def __init__(self, node: Node, connections: Sized, activity: Activity) -> None:
        self._node = node
        self._connections = connections
        self._activity = activity
        self._registry = CollectorRegistry()
        self._registry.register(self)
        name, description = "velha_commit_seconds", "How long commits took."
        seconds = Histogram(name, description, buckets=COMMIT_BUCKETS, registry=self._registry)
        node.committer.on_duration = seconds.observe
        ProcessCollector(registry=self._registry)

    def response(self) -> Response:
        return respond(200, generate_latest(self._registry), CONTENT_TYPE)

    def collect(self) -> Iterator[Metric]:
        node, seen, health = self._node, self._activity, self._node.store.health
        gauge, counter = GaugeMetricFamily, CounterMetricFamily
        yield gauge("velha_connections", "Open connections.", len(self._connections))
        yield gauge("velha_rooms", "Rooms in memory.", len(node.rooms))
        yield gauge("velha_tasks", "Requests and writes under way.", len(node.tasks))
        yield gauge("velha_store_up", "1 while the store works.", health.is_good)
        yield counter("velha_moves", "Moves stored.", seen.moves)
        yield counter("velha_games", "Games finished.", seen.games)
        yield counter("velha_changes", "Changes to rooms stored.", seen.changes)
        yield counter("velha_commits", "Commits, of one change or many.", seen.commits)
        yield counter("velha_store_failures", "Failed reads and writes.", health.failures)
        yield gauge("velha_store_bytes", "The store's size on disk.", seen.store_bytes)
        yield _labelled("velha_refusals", "Requests refused.", "code", seen.refusals)
        yield _labelled("velha_limits_hit", "Times that a limit was hit.", "limit", seen.limits_hit)


def _labelled(name: str, description: str, label: str, counts: Counter[str]) -> Metric:
    family = CounterMetricFamily(name, description, labels=[label])
    for value, count in sorted(counts.items()):
        family.add_metric([value], count)
    return family
