"""Bin-packing: how many new nodes of one specification the waiting pods need.

As upstream does, it takes the largest pods first, and fills the nodes that it has opened before it
opens another.
"""

from collections import Counter, deque
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from sandbox.autoscalers.rules import Group, Option, Packing, Situation
from sandbox.autoscalers.scratch import open_node
from sandbox.cluster.layout import Layout, NodeState
from sandbox.cluster.pods import Pod, Shape
from sandbox.kinds import Pool
from sandbox.kinds.pool import Spec
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.quantity import CPU, MEMORY
from sandbox.model.resources import Resources
from sandbox.model.value import replace
from sandbox.scheduler.daemons import daemon_pods_for
from sandbox.scheduler.filters import Fit
from sandbox.scheduler.misfits import Misfit


def grouped(pods: Iterable[Pod]) -> list[Group]:
    """Pods with the same controller and spec. A bare pod is a group of one."""
    groups: dict[object, Group] = {}
    for pod in pods:
        groups.setdefault((pod.owner or pod.key, pod.shape, pod.claims), []).append(pod)
    return list(groups.values())


def whole_request(shape: Shape) -> Resources:
    return shape.request


def containers_request(shape: Shape) -> Resources:
    """Without init containers, overhead or the pod's own requests."""
    spec = shape.spec
    if not (spec.init_containers or spec.overhead or spec.pod_requests):
        return shape.request
    requests = [container.effective_requests for container in spec.containers]
    sums = {name: sum(request.get(name, 0) for request in requests) for name in (CPU, MEMORY)}
    return Resources.of(sums)


def asked_of(situation: Situation, option: Option) -> Resources:
    """The CPU and memory of the pods that an option takes, as the profile sizes them."""
    shapes = Counter(pod.shape for pods in option.packing for pod in pods)
    cpu_milli = memory_bytes = 0
    for shape, number in shapes.items():
        size = situation.profile.scale_out.pod_size(shape)
        cpu_milli += size.cpu_milli * number
        memory_bytes += size.memory_bytes * number
    return Resources(cpu_milli, memory_bytes)


class Estimate:
    def __init__(self, situation: Situation, scratch: Layout, *, pool: Pool, spec: Spec) -> None:
        self._scratch = scratch
        self._pod_size = situation.profile.scale_out.pod_size
        described = pool.new_node("(new)", spec)
        self._template = situation.profile.scale_out.template(situation.cluster, described)
        self._described = described
        self._daemon_pods = daemon_pods_for(situation.cluster, self._template)
        self._daemons_repel = any(pod.shape.repels for pod in self._daemon_pods)
        self._packed: dict[str, list[Pod]] = {}
        # A new node with only its DaemonSet pods. Most estimates end with the pods not fitting it,
        # so it stands in a layout of its own, and the cluster is copied only when that is needed.
        self.blank = self._open(Layout())

    def is_copied(self, found: Misfit) -> bool:
        """Whether it is a live node's taint or label that refuses a pod, and not the pool's."""
        if found.taint:
            return found.taint not in self._described.taints
        wanted = found.requirement
        return wanted is not None and wanted.holds(self._described.labels.get(wanted.key))

    @cached_property
    def _layout(self) -> Layout:
        layout = self._scratch.copy()
        open_node(layout, self.blank.node, self._daemon_pods)
        return layout

    def _open(self, layout: Layout) -> NodeState:
        name = f"(new {len(self._packed)})"
        labels = FrozenMap(self._template.labels | {keys.HOSTNAME: name})
        open_node(layout, replace(self._template, name=name, labels=labels), self._daemon_pods)
        self._packed[name] = []
        return layout.states[name]

    def fit(self, pod: Pod) -> Fit:
        if not (pod.shape.has_hard_terms or self._daemons_repel or any(self._packed.values())):
            fit = Fit(self._scratch, pod, scored=False)
            if not fit.minds_other_nodes:
                return fit
        return Fit(self._layout, pod, scored=False)

    def pack(self, groups: Iterable[Group], most_nodes: int) -> Packing:
        # The opened nodes, in the order that the round-robin search will try them.
        ring = deque(self._packed)
        for group in sorted(groups, key=self._share_of_a_node, reverse=True):
            fit = self.fit(group[0])
            pods = deque(group)
            self._fill_opened(fit, pods, ring)
            self._fill_new(fit, pods, ring=ring, most_nodes=most_nodes)
        return tuple(tuple(pods) for pods in self._packed.values() if pods)

    def _share_of_a_node(self, group: Group) -> Fraction:
        size = self._pod_size(group[0].shape)
        room = self._template.allocatable
        cpu_share = Fraction(size.cpu_milli, room.cpu_milli or 1)
        memory_share = Fraction(size.memory_bytes, room.memory_bytes or 1)
        return cpu_share + memory_share

    def _fill_opened(self, fit: Fit, pods: deque[Pod], ring: deque[str]) -> None:
        """Round-robin over the opened nodes, until one pod fits none of them."""
        states = self._layout.states
        roomy = deque(name for name in ring if self._packed[name] and fit.has_room(states[name]))
        last_used = None
        misses = 0
        while pods and misses < len(roomy):
            name = roomy.popleft()
            if not fit.has_room(states[name]):
                continue
            roomy.append(name)
            if fit.surroundings_refusal(states[name]):
                misses += 1
            else:
                self._place(fit, [pods.popleft()], name)
                last_used = name
                misses = 0
        if last_used:
            ring.rotate(-1 - ring.index(last_used))

    def _fill_new(self, fit: Fit, pods: deque[Pod], *, ring: deque[str], most_nodes: int) -> None:
        """Fills the newest node and opens another, until even an empty one refuses the pods."""
        layout = self._layout
        newest = next(reversed(self._packed))
        while pods:
            if fit.allows(layout.states[newest]):
                number = min(len(pods), fit.copies_on(layout.states[newest]))
                self._place(fit, [pods.popleft() for _ in range(number)], newest)
                continue
            if not self._packed[newest] or len(self._packed) >= most_nodes:
                return
            newest = self._open(layout).node.name
            ring.append(newest)
            if fit.topology or self._daemons_repel:  # the new node changes what it has counted
                fit = self.fit(pods[0])

    def _place(self, fit: Fit, pods: list[Pod], name: str) -> None:
        """Only one at a time, where other pods matter to them."""
        self._layout.place_run(pods, [name] * len(pods))
        fit.placed(self._layout.states[name].node)
        self._packed[name] += pods
