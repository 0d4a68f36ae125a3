"""When a changed template is a new revision, and which revision a given pod is of.

Any change to a template is a new revision, whether it is modelled or not. There is one exception:
Autopilot rewrites the template itself, so requests that it admits as the same size are no change.
"""

import hashlib
import json

from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import Shape
from sandbox.cluster.records import Birth
from sandbox.cluster.revisions import Revision
from sandbox.documents.store import Document, field_at, pruned
from sandbox.kinds import (
    DEPLOYMENT,
    DaemonSet,
    Deployment,
    InferredOwner,
    PodObject,
    Ref,
    StatefulSet,
    Workload,
)
from sandbox.kinds.writing import written
from sandbox.model import keys
from sandbox.model.pod import Template
from sandbox.model.value import replace
from sandbox.schema.defaults import with_defaults
from sandbox.schema.types import TEMPLATE_TYPE

# Kubernetes' own alphabet for generated names, which has no vowels so that it spells no words.
_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"
_HASH_LENGTH = 10


def revise(
    cluster: Cluster, workload: Workload, document: Document | None, shape: Shape, now: Birth
) -> bool:
    """Records a workload's template and the shape of its pods. True if that is a new revision.

    Call it before the workload is put, while the cluster still has the old one.
    """
    ref = workload.ref
    template = field_at(document, *ref.row.template_path)
    digest = _digest(template or field_at(written(workload), *ref.row.template_path))

    current = cluster.revisions.current(ref)
    if current and (
        _only_defaults_differ(current, template, digest)
        or not _differs(cluster, current, workload, digest=digest, shape=shape)
    ):
        name = current.name
        number = current.number
    else:
        name = _earlier_name(cluster, ref, template) or _name(digest, workload.template)
        number = _next_number(cluster, ref, current, name) if current else _first_number(workload)

    shape = _labelled(ref, shape, name)
    earlier = cluster.revisions.of(ref).get(name)
    revision = Revision(
        name=name,
        number=number,
        shape=shape,
        template=template,
        digest=digest,
        born=earlier.born if earlier else now,
        annotations=field_at(document, "metadata", "annotations"),
    )
    cluster.revisions.make_current(ref, revision)
    if not isinstance(workload, Deployment | StatefulSet | DaemonSet):  # these keep a history
        _drop_unused(cluster, ref, keep=name)
    return current is not None and name != current.name


def _earlier_name(cluster: Cluster, ref: Ref, template: Document | None) -> str | None:
    """A revision's requests may have changed, within one admitted size, since it was named."""
    current = cluster.revisions.current(ref)
    earlier = (each for each in cluster.revisions.of(ref).values() if each is not current)
    return next((each.name for each in earlier if template and each.template == template), None)


def _only_defaults_differ(current: Revision, template: Document | None, digest: str) -> bool:
    """One came through the API server, which filled it in, and the other from a file."""
    if digest == current.digest or not isinstance(template, dict) or not current.template:
        return False
    return with_defaults(template, TEMPLATE_TYPE) == with_defaults(current.template, TEMPLATE_TYPE)


def _differs(
    cluster: Cluster, current: Revision, workload: Workload, *, digest: str, shape: Shape
) -> bool:
    if current.digest not in (None, digest):
        return True
    if cluster.workloads[workload.ref].template == workload.template:
        return False
    old_shape = cluster.shapes.get(workload.ref)
    if old_shape is None:
        return True
    return old_shape.template != _labelled(workload.ref, shape, current.name).template


def _digest(template: Document) -> str:
    """Of all but the containers' resources, which are compared as admitted."""
    template = pruned(template)
    for group in ("containers", "initContainers"):
        for container in field_at(template, "spec", group) or ():
            container.pop("resources", None)
    return hashlib.sha256(json.dumps(template, sort_keys=True).encode()).hexdigest()


def _name(digest: str, template: Template) -> str:
    """The same template always has the same name, so a rollback finds its old ReplicaSet."""
    containers = template.spec.containers + template.spec.init_containers
    sizes = [(sorted(each.requests.items()), sorted(each.limits.items())) for each in containers]
    return generated_suffix(f"{digest}{sizes}", length=_HASH_LENGTH)


