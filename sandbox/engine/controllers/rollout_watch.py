"""Whether a Deployment's rollout is getting anywhere. Past its deadline it only says so."""

from sandbox.cluster.pods import Pod
from sandbox.documents.fields import MOST_INT32
from sandbox.engine.controllers.control import PodControl
from sandbox.engine.controllers.facts import RolloutStuck
from sandbox.engine.progress import RolloutStage, RolloutWatch, Tally
from sandbox.kinds import Deployment
from sandbox.kinds.workloads.deployment import DEFAULT_DEADLINE_S
from sandbox.model.value import replace

_TIMED = (RolloutStage.UNDER_WAY, RolloutStage.RESUMED)
NO_DEADLINE = MOST_INT32


def watch_rollout(control: PodControl, deployment: Deployment, is_frozen: bool) -> None:
    # While it is frozen, its condition ReplicaFailure stays as it was.
    if not (is_frozen and control.state.has_begun):
        _note_refusal(control)
    before = control.progress.rollout
    # Once it is complete, neither scaling nor losing a pod starts the clock again.
    is_complete = before.stage is RolloutStage.COMPLETE and before.revision == control.revision
    if is_complete and not deployment.paused and not control.rollout:
        return

    watch = _moved_on(control, deployment, before)
    if watch.stage in _TIMED and deployment.deadline_s != NO_DEADLINE:
        late_s = watch.moved_s + deployment.deadline_s + 1
        if control.state.now < late_s:
            control.wake(late_s)
        else:
            watch = replace(watch, stage=RolloutStage.STUCK)
            _say_stuck(control, deployment, watch.tally)
    control.progress = replace(control.progress, rollout=watch)


def _note_refusal(control: PodControl) -> None:
    if control.refusal != control.progress.replica_failure:
        control.progress = replace(control.progress, replica_failure=control.refusal)


def _moved_on(control: PodControl, deployment: Deployment, before: RolloutWatch) -> RolloutWatch:
    pods = [pod for pod in control.cluster.pods_of(control.ref) if pod.gone_s is None]
    tally = _tally(control, deployment, pods)
    moved = RolloutWatch(control.revision, RolloutStage.UNDER_WAY, tally, control.state.now)

    if deployment.paused:
        if before.stage is RolloutStage.STUCK:
            return replace(before, tally=tally)
        return replace(before, stage=RolloutStage.PAUSED, tally=tally)
    if _is_complete(control, deployment, tally, pods):
        return replace(moved, stage=RolloutStage.COMPLETE)
    is_new = before.revision != control.revision or before.stage is RolloutStage.COMPLETE
    # Losing an old pod, or replacing a new one, counts as a move though the numbers end the same.
    found = _tally(control, deployment, control.live) if control.created else tally
    is_ahead = tally.is_ahead_of(before.tally) or tally.is_ahead_of(found)
    if is_new or is_ahead or found.is_ahead_of(before.tally):
        return moved
    if before.stage is RolloutStage.PAUSED:
        return replace(moved, stage=RolloutStage.RESUMED)
    return replace(before, tally=tally)


def _tally(control: PodControl, deployment: Deployment, pods: list[Pod]) -> Tally:
    updated = [pod.revision for pod in pods].count(control.revision)
    placed = [pod for pod in pods if pod.node]
    ready = sum(map(control.healthy, placed))
    available = sum(map(control.available, placed)) if deployment.min_ready_s else ready
    return Tally(updated=updated, old=len(pods) - updated, ready=ready, available=available)


def _is_complete(
    control: PodControl, deployment: Deployment, tally: Tally, pods: list[Pod]
) -> bool:
    if tally.old:
        return False
    if tally.updated == tally.available == deployment.replicas:
        return True
    # What runs at the start is old, and its waiting pods are taken to have come of scaling. One
    # that sets a deadline of its own is held to it.
    if control.state.now or deployment.deadline_s != DEFAULT_DEADLINE_S:
        return False
    return any(pod.created_s is None and control.healthy(pod) for pod in pods)


def _say_stuck(control: PodControl, deployment: Deployment, tally: Tally) -> None:
    fact = RolloutStuck(
        deployment=deployment.ref,
        deadline_s=deployment.deadline_s,
        updated=tally.updated,
        available=tally.available,
        replicas=deployment.replicas,
    )
    control.state.record(fact, about=[deployment.ref], because=[deployment.ref])
