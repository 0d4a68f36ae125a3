"""Whether a pod may go on a node. This is the one plain implementation: it decides, and it explains."""

from collections import Counter
from collections.abc import Collection

from sandbox.cluster.layout import Layout, NodeState
from sandbox.cluster.pods import NodeRules, Pod
from sandbox.kinds import Node
from sandbox.model import keys
from sandbox.model.pod import Port
from sandbox.model.selectors import Taint
from sandbox.scheduler.topology import Topology

NOT_NAMED = "node(s) didn't satisfy plugin(s) [NodeAffinity]"
CORDONED = "node(s) were unschedulable"
TAINTED = "node(s) had untolerated taint(s)"
NOT_SELECTED = "node(s) didn't match Pod's node affinity/selector"
PORT_TAKEN = "node(s) didn't have free ports for the requested pod ports"
TOO_MANY_PODS = "Too many pods"
INSUFFICIENT = "Insufficient "
VOLUME_ELSEWHERE = "node(s) didn't match PersistentVolume's node affinity"
UNBOUND = "pod has unbound immediate PersistentVolumeClaims"
OTHER_SCHEDULER = "another scheduler places it, which is not modelled"
GATED = "Scheduling is blocked due to non-empty scheduling gates"

_CORDON = Taint(keys.UNSCHEDULABLE)


def node_refusal(rules: NodeRules, node: Node) -> str | None:
    """The filters that look at the node alone."""
    if rules.named is not None and node.name not in rules.named:
        return NOT_NAMED
    if node.cordoned and not rules.tolerates(_CORDON):
        return CORDONED
    if node.taints and rules.barring(node):
        return TAINTED
    return None if rules.selects(node) else NOT_SELECTED


def ports_clash(one: Port, other: Port) -> bool:
    addresses = {one.host_ip, other.host_ip}
    same_address = len(addresses) == 1 or bool(addresses & {"", "0.0.0.0"})
    return one.host_port == other.host_port and one.protocol == other.protocol and same_address


