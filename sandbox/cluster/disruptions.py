"""How many disruptions a budget allows, counted from the cluster's pods."""

import math

from sandbox.cluster.budgets import Allowance, KeptAllowance
from sandbox.cluster.cluster import Cluster
from sandbox.kinds import BUDGET, Budget, Ref
from sandbox.kinds.stored import DEFINITION, Definition
from sandbox.model.value import replace


def allowance(cluster: Cluster, budget: Budget, now_s: int, exact: bool = False) -> Allowance:
    """Counted as its controller counts: from the pods it selects, and their owners' wants.

    Unless it is to be `exact`, `expected` leaves out waiting pods that decide nothing.
    """
    placed = [cluster.pods[key] for key in _placed_under(cluster, budget)]
    unready = cluster.unready_nodes()
    healthy = len([pod for pod in placed if pod.running(now_s) and pod.node not in unready])

    selected = placed
    if budget.needs_scale or exact:
        pending = (cluster.pods[key] for key in cluster.pending)
        selecting = cluster.budgets.selecting
        selected = placed + [pod for pod in pending if budget in selecting(pod.shape)]

    expected = len(selected)
    if budget.needs_scale:
        # A bare pod may be healthy, but nothing expects it.
        owners = dict.fromkeys(pod.owner for pod in selected)
        workloads = [cluster.workloads[ref] for ref in owners if ref and ref in cluster.workloads]
        for workload in workloads:
            if not _has_scale(cluster, workload.ref, budget):
                return Allowance(0, 0, 0, unscalable=workload.ref.kind)
        expected = sum(workload.pod_count for workload in workloads)

    counted = _by_its_bound(budget, healthy, expected)
    if budget.reported:
        return replace(counted, withheld=cluster.withheld.get(budget.ref, 0))
    return counted


def disruptions_allowed(cluster: Cluster, budget: Budget, now_s: int) -> int:
    """By its `allowance`, which every scan asks for.

    It is kept until a pod that the budget selects changes or becomes Ready, or such a pod's
    workload or node does, or any other object.
    """
    kept = cluster.kept_allowances.get(budget.ref)
    if kept and kept.since_s <= now_s < kept.until_s:
        return kept.pods
    starts = (cluster.pods[key].ready_s or 0 for key in _placed_under(cluster, budget))
    until_s = min((at_s for at_s in starts if at_s > now_s), default=math.inf)
    pods = allowance(cluster, budget, now_s).allowed
    cluster.kept_allowances[budget.ref] = KeptAllowance(pods, now_s, until_s)
    return pods


def _by_its_bound(budget: Budget, healthy: int, expected: int) -> Allowance:
    if budget.max_unavailable:
        needed = max(0, expected - budget.max_unavailable.of(expected))
    elif budget.min_available:
        needed = budget.min_available.of(expected)
    else:  # with neither bound it expects no pod, and so allows nothing
        return Allowance(healthy, 0, 0)
    return Allowance(healthy, needed, expected)


def _placed_under(cluster: Cluster, budget: Budget) -> list[str]:
    return [
        key
        for shape in cluster.layout.selected(budget.selector)
        if shape.namespace == budget.ref.namespace
        for key in cluster.layout.placed[shape]
    ]


def _has_scale(cluster: Cluster, owner: Ref, budget: Budget) -> bool:
    """A custom kind is taken to have one, unless its definition or the budget says not."""
    if owner.row.name:
        return owner.row.scalable
    for definition in cluster.every(DEFINITION, Definition):
        if definition.defines == owner.kind:
            return definition.scalable
    return not (budget.reported and budget.reported.sync_failed)


def heed_statuses(cluster: Cluster, now_s: int) -> None:
    """Where a dump's budget allows less than is counted here, it knows of pods that we do not.

    The difference is kept, and not the figure, so that more replicas still allow more.
    """
    for budget in cluster.every(BUDGET, Budget):
        if budget.reported:
            counted = allowance(cluster, budget, now_s).allowed
            cluster.withheld[budget.ref] = max(0, counted - budget.reported.allowed)
    cluster.kept_allowances.clear()
