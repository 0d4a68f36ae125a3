"""The two scale-in phases of a scan: which nodes are unneeded, and which of those go now."""

from collections import Counter
from typing import Any

from sandbox.autoscalers import scale_in
from sandbox.autoscalers.node_rules import NodeChecks
from sandbox.autoscalers.reasons import GKE_IDS, LABELS, Blocker
from sandbox.autoscalers.review import rates_in_words, say
from sandbox.autoscalers.state import AFTER_DELETE, AFTER_FAILURE
from sandbox.cluster.layout import Layout
from sandbox.engine import growing
from sandbox.engine.faults import fault_ref
from sandbox.engine.nodes import start_removal
from sandbox.engine.state import Scan, State
from sandbox.events import EventType
from sandbox.kinds import Node, Ref, node_ref
from sandbox.model.text import count, listing
from sandbox.model.times import length, moment

_MOST_LINES = 30


def _verdict_of(name: str) -> Ref:
    return Ref("Verdict", "", name)


def check(state: State, scan: Scan) -> list[str]:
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
        if name not in was_unneeded or autoscaler.unready_since.get(name) == state.now:
            node = cluster.nodes[name]
            clock = scale_in.clock_of(node, cluster, autoscaler)
            why = "idle" if timer.idle else rates_in_words(checks, layout.states[name])
            why = why if node.ready else "unavailable"
            message = f"{name} is unneeded ({why})" + (
                f"; its time is up at {moment(clock.due_s)}" if clock else ""
            )
            state.emit(
                EventType.UNNEEDED,
                message,
                [_verdict_of(name)],
                [node.ref],
                node=name,
                pool=node.pool,
            )
    for name, blocker in found.blocked.items():
        last = was_blocked.get(name)
        if name in was_unneeded or (blocker.pod and not (last and last.reason == blocker.reason)):
            _tell_blocked(state, layout, checks, name, blocker, name in was_unneeded)
    reasons = Counter(LABELS[blocker.reason] for blocker in found.blocked.values())
    lines = [
        f"{count(len(found.unneeded) + len(found.blocked), 'node')} examined, {found.drained} drained on trial"
    ]
    lines.append(f"unneeded: {listing(list(found.unneeded), 6) or 'none'}")
    for reason in reasons:
        lines.append(
            f"{reason}: {listing([name for name, b in found.blocked.items() if LABELS[b.reason] == reason], 6)}"
        )
    return lines


def _tell_blocked(
    state: State, layout: Layout, checks: NodeChecks, name: str, blocker: Blocker, reset: bool
) -> None:
    why = say(blocker, layout.states[name], state.cluster, state.autoscaler, checks, state.now)
    message = (
        f"{name} is needed again, and its timer is reset: {why}"
        if reset
        else f"{name} stays: {why}"
    )
    ids = state.gke_id(GKE_IDS.get(blocker.reason, ""))
    kind = EventType.NEEDED if reset else EventType.BLOCKED
    state.emit(
        kind,
        message,
        [_verdict_of(name)],
        [node_ref(name)],
        node=name,
        reason=str(blocker.reason),
        **ids,
    )


def remove_due(state: State, _: Scan) -> list[str]:
    going, waits = scale_in.removals(state.cluster, state.autoscaler, state.now)
    held = [
        _just_ended(state, node) for node in going
    ]  # before the first removal starts another cooldown
    lines = [_remove(state, node, details) for node, details in zip(going, held, strict=True)]
    _tell_held(state, waits)
    for name, wait in list(waits.items())[:_MOST_LINES]:
        lines.append(
            f"{name} waits for {wait.what}"
            + (f", until {moment(wait.until_s)}" if wait.until_s else "")
        )
    if state.autoscaler.settings.enforce_minimum:
        growing.to_minimum(state)
    return lines or ["no node is unneeded"]


def _just_ended(state: State, node: Node) -> list[str]:
    """What kept a node beyond its own time."""
    own, *others = scale_in.timed_waits(node, state.cluster, state.autoscaler)
    return [
        f"{wait.what} held it until now"
        for wait in others
        if wait.until_s == state.now != own.until_s
    ]


def _tell_held(state: State, waits: dict[str, scale_in.Wait]) -> None:
    """Says so when a node's time is up in this very scan, and yet it stays."""
    held: dict[scale_in.Wait, list[str]] = {}
    for name, wait in waits.items():
        clock = scale_in.clock_of(state.cluster.nodes[name], state.cluster, state.autoscaler)
        if clock and clock.due_s == state.now:
            held.setdefault(wait, []).append(name)
    for wait, names in held.items():
        message = f"{listing(names)} {'is due, but waits' if len(names) == 1 else 'are due, but wait'} for {wait.what}"
        message += f", until {moment(wait.until_s)}" if wait.until_s else ""
        data = {
            "nodes": tuple(names),
            "count": len(names),
            "waitingFor": wait.what,
            **state.gke_id(wait.gke_id),
        }
        state.emit(EventType.HELD, message, (), map(_verdict_of, names[:3]), **data)


def _remove(state: State, node: Node, held: list[str]) -> str:
    autoscaler, settings = state.autoscaler, state.autoscaler.settings
    data: dict[str, Any] = {"pool": node.pool, "node": node.name}
    if fault := state.fault_on(node, "delete-fails"):
        autoscaler.start_cooldown(AFTER_FAILURE, node.pool, state.now)
        message = f"{node.name} could not be removed; scale-in rests for {length(settings.after_failure_s)}"
        data |= state.gke_id("scale.down.error.failed.to.mark.to.be.deleted")
        state.emit(
            EventType.SCALE_IN_FAILED,
            message,
            (),
            [_verdict_of(node.name), fault_ref(fault)],
            cooldown=settings.after_failure_s,
            **data,
        )
        return message
    clock, idle = (
        scale_in.clock_of(node, state.cluster, autoscaler),
        autoscaler.unneeded[node.name].idle,
    )
    assert clock
    fate = "removed" if idle else "drained and removed"
    message = f"{node.name} is {fate}: {clock.name} for {length(state.now - clock.since_s)}"
    autoscaler.start_cooldown(AFTER_DELETE, node.pool, state.now)
    event = state.emit(
        EventType.SCALE_IN,
        message,
        [node.ref],
        [_verdict_of(node.name)],
        held,
        cooldown=settings.after_delete_s,
        **data,
    )
    start_removal(state, node, event)
    return message
