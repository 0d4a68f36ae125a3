"""Node pools: machine specifications, limits and scaling rules."""

from typing import NamedTuple

from sandbox.kinds.objects import MOST_NODES, Node, Ref, pool_ref
from sandbox.model import keys
from sandbox.model.frozen import EMPTY, FrozenMap, Labels
from sandbox.model.resources import Resources
from sandbox.model.selectors import Taint


class Spec(NamedTuple):
    """One machine type in one zone: what upstream calls a node group and CCE a specification."""

    machine: str
    capacity: Resources
    allocatable: Resources
    zone: str = ""
    priority: int = 0
    autoscaling: bool = True

    @property
    def name(self) -> str:
        return " in ".join(filter(None, (self.machine or str(self.capacity), self.zone)))


class Rule(NamedTuple):
    """A rule of a CCE node scaling policy. It only ever adds nodes."""

    trigger: str  # cpu, memory or schedule
    above_percent: int = 0
    schedule: str = ""
    add: int | None = None  # None: as many as bring the rate under the trigger

    def __str__(self) -> str:
        when = (
            f'at "{self.schedule}"'
            if self.schedule
            else f"{self.trigger} above {self.above_percent}%"
        )
        return f"{when} add {self.add or 'auto'}"


class Pool(NamedTuple):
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
        labels = {
            keys.OS: "linux",
            keys.ARCH: "amd64",
            **self.labels,
            keys.POOL: self.name,
            keys.HOSTNAME: name,
        }
        if spec.machine:
            labels[keys.INSTANCE_TYPE] = spec.machine
        if spec.zone:
            labels[keys.ZONE] = spec.zone
            labels.setdefault(keys.REGION, spec.zone[:-1].rstrip("-"))
        return Node(
            name,
            spec.capacity,
            spec.allocatable,
            FrozenMap(labels),
            taints=self.taints,
            pool=self.name,
            spec=spec.name,
        )

    def spec_of(self, node: Node) -> Spec:
        """The specification that a given node is most like."""
        return max(
            self.specs,
            key=lambda s: (
                s.zone == node.zone,
                s.machine == node.machine,
                s.capacity == node.capacity,
            ),
        )
