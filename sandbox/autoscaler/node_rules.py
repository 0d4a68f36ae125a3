"""The checks on a node itself: its pool, its protection and its allocation rate."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from sandbox.autoscaler.reasons import Reason
from sandbox.autoscaler.settings import Settings
from sandbox.autoscaler.state import Autoscaler
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import NodeState
from sandbox.model.objects import Node
from sandbox.model.quantity import CPU, GPU, MEMORY


class Rate(NamedTuple):
    resource: str
    asked: int
    allocatable: int


class NodeChecks:
    def __init__(self, cluster: Cluster, autoscaler: Autoscaler) -> None:
        self.profile, self.pools = autoscaler.profile, cluster.pools
        self.settings = {name: autoscaler.settings_of(pool) for name, pool in cluster.pools.items()}
        self.settings[""] = autoscaler.settings
        self.sizes = {name: sum(not node.leaving for node in cluster.nodes_of(name)) for name in cluster.pools}
        self._fixed = {
            (name, spec.name) for name, pool in cluster.pools.items() for spec in pool.specs if not spec.autoscaling
        }
        self._by_gpu = self.profile.has("scale-down-gpu-utilization-threshold")

    def minimum(self, pool: str) -> int:
        return 0 if self.profile.provisions else self.pools[pool].min

    def rates(self, state: NodeState) -> tuple[list[Rate], Fraction]:
        """The node's allocation rates, and the threshold that all of them must be under."""
        settings: Settings = self.settings[state.node.pool]
        room = state.node.allocatable
        if room.extended and self._by_gpu and GPU in room.extended:
            return [Rate(GPU, state.extended.get(GPU, 0), room.extended[GPU])], settings.gpu_threshold
        cpu = memory = 0
        if settings.ignore_daemons or settings.ignore_mirrors:
            for pod in state.pods.values():
                if (settings.ignore_daemons and pod.daemon) or (settings.ignore_mirrors and pod.shape.mirror):
                    cpu, memory = cpu + pod.shape.request.cpu_milli, memory + pod.shape.request.memory_bytes
        shrinks = self.profile.ignored_pods_shrink_node
        return [
            Rate(CPU, state.cpu - cpu, room.cpu_milli - shrinks * cpu),
            Rate(MEMORY, state.memory - memory, room.memory_bytes - shrinks * memory),
        ], settings.threshold

    def too_high(self, rate: Rate, threshold: Fraction) -> bool:
        excess = rate.asked * threshold.denominator - threshold.numerator * max(1, rate.allocatable)
        return excess > 0 or (excess == 0 and not self.profile.at_threshold_is_low)

    def busy(self, state: NodeState) -> bool:
        rates, threshold = self.rates(state)
        return self.too_high(rates[0], threshold) or self.too_high(rates[-1], threshold)

    def autoscaled(self, node: Node) -> bool:
        return bool(node.pool) and self.profile.scans and (node.pool, node.spec) not in self._fixed

    def reasons(self, state: NodeState) -> Iterator[Reason]:
        node = state.node
        if not self.autoscaled(node):
            yield Reason.NOT_AUTOSCALED
        elif self.sizes[node.pool] <= self.minimum(node.pool):
            yield Reason.MIN_SIZE
        if node.protected:
            yield Reason.PROTECTED
        if not node.ready and not self.settings[""].scale_down_unready:
            yield Reason.UNREADY_DISABLED
        if (node.ready or not self.profile.unready_by_its_own_clock) and self.busy(state):
            yield Reason.BUSY
