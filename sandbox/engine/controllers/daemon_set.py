"""The DaemonSet controller: one pod on each node that would take it."""

from sandbox.cluster.pods import NodeRules, Pod
from sandbox.engine.controllers.control import PodControl
from sandbox.kinds import DaemonSet, Life, Portion, Strategy
from sandbox.scheduler.filters import node_refusal

DEFAULT_MAX_UNAVAILABLE = Portion(1)


def sync_daemon_set(control: PodControl, daemon_set: DaemonSet) -> None:
    if not control.shape:
        return
    rules = control.shape.rules

    served = {pod.pinned or pod.node for pod in control.pods}
    served.update(control.progress.retired)
    for name, node in control.cluster.nodes.items():
        if name not in served and node.life is Life.UP and not node_refusal(rules, node):
            control.create(pinned=name)

    strays = [pod for pod in control.live if not _belongs(control, rules, pod)]
    control.stop(strays)

    if not strays and daemon_set.rollout.strategy is not Strategy.ON_DELETE:
        _roll(control, daemon_set)


def _belongs(control: PodControl, rules: NodeRules, pod: Pod) -> bool:
    node = control.cluster.nodes.get(pod.pinned or pod.node)
    return node is not None and rules.selects(node)


def _roll(control: PodControl, daemon_set: DaemonSet) -> None:
    outdated = control.outdated
    if not outdated:
        return
    now_s = control.state.now
    # An outdated pod that is not running costs nothing to replace.
    control.stop(pod for pod in outdated if not pod.running(now_s))

    outdated_keys = {pod.key for pod in outdated}
    others = [pod for pod in control.pods if pod.key not in outdated_keys]
    down = len(control.created) + sum(not pod.running(now_s) for pod in others)
    most_down = daemon_set.rollout.max_unavailable or DEFAULT_MAX_UNAVAILABLE
    allowed = most_down.of(len(control.pods) + len(control.created)) - down
    running = [pod for pod in outdated if pod.running(now_s)]
    control.stop(running[: max(0, allowed)])
