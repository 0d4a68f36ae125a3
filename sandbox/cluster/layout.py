"""Which pod is on which node, with the totals and indexes that scheduling needs.

The cluster has one layout. The autoscaler tries things on copies, which are cheap: a copy shares
every node's state until it writes to it.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from sandbox.cluster.index import Index
from sandbox.cluster.node_facts import Extend, NodeFacts
from sandbox.cluster.pods import Pod, Shape
from sandbox.cluster.state_tables import Revise, StateTables
from sandbox.cluster.storage import Storage
from sandbox.kinds import Node
from sandbox.model import keys
from sandbox.model.frozen import EMPTY, FrozenMap, Labels
from sandbox.model.pod import PodTerm, Port
from sandbox.model.selectors import Selector

T = TypeVar("T")
Anchor = tuple[str, str] | None


class NodeState:
    """A node with its pods and the sums of their requests.

    Its `dossier` is the autoscaler's and its `row` the scheduler's. Each is worked out from this
    state alone, and is dropped whenever that changes.
    """

    __slots__ = (
        "_daemon_pods",
        "cpu",
        "dossier",
        "extended",
        "memory",
        "node",
        "pods",
        "ports",
        "row",
        "scoring_cpu",
        "scoring_memory",
        "storage",
    )

    def __init__(self, node: Node) -> None:
        self.node = node
        self.pods: dict[str, Pod] = {}
        self.cpu = self.memory = self.storage = self.scoring_cpu = self.scoring_memory = 0
        self.extended: FrozenMap[str, int] = EMPTY
        self.ports: tuple[tuple[str, Port], ...] = ()
        self._daemon_pods: list[Pod] | None = None
        self.dossier: Any = None
        self.row: bytes | None = None

    def copy(self) -> "NodeState":
        other = NodeState.__new__(NodeState)
        other.node = self.node
        other.pods = self.pods.copy()
        other.cpu = self.cpu
        other.memory = self.memory
        other.storage = self.storage
        other.scoring_cpu = self.scoring_cpu
        other.scoring_memory = self.scoring_memory
        other.extended = self.extended
        other.ports = self.ports
        other._daemon_pods = self._daemon_pods
        other.dossier = other.row = None
        return other

    def daemon_pods(self) -> list[Pod]:
        """Its DaemonSet and mirror pods."""
        if self._daemon_pods is None:
            self._daemon_pods = [pod for pod in self.pods.values() if pod.daemon_or_mirror]
        return self._daemon_pods

    def add(self, pod: Pod) -> None:
        self.pods[pod.key] = pod
        shape = pod.shape
        request = shape.request
        scoring = shape.scoring
        self.cpu += request.cpu_milli
        self.memory += request.memory_bytes
        self.storage += request.storage_bytes
        self.scoring_cpu += scoring.cpu_milli
        self.scoring_memory += scoring.memory_bytes
        self._daemon_pods = self.dossier = self.row = None
        if request.extended:
            self._count_extended(request.extended, 1)
        if shape.ports:
            self.ports += tuple((pod.key, port) for port in shape.ports)

    def remove(self, pod: Pod) -> None:
        del self.pods[pod.key]
        shape = pod.shape
        request = shape.request
        scoring = shape.scoring
        self.cpu -= request.cpu_milli
        self.memory -= request.memory_bytes
        self.storage -= request.storage_bytes
        self.scoring_cpu -= scoring.cpu_milli
        self.scoring_memory -= scoring.memory_bytes
        self._daemon_pods = self.dossier = self.row = None
        if request.extended:
            self._count_extended(request.extended, -1)
        if shape.ports:
            self.ports = tuple(held for held in self.ports if held[0] != pod.key)

    def _count_extended(self, amounts: FrozenMap[str, int], sign: int) -> None:
        totals = {
            name: self.extended.get(name, 0) + sign * amount for name, amount in amounts.items()
        }
        self.extended = self.extended.changed(
            {name: total or None for name, total in totals.items()}
        )


class Layout:
    def __init__(self) -> None:
        self.states: dict[str, NodeState] = {}  # registered nodes, in order of arrival
        self.placed: Index[Shape, str, str] = Index()  # shape → pod → node
        self.stopping: dict[str, None] = {}
        self.namespaces: dict[str, Labels] = {}
        self.storage = Storage()
        self.claim_users: Index[str, str, str] = Index()  # claim → placed pod → node
        # The placed shapes, by their labels and by the labels that their affinity terms look for.
        self._by_label: Index[tuple[str, str], Shape, None] = Index()
        self._watching: Index[Anchor, Shape, None] = Index()
        # The answers of `watchers`. Copies share it, and a change to `_watching` starts another.
        self._watchers: dict[Shape, tuple[Shape, ...]] = {}
        self._by_priority: Index[int, Shape, None] = Index()
        self._owned: dict[str, NodeState] = {}  # the states that no copy shares
        self._node_facts = NodeFacts()
        self._state_tables = StateTables()

    def copy(self) -> "Layout":
        other = Layout.__new__(Layout)
        other.states = self.states.copy()
        other.placed = self.placed.copy()
        other.stopping = self.stopping.copy()
        other.namespaces = self.namespaces.copy()
        other.storage = self.storage.copy()
        other.claim_users = self.claim_users.copy()
        other._by_label = self._by_label.copy()
        other._watching = self._watching.copy()
        other._by_priority = self._by_priority.copy()
        other._watchers = self._watchers
        other._node_facts = self._node_facts
        self._node_facts.shared = True
        other._state_tables = self._state_tables.copy()
        # From now on the node states are shared, so this side must copy before it writes, too.
        self._owned = {}
        other._owned = {}
        return other

    def _own(self, name: str) -> NodeState:
        state = self.states[name] = self._owned[name] = self.states[name].copy()
        self._state_tables.changed[name] = None
        return state

    def put_node(self, node: Node) -> None:
        if node.name in self.states:
            self._own(node.name).node = node
            self._node_facts = NodeFacts()
        else:
            self._node_facts = self._node_facts.with_more_than(len(self.states))
            self.states[node.name] = self._owned[node.name] = NodeState(node)
            self._state_tables.changed[node.name] = None

    def drop_node(self, name: str) -> None:
        for pod in list(self.states[name].pods.values()):
            self.unplace(pod, name)
        del self.states[name]
        self._owned.pop(name, None)
        self._state_tables = StateTables()
        self._node_facts = NodeFacts()

    def node_fact(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """Remembers something that depends on the nodes alone, until one of them changes."""
        facts = self._node_facts.known
        if key not in facts:
            facts[key] = work_out()
        return facts[key]  # type: ignore[no-any-return]

    def node_table(self, key: Hashable, extend: Extend[T]) -> T:
        """A `node_fact` that can be extended to new nodes, instead of being worked out again."""
        return self._node_facts.table(key, extend, self.states.values(), len(self.states))

    def state_table(self, key: Hashable, revise: Revise[T]) -> T:
        """Something on every node's state, which is worked out again only where that changed."""
        self._owned = {}  # so that the next write to any node is noted
        return self._state_tables.table(key, revise)

    @property
    def hosts(self) -> dict[str | None, int]:
        """By its hostname label, each node's position."""
        return self.node_table("hosts", _with_hosts)[0]

    @property
    def hosts_unique(self) -> bool:
        hosts = self.hosts
        return len(hosts) == len(self.states) and None not in hosts

    @property
    def lowest_priority(self) -> int:
        return min(self._by_priority, default=0)

    def shapes_below(self, priority: int) -> list[Shape]:
        lower = [each for each in self._by_priority if each < priority]
        return [shape for each in lower for shape in self._by_priority[each]]

    def place(self, pod: Pod, node: str) -> None:
        (self._owned.get(node) or self._own(node)).add(pod)
        self.list_pod(pod, node)

    def place_run(self, pods: Sequence[Pod], nodes: Sequence[str]) -> None:
        """Pods of one shape, none of them terminating, each on its node."""
        owned = self._owned
        homes = {}
        for pod, node in zip(pods, nodes, strict=True):
            (owned.get(node) or self._own(node)).add(pod)
            homes[pod.key] = node
        if pods:
            self.list_pod(pods[0], nodes[0])
            self.placed.put_all(pods[0].shape, homes)
            if pods[0].claims:
                for pod, node in zip(pods, nodes, strict=True):
                    self.list_pod(pod, node)

    def unplace(self, pod: Pod, node: str) -> None:
        (self._owned.get(node) or self._own(node)).remove(pod)
        self.unlist_pod(pod)

    def list_pod(self, pod: Pod, node: str) -> None:
        """Makes other pods' affinity and spread see this one there. It takes no room."""
        shape = pod.shape
        if self.placed.put(shape, pod.key, node):
            for label in shape.labels.items():
                self._by_label.put(label, shape, None)
            for anchor in _anchors(shape):
                self._watching.put(anchor, shape, None)
                self._watchers = {}
            self._by_priority.put(shape.priority, shape, None)
        if pod.gone_s is not None:
            self.stopping[pod.key] = None
        if pod.claims:
            for claim in pod.claim_keys():
                self.claim_users.put(claim, pod.key, node)

    def unlist_pod(self, pod: Pod) -> None:
        shape = pod.shape
        self.placed.drop(shape, pod.key)
        if pod.gone_s is not None:
            del self.stopping[pod.key]
        if pod.claims:
            for claim in pod.claim_keys():
                self.claim_users.drop(claim, pod.key)
        if shape not in self.placed:
            for label in shape.labels.items():
                self._by_label.drop(label, shape)
            for anchor in _anchors(shape):
                self._watching.drop(anchor, shape)
                self._watchers = {}
            self._by_priority.drop(shape.priority, shape)

    def selected(self, selector: Selector | None) -> list[Shape]:
        """The placed shapes that a selector matches, in any namespace."""
        if selector is None:
            return []
        # Only the shapes with its rarest required label need a look.
        holders = [
            self._by_label[key, values[0]]
            for key, operator, values in selector.requirements
            if operator == "In" and len(values) == 1
        ]
        if len(holders) == len(selector.requirements) == 1:  # the usual case
            return list(holders[0])
        candidates: Iterable[Shape] = self.placed
        if holders:
            fewest = min(holders, key=len)
            candidates = fewest
        return [shape for shape in candidates if selector.matches(shape.labels)]

    def watchers(self, shape: Shape) -> tuple[Shape, ...]:
        """The placed shapes with an affinity or anti-affinity term that may select this one."""
        known = self._watchers.get(shape)
        if known is not None:
            return known
        if not self._watching:
            return ()
        found = dict(self._watching[None])
        for label in shape.labels.items():
            found.update(self._watching[label])
        known = self._watchers[shape] = tuple(found)
        return known

    def term_matches(self, term: PodTerm, shape: Shape) -> bool:
        if term.selector is None or not term.selector.matches(shape.labels):
            return False
        if shape.namespace in term.namespaces:
            return True
        labels = {
            **self.namespaces.get(shape.namespace, EMPTY),
            keys.NAMESPACE_NAME: shape.namespace,
        }
        return term.namespace_selector is not None and term.namespace_selector.matches(labels)

    def staying_homes(self, shape: Shape) -> Iterable[str]:
        """The node of each such pod that is not terminating, as a spread constraint counts them."""
        homes = self.placed[shape]
        if not self.stopping:
            return homes.values()
        return [name for key, name in homes.items() if key not in self.stopping]

    def pods_of(self, shape: Shape) -> Iterator[tuple[Pod, str]]:
        for key, node in list(self.placed[shape].items()):
            yield self.states[node].pods[key], node


def _with_hosts(
    before: tuple[dict[str | None, int], int] | None, nodes: list[Node]
) -> tuple[dict[str | None, int], int]:
    hosts, count = before or ({}, 0)
    added = {node.labels.get(keys.HOSTNAME): at for at, node in enumerate(nodes, count)}
    return hosts | added, count + len(nodes)


def _anchors(shape: Shape) -> dict[Anchor, None]:
    return {
        term.selector.anchor: None for term in shape.affinity + shape.anti_affinity if term.selector
    }