class Fit:
    """One pod against the nodes of a layout. It serves for every pod with the same `kind`."""

    __slots__ = ("layout", "pinned", "rules", "shape", "topology", "volumes")

    def __init__(
        self, layout: Layout, pod: Pod, absent: Collection[str] = (), scored: bool = True
    ) -> None:
        """`absent` nodes are no spread domains. Unless it is `scored`, mere preferences are not worked out."""
        self.layout, self.shape, self.rules, self.pinned = (
            layout,
            pod.shape,
            pod.shape.rules,
            pod.pinned,
        )
        self.volumes = [
            layout.claims.get(f"{pod.shape.namespace}/{name}", ()) for name in pod.claims
        ]
        watchers = layout.watchers(pod.shape)
        if scored:
            related = pod.shape.has_terms or bool(watchers)
        else:
            related = pod.shape.has_hard_terms or any(other.repels for other in watchers)
        self.topology = Topology(layout, pod.shape, watchers, absent) if related else None

    @property
    def needs_only_room(self) -> bool:
        """Whether has_room says all."""
        return not (self.topology or self.pinned or self.volumes)

    def refusals(self, state: NodeState) -> list[str]:
        """The reasons of the first filter that refuses, or none."""
        node = state.node
        if self.pinned and node.name != self.pinned:
            return [NOT_NAMED]
        if reason := node_refusal(self.rules, node):
            return [reason]
        if self.clashing_port(state):
            return [PORT_TAKEN]
        if shortages := self.shortages(state):
            return [TOO_MANY_PODS if name == "pods" else INSUFFICIENT + name for name in shortages]
        reason = self.surroundings_refusal(node)
        return [reason] if reason else []

    def clashing_port(self, state: NodeState) -> tuple[str, Port] | None:
        if not (state.ports and self.shape.ports):
            return None
        return next(
            (
                held
                for held in state.ports
                for port in self.shape.ports
                if ports_clash(port, held[1])
            ),
            None,
        )

    def shortages(self, state: NodeState) -> dict[str, tuple[int, int]]:
        """For each resource that falls short, what is asked and what is free."""
        request, room = self.shape.request, state.node.allocatable
        pairs = {
            "pods": (1, room.pods - len(state.pods)),
            "cpu": (request.cpu_milli, room.cpu_milli - state.cpu),
            "memory": (request.memory_bytes, room.memory_bytes - state.memory),
            "ephemeral-storage": (request.storage_bytes, room.storage_bytes - state.storage),
        }
        for name, amount in request.extended.items():
            pairs[name] = amount, room.extended.get(name, 0) - state.extended.get(name, 0)
        return {
            name: (asked, free)
            for name, (asked, free) in pairs.items()
            if asked > 0 and asked > free
        }

    def has_room(self, state: NodeState) -> bool:
        """The node's own filters, ports and resources at once. A node that fails stays failed while pods only come."""
        cpu, memory, storage, _, extended = self.shape.request
        node = state.node
        most_cpu, most_memory, most_storage, most_pods, _ = node.allocatable
        return not (
            (cpu and cpu > most_cpu - state.cpu)
            or (memory and memory > most_memory - state.memory)
            or (storage and storage > most_storage - state.storage)
            or len(state.pods) >= most_pods
            or (extended and self.shortages(state))
            or (state.ports and self.clashing_port(state))
            or (
                (node.taints or node.cordoned or self.rules.choosy)
                and node_refusal(self.rules, node)
            )
        )

    def copies_on(self, state: NodeState) -> int:
        """For a node that allows the pod: how many such pods it is sure to take, one after another."""
        request, room = self.shape.request, state.node.allocatable
        if self.topology or self.shape.ports or request.extended:
            return 1
        number = room.pods - len(state.pods)
        for asked, free in (
            (request.cpu_milli, room.cpu_milli - state.cpu),
            (request.memory_bytes, room.memory_bytes - state.memory),
            (request.storage_bytes, room.storage_bytes - state.storage),
        ):
            if asked and free < asked * number:
                number = free // asked
        return number

    def surroundings_refusal(self, node: Node) -> str | None:
        """The filters that `has_room` leaves out: the pod's own node, its volumes, and other pods."""
        if self.pinned and node.name != self.pinned:
            return NOT_NAMED
        if self.volumes and not self.reaches_volumes(node):
            return VOLUME_ELSEWHERE
        return self.topology.refusal(node.labels) if self.topology else None

    def reaches_volumes(self, node: Node) -> bool:
        tied = (terms for terms in self.volumes if terms)
        return all(any(term.matches(node.name, node.labels) for term in terms) for terms in tied)

    def allows(self, state: NodeState) -> bool:
        return self.has_room(state) and not self.surroundings_refusal(state.node)

    def placed(self, node: Node) -> None:
        """One more of these pods is on that node now."""
        if self.topology:
            self.topology.count(self.shape, node, 1)


def kind_of(pod: Pod) -> object:
    """Pods of one kind get the same answer from every filter."""
    return (pod.shape, pod.pinned, pod.claims) if pod.pinned or pod.claims else pod.shape


def missing_claim(layout: Layout, pod: Pod) -> str | None:
    return next(
        (name for name in pod.claims if f"{pod.shape.namespace}/{name}" not in layout.claims), None
    )


def early_refusal(layout: Layout, pod: Pod) -> str | None:
    """The whole sentence, for a pod that is turned away before any node is tried."""
    if pod.shape.spec.gates:
        return GATED
    if not layout.states:
        return "no nodes available to schedule pods"
    head = f"0/{len(layout.states)} nodes are available: "
    if waits_for := pod.shape.annotations.get(keys.WAITS_FOR):
        return f"{head}{UNBOUND}." if waits_for == "volume" else OTHER_SCHEDULER
    if pod.shape.rules.named == frozenset():
        return f"{head}pod affinity terms conflict."
    missing = missing_claim(layout, pod)
    return f'{head}persistentvolumeclaim "{missing}" not found.' if missing else None


def sentence(layout: Layout, pod: Pod) -> str | None:
    """kube-scheduler's own words for a pod that fits nowhere, or None if it fits."""
    if early := early_refusal(layout, pod):
        return early
    fit, states = Fit(layout, pod, scored=False), layout.states
    tried = [states[pod.pinned]] if pod.pinned in states else states.values()
    counts = Counter({NOT_NAMED: len(states) - len(tried)})
    for state in tried:
        if not (reasons := fit.refusals(state)):
            return None
        counts.update(reasons)
    items = sorted(f"{number} {reason}" for reason, number in counts.items() if number)
    return f"0/{len(states)} nodes are available: {', '.join(items)}."
