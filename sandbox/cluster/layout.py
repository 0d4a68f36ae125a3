"""Which pod is on which node, with the totals and indexes that scheduling needs.

The cluster has one layout. The autoscaler tries things on copies, which are cheap: a copy shares every node's state
until it writes to it.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeVar

from sandbox.cluster.index import Index
from sandbox.cluster.pods import Pod, Shape
from sandbox.model import keys
from sandbox.model.frozen import EMPTY, FrozenMap, Labels
from sandbox.model.objects import Node
from sandbox.model.pod import PodTerm, Port
from sandbox.model.selectors import NodeTerm, Selector

T = TypeVar("T")
Anchor = tuple[str, str] | None


class NodeState:
    """A node with its pods and the sums of their requests."""

    __slots__ = ("cpu", "extended", "memory", "node", "pods", "ports", "scoring_cpu", "scoring_memory", "storage")

    def __init__(self, node: Node) -> None:
        self.node = node
        self.pods: dict[str, Pod] = {}
        self.cpu = self.memory = self.storage = self.scoring_cpu = self.scoring_memory = 0
        self.extended: FrozenMap[str, int] = EMPTY
        self.ports: tuple[tuple[str, Port], ...] = ()

    def copy(self) -> "NodeState":
        other = NodeState.__new__(NodeState)
        other.node, other.pods, other.extended, other.ports = self.node, self.pods.copy(), self.extended, self.ports
        other.cpu, other.memory, other.storage = self.cpu, self.memory, self.storage
        other.scoring_cpu, other.scoring_memory = self.scoring_cpu, self.scoring_memory
        return other

    def count(self, pod: Pod, sign: int) -> None:
        shape = pod.shape
        cpu, memory, storage, _, extended = shape.request
        self.cpu += sign * cpu
        self.memory += sign * memory
        self.storage += sign * storage
        self.scoring_cpu += sign * shape.scoring[0]
        self.scoring_memory += sign * shape.scoring[1]
        if extended:
            self.extended = self.extended.changed(
                {n: self.extended.get(n, 0) + sign * a or None for n, a in extended.items()}
            )
        if shape.ports:
            others = tuple(held for held in self.ports if held[0] != pod.key)
            self.ports = others + tuple((pod.key, port) for port in shape.ports if sign > 0)


class Layout:
    def __init__(self) -> None:
        self.states: dict[str, NodeState] = {}  # registered nodes, in order of arrival
        self.placed: Index[Shape, str, str] = Index()  # shape → pod → node
        self.stopping: dict[str, None] = {}
        self.namespaces: dict[str, Labels] = {}
        self.claims: dict[str, tuple[NodeTerm, ...]] = {}  # the nodes that can reach each claim; () is any node
        # The placed shapes, by each of its labels and by the labels that its affinity terms look for.
        self._by_label: Index[tuple[str, str], Shape, None] = Index()
        self._watching: Index[Anchor, Shape, None] = Index()
        self._owned: dict[str, NodeState] = {}
        self._node_facts: dict[Hashable, Any] = {}

    def copy(self) -> "Layout":
        other = Layout()
        other.states, other.stopping = self.states.copy(), self.stopping.copy()
        other.namespaces, other.claims = self.namespaces.copy(), self.claims.copy()
        other.placed, other._by_label, other._watching = (
            self.placed.copy(),
            self._by_label.copy(),
            self._watching.copy(),
        )
        other._node_facts = self._node_facts
        self._owned = {}
        return other

    def _own(self, name: str) -> NodeState:
        state = self.states[name] = self._owned[name] = self.states[name].copy()
        return state

    def put_node(self, node: Node) -> None:
        if node.name in self.states:
            self._own(node.name).node = node
        else:
            self.states[node.name] = self._owned[node.name] = NodeState(node)
        self._node_facts = {}

    def drop_node(self, name: str) -> None:
        for pod in list(self.states[name].pods.values()):
            self.unplace(pod, name)
        del self.states[name]
        self._owned.pop(name, None)
        self._node_facts = {}

    def node_fact(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """Remembers something that depends on the nodes alone, until one of them changes."""
        facts = self._node_facts
        if key not in facts:
            facts[key] = work_out()
        return facts[key]  # type: ignore[no-any-return]

    def place(self, pod: Pod, node: str) -> None:
        state = self._owned.get(node) or self._own(node)
        state.pods[pod.key] = pod
        state.count(pod, 1)
        self.list_pod(pod, node)

    def unplace(self, pod: Pod, node: str) -> None:
        state = self._owned.get(node) or self._own(node)
        del state.pods[pod.key]
        state.count(pod, -1)
        self.unlist_pod(pod)

    def list_pod(self, pod: Pod, node: str) -> None:
        """Makes other pods' affinity and spread see this one there. It takes no room."""
        shape = pod.shape
        if shape not in self.placed:
            for label in shape.labels.items():
                self._by_label.put(label, shape, None)
            for anchor in _anchors(shape):
                self._watching.put(anchor, shape, None)
        self.placed.put(shape, pod.key, node)
        if pod.gone_s is not None:
            self.stopping[pod.key] = None

    def unlist_pod(self, pod: Pod) -> None:
        shape = pod.shape
        self.placed.drop(shape, pod.key)
        if pod.gone_s is not None:
            del self.stopping[pod.key]
        if shape not in self.placed:
            for label in shape.labels.items():
                self._by_label.drop(label, shape)
            for anchor in _anchors(shape):
                self._watching.drop(anchor, shape)

    def selected(self, selector: Selector | None) -> list[Shape]:
        """The placed shapes that a selector matches, in any namespace."""
        if selector is None:
            return []
        pairs = [
            (key, values[0]) for key, operator, values in selector.requirements if operator == "In" and len(values) == 1
        ]
        candidates: Iterable[Shape] = min((self._by_label[pair] for pair in pairs), key=len) if pairs else self.placed
        return [shape for shape in candidates if selector.matches(shape.labels)]

    def watchers(self, shape: Shape) -> list[Shape]:
        """The placed shapes with an affinity or anti-affinity term that may select this one."""
        if not self._watching:
            return []
        anchors: list[Anchor] = [None, *shape.labels.items()]
        return list({other: None for anchor in anchors for other in self._watching[anchor]})

    def term_matches(self, term: PodTerm, shape: Shape) -> bool:
        if term.selector is None or not term.selector.matches(shape.labels):
            return False
        if shape.namespace in term.namespaces:
            return True
        labels = {**self.namespaces.get(shape.namespace, EMPTY), keys.NAMESPACE_NAME: shape.namespace}
        return term.namespace_selector is not None and term.namespace_selector.matches(labels)

    def nodes_holding(self, shapes: Iterable[Shape], with_stopping: bool = True) -> Counter[str]:
        """How many pods of these shapes each node has."""
        counts: Counter[str] = Counter()
        for shape in shapes:
            pods = self.placed[shape]
            everyone = with_stopping or not self.stopping
            counts.update(
                pods.values() if everyone else [node for key, node in pods.items() if key not in self.stopping]
            )
        return counts

    def pods_of(self, shape: Shape) -> Iterator[tuple[Pod, str]]:
        for key, node in list(self.placed[shape].items()):
            yield self.states[node].pods[key], node


def _anchors(shape: Shape) -> dict[Anchor, None]:
    return {term.selector.anchor: None for term in shape.affinity + shape.anti_affinity if term.selector}
