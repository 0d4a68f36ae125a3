"""One scan of the autoscaler, phase by phase. Each phase returns lines that say what it examined."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from sandbox.autoscaler import policies, scale_in
from sandbox.autoscaler.node_rules import NodeChecks
from sandbox.autoscaler.reasons import GKE_IDS, LABELS, Blocker, Reason
from sandbox.autoscaler.review import rates_in_words, say
from sandbox.autoscaler.scratch import prepare
from sandbox.autoscaler.state import AFTER_DELETE, AFTER_FAILURE
from sandbox.autoscaler.totals import too_many_unready
from sandbox.cluster.layout import Layout
from sandbox.engine import growing
from sandbox.engine.events import Kind
from sandbox.engine.faults import fault_ref
from sandbox.engine.nodes import start_removal
from sandbox.engine.state import Scan, Stage, State
from sandbox.model import keys
from sandbox.model.objects import Node, Ref, node_ref
from sandbox.model.text import count, listing
from sandbox.model.times import length, moment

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
    autoscaler.unready_since = {name: autoscaler.unready_since.get(name, state.now) for name in unready}
    policies.note_periodic(cluster, autoscaler, state.now)
    booting = sum(node.coming for node in cluster.nodes.values())
    lines = [
        f"{count(len(cluster.nodes) - len(unready) - booting, 'node')} Ready, {booting} booting, {len(unready)} unavailable"
    ]
    unhealthy = bool(unready) and too_many_unready(autoscaler, cluster.nodes.values())
    if unhealthy != autoscaler.unhealthy:
        autoscaler.unhealthy = unhealthy
        stopped = f"the autoscaler stops: {len(unready)} of {len(cluster.nodes) - booting} nodes are unavailable; every timer is reset"
        state.emit(
            Kind.HEALTH, stopped if unhealthy else "the cluster is healthy again", because=map(node_ref, unready[:3])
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
    lines = [f"{listing(names)} need{'s' * (len(names) == 1)} a new node"] if names else []
    for key, node in list(scratch.promised.items())[:_MOST_LINES]:
        lines.append(f"{key.removeprefix('default/')} will fit on {node}, so nothing is ordered for it")
    lines += [
        f"{key.removeprefix('default/')} is left out: {why}" for key, why in list(scratch.ignored.items())[:_MOST_LINES]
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


def _verdict_of(name: str) -> Ref:
    return Ref("Verdict", "", name)


def _check(state: State, scan: Scan) -> list[str]:
    cluster, autoscaler = state.cluster, state.autoscaler
    assert scan.scratch
    if not autoscaler.settings.scale_down:
        autoscaler.unneeded, autoscaler.blocked, autoscaler.rechecks = {}, {}, {}
        return ["scale-in is switched off"]
    was_unneeded, was_blocked = autoscaler.unneeded, autoscaler.blocked
    layout = scan.scratch.layout
    found = scale_in.survey(cluster, autoscaler, layout.copy(), state.now)
    autoscaler.unneeded, autoscaler.blocked, autoscaler.rechecks = found[:3]
    checks = NodeChecks(cluster, autoscaler)
    for name, timer in found.unneeded.items():
        if name not in was_unneeded:
            node = cluster.nodes[name]
            clock = scale_in.clock_of(node, cluster, autoscaler)
            why = "unavailable" if timer.busy else "idle" if timer.idle else rates_in_words(checks, layout.states[name])
            message = f"{name} is unneeded ({why})" + (f"; its time is up at {moment(clock.due_s)}" if clock else "")
            state.emit(Kind.UNNEEDED, message, [_verdict_of(name)], [node.ref], node=name, pool=node.pool)
    for name, blocker in found.blocked.items():
        if name in was_unneeded or (
            blocker.pod and blocker.reason != was_blocked.get(name, Blocker(Reason.BUSY)).reason
        ):
            _tell_blocked(state, layout, checks, name, blocker, name in was_unneeded)
    reasons = Counter(LABELS[blocker.reason] for blocker in found.blocked.values())
    lines = [f"{count(len(found.unneeded) + len(found.blocked), 'node')} examined, {found.drained} drained on trial"]
    lines.append(f"unneeded: {listing(list(found.unneeded), 6) or 'none'}")
    for reason in reasons:
        lines.append(
            f"{reason}: {listing([name for name, b in found.blocked.items() if LABELS[b.reason] == reason], 6)}"
        )
    return lines


def _tell_blocked(state: State, layout: Layout, checks: NodeChecks, name: str, blocker: Blocker, reset: bool) -> None:
    why = say(blocker, layout.states[name], state.cluster, state.autoscaler, checks, state.now)
    message = f"{name} is needed again, and its timer is reset: {why}" if reset else f"{name} stays: {why}"
    ids = growing.gke_id(state, GKE_IDS.get(blocker.reason, ""))
    kind = Kind.NEEDED if reset else Kind.BLOCKED
    state.emit(kind, message, [_verdict_of(name)], [node_ref(name)], node=name, reason=str(blocker.reason), **ids)


def _removal(state: State, _: Scan) -> list[str]:
    going, waits = scale_in.removals(state.cluster, state.autoscaler, state.now)
    lines = [_remove(state, node) for node in going]
    for name, wait in list(waits.items())[:_MOST_LINES]:
        lines.append(f"{name} waits for {wait.what}" + (f", until {moment(wait.until_s)}" if wait.until_s else ""))
    if state.autoscaler.settings.enforce_minimum:
        growing.to_minimum(state)
    return lines or ["no node is unneeded"]


def _remove(state: State, node: Node) -> str:
    autoscaler, settings = state.autoscaler, state.autoscaler.settings
    data: dict[str, Any] = {"pool": node.pool, "node": node.name}
    if fault := state.fault_on(node, "delete-fails"):
        autoscaler.start_cooldown(AFTER_FAILURE, node.pool, state.now)
        message = f"{node.name} could not be removed; scale-in rests for {length(settings.after_failure_s)}"
        data |= growing.gke_id(state, "scale.down.error.failed.to.mark.to.be.deleted")
        state.emit(
            Kind.SCALE_IN_FAILED,
            message,
            (),
            [_verdict_of(node.name), fault_ref(fault)],
            cooldown=settings.after_failure_s,
            **data,
        )
        return message
    clock, idle = scale_in.clock_of(node, state.cluster, autoscaler), autoscaler.unneeded[node.name].idle
    assert clock
    waits = scale_in.timed_waits(node, state.cluster, autoscaler)
    held = [
        f"{wait.what} held it until {moment(wait.until_s or 0)}" for wait in waits if (wait.until_s or 0) > clock.due_s
    ]
    message = f"{node.name} is {'removed' if idle else 'drained and removed'}: {clock.name} for {length(state.now - clock.since_s)}"
    autoscaler.start_cooldown(AFTER_DELETE, node.pool, state.now)
    event = state.emit(
        Kind.SCALE_IN, message, [node.ref], [_verdict_of(node.name)], held, cooldown=settings.after_delete_s, **data
    )
    start_removal(state, node, event)
    return message


_PHASES: dict[Stage, Callable[[State, Scan], list[str]]] = {
    Stage.HEALTH: _health,
    Stage.PENDING: _pending,
    Stage.SCALE_OUT: _scale_out,
    Stage.CHECK: _check,
    Stage.DONE: _removal,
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
        (autoscaler.scan_at(at_s) for at_s in (*ages, *_deadlines(state)) if at_s > now), default=None
    )


def _system_pods_ageing(state: State) -> Iterator[int]:
    """The scans at which a kube-system pod becomes old enough to evict."""
    autoscaler, layout = state.autoscaler, state.cluster.layout
    if autoscaler.profile.has("blocking-system-pod-distruption-timeout"):
        for shape in (shape for shape in layout.placed if shape.namespace == keys.KUBE_SYSTEM):
            for pod, _ in layout.pods_of(shape):
                if pod.created_s is not None and not pod.fixture:
                    yield autoscaler.scan_at(pod.created_s + autoscaler.settings.system_pod_age_s + 1)


def _deadlines(state: State) -> Iterator[int]:
    cluster, autoscaler, settings = state.cluster, state.autoscaler, state.autoscaler.settings
    for name in autoscaler.unneeded:
        yield from (wait.until_s or 0 for wait in scale_in.timed_waits(cluster.nodes[name], cluster, autoscaler))
    yield from (due_s for due_s, epoch in autoscaler.rechecks.values() if epoch != autoscaler.epoch)
    yield from (backoff.until_s + 1 for backoff in autoscaler.backoffs.values())
    yield from ((node.created_s or 0) + settings.provision_s + 1 for node in cluster.nodes.values() if node.coming)
    yield from (fired_s + settings.rule_cooldown_s for fired_s in autoscaler.rule_fired.values())
    if settings.new_pod_delay_s:
        yield from ((pod.created_s or 0) + settings.new_pod_delay_s + 1 for pod in cluster.pods.values())
    for pool in policies.pools_with_rules(cluster, autoscaler):
        yield from (at_s for at_s, _ in policies.firings(pool, autoscaler, state.now))
