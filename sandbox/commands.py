"""Everything that a user or a timeline can do to a cluster, as values.

Front ends make these, `kubectl` reads and writes them as command lines, and the engine carries
them out. A workspace is a scenario and its commands, so a command must say all that it means.
"""

from enum import StrEnum
from typing import Literal

from msgspec.structs import force_setattr

from sandbox.documents.patches import PatchType
from sandbox.documents.store import Document
from sandbox.kinds import Node, Object, Ref
from sandbox.kinds.writing import written
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.moments import Moment, Stage
from sandbox.model.pod import Amounts
from sandbox.model.selectors import Taint
from sandbox.model.text import hint
from sandbox.model.value import Value


class FaultKind(StrEnum):
    NODE_DOWN = "node-down"
    ZONE_DOWN = "zone-down"
    SPOT_RECLAIM = "spot-reclaim"
    SOLD_OUT = "sold-out"
    OVER_QUOTA = "over-quota"
    NEVER_REGISTERS = "never-registers"
    DELETE_FAILS = "delete-fails"

    @classmethod
    def named(cls, name: str) -> "FaultKind":
        if name not in FAULT_NAMES:
            raise ValueError(f"unknown fault {name!r}; {hint(name, FAULT_NAMES)}")
        return cls(name)


FAULT_NAMES = tuple(kind.value for kind in FaultKind)

MarkField = Literal["labels", "annotations"]

EVERY_CONTAINER = "*"

NODES_ARE_MANAGED = "on Autopilot GKE manages the nodes and their pools, so they cannot be changed"


class Refused(Exception):
    """A command that cannot be carried out. Nothing has changed."""


class NotFound(Refused):
    def __init__(self, message: str, ref: Ref) -> None:
        super().__init__(message)
        self.ref = ref


class Apply(Value):
    """Creates an object, or replaces the one of its name."""

    item: Object
    # The document that `item` was read from. None for a pool or a load, which have none.
    document: Document | None = None

    def __post_init__(self) -> None:
        # A saved command is read back with a document, so one made from a value gets its own now.
        if self.document is None and self.item.ref.row.write:
            force_setattr(self, "document", written(self.item))

    def __hash__(self) -> int:
        return hash(self.item)  # a document has none


class Write(Apply):
    """Stores what a client of the API sent. Unlike `Apply`, it changes a running pod in place."""

    line: str = ""  # what the log says, such as "kubectl set image: deployment/web changed"

    def __hash__(self) -> int:
        return hash(self.item)


class Cascade(StrEnum):
    BACKGROUND = "background"
    ORPHAN = "orphan"


class Delete(Value):
    """Without `cascade` it takes the object and its pods, and heeds no finalizer or dependent."""

    ref: Ref
    cascade: Cascade | None = None
    at_once: bool = False  # a pod gets no time to stop


class Evict(Value):
    """Deletes a pod, if its disruption budget allows."""

    ref: Ref


class Finish(Value):
    """The work of a pod, or of all a workload's pods, is done: they go, and are not replaced."""

    ref: Ref


class Scale(Value):
    ref: Ref
    replicas: int


class SetResources(Value):
    ref: Ref
    requests: Amounts = EMPTY
    limits: Amounts = EMPTY
    container: str = (
        ""  # if empty, every one but the init containers; `EVERY_CONTAINER` has those too
    )


class Patch(Value):
    ref: Ref
    patch: str  # JSON, as it was typed
    type: PatchType = PatchType.MERGE


class Mark(Value):
    """Sets labels or annotations. None takes one away."""

    ref: Ref
    field: MarkField
    changes: FrozenMap[str, str | None]


class SetTaints(Value):
    node: str
    add: tuple[Taint, ...] = ()
    remove: tuple[Taint, ...] = ()  # by key, and by effect if it has one


class Cordon(Value):
    node: str
    cordoned: bool = True


class Drain(Value):
    node: str
    force: bool = False


class Upgrade(Value):
    """Replaces every node of a pool or, without one, of the cluster."""

    pool: str = ""
    max_surge: int = 1
    max_unavailable: int = 0

    def __post_init__(self) -> None:
        if not (self.max_surge or self.max_unavailable):
            raise ValueError("no node could be replaced; raise --max-surge or --max-unavailable")


class SetSetting(Value):
    name: str
    value: str | None  # None goes back to the default
    pool: str = ""


class SetPool(Value):
    """What is None stays as it is."""

    name: str
    min: int | None = None
    max: int | None = None
    priority: int | None = None
    nodes: int | None = None  # resizes it by hand


class SetRules(Value):
    name: str
    recreate: bool = False  # running pods too, and not only those to come


class SetProfile(Value):
    name: str


class Dial(Value):
    """Turns a load up or down."""

    load: str
    percent: int


class Fault(Value):
    """It strikes the nodes that match every field given."""

    kind: FaultKind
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


class Recover(Value):
    fault: Fault


Command = (
    Apply
    | Delete
    | Evict
    | Finish
    | Scale
    | SetResources
    | Patch
    | Mark
    | SetTaints
    | Cordon
    | Drain
    | Upgrade
    | SetSetting
    | SetPool
    | SetRules
    | SetProfile
    | Dial
    | Fault
    | Recover
)


class Edit(Value):
    """Commands that a user gave together, and when."""

    moment: Moment
    commands: tuple[Command, ...]


class Branch(Value):
    """One line of history. Its edits and the scenario decide every moment of it."""

    name: str
    edits: tuple[Edit, ...] = ()
    reached: Moment = Moment(0, Stage.BEFORE_SCAN)  # the furthest that it has been played
    parent: str = ""
    forked_s: int = 0
