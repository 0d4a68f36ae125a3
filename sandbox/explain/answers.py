"""Why a node stays and why a pod waits, as frozen values for programs.

Times are seconds from the start of the run. Match on a `reason`, and only show a `message`: its
words may change between releases.
"""

from dataclasses import dataclass

from sandbox.autoscalers.reasons import Blocker, Reason, RefusalKind
from sandbox.autoscalers.scale_in.waits import clock_of
from sandbox.cluster.pods import Pod
from sandbox.explain.autoscaler.scale_in import GKE_IDS, blocker_text, wait_subject
from sandbox.explain.autoscaler.scale_out import candidate_name, ignored_text, refusal_text
from sandbox.explain.view import View
from sandbox.kinds import Node


@dataclass(frozen=True)
class NodeBlocker:
    reason: Reason
    pod: str | None  # namespace/name, where a pod is to blame
    message: str
    gke_id: str | None = None  # on Autopilot, what GKE's own logs call it


@dataclass(frozen=True)
class NodeAnswer:
    """A node that is neither coming nor leaving either has blockers or is unneeded."""

    name: str
    blockers: tuple[NodeBlocker, ...]
    unneeded: bool
    since: int | None = None  # when its own time began to run
    waiting_for: str | None = None
    until: int | None = None  # None if it waits for a limit, which no time lifts
    goes_at: int | None = None  # known only from a forecast


@dataclass(frozen=True)
class PoolRefusal:
    pool: str
    reason: RefusalKind
    message: str


@dataclass(frozen=True)
class PodAnswer:
    """The fields after `node` are for a pending pod."""

    name: str  # namespace/name
    node: str | None
    message: str | None = None  # the scheduler's
    planned_on: str | None = None  # a node that is there or on its way, and will take it
    ignored: str | None = None  # why the autoscaler does not consider it
    refusals: tuple[PoolRefusal, ...] = ()  # only if no pool will add a node for it


def why_node(view: View, node: Node) -> NodeAnswer:
    name = node.name
    blockers = tuple(_blocker(view, name, blocker) for blocker in view.review.blockers(name))
    unneeded = name in view.autoscaler.unneeded
    goes_at = view.goes_s(name)
    if not (unneeded and (clock := clock_of(view.situation, node))):
        return NodeAnswer(name, blockers, unneeded, goes_at=goes_at)
    wait = view.waits[name]
    return NodeAnswer(
        name=name,
        blockers=blockers,
        unneeded=True,
        since=clock.since_s,
        waiting_for=wait_subject(wait),
        until=wait.until_s,
        goes_at=goes_at,
    )


def _blocker(view: View, node: str, blocker: Blocker) -> NodeBlocker:
    gke_id = None
    if view.state.by_pod:
        gke_id = GKE_IDS.get(blocker.reason)
    return NodeBlocker(
        reason=blocker.reason,
        pod=blocker.pod or None,
        message=blocker_text(view.review.evidence(node, blocker)),
        gke_id=gke_id,
    )


def why_pod(view: View, pod: Pod) -> PodAnswer:
    if pod.node:
        return PodAnswer(pod.key, pod.node)
    message = view.scheduler_says(pod)
    if not view.autoscaler.profile.scans:
        return PodAnswer(pod.key, None, message)
    scratch = view.review.scratch
    if ignored := scratch.ignored.get(pod.key):
        return PodAnswer(pod.key, None, message, ignored=ignored_text(ignored))
    if home := scratch.promised.get(pod.key):
        return PodAnswer(pod.key, None, message, planned_on=home)
    if not view.scales_out_for_pods:
        return PodAnswer(pod.key, None, message)
    refusals = tuple(
        PoolRefusal(candidate_name(candidate), refusal.kind, refusal_text(refusal))
        for candidate, refusal in view.refusals.get(pod.key, ())
    )
    return PodAnswer(pod.key, None, message, refusals=refusals)
