"""The two scale-in phases of a scan: remembers and logs the verdicts, and starts the removals."""

from sandbox.autoscalers.protocol import Host
from sandbox.autoscalers.reasons import Blocker, Cooldown, Wait
from sandbox.autoscalers.rules import Situation
from sandbox.autoscalers.scale_in import facts
from sandbox.autoscalers.scale_in.evidence import gather
from sandbox.autoscalers.scale_in.node_rules import NodeChecks
from sandbox.autoscalers.scale_in.standing_waits import keep_waits, standing_waits
from sandbox.autoscalers.scale_in.survey import survey
from sandbox.autoscalers.scale_in.waits import clock_of, plan_removals, timed_waits
from sandbox.autoscalers.scratch import Scratch
from sandbox.cluster.layout import NodeState
from sandbox.kinds import Node, node_ref
from sandbox.model.frozen import EMPTY, FrozenMap

_MOST_CAUSES = 3  # of an event about many nodes


def check_nodes(host: Host, situation: Situation, scratch: Scratch) -> facts.CheckFindings:
    autoscaler = situation.autoscaler
    if not situation.settings.scale_down:
        autoscaler.forget_verdicts()
        return facts.CheckFindings(switched_off=True, unneeded=(), blocked=EMPTY, drained=0)

    was_unneeded = autoscaler.unneeded
    was_blocked = autoscaler.blocked
    found = survey(situation, scratch.layout)
    autoscaler.unneeded = found.unneeded
    autoscaler.blocked = found.blocked
    autoscaler.rechecks = found.rechecks

    for name in found.unneeded:
        just_went_down = autoscaler.unready_since.get(name) == situation.now_s
        if name not in was_unneeded or just_went_down:
            _log_unneeded(host, situation, scratch.layout.states[name])
    on_gke = situation.profile.provisions
    # Most nodes are merely busy, or at their pool's minimum, and would only fill the log.
    news = was_unneeded.keys() | found.rechecks.keys()
    for name in filter(news.__contains__, found.blocked):
        blocker = found.blocked[name]
        if name in was_unneeded:
            evidence = gather(situation, scratch, name, blocker)
            host.record(facts.NeededAgain(name, evidence, on_gke), because=[node_ref(name)])
        elif blocker.pod and _has_new_reason(blocker, was_blocked.get(name)):
            evidence = gather(situation, scratch, name, blocker)
            host.record(facts.FoundBlocked(name, evidence, on_gke), because=[node_ref(name)])
    return facts.CheckFindings(
        switched_off=False,
        unneeded=tuple(found.unneeded),
        blocked=FrozenMap(found.blocked),
        drained=found.drained,
    )


def _has_new_reason(blocker: Blocker, last: Blocker | None) -> bool:
    return last is None or last.reason is not blocker.reason


def _log_unneeded(host: Host, situation: Situation, state: NodeState) -> None:
    autoscaler = situation.autoscaler
    node = state.node
    reading = None
    if node.ready and not autoscaler.unneeded[node.name].idle:
        reading = NodeChecks(situation).reading(state)
    clock = clock_of(situation, node)
    fact = facts.FoundUnneeded(
        node=node.name,
        pool=node.pool,
        unavailable=not node.ready,
        reading=reading,
        due_s=clock.due_s if clock else None,
        timer_s=clock.length_s if clock else 0,
    )
    autoscaler.unneeded_events[node.name] = host.record(fact, because=[node.ref])


def remove_due_nodes(host: Host, situation: Situation) -> facts.RemovalFindings:
    if not situation.autoscaler.unneeded:
        return facts.RemovalFindings((), EMPTY)
    standing = standing_waits(situation)
    going, waits = plan_removals(situation, standing)
    keep_waits(situation, waits, standing)
    # Asked before the first removal starts another cooldown.
    delays = {node.name: _just_ended(situation, node) for node in going}
    removals = [_remove(host, situation, node, delays[node.name]) for node in going]
    # A node whose own time has just ended has a new wait.
    new_waits = {name: wait for name, wait in waits.items() if name not in standing}
    _log_due_but_waiting(host, situation, new_waits)
    return facts.RemovalFindings(tuple(removals), FrozenMap(waits))


def _just_ended(situation: Situation, node: Node) -> tuple[Wait, ...]:
    """What kept a node beyond its own time, until this scan."""
    own, *others = timed_waits(situation, node)
    if own.until_s == situation.now_s:
        return ()
    return tuple(wait for wait in others if wait.until_s == situation.now_s)


def _remove(
    host: Host, situation: Situation, node: Node, delayed_by: tuple[Wait, ...]
) -> facts.ScaledIn | facts.ScaleInFailed:
    autoscaler = situation.autoscaler
    now_s = situation.now_s
    verdict = autoscaler.unneeded_events[node.name]

    fault = host.removal_refusal(node)
    if fault is not None:
        failure = facts.ScaleInFailed(
            node=node.name,
            pool=node.pool,
            cooldown_s=autoscaler.start_cooldown(Cooldown.FAILED_SCALE_IN, node.pool, now_s),
            on_gke=situation.profile.provisions,
        )
        host.record(failure, because=[verdict, fault])
        return failure

    clock = clock_of(situation, node)
    assert clock, "a node goes only when its clock has run out"
    removal = facts.ScaledIn(
        node=node.name,
        pool=node.pool,
        idle=autoscaler.unneeded[node.name].idle,
        unavailable=clock.unavailable,
        waited_s=now_s - clock.since_s,
        delayed_by=delayed_by,
        cooldown_s=autoscaler.start_cooldown(Cooldown.SCALE_IN, node.pool, now_s),
        timer_s=clock.length_s if clock.due_s == now_s else 0,
    )
    event = host.record(removal, about=[node.ref], because=[verdict])
    host.start_removal(node, event)
    return removal


def _log_due_but_waiting(host: Host, situation: Situation, waits: dict[str, Wait]) -> None:
    due: dict[Wait, list[str]] = {}
    for name, wait in waits.items():
        clock = clock_of(situation, situation.cluster.nodes[name])
        if clock and clock.due_s == situation.now_s:
            due.setdefault(wait, []).append(name)
    for wait, names in due.items():
        fact = facts.DueButWaiting(tuple(names), wait, on_gke=situation.profile.provisions)
        verdicts = [situation.autoscaler.unneeded_events[name] for name in names[:_MOST_CAUSES]]
        host.record(fact, because=verdicts)
