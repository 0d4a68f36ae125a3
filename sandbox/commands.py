"""Everything that a user or a timeline can do to a cluster, as values."""

from dataclasses import dataclass
from typing import NamedTuple

from sandbox.kinds import Held, Node, Ref
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.moments import Moment, Stage
from sandbox.model.pod import Amounts
from sandbox.model.selectors import Taint

FAULTS = {
    "node-down": "the node is unavailable",
    "zone-down": "every node in the zone is unavailable, and none can be added",
    "spot-reclaim": "the node is taken away, as a Spot node may be",
    "sold-out": "the provider has no such machines",
    "over-quota": "the account's quota allows no more nodes",
    "never-registers": "new nodes never become Ready",
    "delete-fails": "a removal is refused as it starts",
}


class Refused(Exception):
    """A command that cannot be carried out. Nothing has changed."""


@dataclass(frozen=True)
class Apply:
    item: Held | Pool | Load


@dataclass(frozen=True)
class Delete:
    ref: Ref


@dataclass(frozen=True)
class Finish:
    ref: Ref


@dataclass(frozen=True)
class Scale:
    ref: Ref
    replicas: int


@dataclass(frozen=True)
class SetResources:
    ref: Ref
    requests: Amounts = EMPTY
    limits: Amounts = EMPTY
    container: str = ""  # every one, if empty


@dataclass(frozen=True)
class Patch:
    ref: Ref
    patch: str  # a JSON merge patch
    strategic: bool = False  # containers and volumes are merged by name, as kubectl does by default


@dataclass(frozen=True)
class Mark:
    ref: Ref
    field: str  # labels or annotations
    changes: FrozenMap[str, str | None]


@dataclass(frozen=True)
class SetTaints:
    node: str
    add: tuple[Taint, ...] = ()
    remove: tuple[Taint, ...] = ()  # by key, and by effect if it has one


@dataclass(frozen=True)
class Cordon:
    node: str
    cordoned: bool = True


@dataclass(frozen=True)
class Drain:
    node: str
    force: bool = False


@dataclass(frozen=True)
class SetSetting:
    name: str
    value: str | None  # None goes back to the default
    pool: str = ""


@dataclass(frozen=True)
class SetPool:
    name: str
    min: int | None = None
    max: int | None = None
    priority: int | None = None
    nodes: int | None = None  # resizes it by hand


@dataclass(frozen=True)
class SetRules:
    name: str
    recreate: bool = False


@dataclass(frozen=True)
class SetProfile:
    name: str


@dataclass(frozen=True)
class Dial:
    load: str
    percent: int


@dataclass(frozen=True)
class Fault:
    """It strikes the nodes that match every field given."""

    kind: str
    pool: str = ""
    node: str = ""
    zone: str = ""
    machine: str = ""
    until_s: int | None = None

    @property
    def target(self) -> tuple[str, ...]:
        return self.pool, self.node, self.zone, self.machine

    def strikes(self, node: Node) -> bool:
        facts = (node.pool, node.name, node.zone, node.machine)
        return all(wanted in ("", fact) for wanted, fact in zip(self.target, facts, strict=True))

    def __str__(self) -> str:
        return f"{self.kind} in {' '.join(filter(None, self.target)) or 'every pool'}"


@dataclass(frozen=True)
class Recover:
    fault: Fault


Command = (
    Apply
    | Delete
    | Finish
    | Scale
    | SetResources
    | Patch
    | Mark
    | SetTaints
    | Cordon
    | Drain
    | SetSetting
    | SetPool
    | SetRules
    | SetProfile
    | Dial
    | Fault
    | Recover
)


class Edit(NamedTuple):
    """Commands that a user gave together, and when."""

    moment: Moment
    commands: tuple[Command, ...]


class Branch(NamedTuple):
    """One line of history. Its edits and the scenario decide every moment of it."""

    name: str
    edits: tuple[Edit, ...] = ()
    reached: Moment = Moment(0, Stage.BEFORE_SCAN)  # the furthest that it has been played
    parent: str = ""
    forked_s: int = 0
