"""Scale-outs that no pod asks for: CCE's metric and periodic rules, and a pool's minimum."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sandbox.autoscalers.rules import Situation
from sandbox.autoscalers.scale_out import limits
from sandbox.autoscalers.scale_out.orders import Cut, Motive, NewNode, Order, RateAbove
from sandbox.cluster.layout import NodeState
from sandbox.kinds import Life, Pool
from sandbox.kinds.pool import Rule
from sandbox.model.cron import next_firing_s
from sandbox.model.quantity import CPU
from sandbox.model.value import replace


class Wish(NamedTuple):
    nodes: int
    motive: Motive


def pools_with_rules(situation: Situation) -> list[Pool]:
    has_rules = situation.profile.has("scale-up-utilization-enabled")
    if not (has_rules and situation.settings.scale_up_by_rules):
        return []
    return [pool for pool in situation.cluster.pools.values() if pool.rules]


def firings(situation: Situation, pool: Pool, after_s: int) -> Iterator[tuple[int, Rule]]:
    """When each of a pool's periodic rules next falls due."""
    for rule in pool.rules:
        if not rule.schedule:
            continue
        at_s = next_firing_s(rule.schedule, situation.autoscaler.calendar, after_s)
        if at_s is not None:
            yield at_s, rule


def periodic_nodes_due(situation: Situation, pool: Pool) -> int:
    """What the periodic rules that fell due since the scan before add up to."""
    last_scan_s = max(-1, situation.now_s - situation.settings.scan_interval_s)
    due = firings(situation, pool, last_scan_s)
    return sum(rule.add or 1 for at_s, rule in due if at_s <= situation.now_s)


def is_scaling_out(situation: Situation, pool: Pool) -> bool:
    return any(node.coming for node in situation.cluster.nodes_of(pool.name))


def rested_s(situation: Situation, fired_s: int) -> int:
    """The first second in which a pool's metric rules may fire again."""
    return fired_s + situation.settings.rule_cooldown_s


def by_metric(situation: Situation, pool: Pool) -> Wish | None:
    """What the metric rules want. If several fire, the one that adds the most nodes runs."""
    fired_s = situation.autoscaler.rule_fired.get(pool.name)
    if fired_s is not None and situation.now_s < rested_s(situation, fired_s):
        return None
    cluster = situation.cluster
    nodes = [node for node in cluster.nodes_of(pool.name) if node.life is Life.UP]
    states = [cluster.layout.states[node.name] for node in nodes]
    if not states:
        return None
    wishes = (_wish_of(rule, states) for rule in pool.rules if not rule.schedule)
    return max((wish for wish in wishes if wish), default=None)


def _wish_of(rule: Rule, states: list[NodeState]) -> Wish | None:
    if rule.trigger == CPU:
        asked = sum(state.cpu for state in states)
        sizes = [state.node.allocatable.cpu_milli for state in states]
    else:
        asked = sum(state.memory for state in states)
        sizes = [state.node.allocatable.memory_bytes for state in states]
    if not sizes[0] or asked * 100 <= rule.above_percent * sum(sizes):
        return None
    motive = RateAbove(
        resource=rule.trigger,
        asked=asked,
        allocatable=sum(sizes),
        above_percent=rule.above_percent,
    )
    # CCE's formula, which takes every node to be as large as the first.
    nodes_needed = asked * 100 // (sizes[0] * rule.above_percent) + 1
    return Wish(rule.add or max(1, nodes_needed - len(states)), motive)


def order_for(situation: Situation, pool: Pool, wish: Wish) -> Order | None:
    """As many as the limits allow, of the pool's best specification, evenly over its zones."""
    specs = [spec for spec in pool.specs if not limits.first_refusal(situation, pool, spec)]
    if not specs:
        return None
    best = max(specs, key=lambda spec: spec.priority)
    room = limits.headroom(situation, pool, best)
    cut = None
    if room.nodes < wish.nodes:
        cut = Cut(wish.nodes, room.limit)

    in_each_zone = [spec for spec in specs if replace(spec, zone=best.zone) == best]
    zone_sizes = Counter(node.zone for node in situation.cluster.nodes_of(pool.name))
    nodes = []
    for _ in range(min(wish.nodes, room.nodes)):
        chosen = min(in_each_zone, key=lambda spec: zone_sizes[spec.zone])
        zone_sizes[chosen.zone] += 1
        nodes.append(NewNode(chosen))
    return Order(pool, tuple(nodes), wish.motive, cut=cut)
