"""An object of a kind that has no row. Only what it says about other objects is read."""

from sandbox.documents.fields import MOST_INT32, Fields
from sandbox.documents.store import Document, field_at, pruned
from sandbox.kinds.kind import MOST_PODS, Ref
from sandbox.kinds.stored import Unmodelled

KEDA = ("keda.sh", "ScaledObject")
VPA = ("autoscaling.k8s.io", "VerticalPodAutoscaler")

_KEDA_MOST = 100  # its default maxReplicaCount
_KEDA_PAUSED = "autoscaling.keda.sh/paused-replicas"


class CustomResource(Unmodelled):
    group: str
    target: Ref | None = None  # the workload that it resizes or scales
    switched_off: bool = False
    replicas: tuple[int, int] | None = None  # the range in which it keeps its target

    @property
    def identity(self) -> tuple[str, str]:
        """Its group and its kind as written, since a Ref's kind may have the group in it."""
        return self.group, self.ref.kind.partition(".")[0]


def read_custom_resource(document: Fields, ref: Ref) -> CustomResource:
    """Its schema is not ours to check, so only its labels can be at fault."""
    group = str(document.data.get("apiVersion")).rpartition("/")[0]
    labels = document.child("metadata").strings("labels")
    spec = document.data.get("spec")
    if (group, ref.kind) == VPA:
        is_off = field_at(spec, "updatePolicy", "updateMode") in ("Off", False)
        target = _target(field_at(spec, "targetRef"), ref)
        return CustomResource(ref, labels, group, target=target, switched_off=is_off)
    if (group, ref.kind) == KEDA:
        least = whole_number(field_at(spec, "minReplicaCount"), 0)
        least = whole_number(field_at(spec, "idleReplicaCount"), least)
        most = max(least, whole_number(field_at(spec, "maxReplicaCount"), _KEDA_MOST))
        paused_at = field_at(document.data, "metadata", "annotations", _KEDA_PAUSED)
        # While it is paused, KEDA keeps its target at exactly that many replicas.
        least = whole_number(paused_at, least)
        most = whole_number(paused_at, most)
        target = _target(field_at(spec, "scaleTargetRef"), ref)
        return CustomResource(ref, labels, group, target=target, replicas=(least, most))
    return CustomResource(ref, labels, group)


def whole_number(value: object, default: int) -> int:
    """A count of pods, which may be in quotes."""
    text = str(value)
    if text.isascii() and text.isdecimal() and len(text) <= len(str(MOST_INT32)):
        return min(int(text), MOST_PODS)
    return default


def _target(reference: object, ref: Ref) -> Ref | None:
    name = field_at(reference, "name")
    if not isinstance(name, str):
        return None
    return Ref(str(field_at(reference, "kind") or "Deployment"), ref.namespace, name)


def stub_of(item: CustomResource, api_version: str) -> Document:
    """All that is kept of one from a dump: enough to name it, and to read the same value again."""
    spec: Document = {}
    if item.target:
        key = "scaleTargetRef" if item.replicas else "targetRef"
        spec[key] = {"kind": item.target.kind, "name": item.target.name}
    if item.replicas:
        spec["minReplicaCount"], spec["maxReplicaCount"] = item.replicas
    metadata = {"name": item.ref.name, "namespace": item.ref.namespace}
    _, kind = item.identity
    stub: Document = pruned(
        {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}
    )
    return stub
