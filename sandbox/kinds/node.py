"""Node."""

from collections.abc import Iterable
from enum import StrEnum

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import Kind, Ref, Turn
from sandbox.kinds.metadata import given, head, read_annotations
from sandbox.kinds.pod_spec.amounts import read_amounts, resources_data
from sandbox.model import keys
from sandbox.model.frozen import EMPTY, Labels
from sandbox.model.resources import Resources
from sandbox.model.selectors import EFFECTS, Taint
from sandbox.model.value import Value


class Life(StrEnum):
    BOOTING = "booting"
    LOST = "lost"  # never registered, and the autoscaler has given up on it
    UP = "up"
    DRAINING = "draining"
    DELETING = "deleting"


class Node(Value):
    name: str
    capacity: Resources
    allocatable: Resources
    labels: Labels = EMPTY
    annotations: Labels = EMPTY
    taints: tuple[Taint, ...] = ()
    ready: bool = True
    cordoned: bool = False
    kubelet: str = ""

    # The cluster gives it these. No document has them.
    pool: str = ""  # empty in the default pool, which never scales
    spec: str = ""
    life: Life = Life.UP
    created_s: int | None = None  # None if it was there at the start
    due_s: int | None = None  # when it is Ready, or gone

    @property
    def ref(self) -> Ref:
        return node_ref(self.name)

    @property
    def zone(self) -> str:
        return self.labels.get(keys.ZONE) or self.labels.get(keys.OLD_ZONE, "")

    @property
    def machine(self) -> str:
        return self.labels.get(keys.INSTANCE_TYPE, "")

    @property
    def labelled_pool(self) -> str:
        """The pool that our label, or a provider's, puts it in."""
        for key in keys.POOL_LABELS:
            if pool := self.labels.get(key):
                return pool
        return ""

    @property
    def protected(self) -> bool:
        return self.annotations.get(keys.SCALE_DOWN_DISABLED) == "true"

    @property
    def coming(self) -> bool:
        return self.life in (Life.BOOTING, Life.LOST)

    @property
    def leaving(self) -> bool:
        return self.life in (Life.DRAINING, Life.DELETING)


def node_ref(name: str) -> Ref:
    return Ref(NODE.name, "", name)


def read_taints(holder: Fields) -> tuple[Taint, ...]:
    taints = []
    for fields in holder.each("taints"):
        fields.only(("key", "value", "effect", "timeAdded"))
        fields.need("key", "effect")
        taint = Taint(fields.text("key"), fields.text("value"), fields.choice("effect", EFFECTS))
        taints.append(taint)
    return tuple(taints)


def taints_data(taints: Iterable[Taint]) -> list[Document]:
    return [given(key=taint.key, value=taint.value, effect=taint.effect) for taint in taints]


def _read(document: Fields, ref: Ref) -> Node:
    metadata = document.child("metadata")
    spec = document.child("spec")
    status = document.child("status")
    capacity = read_amounts(status, "capacity", of_node=True)
    allocatable = read_amounts(status, "allocatable", of_node=True)
    conditions = {item.text("type"): item.data.get("status") for item in status.each("conditions")}
    return Node(
        ref.name,
        capacity=Resources.of(capacity or allocatable),
        allocatable=Resources.of(allocatable or capacity),
        labels=metadata.labels(),
        annotations=read_annotations(metadata),
        taints=read_taints(spec),
        ready=conditions.get("Ready", "True") in ("True", True),  # people forget the quotes
        cordoned=spec.flag("unschedulable"),
        kubelet=status.child("nodeInfo").text("kubeletVersion"),
    )


def _write(node: Node) -> Document:
    document = head(node.ref, labels=dict(node.labels), annotations=dict(node.annotations))
    return document | given(
        spec=given(unschedulable=node.cordoned, taints=taints_data(node.taints)),
        status=given(
            capacity=resources_data(node.capacity),
            allocatable=resources_data(node.allocatable),
            conditions=[{"type": "Ready", "status": str(node.ready)}],
            nodeInfo=given(kubeletVersion=node.kubelet),
        ),
    )


NODE = Kind("Node", "v1", short="no", namespaced=False, read=_read, write=_write, turn=Turn.NODES)
