"""CCE's user-defined scaling policies: rules on a pool's allocation rate, and periodic rules."""

from collections import Counter
from collections.abc import Iterator

from sandbox.autoscalers.scale_out import Order, why_skipped
from sandbox.autoscalers.state import Autoscaler
from sandbox.autoscalers.totals import Caps
from sandbox.cluster.cluster import Cluster
from sandbox.kinds.pool import Pool, Rule
from sandbox.model.cron import next_firing_s
from sandbox.model.quantity import CPU
from sandbox.model.text import percent


def pools_with_rules(cluster: Cluster, autoscaler: Autoscaler) -> list[Pool]:
    switched_on = (
        autoscaler.profile.has("scale-up-utilization-enabled")
        and autoscaler.settings.scale_up_by_rules
    )
    return [pool for pool in cluster.pools.values() if pool.rules] if switched_on else []


def firings(pool: Pool, autoscaler: Autoscaler, after_s: int) -> Iterator[tuple[int, Rule]]:
    for rule in pool.rules:
        if (
            rule.schedule
            and (at_s := next_firing_s(rule.schedule, autoscaler.calendar, after_s)) is not None
        ):
            yield at_s, rule


def note_periodic(cluster: Cluster, autoscaler: Autoscaler, now_s: int) -> None:
    """Adds up the periodic rules that fell due since the scan before."""
    for pool in pools_with_rules(cluster, autoscaler):
        for at_s, rule in firings(
            pool, autoscaler, max(-1, now_s - autoscaler.settings.scan_interval_s)
        ):
            if at_s <= now_s:
                autoscaler.owed[pool.name] = autoscaler.owed.get(pool.name, 0) + (rule.add or 1)


def busy(cluster: Cluster, pool: Pool) -> bool:
    """A periodic rule waits for a pool that is growing; a metric rule is dropped."""
    return any(node.coming for node in cluster.nodes_of(pool.name))


def by_metric(cluster: Cluster, autoscaler: Autoscaler, pool: Pool, now_s: int) -> tuple[int, str]:
    """How many nodes the metric rules want. If both fire, the larger count runs."""
    states = [
        cluster.layout.states[node.name]
        for node in cluster.nodes_of(pool.name)
        if not (node.coming or node.leaving)
    ]
    fired_s = autoscaler.rule_fired.get(pool.name)
    if not states or (
        fired_s is not None and now_s < fired_s + autoscaler.settings.rule_cooldown_s
    ):
        return 0, ""
    wishes = [(0, "")]
    for rule in (rule for rule in pool.rules if not rule.schedule):
        if rule.trigger == CPU:
            asked, sizes = (
                sum(s.cpu for s in states),
                [s.node.allocatable.cpu_milli for s in states],
            )
        else:
            asked, sizes = (
                sum(s.memory for s in states),
                [s.node.allocatable.memory_bytes for s in states],
            )
        if sizes[0] and asked * 100 > rule.above_percent * sum(sizes):
            calculated = asked * 100 // (sizes[0] * rule.above_percent) - len(states) + 1
            rate = f"its {rule.trigger} allocation rate of {percent(asked, sum(sizes))}"
            wishes.append(
                (
                    rule.add or max(1, calculated),
                    f"{rate} is above the rule's {rule.above_percent}%",
                )
            )
    return max(wishes)


def order_nodes(
    cluster: Cluster, autoscaler: Autoscaler, pool: Pool, wanted: int, why: str, now_s: int
) -> Order | None:
    """As many of the wanted nodes as the limits allow, of the pool's best specification, evenly over its zones."""
    caps = Caps(cluster, autoscaler)
    specs = [spec for spec in pool.specs if not why_skipped(caps, autoscaler, pool, spec, now_s)]
    if not specs:
        return None
    first = max(specs, key=lambda spec: spec.priority)
    if (room := caps.room(pool, first)).nodes < wanted:
        wanted, why = room.nodes, f"{why}; cut from {wanted} nodes by {room.limit}"
    zones = Counter(node.zone for node in cluster.nodes_of(pool.name))
    sizes = {spec: zones[spec.zone] for spec in specs if spec._replace(zone=first.zone) == first}
    chosen = []
    for _ in range(wanted):
        chosen.append(min(sizes, key=lambda spec: sizes[spec]))
        sizes[chosen[-1]] += 1
    return Order(pool, tuple((spec, ()) for spec in chosen), why)
