"""ReplicaSet, and ReplicationController, which differs only in how its selector is written."""

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import MOST_PODS, Controller, Kind, Ref
from sandbox.kinds.workloads.workload import (
    Replicated,
    check_selects,
    read_controller,
    read_min_ready_s,
    read_pod_selector,
    replicated_document,
)
from sandbox.model.selectors import Selector
from sandbox.model.value import Value


class Scale(Value):
    """A Deployment's replicas, without and with its surge."""

    desired: int
    most: int


class ReplicaSet(Replicated):
    sized_for: Scale | None = None  # its Deployment's, when that last sized it


def _read_replica_set(document: Fields, ref: Ref) -> ReplicaSet:
    common, spec = read_controller(document, ref)
    return ReplicaSet(
        **common,
        replicas=spec.integer("replicas", 1, most=MOST_PODS),
        selector=read_pod_selector(spec, common["template"]),
        min_ready_s=read_min_ready_s(spec),
    )


def _read_replication_controller(document: Fields, ref: Ref) -> ReplicaSet:
    common, spec = read_controller(document, ref)
    replicas = spec.integer("replicas", 1, most=MOST_PODS)
    template = common["template"]
    selector = Selector.of(spec.labels("selector") or template.labels)
    check_selects(spec, selector, template)
    return ReplicaSet(
        **common, replicas=replicas, selector=selector, min_ready_s=read_min_ready_s(spec)
    )


def _write_replication_controller(controller: ReplicaSet) -> Document:
    document = replicated_document(controller)
    spec = document["spec"]
    if "selector" in spec:
        spec["selector"] = spec["selector"].get("matchLabels", {})
    return document


REPLICA_SET = Kind(
    "ReplicaSet",
    "apps/v1",
    short="rs",
    read=_read_replica_set,
    write=replicated_document,
    controller=Controller.REPLICA_SET,
    scalable=True,
)

REPLICATION_CONTROLLER = Kind(
    "ReplicationController",
    "v1",
    short="rc",
    read=_read_replication_controller,
    write=_write_replication_controller,
    controller=Controller.REPLICA_SET,
    scalable=True,
)
