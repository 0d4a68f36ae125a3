"""One scan of the autoscaler, phase by phase. Each phase returns lines that say what it examined."""

from collections.abc import Callable, Iterator
from typing import Any

from sandbox.autoscalers import policies, scale_in
from sandbox.autoscalers.scratch import prepare
from sandbox.autoscalers.totals import too_many_unready
from sandbox.engine import growing, shrinking
from sandbox.engine.state import Scan, State
from sandbox.events import EventType
from sandbox.kinds import node_ref
from sandbox.model import keys
from sandbox.model.moments import Stage
from sandbox.model.text import count, listing

PHASE_NAMES = {
    Stage.HEALTH: "health",
    Stage.PENDING: "pending pods",
    Stage.SCALE_OUT: "scale-out",
    Stage.CHECK: "scale-in check",
    Stage.DONE: "removal",
}
_MOST_LINES = 30


def needed(state: State) -> bool:
    """Whether a scan now could differ from the last one."""
    return state.seen["scan"] != state.cluster.version or (
        state.scan_wake_s is not None and state.scan_wake_s <= state.now
    )


def run_phase(state: State) -> tuple[Stage, list[str]]:
    phase = state.stage = Stage(state.stage + 1)
    if phase is Stage.HEALTH:
        state.scan = Scan((state.seen["scan"], *_findings(state)))
    assert state.scan
    lines = _PHASES[phase](state, state.scan)
    if state.stage is Stage.DONE:
        _close(state, state.scan)
    return phase, lines


def _end_scan(state: State, why: str) -> str:
    state.stage = Stage.DONE
    return f"the scan ends here: {why}"


def _health(state: State, _: Scan) -> list[str]:
    cluster, autoscaler = state.cluster, state.autoscaler
    unready = [name for name, node in cluster.nodes.items() if not node.ready]
    autoscaler.unready_since = {
        name: autoscaler.unready_since.get(name, state.now) for name in unready
    }
    policies.note_periodic(cluster, autoscaler, state.now)
    booting = sum(node.coming for node in cluster.nodes.values())
    registered = len(cluster.nodes) - booting
    lines = [
        f"{count(registered - len(unready), 'node')} Ready, {booting} booting, {len(unready)} unavailable"
    ]
    unhealthy = bool(unready) and too_many_unready(autoscaler, cluster.nodes.values())
    if unhealthy != autoscaler.unhealthy:
        autoscaler.unhealthy = unhealthy
        stopped = f"the autoscaler stops: {len(unready)} of {registered} nodes are unavailable; every timer is reset"
        state.emit(
            EventType.HEALTH,
            stopped if unhealthy else "the cluster is healthy again",
            because=map(node_ref, unready[:3]),
        )
    if unhealthy:
        autoscaler.unneeded, autoscaler.blocked, autoscaler.rechecks = {}, {}, {}
        lines.append(_end_scan(state, "too many nodes are unavailable"))
    elif booting and growing.give_up_on_late_nodes(state):
        lines.append(_end_scan(state, "nodes that never registered were taken away"))
    return lines


def _pending(state: State, scan: Scan) -> list[str]:
    scratch = prepare(state.cluster, state.autoscaler.settings, state.now)
    state.scan = scan._replace(scratch=scratch)
    state.autoscaler.promised = scratch.promised.copy()
    names = [pod.name for pod in scratch.waiting]
    lines = (
        [f"{listing(names)} {'needs' if len(names) == 1 else 'need'} a new node"] if names else []
    )
    for key, node in list(scratch.promised.items())[:_MOST_LINES]:
        lines.append(
            f"{key.removeprefix('default/')} will fit on {node}, so nothing is ordered for it"
        )
    lines += [
        f"{key.removeprefix('default/')} is left out: {why}"
        for key, why in list(scratch.ignored.items())[:_MOST_LINES]
    ]
    return lines or ["no pod is pending"]


def _scale_out(state: State, scan: Scan) -> list[str]:
    assert scan.scratch
    for_pods, lines = growing.for_pods(state, scan.scratch)
    by_rules, more = growing.by_rules(state)
    lines += more
    if (for_pods or by_rules) and state.autoscaler.profile.scale_out_ends_scan:
        lines.append(_end_scan(state, "after a scale-out no node is examined"))
    return lines


_PHASES: dict[Stage, Callable[[State, Scan], list[str]]] = {
    Stage.HEALTH: _health,
    Stage.PENDING: _pending,
    Stage.SCALE_OUT: _scale_out,
    Stage.CHECK: shrinking.check,
    Stage.DONE: shrinking.remove_due,
}


def _findings(state: State) -> tuple[Any, ...]:
    autoscaler = state.autoscaler
    return (
        state.log.next_id,
        list(autoscaler.unneeded.items()),
        autoscaler.blocked,
        set(autoscaler.rechecks),
        dict(autoscaler.owed),
    )


def _close(state: State, scan: Scan) -> None:
    """Decides when the next scan is worth running. Skipping the ones between must change nothing."""
    autoscaler, now = state.autoscaler, state.now
    state.scan, state.seen["scan"] = None, state.cluster.version
    ages = list(_system_pods_ageing(state))
    if scan.before != (state.cluster.version, *_findings(state)) or now in ages:
        autoscaler.epoch += 1
        state.scan_wake_s = autoscaler.scan_at(now + 1)
        return
    renewed_s = now + max(1, autoscaler.settings.recheck_s)
    for name, recheck in autoscaler.rechecks.items():
        if recheck.due_s == renewed_s:
            autoscaler.rechecks[name] = recheck._replace(epoch=autoscaler.epoch)
    state.scan_wake_s = min(
        (autoscaler.scan_at(at_s) for at_s in (*ages, *_deadlines(state)) if at_s > now),
        default=None,
    )


def _system_pods_ageing(state: State) -> Iterator[int]:
    """The scans at which a kube-system pod becomes old enough to evict."""
    autoscaler, layout = state.autoscaler, state.cluster.layout
    if autoscaler.profile.has("blocking-system-pod-distruption-timeout"):
        for shape in (shape for shape in layout.placed if shape.namespace == keys.KUBE_SYSTEM):
            for pod, _ in layout.pods_of(shape):
                if pod.created_s is not None and not pod.daemon_or_mirror:
                    yield autoscaler.scan_at(
                        pod.created_s + autoscaler.settings.system_pod_age_s + 1
                    )


def _deadlines(state: State) -> Iterator[int]:
    cluster, autoscaler, settings = state.cluster, state.autoscaler, state.autoscaler.settings
    for name in autoscaler.unneeded:
        yield from (
            wait.until_s or 0
            for wait in scale_in.timed_waits(cluster.nodes[name], cluster, autoscaler)
        )
    yield from (due_s for due_s, epoch in autoscaler.rechecks.values() if epoch != autoscaler.epoch)
    yield from (backoff.until_s + 1 for backoff in autoscaler.backoffs.values())
    yield from (
        (node.created_s or 0) + settings.provision_s + 1
        for node in cluster.nodes.values()
        if node.coming
    )
    yield from (fired_s + settings.rule_cooldown_s for fired_s in autoscaler.rule_fired.values())
    if settings.new_pod_delay_s:
        yield from (
            (pod.created_s or 0) + settings.new_pod_delay_s + 1 for pod in cluster.pods.values()
        )
    for pool in policies.pools_with_rules(cluster, autoscaler):
        yield from (at_s for at_s, _ in policies.firings(pool, autoscaler, state.now))
