"""Running totals and samples, for bills, charts and comparisons.

A sample holds from its second until the next sample, so one is taken only when a figure changes.
The totals are summed as samples are taken, and stay exact when old samples are thinned out.
"""

import copy

from sandbox.catalog.prices import Prices
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Shape
from sandbox.engine.service.record import ServiceRecord
from sandbox.kinds import Load, Node, Ref
from sandbox.model import keys
from sandbox.model.times import HOUR_S
from sandbox.model.value import Value, replace

MOST_SAMPLES = 4000  # beyond this, every other sample of the older half is dropped


class Sample(Value):
    at: int
    nodes: tuple[tuple[str, int], ...] = ()  # by pool
    pending: int = 0
    asked_milli: int = 0  # by the pods that have a node
    waiting_milli: int = 0  # by those that have none
    allocatable_milli: int = 0
    ready_milli: int = 0  # allocatable, on the nodes that are Ready
    asked_bytes: int = 0
    waiting_bytes: int = 0
    allocatable_bytes: int = 0
    ready_bytes: int = 0
    hourly: float = 0.0
    by_pod: bool = False  # how it is billed
    lapsed: int = 0  # workloads without a Ready pod, and budgets under their minimum

    @property
    def paid_milli(self) -> int:
        if self.by_pod:
            return self.asked_milli
        return self.allocatable_milli

    @property
    def unasked_milli(self) -> int:
        """Paid for, and requested by no pod."""
        return max(0, self.paid_milli - self.asked_milli)

    @property
    def node_count(self) -> int:
        return sum(number for _, number in self.nodes)


class Totals(Value):
    """Each is a sum over seconds."""

    dollars: float = 0.0
    pending_s: int = 0
    node_s: int = 0
    asked: int = 0  # in millicore-seconds, as are the next three
    allocatable: int = 0
    paid: int = 0
    unasked: int = 0
    unasked_dollars: float = 0.0


class _NodeSums(Value):
    allocatable_milli: int
    ready_milli: int
    allocatable_bytes: int
    ready_bytes: int
    hourly: float


def is_billed(shape: Shape) -> bool:
    """On Autopilot the provider's own pods are free."""
    return shape.namespace != keys.KUBE_SYSTEM and shape.labels.get(keys.MANAGED) != "true"


class Meter:
    def __init__(self, prices: Prices) -> None:
        self.prices = prices
        self.samples = [Sample(0)]
        self.peak_nodes = 0
        self.longest_wait_s: dict[Ref, int] = {}  # by workload, of the pods that have been placed
        self.longest_of_all_s = 0  # it outlasts the workload
        self.service = ServiceRecord()
        self.load_history: tuple[tuple[int, Load], ...] = ()
        self._totals = Totals()  # up to the last sample
        self._version = -1  # of the cluster, when it was last observed
        # This is replaced whole and never changed, so copies may share it.
        self._node_prices: dict[str, tuple[Node, float]] = {}

    def copy(self) -> "Meter":
        other = copy.copy(self)
        other.samples = self.samples.copy()
        other.longest_wait_s = self.longest_wait_s.copy()
        other.service = self.service.copy()
        return other

    def totals(self, now_s: int) -> Totals:
        last = self.samples[-1]
        before = self._totals
        span_s = now_s - last.at
        dollars = last.hourly * span_s / HOUR_S
        unasked_share = last.unasked_milli / max(1, last.paid_milli)
        return Totals(
            dollars=before.dollars + dollars,
            pending_s=before.pending_s + last.pending * span_s,
            node_s=before.node_s + last.node_count * span_s,
            asked=before.asked + last.asked_milli * span_s,
            allocatable=before.allocatable + last.allocatable_milli * span_s,
            paid=before.paid + last.paid_milli * span_s,
            unasked=before.unasked + last.unasked_milli * span_s,
            unasked_dollars=before.unasked_dollars + dollars * unasked_share,
        )

    def note_wait(self, workload: Ref, wait_s: int) -> None:
        if wait_s > self.longest_wait_s.get(workload, 0):
            self.longest_wait_s[workload] = wait_s
            self.longest_of_all_s = max(self.longest_of_all_s, wait_s)

    def observe(self, cluster: Cluster, now_s: int, by_pod: bool) -> None:
        if cluster.version == self._version:
            return
        self._version = cluster.version
        self.peak_nodes = max(self.peak_nodes, len(cluster.nodes))
        self.service.observe(cluster, now_s)

        sample = self._sample(cluster, now_s, by_pod)
        last = self.samples[-1]
        if sample == replace(last, at=now_s):
            return
        self._totals = self.totals(now_s)
        if last.at == now_s:
            self.samples.pop()
        self.samples.append(sample)
        if len(self.samples) > MOST_SAMPLES:
            del self.samples[1 : MOST_SAMPLES // 2 : 2]

    def _sample(self, cluster: Cluster, now_s: int, by_pod: bool) -> Sample:
        layout = cluster.layout
        sums = layout.node_fact("meter", lambda: self._node_sums(layout))
        hourly = sums.hourly
        if by_pod:
            hourly = self._hourly_by_pod(layout)
        return Sample(
            at=now_s,
            nodes=tuple((pool, len(cluster.members[pool])) for pool in cluster.members),
            pending=len(cluster.pending),
            asked_milli=cluster.placed_milli,
            waiting_milli=cluster.pending_milli,
            allocatable_milli=sums.allocatable_milli,
            ready_milli=sums.ready_milli,
            asked_bytes=cluster.placed_bytes,
            waiting_bytes=cluster.pending_bytes,
            allocatable_bytes=sums.allocatable_bytes,
            ready_bytes=sums.ready_bytes,
            hourly=hourly,
            by_pod=by_pod,
            lapsed=len(self.service.lapsed),
        )

    def _hourly_by_pod(self, layout: Layout) -> float:
        return sum(
            self.prices.pod(shape.spec, shape.request).hourly * len(layout.placed[shape])
            for shape in layout.placed
            if is_billed(shape)
        )

    def _node_sums(self, layout: Layout) -> _NodeSums:
        """Only a changed node is repriced."""
        node_prices = {}
        allocatable_milli = allocatable_bytes = unready_milli = unready_bytes = 0
        hourly = 0.0
        for name, state in layout.states.items():
            node = state.node
            priced_node, price = self._node_prices.get(name, (None, 0.0))
            if priced_node is not node:
                price = self.prices.node(node).hourly
            node_prices[name] = node, price
            hourly += price
            allocatable_milli += node.allocatable.cpu_milli
            allocatable_bytes += node.allocatable.memory_bytes
            if not node.ready:
                unready_milli += node.allocatable.cpu_milli
                unready_bytes += node.allocatable.memory_bytes
        self._node_prices = node_prices
        return _NodeSums(
            allocatable_milli=allocatable_milli,
            ready_milli=allocatable_milli - unready_milli,
            allocatable_bytes=allocatable_bytes,
            ready_bytes=allocatable_bytes - unready_bytes,
            hourly=hourly,
        )
