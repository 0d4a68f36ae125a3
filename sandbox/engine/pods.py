"""A pod's birth and end."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import ClassVar

from sandbox.cluster.pods import Pod, Shape
from sandbox.engine.progress import Loss, Progress
from sandbox.engine.state import State
from sandbox.events import Cause, EventType, Fact
from sandbox.kinds import DaemonSet, InferredOwner, Job, Ref, StatefulSet, Workload, node_ref
from sandbox.model.value import replace

DEFAULT_GRACE_S = 30
MOST_SCALE_IN_GRACE_S = 600  # the default of the autoscaler's max-graceful-termination-sec


class Eviction(Enum):
    """Why a pod is evicted."""

    DRAIN = auto()
    ASKED = auto()  # by a client of the API, such as kubectl drain
    NODE_GONE = auto()
    NODE_RECLAIMED = auto()
    TOLERATION_OVER = auto()


class Evicted(Fact):
    type: ClassVar = EventType.EVICTED
    pod: Ref
    node: str
    why: Eviction
    has_controller: bool
    taint_key: str = ""  # of the toleration that ran out


def nodes_under(pods: Iterable[Pod]) -> list[Ref]:
    names = dict.fromkeys(pod.node for pod in pods)
    return [node_ref(name) for name in names if name]


def create_pod(
    state: State,
    key: str,
    shape: Shape,
    *,
    owner: Ref | None,
    revision: str | None = None,
    pinned: str = "",
    claims: tuple[str, ...] = (),
) -> Pod:
    """A pending pod, by default of its owner's current revision. `claims` add to its shape's."""
    cluster = state.cluster
    if revision is None:
        current = owner and cluster.revisions.current(owner)
        revision = current.name if current else ""
    pod = Pod(
        key,
        shape,
        owner,
        serial=cluster.next_serial(),
        created_s=state.now if state.has_begun else None,
        revision=revision,
        pinned=pinned,
        claims=cluster.claims_for(key, shape) + claims,
    )
    cluster.put_pod(pod)
    return pod


def stopping_s(state: State, pod: Pod) -> int:
    """How long a pod takes to go, once it is deleted.

    One that asks for a grace period is taken to need it. The default, which an API server writes
    into every pod, says nothing about the pod, and so leaves the scenario's timing in force.
    """
    usual_s = state.timing.pod_stop_s
    asked_s = pod.shape.asked.spec.grace_s
    if not usual_s or asked_s is None or asked_s == DEFAULT_GRACE_S:
        return usual_s
    granted_s = min(asked_s, pod.shape.spec.grace_s or asked_s)
    if state.cluster.nodes[pod.node].leaving:
        return min(granted_s, MOST_SCALE_IN_GRACE_S)
    return granted_s


def stop_pod(
    state: State, pod: Pod, *, at_once: bool = False, lost: bool = True, disrupted: bool = False
) -> None:
    """Deletes a pod. It holds its room until it has stopped.

    It is `lost` unless its own controller chose to be without it, and `disrupted` if it was
    evicted or preempted.
    """
    cluster = state.cluster
    if owner := cluster.owner_of(pod):
        state.dirty[owner.ref] = None
        if lost and pod.gone_s is None and isinstance(owner, InferredOwner | Job):
            progress = state.progress.get(owner.ref, Progress())
            state.progress[owner.ref] = replace(
                progress, lost=(*progress.lost, Loss(pod, disrupted))
            )

    if not pod.node:  # it has waited in vain
        state.meter.note_wait(pod.subject, state.now - (pod.created_s or 0))
    state.waiting.pop(pod.key, None)
    if state.orphans:
        state.orphans.pop(pod.ref, None)
    if at_once or not pod.node or not stopping_s(state, pod):
        cluster.drop_pod(pod.key)
    elif pod.gone_s is None:
        gone_s = state.now + stopping_s(state, pod)
        cluster.put_pod(replace(pod, gone_s=gone_s))
        state.wake(gone_s, pod.ref)


def evict(state: State, pod: Pod, why: Eviction, *, cause: Cause, taint_key: str = "") -> None:
    if pod.gone_s is None:
        fact = Evicted(
            pod=pod.ref,
            node=pod.node,
            why=why,
            has_controller=pod.owner is not None,
            taint_key=taint_key,
        )
        state.record(fact, about=[pod.subject], because=[cause])
    stop_pod(state, pod, at_once=why is Eviction.NODE_GONE, disrupted=True)


def finish_pod(state: State, pod: Pod) -> None:
    """Its work is done: it goes, and is not replaced."""
    stop_pod(state, pod, at_once=True, lost=False)
    owner = state.cluster.owner_of(pod)
    if owner and pod.gone_s is None:
        _do_without(state, owner, pod)


def _do_without(state: State, owner: Workload, pod: Pod) -> None:
    cluster = state.cluster
    match owner:
        case Job():
            cluster.put_workload(replace(owner, succeeded=owner.succeeded + 1))
            progress = state.progress.get(owner.ref, Progress())
            state.progress[owner.ref] = replace(progress, job=progress.job.after_success(pod.key))
        case StatefulSet() | DaemonSet():
            progress = state.progress.get(owner.ref, Progress())
            retired = (*progress.retired, pod.pinned or pod.key)
            state.progress[owner.ref] = replace(progress, retired=retired)
        case _:
            cluster.put_workload(owner.with_pod_count(max(0, owner.pod_count - 1)))
            if replica_set := cluster.revisions.replica_sets[owner.ref].get(pod.revision):
                cluster.revisions.resize(replica_set, max(0, replica_set.replicas - 1))
