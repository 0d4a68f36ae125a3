"""Node pools: machine specifications, limits and scaling rules. A scenario file describes them."""

from collections.abc import Sequence

from sandbox.kinds.kind import MOST_NODES, Kind, Ref
from sandbox.kinds.node import Node
from sandbox.model import keys
from sandbox.model.frozen import EMPTY, FrozenMap, Labels
from sandbox.model.resources import Resources
from sandbox.model.selectors import Taint
from sandbox.model.value import Value

POOL = Kind("Pool", "", short="nodepool", namespaced=False)

# What tells one node from another, and so says nothing about its pool.
_OWN_LABELS = (keys.HOSTNAME, keys.POOL, keys.ZONE, keys.OLD_ZONE, keys.INSTANCE_TYPE)
_PASSING_TAINTS = (
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "ignore-taint.cluster-autoscaler.kubernetes.io/",
    "startup-taint.cluster-autoscaler.kubernetes.io/",
    "status-taint.cluster-autoscaler.kubernetes.io/",
    keys.TO_BE_DELETED,
    keys.DELETION_CANDIDATE,
)


class Spec(Value):
    """One machine type in one zone: what upstream calls a node group and CCE a specification."""

    machine: str
    capacity: Resources
    allocatable: Resources
    zone: str = ""
    priority: int = 0
    autoscaling: bool = True

    @property
    def name(self) -> str:
        machine = self.machine or str(self.capacity)
        if self.zone:
            return f"{machine} in {self.zone}"
        return machine


class Rule(Value):
    """A rule of a CCE node scaling policy. It only ever adds nodes."""

    trigger: str  # cpu, memory or schedule
    above_percent: int = 0
    schedule: str = ""
    add: int | None = None  # None: as many as bring the rate under the trigger

    def __str__(self) -> str:
        action = f"add {self.add or 'auto'}"
        if self.schedule:
            return f'at "{self.schedule}" {action}'
        return f"{self.trigger} above {self.above_percent}% {action}"


class Pool(Value):
    name: str
    specs: tuple[Spec, ...]
    min: int = 0
    max: int = MOST_NODES
    priority: int = 0
    labels: Labels = EMPTY
    taints: tuple[Taint, ...] = ()
    settings: FrozenMap[str, str] = EMPTY
    rules: tuple[Rule, ...] = ()
    provisioned: bool = False  # made by Autopilot, and deleted when empty

    @property
    def ref(self) -> Ref:
        return pool_ref(self.name)

    def new_node(self, name: str, spec: Spec) -> Node:
        labels = {keys.OS: "linux", keys.ARCH: "amd64", **self.labels}
        labels[keys.POOL] = self.name
        labels[keys.HOSTNAME] = name
        if spec.machine:
            labels[keys.INSTANCE_TYPE] = spec.machine
        if spec.zone:
            labels[keys.ZONE] = spec.zone
            # Clouds name a zone after its region, with one more letter.
            labels.setdefault(keys.REGION, spec.zone[:-1].rstrip("-"))
        return Node(
            name,
            capacity=spec.capacity,
            allocatable=spec.allocatable,
            labels=FrozenMap(labels),
            taints=self.taints,
            pool=self.name,
            spec=spec.name,
        )

    def spec_of(self, node: Node) -> Spec:
        """The specification that a given node is most like."""

        def likeness(spec: Spec) -> tuple[bool, bool, bool]:
            return (
                spec.zone == node.zone,
                spec.machine == node.machine,
                spec.capacity == node.capacity,
            )

        return max(self.specs, key=likeness)


def pool_ref(name: str) -> Ref:
    return Ref(POOL.name, "", name)


def pool_like(name: str, nodes: Sequence[Node]) -> Pool:
    """A pool that would make nodes like these: their machines and zones, and what they share."""
    specs: dict[tuple[str, str], Spec] = {}
    for node in nodes:
        spec = Spec(node.machine, node.capacity, node.allocatable, zone=node.zone)
        specs.setdefault((node.machine, node.zone), spec)

    first = nodes[0]
    labels = {
        key: value
        for key, value in first.labels.items()
        if key not in _OWN_LABELS and all(node.labels.get(key) == value for node in nodes)
    }
    taints = lasting_taints(nodes)
    return Pool(name, tuple(specs.values()), labels=FrozenMap(labels), taints=taints)


def lasting_taints(nodes: Sequence[Node]) -> tuple[Taint, ...]:
    """Those that all the nodes have, and that do not only tell of a passing state."""
    return tuple(
        taint
        for taint in nodes[0].taints
        if not taint.key.startswith(_PASSING_TAINTS) and all(taint in node.taints for node in nodes)
    )
