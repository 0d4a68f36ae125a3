"""Whether a pod may go on a node.

`Fit.refusal` is the plain statement of kube-scheduler's filters. `Fit.allows` gives the same
verdict sooner, in two halves, and a property test holds it to that:

- `has_room` looks at the node alone. While pods only arrive, a node that fails it stays failed,
  so a search may drop that node for good.
- `surroundings_refusal` looks at volumes and other pods, and may relent as pods arrive.
"""

from collections.abc import Collection, Hashable

from sandbox.cluster.layout import Layout, NodeState
from sandbox.cluster.pods import NodeRules, Pod
from sandbox.kinds import Node
from sandbox.model import keys
from sandbox.model.pod import Port, Spread
from sandbox.model.quantity import CPU, MEMORY, STORAGE
from sandbox.model.selectors import Taint
from sandbox.scheduler.refusals import POD_SLOTS, EarlyRefusal, Refusal, Shortage
from sandbox.scheduler.topology import Topology
from sandbox.scheduler.volumes import Volumes, disks_of

_CORDON = Taint(keys.UNSCHEDULABLE)
_EVERY_ADDRESS = ("", "0.0.0.0")


def early_refusal(layout: Layout, pod: Pod) -> EarlyRefusal | None:
    """What turns a pod away before any node is tried."""
    if pod.shape.spec.gates:
        return EarlyRefusal.GATED
    if not layout.states:
        return EarlyRefusal.NO_NODES
    if awaited := awaited_elsewhere(layout, pod):
        return awaited
    if pod.shape.rules.named == frozenset():
        return EarlyRefusal.CONFLICTING_NODE_NAMES
    if missing_claim(layout, pod):
        return EarlyRefusal.MISSING_CLAIM
    return None


def awaited_elsewhere(layout: Layout, pod: Pod) -> EarlyRefusal | None:
    """What a pod waits for that no node would give it. A dump may say so itself."""
    if pod.claims and any(disk.stuck for disk in disks_of(layout, pod)):
        return EarlyRefusal.UNBOUND_CLAIM
    waits_for = pod.shape.annotations.get(keys.WAITS_FOR)
    if not waits_for:
        return None
    if waits_for == "volume":
        return EarlyRefusal.UNBOUND_CLAIM
    if waits_for == "unknown":
        return EarlyRefusal.REPORTED
    return EarlyRefusal.OTHER_SCHEDULER


def missing_claim(layout: Layout, pod: Pod) -> str | None:
    """The first of the pod's volume claims that does not exist."""
    for name in pod.claims:
        if f"{pod.shape.namespace}/{name}" not in layout.storage.claims:
            return name
    return None


def node_refusal(rules: NodeRules, node: Node) -> Refusal | None:
    """The filters that do not depend on what runs on the node."""
    if rules.named is not None and node.name not in rules.named:
        return Refusal.NOT_NAMED
    if node.cordoned and not rules.tolerates(_CORDON):
        return Refusal.CORDONED
    if node.taints and rules.barring(node):
        return Refusal.TAINTED
    if not rules.selects(node):
        return Refusal.NOT_SELECTED
    return None


def ports_clash(one: Port, other: Port) -> bool:
    if one.host_port != other.host_port or one.protocol != other.protocol:
        return False
    if one.host_ip in _EVERY_ADDRESS or other.host_ip in _EVERY_ADDRESS:
        return True
    return one.host_ip == other.host_ip


def kind_of(pod: Pod) -> Hashable:
    """A key that is equal for pods which get the same answer from every filter."""
    if pod.pinned or pod.claims:
        return pod.shape, pod.pinned, pod.claims
    return pod.shape


