"""Deployment."""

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

DEFAULT_HISTORY_LIMIT = 10


class Deployment(Replicated):
    rollout: Rollout = DEFAULT_ROLLOUT
    paused: bool = False
    history_limit: int = DEFAULT_HISTORY_LIMIT  # how many empty ReplicaSets it keeps


def _read(document: Fields, ref: Ref) -> Deployment:
    common, spec = read_controller(document, ref)
    return Deployment(
        **common,
        replicas=spec.integer("replicas", 1, most=MOST_PODS),
        selector=read_pod_selector(spec, common["template"]),
        rollout=read_rollout(spec, "strategy"),
        paused=spec.flag("paused"),
        history_limit=_history_limit(spec),
    )


def _history_limit(spec: Fields) -> int:
    # Stored scenarios may have anything here, and must go on opening.
    limit = spec.data.get("revisionHistoryLimit")
    if type(limit) is int and limit >= 0:
        return limit
    return DEFAULT_HISTORY_LIMIT


def _write(deployment: Deployment) -> Document:
    history_limit = None
    if deployment.history_limit != DEFAULT_HISTORY_LIMIT:
        history_limit = deployment.history_limit
    return replicated_document(
        deployment,
        strategy=rollout_data(deployment.rollout),
        paused=deployment.paused,
        revisionHistoryLimit=history_limit,
    )


DEPLOYMENT = Kind(
    "Deployment",
    "apps/v1",
    short="deploy",
    read=_read,
    write=_write,
    controller=Controller.DEPLOYMENT,
    scalable=True,
)
