"""What a client of the API does: it stores an object, deletes one with care, or evicts a pod.

The API server's own checks have been made by now, in `registry`.
"""

from sandbox import commands
from sandbox.cluster.pods import Pod, Shape
from sandbox.cluster.priorities import priority_of
from sandbox.commands import Cascade, Refused
from sandbox.documents.store import Document
from sandbox.engine.commands import objects
from sandbox.engine.commands.request import Request
from sandbox.engine.nodes import eviction_refusal
from sandbox.engine.objects import applying, collecting, lookup, orphans
from sandbox.engine.objects.documents import current_document
from sandbox.engine.pods import Eviction, evict, nodes_under, stop_pod
from sandbox.engine.state import State
from sandbox.kinds import NAMESPACE, NODE, POD, PodObject, PriorityClass, Ref, Workload
from sandbox.model.value import replace


def write(request: Request, command: commands.Write) -> None:
    state = request.state
    cluster = state.cluster
    item = command.item
    assert command.document
    document = _without_managed_fields(command.document)

    if isinstance(item, PodObject) and item.ref.key in cluster.pods:
        _rewrite_pod(request, item, document)
    else:
        objects.apply(request, item, document)

    if lookup.get(state, item.ref):
        cluster.records[item.ref] = replace(cluster.record_of(item.ref), written=command.document)
    match item:
        case PodObject() if item.ref.key in cluster.pods:
            orphans.settle_owner(state, cluster.pods[item.ref.key])
        case Workload():
            if item.ref in state.denied and priority_of(state.cluster, item.template.spec) is None:
                applying.apply(state, item, document)  # now that it is known to be a client's
            orphans.adopt(state, item, only_orphans=False)
        case PriorityClass():
            _retry_pods_of_class(state, item)
    collecting.release(state, item.ref)


def _without_managed_fields(document: Document) -> Document:
    """They would fill a screen that shows the object, and an export has no use for them."""
    metadata = {key: value for key, value in document["metadata"].items() if key != "managedFields"}
    return document | {"metadata": metadata}


def _retry_pods_of_class(state: State, priority_class: PriorityClass) -> None:
    refused = {ref: each for ref, each in state.cluster.workloads.items() if ref in state.refused}
    for workload in (refused | state.denied).values():
        if workload.template.spec.priority_class == priority_class.ref.name:
            applying.apply(state, workload, current_document(state, workload))


def _rewrite_pod(request: Request, item: PodObject, document: Document) -> None:
    """In place: it keeps its node, and is not restarted."""
    state = request.state
    cluster = state.cluster
    old = cluster.pods[item.ref.key]
    pod = replace(old, shape=_reshaped(old.shape, item))
    _check_room_to_grow(state, old, pod)
    if pod.node and pod.shape.never_ready != old.shape.never_ready:
        pod = replace(pod, ready_s=None if pod.shape.never_ready else state.now)

    request.accept(item.ref, *nodes_under([pod]))
    cluster.documents.put(item.ref, document)
    cluster.put_pod(pod)
    state.dirty[pod.subject] = None
    if pod.owner and not item.owner:
        orphans.free_pod(state, pod)


def _reshaped(old: Shape, item: PodObject) -> Shape:
    """What was asked for is still worth showing, for as long as the pod has its admitted size."""
    asked = item.template
    if item.template.spec.request() == old.request:
        asked = asked._replace(spec=old.asked.spec)
    return old.with_templates(item.template, asked)


def _check_room_to_grow(state: State, old: Pod, pod: Pod) -> None:
    if not pod.node or pod.shape.request == old.shape.request:
        return
    cluster = state.cluster
    allocatable = cluster.nodes[pod.node].allocatable.amounts()
    others = [other.shape.request.amounts() for other in cluster.pods_on(pod.node) if other != old]
    before = old.shape.request.amounts()
    for resource, amount in pod.shape.request.amounts().items():
        taken = sum(other.get(resource, 0) for other in others)
        if amount > before.get(resource, 0) and taken + amount > allocatable.get(resource, 0):
            raise Refused(
                f"{pod.node} has too little {resource} for that; a real kubelet would leave the "
                "resize pending, which the sandbox does not model"
            )


def delete(request: Request, command: commands.Delete) -> None:
    state = request.state
    cluster = state.cluster
    ref = command.ref
    if not ref.is_a(NAMESPACE):  # it need not have been declared
        lookup.find(state, ref)
    if ref.is_a(NODE):
        request.check_nodes_are_ours()

    pods = cluster.pods_of(ref)
    request.accept(ref, *[pod.subject for pod in pods[:1]], *nodes_under(pods))
    collecting.collect(state, ref, orphan=command.cascade is Cascade.ORPHAN)
    if command.at_once and ref.is_a(POD) and not collecting.finalizers_of(cluster, ref):
        for pod in cluster.pods_of(ref):
            stop_pod(state, pod, at_once=True)


def evict_pod(request: Request, ref: Ref) -> None:
    state = request.state
    pod = state.cluster.pods.get(ref.key) if ref.is_a(POD) else None
    if pod is None:
        raise lookup.missing(state, ref._replace(kind=POD.name))
    if eviction_refusal(state, pod):
        raise Refused(f"{ref} cannot be evicted: that would violate its disruption budget")

    cause = request.accept(ref, *nodes_under([pod]))
    if collecting.finalizers_of(state.cluster, ref):
        collecting.collect(state, ref)
    elif pod.node:
        evict(state, pod, Eviction.ASKED, cause=cause)
    else:
        stop_pod(state, pod, disrupted=True)
        collecting.collect(state, ref)  # for its dependents
