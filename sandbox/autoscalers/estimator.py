"""Bin-packing: how many new nodes of one specification the waiting pods need."""

from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from sandbox.autoscalers.profiles import Profile
from sandbox.autoscalers.scratch import daemon_pods_for, open_node
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import Layout, NodeState
from sandbox.cluster.pods import Pod, Shape
from sandbox.kinds.pool import Pool, Spec
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.quantity import CPU, MEMORY
from sandbox.model.resources import Resources
from sandbox.scheduler.filters import Fit

Group = list[Pod]
Packing = tuple[tuple[Pod, ...], ...]  # the pods of each new node


def grouped(pods: Iterable[Pod]) -> list[Group]:
    """Pods with the same controller and spec. A bare pod is a group of one."""
    groups: dict[object, Group] = {}
    for pod in pods:
        groups.setdefault((pod.owner or pod.key, pod.shape, pod.claims), []).append(pod)
    return list(groups.values())


def nominal_size(shape: Shape, profile: Profile) -> Resources:
    """What the estimator's order and least-waste take a pod's size to be."""
    spec = shape.spec
    if not profile.sizes_by_containers or not (
        spec.init_containers or spec.overhead or spec.pod_requests
    ):
        return shape.request
    containers = spec.containers
    return Resources.of(
        {name: sum(c.effective_requests.get(name, 0) for c in containers) for name in (CPU, MEMORY)}
    )


class Estimate:
    def __init__(
        self, cluster: Cluster, scratch: Layout, pool: Pool, spec: Spec, profile: Profile
    ) -> None:
        self.scratch, self.profile = scratch, profile
        self.template = pool.new_node("(new)", spec)
        self.fixtures = daemon_pods_for(cluster, self.template)
        self._daemons_repel = any(shape.repels for _, shape in self.fixtures)
        self.packed: dict[str, list[Pod]] = {}
        # Most estimates end with the pods not fitting this, so the cluster is copied only when it is needed.
        self.blank = self._open(Layout())

    @cached_property
    def layout(self) -> Layout:
        layout = self.scratch.copy()
        open_node(layout, self.blank.node, self.fixtures)
        return layout

    def _open(self, layout: Layout) -> NodeState:
        name = f"(new {len(self.packed)})"
        node = self.template._replace(
            name=name, labels=FrozenMap(self.template.labels | {keys.HOSTNAME: name})
        )
        open_node(layout, node, self.fixtures)
        self.packed[name] = []
        return layout.states[name]

    def fit(self, pod: Pod) -> Fit:
        if not (pod.shape.has_hard_terms or self._daemons_repel or any(self.packed.values())):
            fit = Fit(self.scratch, pod, scored=False)
            if not fit.topology:
                return fit
        return Fit(self.layout, pod, scored=False)

    def pack(self, groups: Iterable[Group], most_nodes: int) -> Packing:
        room = self.template.allocatable

        def share(group: Group) -> Fraction:
            size = nominal_size(group[0].shape, self.profile)
            return Fraction(size.cpu_milli, room.cpu_milli or 1) + Fraction(
                size.memory_bytes, room.memory_bytes or 1
            )

        # The opened nodes, in the order that the round-robin search will try them.
        ring = deque(self.packed)
        newest = self.blank.node.name
        for group in sorted(groups, key=share, reverse=True):
            fit, pods = self.fit(group[0]), deque(group)
            self._fill_opened(fit, pods, ring)
            while pods:
                if not fit.allows(self.layout.states[newest]):
                    if not self.packed[newest] or len(self.packed) >= most_nodes:
                        break
                    newest = self._open(self.layout).node.name
                    ring.append(newest)
                    fit = self.fit(group[0]) if fit.topology or self._daemons_repel else fit
                    continue
                number = min(len(pods), fit.copies_on(self.layout.states[newest]))
                self._place(fit, [pods.popleft() for _ in range(number)], newest)
        return tuple(tuple(pods) for pods in self.packed.values() if pods)

    def _fill_opened(self, fit: Fit, pods: deque[Pod], ring: deque[str]) -> None:
        """Round-robin over the opened nodes, until one pod fits none of them."""
        states = self.layout.states
        open_ = deque(name for name in ring if self.packed[name] and fit.has_room(states[name]))
        last, misses = None, 0
        while pods and misses < len(open_):
            name = open_.popleft()
            if not fit.has_room(states[name]):
                continue
            open_.append(name)
            if fit.surroundings_refusal(states[name].node):
                misses += 1
            else:
                self._place(fit, [pods.popleft()], name)
                last, misses = name, 0
        if last:
            ring.rotate(-1 - ring.index(last))

    def _place(self, fit: Fit, pods: list[Pod], name: str) -> None:
        """Only one at a time, where other pods matter to them."""
        self.layout.place_run(pods, [name] * len(pods))
        fit.placed(self.layout.states[name].node)
        self.packed[name] += pods