def generated_suffix(seed: str, length: int = 5) -> str:
    hashed = hashlib.sha256(seed.encode()).digest()
    return "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in hashed[:length])


def _next_number(cluster: Cluster, ref: Ref, current: Revision, name: str) -> int:
    """A paused Deployment's template takes up no number unless it gets a ReplicaSet."""
    revisions = cluster.revisions
    taken = {each: revisions.of(ref)[each].number for each in revisions.replica_sets[ref]}
    if not taken:
        old = cluster.workloads.get(ref)
        is_unused = isinstance(old, Deployment) and old.paused and not cluster.owned[ref]
        return current.number if is_unused else current.number + 1
    highest = max(taken.values())
    if taken.get(name) == highest:
        return highest
    return highest + 1


def _first_number(workload: Workload) -> int:
    """A dump says how far its Deployments have come."""
    text = workload.annotations.get(keys.REVISION, "")
    if text.isdecimal():
        return int(text[:9])
    return 1


def _labelled(workload: Ref, shape: Shape, revision: str) -> Shape:
    """A Deployment's pods carry their revision, which `matchLabelKeys` may ask for."""
    if not workload.is_a(DEPLOYMENT):
        return shape
    labels = shape.labels.changed({keys.TEMPLATE_HASH: revision})
    return shape.with_templates(shape.template._replace(labels=labels), shape.asked)


def _drop_unused(cluster: Cluster, ref: Ref, keep: str) -> None:
    revisions = cluster.revisions.of(ref)
    if len(revisions) > 1:
        used = {keep, *(pod.revision for pod in cluster.pods_of(ref))}
        for name in [name for name in revisions if name not in used]:
            cluster.revisions.drop(ref, name)


def revision_for(cluster: Cluster, owner: Ref, pod: PodObject, shape: Shape) -> str:
    """The revision of a pod that was given, and not made by its owner. It is recorded if new."""
    revisions = cluster.revisions
    label = pod.template.labels.get(keys.TEMPLATE_HASH, "")
    if "-" in label:  # it could not be told from its Deployment's name in a ReplicaSet's
        label = ""

    current = revisions.current(owner)
    if current is None:
        first = _of_pod(cluster, pod, shape, name=label, number=1)
        revisions.make_current(owner, first)
        return first.name
    if isinstance(cluster.workloads[owner], InferredOwner):
        return current.name

    if pod.outdated:
        older = _of_pod(cluster, pod, shape, name=label, number=max(1, current.number - 1))
        if older.name == current.name:  # the marker is believed, whatever the hash says
            older = replace(older, name=f"{older.name}0")
        if older.name not in revisions.of(owner):
            revisions.put(owner, older)
        return older.name

    if label in revisions.of(owner):
        return label
    if label and owner.is_a(DEPLOYMENT) and not _is_in_use(cluster, owner, current):
        _rename(cluster, owner, current, label)
        return label
    return current.name


def _of_pod(cluster: Cluster, pod: PodObject, shape: Shape, *, name: str, number: int) -> Revision:
    template = None
    if document := cluster.documents.get(pod.ref):
        marks = {key: field_at(document, "metadata", key) for key in ("labels", "annotations")}
        spec = {key: value for key, value in document["spec"].items() if key != "nodeName"}
        template = {"metadata": pruned(marks), "spec": spec}
    name = name or _name(repr(pod.template.spec), pod.template)
    return Revision(name=name, number=number, shape=shape, template=template)


def _is_in_use(cluster: Cluster, owner: Ref, revision: Revision) -> bool:
    if revision.name in cluster.revisions.replica_sets[owner]:
        return True
    return any(cluster.pods[key].revision == revision.name for key in cluster.owned[owner])


def _rename(cluster: Cluster, deployment: Ref, revision: Revision, name: str) -> None:
    """To the hash that the real cluster gave it, so that its ReplicaSet keeps its real name."""
    shape = _labelled(deployment, revision.shape, name)
    cluster.revisions.drop(deployment, revision.name)
    cluster.revisions.make_current(deployment, replace(revision, name=name, shape=shape))
    if deployment in cluster.shapes:
        cluster.put_shape(deployment, shape)
