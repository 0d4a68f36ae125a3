"""Every timer of the autoscaler, in one table.

The table gives the next scan that is worth running, and `explain.countdowns` picks from it those
that the screen shows. A rule that reads the time must have a row here. Without one, the scan in
which its answer changes would be skipped as quiet.
"""

from collections.abc import Callable, Iterator
from enum import Enum, auto

from sandbox.autoscalers.health import late_s
from sandbox.autoscalers.reasons import BackoffCause, Cooldown
from sandbox.autoscalers.rules import Situation
from sandbox.autoscalers.scale_in import waits
from sandbox.autoscalers.scale_in.pod_rules import aged_s
from sandbox.autoscalers.scale_out import policies
from sandbox.autoscalers.scratch import old_enough_s
from sandbox.autoscalers.state import EVERY_POOL
from sandbox.kinds import Life
from sandbox.model import keys
from sandbox.model.value import Value


class TimerKind(Enum):
    COOLDOWN = auto()
    NODE_CLOCK = auto()  # a node's unneeded or unavailable time
    NEW_NODE_COOLDOWN = auto()
    RECHECK = auto()
    SYSTEM_POD_AGE = auto()
    NEW_POD_DELAY = auto()
    REGISTRATION = auto()
    BACKOFF = auto()
    PERIODIC_RULE = auto()
    RULE_COOLDOWN = auto()


class Timer(Value):
    """It may be over already."""

    subject: str  # a node or a pool; empty for the whole cluster
    since_s: int
    ends_s: int  # the first scan from this second on finds it over
    wakes: bool = True  # False if that scan is known to find nothing new
    cause: Cooldown | BackoffCause | None = None


def _cooldowns(situation: Situation) -> Iterator[Timer]:
    """A cooldown's end matters only while a node waits for it."""
    cluster = situation.cluster
    unneeded = situation.autoscaler.unneeded
    if situation.settings.local_cooldowns:
        waiting = {cluster.nodes[name].pool for name in unneeded}
        scopes = {pool: pool in waiting for pool in cluster.pools}
    else:
        scopes = {EVERY_POOL: bool(unneeded)}
    for scope, awaited in scopes.items():
        for kind, since_s, ends_s in waits.cooldowns_in(situation, scope):
            yield Timer(scope, since_s, ends_s, wakes=awaited, cause=kind)


def _node_clocks(situation: Situation) -> Iterator[Timer]:
    """On CCE an unavailable node's clock runs even while it is blocked, but then to no effect."""
    autoscaler = situation.autoscaler
    for name in {**autoscaler.unneeded, **autoscaler.unready_since}:
        node = situation.cluster.nodes[name]
        clock = waits.clock_of(situation, node)
        if clock and node.life is Life.UP:
            yield Timer(name, clock.since_s, clock.due_s, wakes=name in autoscaler.unneeded)


def _new_node_cooldowns(situation: Situation) -> Iterator[Timer]:
    for name in situation.autoscaler.unneeded:
        node = situation.cluster.nodes[name]
        for wait in waits.new_node_cooldown(situation, node):
            yield Timer(name, node.created_s or 0, waits.end_of(wait))


def _rechecks(situation: Situation) -> Iterator[Timer]:
    """One that a quiet scan has confirmed is renewed by arithmetic, without a scan."""
    autoscaler = situation.autoscaler
    for name, recheck in autoscaler.rechecks.items():
        since_s = recheck.due_s - situation.settings.recheck_s
        yield Timer(name, since_s, recheck.due_s, wakes=recheck.epoch != autoscaler.epoch)


def _system_pod_ages(situation: Situation) -> Iterator[Timer]:
    if not situation.profile.has("blocking-system-pod-distruption-timeout"):
        return
    layout = situation.cluster.layout
    shapes = [shape for shape in layout.placed if shape.namespace == keys.KUBE_SYSTEM]
    for shape in shapes:
        for pod, node in layout.pods_of(shape):
            if pod.created_s is not None and not pod.daemon_or_mirror:
                yield Timer(node, pod.created_s, aged_s(pod.created_s, situation.settings))


def _new_pod_delays(situation: Situation) -> Iterator[Timer]:
    """One for each second in which pods were made, as there may be very many pods."""
    if not situation.settings.new_pod_delay_s:
        return
    moments = {pod.created_s or 0 for pod in situation.cluster.pods.values()}
    for created_s in sorted(moments):
        yield Timer("", created_s, old_enough_s(created_s, situation.settings))


def _registrations(situation: Situation) -> Iterator[Timer]:
    for node in situation.cluster.changing_nodes():
        if node.coming:
            yield Timer(node.name, node.created_s or 0, late_s(node, situation.settings))


def _backoffs(situation: Situation) -> Iterator[Timer]:
    for (pool, _), backoff in situation.autoscaler.backoffs.items():
        yield Timer(pool, backoff.failed_s, backoff.until_s + 1, cause=backoff.cause)


def _periodic_rules(situation: Situation) -> Iterator[Timer]:
    for pool in policies.pools_with_rules(situation):
        for at_s, _ in policies.firings(situation, pool, situation.now_s):
            yield Timer(pool.name, situation.now_s, at_s)


def _rule_cooldowns(situation: Situation) -> Iterator[Timer]:
    for pool, fired_s in situation.autoscaler.rule_fired.items():
        yield Timer(pool, fired_s, policies.rested_s(situation, fired_s))


TIMERS: dict[TimerKind, Callable[[Situation], Iterator[Timer]]] = {
    TimerKind.COOLDOWN: _cooldowns,
    TimerKind.NODE_CLOCK: _node_clocks,
    TimerKind.NEW_NODE_COOLDOWN: _new_node_cooldowns,
    TimerKind.RECHECK: _rechecks,
    TimerKind.SYSTEM_POD_AGE: _system_pod_ages,
    TimerKind.NEW_POD_DELAY: _new_pod_delays,
    TimerKind.REGISTRATION: _registrations,
    TimerKind.BACKOFF: _backoffs,
    TimerKind.PERIODIC_RULE: _periodic_rules,
    TimerKind.RULE_COOLDOWN: _rule_cooldowns,
}


def next_deadline_s(situation: Situation) -> int | None:
    """The first later scan that finds a timer over."""
    ends = [
        timer.ends_s
        for timers_of in TIMERS.values()
        for timer in timers_of(situation)
        if timer.wakes and timer.ends_s > situation.now_s
    ]
    if not ends:
        return None
    return situation.autoscaler.scan_at(min(ends))


def a_pod_has_just_aged(situation: Situation) -> bool:
    """If so, a recheck may find something new although the cluster has not changed."""
    scan_at = situation.autoscaler.scan_at
    ages = TIMERS[TimerKind.SYSTEM_POD_AGE](situation)
    return any(scan_at(timer.ends_s) == situation.now_s for timer in ages)
