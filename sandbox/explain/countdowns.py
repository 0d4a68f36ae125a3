"""Every timer that is running."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sandbox.autoscalers import policies, scale_in
from sandbox.autoscalers.state import COOLDOWNS
from sandbox.engine.nodes import eviction_due_s
from sandbox.engine.state import State
from sandbox.kinds import DEFAULT_DOWN, Life, Ref, node_ref, pool_ref
from sandbox.model.moments import Stage

MOST_OF_A_KIND = 40
_UP = Life.UP  # an enum's member is slow to look up 5,000 times a frame


class Countdown(NamedTuple):
    label: str
    since_s: int
    until_s: int
    about: Ref | None = None
    note: str = ""


def countdowns(state: State) -> list[Countdown]:
    """The cluster's own first, then the nodes', soonest first."""
    groups = (_booting, _node_clocks, _tolerations, _waits_for_pools, _hpas, _rechecks)
    others = [
        countdown
        for group in groups
        for countdown in sorted(islice(group(state), MOST_OF_A_KIND), key=lambda c: c.until_s)
    ]
    return [*_cooldowns(state), *others, *_next_scan(state)]


def _next_scan(state: State) -> Iterator[Countdown]:
    autoscaler = state.autoscaler
    if autoscaler.profile.scans:
        at_s = autoscaler.scan_at(state.now + (state.stage is not Stage.BEFORE_SCAN))
        yield Countdown("next scan", at_s - autoscaler.settings.scan_interval_s, at_s)


def _cooldowns(state: State) -> Iterator[Countdown]:
    autoscaler = state.autoscaler
    for pool in state.cluster.pools if autoscaler.settings.local_cooldowns else ("",):
        for kind in COOLDOWNS:
            since_s = autoscaler.cooldowns.get((kind, pool))
            if (
                since_s is not None
                and (until_s := since_s + autoscaler.cooldown_length_s(kind)) > state.now
            ):
                yield Countdown(
                    f"{pool} cooldown, {kind}".strip(), since_s, autoscaler.scan_at(until_s)
                )


def _booting(state: State) -> Iterator[Countdown]:
    for node in [node for node in state.cluster.nodes.values() if node.life is not _UP]:
        if node.life is Life.BOOTING:
            late_s = state.autoscaler.scan_at(
                (node.created_s or 0) + state.autoscaler.settings.provision_s + 1
            )
            yield Countdown(
                f"{node.name} {'boot' if node.due_s else 'must register'}",
                node.created_s or 0,
                node.due_s or late_s,
                node.ref,
            )
        elif node.life is Life.DELETING and node.due_s:
            yield Countdown(
                f"{node.name} deletion",
                min(state.now, node.due_s - state.timing.node_delete_s),
                node.due_s,
                node.ref,
            )
    for name, (give_up_s, _) in state.emptying.items():
        if give_up_s:
            yield Countdown(
                f"{name} drain limit",
                give_up_s - state.autoscaler.settings.eviction_s,
                give_up_s,
                node_ref(name),
            )


def _node_clocks(state: State) -> Iterator[Countdown]:
    cluster, autoscaler = state.cluster, state.autoscaler
    for name in {**autoscaler.unneeded, **autoscaler.unready_since}:
        node = cluster.nodes[name]
        if node.life is Life.UP and (clock := scale_in.clock_of(node, cluster, autoscaler)):
            last = max(
                scale_in.timed_waits(node, cluster, autoscaler), key=lambda wait: wait.until_s or 0
            )
            note = ""
            if name not in autoscaler.unneeded:
                note = "but a blocker holds it"
            elif (last.until_s or 0) > max(clock.due_s, state.now):
                note = f"{'due, but' if clock.due_s <= state.now else 'then'} held by {last.what.removeprefix('the ')}"
            yield Countdown(f"{name} {clock.name}", clock.since_s, clock.due_s, node.ref, note)


def _rechecks(state: State) -> Iterator[Countdown]:
    autoscaler = state.autoscaler
    for name, recheck in autoscaler.rechecks.items():
        yield Countdown(
            f"{name} recheck",
            recheck.due_s - autoscaler.settings.recheck_s,
            autoscaler.scan_at(recheck.due_s),
            node_ref(name),
        )


def _tolerations(state: State) -> Iterator[Countdown]:
    for (name, taint), since_s in state.tainted.items():
        due = (
            eviction_due_s(pod, taint, since_s, state.timing.pod_start_s)
            for pod in state.cluster.pods_on(name)
        )
        if first_s := min(filter(None, due), default=None):
            yield Countdown(f"{name} evicts pods", since_s, first_s, node_ref(name))


def _waits_for_pools(state: State) -> Iterator[Countdown]:
    autoscaler, now = state.autoscaler, state.now
    for (pool, _), backoff in autoscaler.backoffs.items():
        if backoff.until_s >= now:
            yield Countdown(
                f"{pool} back-off",
                backoff.failed_s,
                autoscaler.scan_at(backoff.until_s + 1),
                pool_ref(pool),
                backoff.cause,
            )
    for ruled in policies.pools_with_rules(state.cluster, autoscaler):
        for at_s, _ in policies.firings(ruled, autoscaler, now):
            yield Countdown(
                f"{ruled.name} periodic rule",
                min(now, at_s - 3600),
                autoscaler.scan_at(at_s),
                ruled.ref,
            )
        fired_s = autoscaler.rule_fired.get(ruled.name)
        if fired_s is not None and (until_s := fired_s + autoscaler.settings.rule_cooldown_s) > now:
            yield Countdown(f"{ruled.name} rule rests", fired_s, until_s, ruled.ref)
    for fault in state.faults:
        if fault.until_s:
            yield Countdown(str(fault), min(now, fault.until_s - 600), fault.until_s)


def _hpas(state: State) -> Iterator[Countdown]:
    for hpa in state.cluster.hpas():
        if (kept := state.hpas.get(hpa.ref)) and kept.held_until_s:
            since_s = min(state.now, kept.held_until_s - DEFAULT_DOWN.window_s)
            yield Countdown(
                f"{hpa.target.name} HPA window",
                since_s,
                kept.held_until_s,
                hpa.target,
                f"then {max(hpa.min_replicas, kept.recommendation or 0)} replicas",
            )
