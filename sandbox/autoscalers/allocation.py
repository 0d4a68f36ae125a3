"""A node's allocation rate: what its pods request, as a share of what it offers.

Shares are compared by cross-multiplying, so a node exactly at the threshold is never misjudged.
"""

from fractions import Fraction

from sandbox.autoscalers.settings import Settings
from sandbox.cluster.layout import NodeState
from sandbox.model.quantity import CPU, GPU, MEMORY
from sandbox.model.resources import Resources
from sandbox.model.value import Value


class Rate(Value):
    resource: str
    asked: int
    allocatable: int


class Reading(Value):
    """A node's rates, measured against its threshold."""

    rates: tuple[Rate, ...]
    too_high: tuple[Rate, ...]
    threshold: Fraction
    threshold_is_low: bool


class Gauge(Value):
    """One profile's way to measure a node."""

    threshold_is_low: bool = False  # a node exactly at the threshold may go
    ignored_pods_shrink_node: bool = True  # they leave the allocatable as well as the requests
    gpu_decides: bool = True  # on a node with GPUs, nothing else counts

    def read(self, state: NodeState, settings: Settings) -> Reading:
        offered = state.node.allocatable.extended
        rates: tuple[Rate, ...]
        if self.gpu_decides and GPU in offered:
            rates = (self._gpus(state, settings),)
            threshold = settings.gpu_threshold
        else:
            rates = self._cpu_and_memory(state, settings)
            threshold = settings.threshold
        too_high = tuple(rate for rate in rates if self._is_high(_excess(rate, threshold)))
        return Reading(
            rates=rates,
            too_high=too_high,
            threshold=threshold,
            threshold_is_low=self.threshold_is_low,
        )

    def is_busy(self, state: NodeState, settings: Settings) -> bool:
        """Whether `read` finds a rate too high.

        Every scan asks this of every node, so the usual case builds no objects.
        """
        room = state.node.allocatable
        leaves_pods_out = settings.ignore_daemons or settings.ignore_mirrors
        if leaves_pods_out or room.extended or not (room.cpu_milli and room.memory_bytes):
            return bool(self.read(state, settings).too_high)
        numerator, denominator = settings.threshold.as_integer_ratio()
        cpu_excess = state.cpu * denominator - numerator * room.cpu_milli
        memory_excess = state.memory * denominator - numerator * room.memory_bytes
        return self._is_high(cpu_excess) or self._is_high(memory_excess)

    def _is_high(self, excess: int) -> bool:
        return excess > 0 or (excess == 0 and not self.threshold_is_low)

    def _gpus(self, state: NodeState, settings: Settings) -> Rate:
        ignored = sum(each.extended.get(GPU, 0) for each in _ignored_requests(state, settings))
        room = state.node.allocatable.extended[GPU]
        if self.ignored_pods_shrink_node:
            room -= ignored
        return Rate(GPU, state.extended.get(GPU, 0) - ignored, room)

    def _cpu_and_memory(self, state: NodeState, settings: Settings) -> tuple[Rate, Rate]:
        ignored_milli = ignored_bytes = 0
        for request in _ignored_requests(state, settings):
            ignored_milli += request.cpu_milli
            ignored_bytes += request.memory_bytes
        room_milli = state.node.allocatable.cpu_milli
        room_bytes = state.node.allocatable.memory_bytes
        if self.ignored_pods_shrink_node:
            room_milli -= ignored_milli
            room_bytes -= ignored_bytes
        return (
            Rate(CPU, state.cpu - ignored_milli, room_milli),
            Rate(MEMORY, state.memory - ignored_bytes, room_bytes),
        )


def _excess(rate: Rate, threshold: Fraction) -> int:
    """Positive above the threshold, and zero at it."""
    return rate.asked * threshold.denominator - threshold.numerator * max(1, rate.allocatable)


def _ignored_requests(state: NodeState, settings: Settings) -> list[Resources]:
    """Those of the DaemonSet and mirror pods that the settings leave out."""
    if not (settings.ignore_daemons or settings.ignore_mirrors):
        return []
    return [
        pod.shape.request
        for pod in state.daemon_pods()
        if (settings.ignore_daemons and pod.daemon)
        or (settings.ignore_mirrors and pod.shape.mirror)
    ]
