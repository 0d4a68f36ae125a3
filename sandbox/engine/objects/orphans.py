"""An owner lets go of what it made, and another whose selector matches adopts it. Nothing restarts.

An orphan leaves its revision in `State.orphans`, so that its next owner knows if it is outdated.
"""

from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import Pod
from sandbox.cluster.records import Record
from sandbox.cluster.revisions import CONTROLLER_REVISION, Revision
from sandbox.engine.objects.documents import current_document, given_document
from sandbox.engine.objects.lookup import pod_object
from sandbox.engine.objects.pod_labels import controller_labels
from sandbox.engine.progress import Progress
from sandbox.engine.state import State
from sandbox.kinds import (
    STATEFUL_SET,
    CronJob,
    DaemonSet,
    Deployment,
    Ref,
    ReplicaSet,
    StatefulSet,
    Workload,
)
from sandbox.kinds.reading import read_object
from sandbox.model import keys
from sandbox.model.selectors import Selector
from sandbox.model.value import replace


def let_go(state: State, owner: Workload) -> None:
    """Of all that it made. It is about to be deleted."""
    cluster = state.cluster
    match owner:
        case Deployment():
            for name, replica_set in list(cluster.revisions.replica_sets[owner.ref].items()):
                _free_replica_set(state, replica_set, cluster.revisions.of(owner.ref)[name])
        case CronJob():
            for job in [job for job in cluster.workloads.values() if job.owner == owner.ref]:
                cluster.put_workload(replace(job, owner=None))
        case _:
            for pod in cluster.pods_of(owner.ref):
                free_pod(state, _as_marked(state, pod, owner.ref))
            if isinstance(owner, StatefulSet | DaemonSet):
                for revision in cluster.revisions.of(owner.ref).values():
                    _free_revision(state, owner.ref, revision)


def _as_marked(state: State, pod: Pod, owner: Ref) -> Pod:
    """What its controller wrote on it stays."""
    cluster = state.cluster
    is_as_made = cluster.record_of(pod.ref).written is None
    if is_as_made and (document := given_document(cluster, pod.ref)):
        metadata = {"generateName": f"{owner.name}-"} | document["metadata"]
        cluster.documents.put(pod.ref, document | {"metadata": metadata})
    shape = pod.shape
    labels = shape.labels.changed(controller_labels(state, pod, owner))
    return replace(
        pod, shape=shape.with_templates(shape.template._replace(labels=labels), shape.asked)
    )


def _free_revision(state: State, owner: Ref, revision: Revision) -> None:
    """It becomes a stored object, which can be deleted like any other."""
    if revision.template is None:
        return
    document = {
        "apiVersion": "apps/v1",
        "kind": CONTROLLER_REVISION,
        "metadata": {
            "name": f"{owner.name}-{revision.name}",
            "namespace": owner.namespace,
            "labels": dict(revision.shape.asked.labels),
        },
        "data": {"spec": {"template": revision.template | {"$patch": "replace"}}},
        "revision": revision.number,
    }
    item = read_object(document)
    state.cluster.put(item)
    state.cluster.documents.put(item.ref, document)
    state.cluster.records[item.ref] = Record(revision.born)
    state.orphans[item.ref] = revision


def _free_replica_set(state: State, replica_set: ReplicaSet, revision: Revision) -> None:
    """It becomes a workload of its own."""
    cluster = state.cluster
    ref = replica_set.ref
    deployment = replica_set.owner
    assert deployment
    pods = cluster.pods_of(ref)
    annotations = replica_set.annotations.changed({keys.REVISION: str(revision.number)})
    alone = replace(replica_set, owner=None, annotations=annotations)

    document = current_document(state, alone)
    by_api = cluster.record_of(deployment).written is not None
    cluster.documents.put(ref, document)
    cluster.revisions.replica_sets.drop(deployment, revision.name)
    cluster.put_workload(alone)
    cluster.put_shape(ref, revision.shape)
    cluster.revisions.make_current(ref, revision)
    cluster.records[ref] = Record(revision.born, written=document if by_api else None)
    state.orphans[ref] = revision
    state.dirty[ref] = None
    for pod in pods:
        cluster.put_pod(replace(pod, owner=ref))


def free_pod(state: State, pod: Pod) -> None:
    """It becomes a bare pod, with a document of its own."""
    cluster = state.cluster
    assert pod.owner
    bare = replace(pod, owner=None, revision="")
    if revision := cluster.revisions.of(pod.owner).get(pod.revision):
        state.orphans[pod.ref] = revision
    item = replace(pod_object(cluster, pod, admitted=True), owner=None)
    cluster.documents.put(pod.ref, current_document(state, item))
    cluster.put_pod(bare)
    state.dirty[pod.owner] = None


def adopt(state: State, owner: Workload, only_orphans: bool) -> None:
    """`only_orphans` leaves alone what never had an owner, as stored scenarios expect."""
    cluster = state.cluster
    selector = selector_of(owner)
    if selector is None or owner.ref not in cluster.shapes:
        return
    if isinstance(owner, Deployment):
        for ref in list(state.orphans):
            orphan = cluster.workloads.get(ref)
            if isinstance(orphan, ReplicaSet) and _may_adopt(owner, selector, orphan):
                _adopt_replica_set(state, owner, orphan)
        return

    if isinstance(owner, StatefulSet | DaemonSet):
        _adopt_history(state, owner, selector)
    pods = list(cluster.pods.values())
    if only_orphans:
        pods = [pod for pod in pods if pod.ref in state.orphans]
    is_new_daemon_set = isinstance(owner, DaemonSet) and not cluster.owned[owner.ref]
    for pod in pods:
        if _is_free(pod) and claims(owner, pod):
            if is_new_daemon_set:
                _pass_as_current(state, owner.ref, pod)
            _adopt_pod(state, owner, pod)