class Fit:
    """One pod against the nodes of a layout. It serves for every pod of the same `kind_of`."""

    __slots__ = ("layout", "only_spreads", "pinned", "rules", "shape", "topology", "volumes")

    def __init__(
        self,
        layout: Layout,
        pod: Pod,
        absent: Collection[str] = (),
        scored: bool = True,
        defaults: tuple[Spread, ...] = (),
    ) -> None:
        """Nodes that are `absent` do not count as domains to spread over.

        Unless the fit is `scored`, a pod that has only preferences gets no topology, which would
        cost a pass over every pod that they select. `defaults` are from `DefaultSpreads`.
        """
        shape = pod.shape
        self.layout = layout
        self.shape = shape
        self.rules = shape.rules
        self.pinned = pod.pinned
        self.volumes = Volumes(layout, pod) if pod.claims else None

        watchers = layout.watchers(shape)
        if scored:
            others_matter = shape.has_terms or bool(watchers)
        else:
            others_matter = shape.has_hard_terms or any(other.repels for other in watchers)
        self.topology: Topology | None = None
        if others_matter or defaults:
            self.topology = Topology(layout, shape, watchers, absent, defaults)
        # It would need only room, but for its default spreading.
        self.only_spreads = bool(defaults) and not (others_matter or self.pinned or self.volumes)

    @property
    def needs_only_room(self) -> bool:
        """Whether `has_room` is the whole verdict."""
        return not (self.topology or self.pinned or self.volumes)

    @property
    def minds_other_nodes(self) -> bool:
        """Whether a pod on one node can change the verdict on another."""
        return bool(self.topology or (self.volumes and self.volumes.exclusive))

    def refusal(self, state: NodeState) -> Refusal | None:
        """The first filter that refuses, in kube-scheduler's order."""
        node = state.node
        if self.pinned and node.name != self.pinned:
            return Refusal.NOT_NAMED
        if refusal := node_refusal(self.rules, node):
            return refusal
        if self.clashing_port(state):
            return Refusal.PORT_TAKEN
        if self.lacks(state):
            return Refusal.INSUFFICIENT
        return self.surroundings_refusal(state)

    def allows(self, state: NodeState) -> bool:
        return self.has_room(state) and not self.surroundings_refusal(state)

    def has_room(self, state: NodeState) -> bool:
        """Whether the node's own filters, its ports and its resources all allow the pod."""
        # This is the innermost loop of every scan. Hence the one expression, and the cheap test in
        # front of each call.
        asked = self.shape.request
        node = state.node
        room = node.allocatable
        return not (
            (asked.cpu_milli and asked.cpu_milli > room.cpu_milli - state.cpu)
            or (asked.memory_bytes and asked.memory_bytes > room.memory_bytes - state.memory)
            or (asked.storage_bytes and asked.storage_bytes > room.storage_bytes - state.storage)
            or len(state.pods) >= room.pods
            or (asked.extended and self._lacks_extended(state))
            or (state.ports and self.clashing_port(state))
            or (
                (node.taints or node.cordoned or self.rules.choosy)
                and node_refusal(self.rules, node)
            )
        )

    def _lacks_extended(self, state: NodeState) -> bool:
        room = state.node.allocatable.extended
        for name, asked in self.shape.request.extended.items():
            if asked > 0 and asked > room.get(name, 0) - state.extended.get(name, 0):
                return True
        return False

    def surroundings_refusal(self, state: NodeState) -> Refusal | None:
        """The filters that `has_room` leaves out: the pod's own node, volumes and other pods."""
        node = state.node
        if self.pinned and node.name != self.pinned:
            return Refusal.NOT_NAMED
        if self.volumes and (refusal := self.volumes.refusal(state)):
            return refusal
        if self.topology:
            return self.topology.refusal(node.labels)
        return None

    def clashing_port(self, state: NodeState) -> Port | None:
        """The first host port in use on the node that the pod also wants."""
        for _, taken in state.ports:
            for wanted in self.shape.ports:
                if ports_clash(wanted, taken):
                    return taken
        return None

    def lacks(self, state: NodeState) -> list[str]:
        """The resources of its `shortages`, without their figures."""
        asked = self.shape.request
        if asked.extended:
            return [shortage.resource for shortage in self.shortages(state)]
        room = state.node.allocatable
        found = []
        if len(state.pods) >= room.pods:
            found.append(POD_SLOTS)
        if asked.cpu_milli > 0 and asked.cpu_milli > room.cpu_milli - state.cpu:
            found.append(CPU)
        if asked.memory_bytes > 0 and asked.memory_bytes > room.memory_bytes - state.memory:
            found.append(MEMORY)
        if asked.storage_bytes > 0 and asked.storage_bytes > room.storage_bytes - state.storage:
            found.append(STORAGE)
        return found

    def shortages(self, state: NodeState) -> list[Shortage]:
        request = self.shape.request
        room = state.node.allocatable
        accounts = [
            (POD_SLOTS, 1, len(state.pods), room.pods),
            (CPU, request.cpu_milli, state.cpu, room.cpu_milli),
            (MEMORY, request.memory_bytes, state.memory, room.memory_bytes),
            (STORAGE, request.storage_bytes, state.storage, room.storage_bytes),
        ]
        for name, asked in request.extended.items():
            accounts.append((name, asked, state.extended.get(name, 0), room.extended.get(name, 0)))

        found = []
        for resource, asked, used, allocatable in accounts:
            if asked > 0 and asked > allocatable - used:
                free = max(0, allocatable - used)
                found.append(Shortage(resource, asked=asked, free=free, allocatable=allocatable))
        return found

    def copies_on(self, state: NodeState) -> int:
        """For a node that allows the pod: how many such pods it is sure to take in a row."""
        request = self.shape.request
        if self.minds_other_nodes or self.shape.ports or request.extended:
            return 1
        room = state.node.allocatable
        copies = room.pods - len(state.pods)
        for asked, free in (
            (request.cpu_milli, room.cpu_milli - state.cpu),
            (request.memory_bytes, room.memory_bytes - state.memory),
            (request.storage_bytes, room.storage_bytes - state.storage),
        ):
            if asked and free < asked * copies:
                copies = free // asked
        return copies

    def placed(self, node: Node) -> None:
        """Notes that one more of these pods is on that node."""
        if self.topology:
            self.topology.count(self.shape, node, 1)
