"""PriorityClass."""

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import Kind, Ref, Turn
from sandbox.kinds.metadata import given, head
from sandbox.model.value import Value


class PriorityClass(Value):
    ref: Ref
    value: int
    is_default: bool = False
    preempts: bool = True


def _read(document: Fields, ref: Ref) -> PriorityClass:
    policy = document.choice("preemptionPolicy", ("Never", "PreemptLowerPriority"))
    return PriorityClass(
        ref,
        value=document.integer("value", least=-(2**31)),
        is_default=document.flag("globalDefault"),
        preempts=policy != "Never",
    )


def _write(priority_class: PriorityClass) -> Document:
    document = head(priority_class.ref)
    document |= given(value=priority_class.value, globalDefault=priority_class.is_default)
    if not priority_class.preempts:
        document["preemptionPolicy"] = "Never"
    return document


PRIORITY_CLASS = Kind(
    "PriorityClass",
    "scheduling.k8s.io/v1",
    short="pc",
    namespaced=False,
    read=_read,
    write=_write,
    turn=Turn.PRIORITY_CLASSES,
)
