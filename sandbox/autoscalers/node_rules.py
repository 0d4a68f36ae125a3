"""The checks on a node itself: its pool, its protection and its allocation rate."""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from sandbox.autoscalers.reasons import Reason
from sandbox.autoscalers.settings import Settings
from sandbox.autoscalers.state import Autoscaler
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import NodeState
from sandbox.kinds import Node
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
        leaving = Counter(node.pool for node in cluster.changing_nodes() if node.leaving)
        self.sizes = {name: len(cluster.members[name]) - leaving[name] for name in cluster.pools}
        self._fixed = {
            (name, spec.name)
            for name, pool in cluster.pools.items()
            for spec in pool.specs
            if not spec.autoscaling
        }
        self._plain_thresholds = {
            name: settings.threshold.as_integer_ratio()
            for name, settings in self.settings.items()
            if not (settings.ignore_daemons or settings.ignore_mirrors)
        }
        self._by_gpu = self.profile.has("scale-down-gpu-utilization-threshold")

    def minimum(self, pool: str) -> int:
        return 0 if self.profile.provisions else self.pools[pool].min

    def rates(self, state: NodeState) -> tuple[list[Rate], Fraction]:
        """The node's allocation rates, and the threshold that all of them must be under."""
        settings: Settings = self.settings[state.node.pool]
        room = state.node.allocatable
        if room.extended and self._by_gpu and GPU in room.extended:
            return [
                Rate(GPU, state.extended.get(GPU, 0), room.extended[GPU])
            ], settings.gpu_threshold
        cpu = memory = 0
        if settings.ignore_daemons or settings.ignore_mirrors:
            for pod in state.daemon_pods():
                if (settings.ignore_daemons and pod.daemon) or (
                    settings.ignore_mirrors and pod.shape.mirror
                ):
                    cpu, memory = (
                        cpu + pod.shape.request.cpu_milli,
                        memory + pod.shape.request.memory_bytes,
                    )
        most_cpu, most_memory = room.cpu_milli, room.memory_bytes
        if self.profile.ignored_pods_shrink_node:
            most_cpu, most_memory = most_cpu - cpu, most_memory - memory
        rates = [
            Rate(CPU, state.cpu - cpu, most_cpu),
            Rate(MEMORY, state.memory - memory, most_memory),
        ]
        return rates, settings.threshold

    def too_high(self, rate: Rate, threshold: Fraction) -> bool:
        excess = rate.asked * threshold.denominator - threshold.numerator * max(1, rate.allocatable)
        return excess > 0 or (excess == 0 and not self.profile.at_threshold_is_low)

    def busy(self, state: NodeState) -> bool:
        """What `rates` and `too_high` say, without their cost where nothing is left out of the sums."""
        room, plain = state.node.allocatable, self._plain_thresholds.get(state.node.pool)
        if plain and not room.extended and room.cpu_milli and room.memory_bytes:
            above, below = plain
            excess = max(
                state.cpu * below - above * room.cpu_milli,
                state.memory * below - above * room.memory_bytes,
            )
            return excess > 0 or (excess == 0 and not self.profile.at_threshold_is_low)
        rates, threshold = self.rates(state)
        return any(self.too_high(rate, threshold) for rate in rates)

    def autoscaled(self, node: Node) -> bool:
        return bool(node.pool) and self.profile.scans and (node.pool, node.spec) not in self._fixed

    def reasons(self, state: NodeState) -> list[Reason]:
        node, found = state.node, []
        if not self.autoscaled(node):
            found.append(Reason.NOT_AUTOSCALED)
        elif self.sizes[node.pool] <= self.minimum(node.pool):
            found.append(Reason.MIN_SIZE)
        if node.annotations and node.protected:
            found.append(Reason.PROTECTED)
        if not node.ready and not self.settings[""].scale_down_unready:
            found.append(Reason.UNREADY_DISABLED)
        if (node.ready or not self.profile.unready_by_its_own_clock) and self.busy(state):
            found.append(Reason.BUSY)
        return found