def _pass_as_current(state: State, daemon_set: Ref, pod: Pod) -> None:
    """A DaemonSet also goes by a pod's template generation, and a new one counts from 1 again."""
    revision = state.orphans.get(pod.ref)
    current = state.cluster.revisions.current(daemon_set)
    if current and revision and revision.number == 1:
        state.orphans[pod.ref] = current


def settle_owner(state: State, pod: Pod) -> None:
    """After a pod was made or relabelled: its owner may let it go, and another take it."""
    cluster = state.cluster
    owner = cluster.owner_of(pod)
    if owner and selector_of(owner) and not claims(owner, pod):
        free_pod(state, pod)
        pod = cluster.pods[pod.key]
    if not _is_free(pod):
        return
    for workload in cluster.workloads.values():
        if workload.ref in cluster.shapes and claims(workload, pod):
            _adopt_pod(state, workload, pod)
            return


def selector_of(owner: Workload) -> Selector | None:
    """None for a kind that adopts nothing. A Job selects by its own uid."""
    if not isinstance(owner, Deployment | ReplicaSet | StatefulSet | DaemonSet):
        return None
    return owner.selector


def claims(owner: Workload, pod: Pod) -> bool:
    selector = selector_of(owner)
    labels = pod.shape.labels
    if not selector or owner.ref.namespace != pod.shape.namespace or not selector.matches(labels):
        return False
    if isinstance(owner, StatefulSet):
        stem, _, ordinal = pod.key.rpartition("-")
        return stem == owner.ref.key and ordinal.isdecimal()
    # It is a ReplicaSet that selects a Deployment's pod, and by its hash too.
    return not isinstance(owner, Deployment) or keys.TEMPLATE_HASH in labels


def _is_free(pod: Pod) -> bool:
    return pod.owner is None and pod.gone_s is None and not pod.shape.mirror


def _may_adopt(owner: Deployment, selector: Selector, orphan: ReplicaSet) -> bool:
    return orphan.ref.namespace == owner.ref.namespace and selector.matches(orphan.labels)


def _adopt_replica_set(state: State, owner: Deployment, orphan: ReplicaSet) -> None:
    cluster = state.cluster
    revision = state.orphans.pop(orphan.ref)
    pods = cluster.pods_of(orphan.ref)
    cluster.drop_workload(orphan.ref)
    _take_revision(cluster, owner.ref, revision)
    for pod in pods:
        cluster.put_pod(replace(pod, owner=owner.ref, revision=revision.name))
    # The Deployment's next pass makes a ReplicaSet for each revision that has pods.
    if orphan.ref.name == f"{owner.ref.name}-{revision.name}":
        adopted = replace(orphan, owner=owner.ref)
        cluster.revisions.replica_sets.put(owner.ref, revision.name, adopted)
    state.dirty[owner.ref] = None


def _adopt_history(state: State, owner: Workload, selector: Selector) -> None:
    cluster = state.cluster
    for ref, revision in list(state.orphans.items()):
        is_near = ref.kind == CONTROLLER_REVISION and ref.namespace == owner.ref.namespace
        if is_near and selector.matches(revision.shape.labels):
            del state.orphans[ref]
            cluster.drop(ref)
            _take_revision(cluster, owner.ref, revision)
            _start_afresh(state, owner.ref)


def _start_afresh(state: State, owner: Ref) -> None:
    """Only the lost status said which revision a pod below a partition comes back in."""
    current = state.cluster.revisions.current(owner)
    assert current
    if owner.is_a(STATEFUL_SET):
        state.progress.setdefault(owner, Progress(rolled_out=current.name))


def _adopt_pod(state: State, owner: Workload, pod: Pod) -> None:
    cluster = state.cluster
    current = cluster.revisions.current(owner.ref)
    assert current
    is_stranger = pod.ref not in state.orphans
    revision = state.orphans.pop(pod.ref, current)
    if isinstance(owner, Deployment):
        name = pod.shape.labels[keys.TEMPLATE_HASH]
        if name not in cluster.revisions.replica_sets[owner.ref]:
            return
    elif is_stranger and isinstance(owner, StatefulSet | DaemonSet):
        name = ""  # it is of no revision, and so is rolled
        _start_afresh(state, owner.ref)
    else:
        name = revision.name
        if name not in cluster.revisions.of(owner.ref):
            _take_revision(cluster, owner.ref, revision)

    pinned = (pod.node or pod.pinned) if isinstance(owner, DaemonSet) else pod.pinned
    cluster.put_pod(replace(pod, owner=owner.ref, revision=name, pinned=pinned))
    state.dirty[owner.ref] = None


def _take_revision(cluster: Cluster, owner: Ref, revision: Revision) -> None:
    """Into a new owner's history, whose own revision stays the newest."""
    revisions = cluster.revisions
    current = revisions.current(owner)
    assert current
    if revision.name == current.name:
        number = max(current.number, revision.number)
        revisions.make_current(owner, replace(current, number=number, born=revision.born))
        return
    revisions.put(owner, revision)
    if current.number <= revision.number:
        revisions.make_current(owner, replace(current, number=revision.number + 1))
