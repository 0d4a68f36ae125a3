"""The Deployment controller. It only sizes ReplicaSets, and each of those keeps its own pods.

The pods are named and logged as the Deployment's (`web-1`), because timelines and workspaces refer
to them so.
"""

from sandbox.engine.controllers.control import PodControl
from sandbox.engine.controllers.deployment_sets import ReplicaSets
from sandbox.engine.controllers.rollout_watch import watch_rollout
from sandbox.kinds import Deployment, Strategy


def sync_deployment(control: PodControl, deployment: Deployment) -> None:
    sets = ReplicaSets(control, deployment)
    if sets.old:
        control.rollout = deployment.rollout.strategy

    # A Deployment that was paused before the run began had made its pods by then.
    is_frozen = deployment.paused and (bool(sets.names) or control.state.has_begun)
    if is_frozen or sets.were_sized_for_other_replicas():
        _scale(deployment, sets)
        # The real controller does nothing else while a change of replicas is outstanding.
        is_frozen = is_frozen or sets.were_sized_for_other_replicas()

    # If no new pod would be admitted, the old ones stay.
    if not is_frozen and (control.shape or not sets.old):
        if deployment.rollout.strategy is Strategy.RECREATE:
            _recreate(deployment, sets)
        else:
            _roll(deployment, sets)

    sets.keep_pods()
    if sets.history_is_too_long and (deployment.paused or sets.is_complete()):
        sets.trim_history()
    watch_rollout(control, deployment, is_frozen)


def _recreate(deployment: Deployment, sets: ReplicaSets) -> None:
    for name in sets.old:
        sets.resize(name, 0)
    if not sets.any_old_pod_remains():
        sets.resize(sets.current, deployment.replicas)


def _roll(deployment: Deployment, sets: ReplicaSets) -> None:
    """One step of a rolling update: up as far as the surge allows, down as far as is safe."""
    room = max(0, deployment.replicas + deployment.most_surge - sets.total)
    sets.resize(sets.current, min(deployment.replicas, sets.size(sets.current) + room))
    if not sets.old:
        return

    # New pods that are not available yet do not make up for old ones, even for unhealthy ones.
    least_available = deployment.replicas - deployment.most_unavailable
    spare = sets.total - sets.unavailable(sets.current) - least_available
    if spare <= 0:
        return
    for name in sets.old:
        spare -= sets.shrink(name, min(spare, sets.unavailable(name)))

    spare = sum(map(sets.available, sets.names)) - least_available
    for name in sets.old:
        spare -= sets.shrink(name, max(0, spare))


def _scale(deployment: Deployment, sets: ReplicaSets) -> None:
    """Follows a change of replicas, and takes the rollout no further."""
    active = sets.active
    if len(active) <= 1:
        for name in active or sets.newest():
            sets.resize(name, deployment.replicas)
    elif sets.current_is_enough():
        for name in sets.old:
            sets.resize(name, 0)
    elif deployment.rollout.strategy is Strategy.RECREATE:
        return  # it has no rule for sharing the change, which so stays outstanding
    else:
        _scale_in_proportion(deployment, sets)
    sets.note_scale()


def _scale_in_proportion(deployment: Deployment, sets: ReplicaSets) -> None:
    most = deployment.replicas + deployment.most_surge if deployment.replicas else 0
    left = most - sets.total
    grows = left > 0

    # Among equals, the newer grows first and the older shrinks first.
    names = sets.active[::-1] if grows else sets.active
    names.sort(key=sets.size, reverse=True)
    sizes = {}
    for name in names:
        size = sets.size(name)
        change = _rounded(size * most, sets.most_when_sized(name)) - size
        if not left:
            change = 0
        change = min(change, left) if grows else max(change, left)
        sizes[name] = size + change
        left -= change

    sizes[names[0]] = max(0, sizes[names[0]] + left)
    for name, size in sizes.items():
        sets.resize(name, size)


def _rounded(dividend: int, divisor: int) -> int:
    """A half goes up."""
    return (2 * dividend + divisor) // (2 * divisor)
