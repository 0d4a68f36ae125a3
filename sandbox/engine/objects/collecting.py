"""Deleting as an API server and its garbage collector do: dependents go, and finalizers wait."""

from collections.abc import Iterator

from sandbox.cluster.cluster import Cluster
from sandbox.documents.store import Document, field_at
from sandbox.engine.objects import deleting, lookup, orphans
from sandbox.engine.state import State
from sandbox.kinds import NAMESPACE, Namespace, Ref, Workload
from sandbox.kinds.stored import DEFINITION
from sandbox.model.value import replace


def is_plain(state: State, ref: Ref) -> bool:
    """Whether there is no more to deleting it than taking it, and its pods, away."""
    if ref.is_a(NAMESPACE) or ref.is_a(DEFINITION) or finalizers_of(state.cluster, ref):
        return False
    return not _dependents(state, ref) and _holder_of(state, ref) is None


def finalizers_of(cluster: Cluster, ref: Ref) -> list[str]:
    finalizers = field_at(cluster.documents.get(ref), "metadata", "finalizers")
    return finalizers if isinstance(finalizers, list) else []


def collect(state: State, ref: Ref, orphan: bool = False) -> None:
    """It goes at once, unless finalizers or the objects inside it keep it for now."""
    if orphan:
        _disown(state, ref)
    for inside in _contents(state, ref):
        collect(state, inside)

    if finalizers_of(state.cluster, ref) or _kept_contents(state, ref):
        _mark(state, ref)
    else:
        _remove(state, ref)


def release(state: State, ref: Ref) -> None:
    """After a write, which may have taken the last finalizer from an object that waits to go."""
    if state.cluster.record_of(ref).deleted_s is None:
        return
    if not finalizers_of(state.cluster, ref) and not _kept_contents(state, ref):
        holder = _holder_of(state, ref)
        _remove(state, ref)
        if holder:
            release(state, holder)


def _mark(state: State, ref: Ref) -> None:
    cluster = state.cluster
    if ref.is_a(NAMESPACE) and lookup.get(state, ref) is None:
        cluster.put(Namespace(ref))  # it had never been declared
    record = cluster.record_of(ref)
    if record.deleted_s is None:
        cluster.records[ref] = replace(record, deleted_s=state.now)


def _remove(state: State, ref: Ref) -> None:
    """It goes before its dependents, so that a circle of owners comes to an end."""
    if item := lookup.get(state, ref):
        deleting.delete(state, item)
    for dependent in _dependents(state, ref):
        others = (owner for owner in _owners(state.cluster, dependent) if owner != ref)
        if not any(lookup.get(state, owner) for owner in others) and _stands(state, dependent):
            collect(state, dependent)


def _stands(state: State, ref: Ref) -> bool:
    """A pod that is stopping has been deleted already."""
    item = lookup.get(state, ref)
    return item is not None and not getattr(item, "terminating", False)


def _contents(state: State, ref: Ref) -> list[Ref]:
    """What is in a namespace, or is of the kind that a CRD defines. Owners come before pods."""
    cluster = state.cluster
    if ref.is_a(NAMESPACE):
        everything = lookup.all_refs(state)
        return [each for each in everything if _is_in(state, each, ref.name)]
    if ref.is_a(DEFINITION):
        return [each for each in cluster.documents if _defines(cluster, ref, each)]
    return []


def _is_in(state: State, ref: Ref, namespace: str) -> bool:
    return ref.namespace == namespace and _stands(state, ref)


def _defines(cluster: Cluster, definition: Ref, ref: Ref) -> bool:
    spec = field_at(cluster.documents.get(definition), "spec")
    document = cluster.documents.get(ref) or {}
    group = str(document.get("apiVersion")).partition("/")[0]
    kind = field_at(spec, "names", "kind")
    return bool(document.get("kind") == kind and group == field_at(spec, "group"))


def _kept_contents(state: State, ref: Ref) -> bool:
    cluster = state.cluster
    return any(cluster.record_of(each).deleted_s is not None for each in _contents(state, ref))


def _holder_of(state: State, ref: Ref) -> Ref | None:
    """The namespace or the CRD that is being deleted, and waits for this object."""
    cluster = state.cluster
    for holder, record in cluster.records.items():
        if record.deleted_s is None:
            continue
        if holder.is_a(NAMESPACE) and holder.name == ref.namespace:
            return holder
        if holder.is_a(DEFINITION) and _defines(cluster, holder, ref):
            return holder
    return None


# Owners that documents name. A controller's own pods and Jobs go with it in `deleting`.


def _references(cluster: Cluster, ref: Ref) -> list[Document]:
    references = field_at(cluster.documents.get(ref), "metadata", "ownerReferences")
    if not isinstance(references, list):
        return []
    return [reference for reference in references if isinstance(reference, dict)]


def _owners(cluster: Cluster, ref: Ref) -> Iterator[Ref]:
    for reference in _references(cluster, ref):
        yield lookup.referred_to(reference, ref.namespace)


def _dependents(state: State, owner: Ref) -> list[Ref]:
    cluster = state.cluster
    return [ref for ref in cluster.documents if owner in _owners(cluster, ref)]


def _disown(state: State, owner: Ref) -> None:
    cluster = state.cluster
    if isinstance(item := lookup.get(state, owner), Workload):
        orphans.let_go(state, item)
    for ref in _dependents(state, owner):
        document = cluster.documents.get(ref)
        assert document
        kept = [
            reference
            for reference in _references(cluster, ref)
            if lookup.referred_to(reference, ref.namespace) != owner
        ]
        metadata = document["metadata"] | {"ownerReferences": kept}
        cluster.documents.put(ref, document | {"metadata": metadata})
