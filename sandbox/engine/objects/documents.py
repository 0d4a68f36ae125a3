"""An object's whole document, written out when someone asks for it.

The pods and ReplicaSets that controllers make have no documents of their own. They share their
revision's template, which is why 150,000 pods cost no more for being whole.
"""

from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import Pod
from sandbox.cluster.revisions import owner_and_revision, replica_set_ref
from sandbox.documents.store import Document, field_at, plain_copy
from sandbox.engine.objects.lookup import pod_object
from sandbox.engine.state import State
from sandbox.kinds import POD, Deployment, Node, Object, PodObject, Ref, ReplicaSet, Replicated
from sandbox.kinds.metadata import head, owner_references
from sandbox.kinds.workloads.workload import pod_selector_data
from sandbox.kinds.writing import document_of, written
from sandbox.model import keys
from sandbox.model.pod import Volume
from sandbox.model.value import replace


def current_document(state: State, item: Object) -> Document | None:
    """What was given under this name, with the value's changes. None if nothing was."""
    given = given_document(state.cluster, item.ref)
    if given is None:
        return None
    return document_of(item, given)


def whole_document(state: State, item: Object) -> Document:
    """As it was asked for, and without a status. It may share parts with the store."""
    return current_document(state, item) or written(item)


def served_document(state: State, item: Object) -> Document:
    """As the command bar's `get` gives it, but for its status: a pod as admitted. It is a copy."""
    shown = _as_served(state, item)
    document: Document = plain_copy(whole_document(state, shown))
    if item.ref.namespace and item.ref.row.name:  # a custom kind's scope is not known
        document["metadata"]["namespace"] = item.ref.namespace
    if isinstance(shown, PodObject):
        _spell_out_requests(document["spec"])
    if isinstance(shown, Replicated) and shown.ref.row.scalable:
        document["spec"]["replicas"] = shown.replicas  # it may have been left to its default
    return document


def _spell_out_requests(spec: Document) -> None:
    """A request that was left to default to its limit is written in, as the API server does."""
    for key in ("initContainers", "containers"):
        for container in spec.get(key) or ():
            resources = container.get("resources") or {}
            if limits := resources.get("limits"):
                resources["requests"] = limits | (resources.get("requests") or {})


def _as_served(state: State, item: Object) -> Object:
    cluster = state.cluster
    if item.ref in state.denied:
        return item
    match item:
        case PodObject():
            pod = cluster.pods[item.ref.key]
            shown = with_own_claims(pod, pod_object(cluster, pod, admitted=True))
            return replace(shown, owner=_direct_owner(cluster, pod))
        case Node() if item.coming:
            return replace(item, ready=False)
        case Deployment() | ReplicaSet() if number := _revision_number(cluster, item):
            return replace(item, annotations=item.annotations.changed({keys.REVISION: str(number)}))
    return item


def with_own_claims(pod: Pod, item: PodObject) -> PodObject:
    """With the claims that its StatefulSet made for it, which tie it to a zone."""
    own = pod.claims_from_templates
    if not own:
        return item
    spec = item.template.spec
    volumes = (Volume(name, "persistentVolumeClaim", name) for name in own)
    return item.with_spec(spec._replace(volumes=(*spec.volumes, *volumes)))


def _direct_owner(cluster: Cluster, pod: Pod) -> Ref | None:
    if pod.owner and isinstance(cluster.owner_of(pod), Deployment):
        return replica_set_ref(pod.owner, pod.revision)
    return pod.owner


def _revision_number(cluster: Cluster, workload: Deployment | ReplicaSet) -> int | None:
    revisions = cluster.revisions
    if revisions.replica_set(workload.ref):
        deployment, name = owner_and_revision(workload.ref)
        return revisions.of(deployment)[name].number
    current = revisions.current(workload.ref)
    if current and isinstance(workload, Deployment):
        return current.number
    return None


def given_document(cluster: Cluster, ref: Ref) -> Document | None:
    """Its own document or, failing that, the least that its template makes a valid one with."""
    if document := cluster.documents.get(ref):
        return document
    if ref.is_a(POD) and ref.key in cluster.pods:
        return _from_template(cluster, cluster.pods[ref.key])
    if replica_set := cluster.revisions.replica_set(ref):
        deployment, name = owner_and_revision(ref)
        if template := cluster.revisions.of(deployment)[name].template:
            return _around_template(replica_set, template)
    return None


def _from_template(cluster: Cluster, pod: Pod) -> Document | None:
    revision = pod.owner and cluster.revisions.of(pod.owner).get(pod.revision)
    if not revision or not revision.template:
        return None
    document = head(pod.ref, ownerReferences=owner_references(pod.owner))
    metadata = document["metadata"]
    for key in ("labels", "annotations"):
        if marks := field_at(revision.template, "metadata", key):
            metadata[key] = marks
    return document | {"spec": revision.template["spec"]}


def _around_template(replica_set: ReplicaSet, template: Document) -> Document:
    metadata = (template.get("metadata") or {}) | {"labels": dict(replica_set.template.labels)}
    spec = {
        "replicas": replica_set.replicas,
        **pod_selector_data(replica_set.selector, replica_set.template),
        "template": template | {"metadata": metadata},
    }
    return head(replica_set.ref) | {"spec": spec}
