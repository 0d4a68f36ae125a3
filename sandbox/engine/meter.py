"""Running totals and samples, for bills, charts and comparisons."""

import copy
from typing import NamedTuple

from sandbox.catalog.prices import Prices
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import Shape
from sandbox.kinds import Node, Ref
from sandbox.kinds.load import Load
from sandbox.model import keys
from sandbox.model.times import HOUR_S

MOST_SAMPLES = 4000  # beyond this the older half is thinned


class Sample(NamedTuple):
    at: int
    nodes: tuple[tuple[str, int], ...] = ()  # by pool
    pending: int = 0
    asked_milli: int = 0
    allocatable_milli: int = 0
    hourly: float = 0.0

    @property
    def node_count(self) -> int:
        return sum(number for _, number in self.nodes)


class Totals(NamedTuple):
    """Each is a sum over seconds."""

    dollars: float = 0.0
    pending_s: int = 0
    node_s: int = 0
    asked: int = 0
    allocatable: int = 0


def is_billed(shape: Shape) -> bool:
    """On Autopilot the provider's own pods are free."""
    return shape.namespace != keys.KUBE_SYSTEM and shape.labels.get(keys.MANAGED) != "true"


class Meter:
    def __init__(self, prices: Prices) -> None:
        self.prices = prices
        self.samples = [Sample(0)]
        self.peak_nodes = 0
        self.longest_wait_s: dict[Ref, int] = {}
        self.load_history: tuple[tuple[int, Load], ...] = ()
        self._totals = Totals()  # up to the last sample
        self._version = -1
        self._node_prices: dict[
            str, tuple[Node, float]
        ] = {}  # replaced whole, so copies may share it

    def copy(self) -> "Meter":
        other = copy.copy(self)
        other.samples, other.longest_wait_s = self.samples.copy(), self.longest_wait_s.copy()
        return other

    def totals(self, now_s: int) -> Totals:
        last, before = self.samples[-1], self._totals
        span_s = now_s - last.at
        return Totals(
            before.dollars + last.hourly * span_s / HOUR_S,
            before.pending_s + last.pending * span_s,
            before.node_s + last.node_count * span_s,
            before.asked + last.asked_milli * span_s,
            before.allocatable + last.allocatable_milli * span_s,
        )

    def observe(self, cluster: Cluster, now_s: int, by_pod: bool) -> None:
        if cluster.version == self._version:
            return
        self._version = cluster.version
        layout = cluster.layout
        allocatable, hourly = layout.node_fact(
            ("meter", self.prices), lambda: self._of_nodes(cluster)
        )
        if by_pod:
            billed = filter(is_billed, layout.placed)
            hourly = sum(
                self.prices.pod(s.spec, s.request).hourly * len(layout.placed[s]) for s in billed
            )
        nodes = tuple((pool, len(cluster.members[pool])) for pool in cluster.members)
        asked = sum(state.cpu for state in layout.states.values())
        sample = Sample(now_s, nodes, len(cluster.pending), asked, allocatable, hourly)
        self.peak_nodes = max(self.peak_nodes, len(cluster.nodes))
        if sample[1:] == self.samples[-1][1:]:
            return
        self._totals = self.totals(now_s)
        if self.samples[-1].at == now_s:
            self.samples.pop()
        self.samples.append(sample)
        if len(self.samples) > MOST_SAMPLES:
            del self.samples[1 : MOST_SAMPLES // 2 : 2]

    def _of_nodes(self, cluster: Cluster) -> tuple[int, float]:
        nodes = [state.node for state in cluster.layout.states.values()]
        prices, hourly = {}, 0.0
        for node in nodes:
            known = self._node_prices.get(node.name)
            if not known or known[0] is not node:
                known = node, self.prices.node(node).hourly
            prices[node.name] = known
            hourly += known[1]
        self._node_prices = prices
        return sum(node.allocatable.cpu_milli for node in nodes), hourly
