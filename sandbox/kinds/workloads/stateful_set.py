"""StatefulSet."""

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import MOST_PODS, Controller, Kind, Ref
from sandbox.kinds.workloads.workload import (
    DEFAULT_ROLLOUT,
    Replicated,
    Rollout,
    read_controller,
    read_pod_selector,
    read_rollout,
    replicated_document,
    rollout_data,
)


class StatefulSet(Replicated):
    rollout: Rollout = DEFAULT_ROLLOUT
    ordered: bool = True  # each pod waits for the one before to be Ready
    claim_templates: tuple[str, ...] = ()


def _read(document: Fields, ref: Ref) -> StatefulSet:
    common, spec = read_controller(document, ref)
    claims = spec.each("volumeClaimTemplates")
    return StatefulSet(
        **common,
        replicas=spec.integer("replicas", 1, most=MOST_PODS),
        selector=read_pod_selector(spec, common["template"]),
        rollout=read_rollout(spec, "updateStrategy"),
        ordered=spec.choice("podManagementPolicy", ("OrderedReady", "Parallel")) != "Parallel",
        claim_templates=tuple(claim.child("metadata").name() for claim in claims),
    )


def _write(stateful_set: StatefulSet) -> Document:
    return replicated_document(
        stateful_set,
        updateStrategy=rollout_data(stateful_set.rollout),
        podManagementPolicy=None if stateful_set.ordered else "Parallel",
        volumeClaimTemplates=[
            {"metadata": {"name": name}} for name in stateful_set.claim_templates
        ],
    )


STATEFUL_SET = Kind(
    "StatefulSet",
    "apps/v1",
    short="sts",
    read=_read,
    write=_write,
    controller=Controller.STATEFUL_SET,
    scalable=True,
)
