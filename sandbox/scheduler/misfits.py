"""Why a pod does not fit, as values with the numbers behind them.

The filters only name a refusal, because they run millions of times. These values are worked out
when somebody will be told. They are frozen and hashable, so they may be logged and counted.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sandbox.cluster.layout import Layout, NodeState
from sandbox.cluster.pods import Pod
from sandbox.kinds import Node
from sandbox.model.selectors import Requirement, Taint
from sandbox.model.value import Value
from sandbox.scheduler.filters import Fit, early_refusal, missing_claim
from sandbox.scheduler.refusals import AWAY_FROM_VOLUMES, EarlyRefusal, Refusal, Shortage


class Misfit(Value):
    """Why one node does not take a pod. Each field after the first belongs to one refusal."""

    refusal: Refusal
    shortages: tuple[Shortage, ...] = ()  # INSUFFICIENT
    taint: Taint | None = None  # TAINTED
    requirement: Requirement | None = None  # NOT_SELECTED, where a single one is to blame
    host_port: int = 0  # PORT_TAKEN
    volume_places: tuple[str, ...] = ()  # AWAY_FROM_VOLUMES: the zones or hosts that would do
    rival: str = ""  # CLAIM_IN_USE: the key of the pod that has it
    attach_limit: int = 0  # ATTACH_LIMIT


class RefusalCount(Value):
    refusal: Refusal
    nodes: int
    resource: str = ""  # for INSUFFICIENT, where a node counts once for each that it lacks


class Unschedulable(Value):
    """Why no node takes a pod: either it was refused early, or every node is in the counts."""

    nodes: int
    counts: tuple[RefusalCount, ...] = ()
    early: EarlyRefusal | None = None
    claim: str = ""  # for MISSING_CLAIM


class Shortfall(NamedTuple):
    first: int  # the position of the first such node
    resource: str
    nodes: int


class Shortfalls(Value):
    """The nodes that are refused as INSUFFICIENT, counted in one go."""

    counts: list[Shortfall]
    others: list[tuple[int, str]]  # the position and name of every other node


def misfit(fit: Fit, state: NodeState) -> Misfit | None:
    """Why the pod does not fit on this node, or None if it does."""
    refusal = fit.refusal(state)
    match refusal:
        case None:
            return None
        case Refusal.INSUFFICIENT:
            return Misfit(refusal, shortages=tuple(fit.shortages(state)))
        case Refusal.TAINTED:
            return Misfit(refusal, taint=fit.rules.barring(state.node))
        case Refusal.NOT_SELECTED:
            return Misfit(refusal, requirement=_unmet_requirement(fit, state.node))
        case Refusal.PORT_TAKEN if port := fit.clashing_port(state):
            return Misfit(refusal, host_port=port.host_port)
        case Refusal.CLAIM_IN_USE if fit.volumes:
            return Misfit(refusal, rival=fit.volumes.rival(state))
        case Refusal.ATTACH_LIMIT if fit.volumes:
            return Misfit(refusal, attach_limit=fit.volumes.limit_passed(state) or 0)
        case _ if fit.volumes and refusal in AWAY_FROM_VOLUMES:
            return Misfit(refusal, volume_places=fit.volumes.places(refusal))
    return Misfit(refusal)


def _unmet_requirement(fit: Fit, node: Node) -> Requirement | None:
    for requirement in fit.shape.spec.node_requirements():
        if not requirement.holds(node.labels.get(requirement.key)):
            return requirement
    return None


def unschedulable(
    layout: Layout, pod: Pod, count_quickly: Callable[[Fit], Shortfalls | None] | None = None
) -> Unschedulable | None:
    """Why the pod fits nowhere, or None if some node takes it."""
    nodes = len(layout.states)
    early = early_refusal(layout, pod)
    if early is EarlyRefusal.MISSING_CLAIM:
        return Unschedulable(nodes, early=early, claim=missing_claim(layout, pod) or "")
    if early:
        return Unschedulable(nodes, early=early)

    fit = Fit(layout, pod, scored=False)
    counts: Counter[tuple[Refusal, str]] = Counter()
    firsts: dict[tuple[Refusal, str], int] = {}  # reasons are listed as the nodes first give them
    candidates: Iterable[tuple[int, str]] = enumerate(layout.states)
    if pod.pinned in layout.states:
        # A DaemonSet has a pod for every node, and trying each on all would be quadratic.
        candidates = [(0, pod.pinned)]
        counts[Refusal.NOT_NAMED, ""] = nodes - 1
        firsts[Refusal.NOT_NAMED, ""] = 0
    elif count_quickly and (shortfalls := count_quickly(fit)):
        candidates = shortfalls.others
        for first, resource, number in shortfalls.counts:
            counts[Refusal.INSUFFICIENT, resource] = number
            firsts[Refusal.INSUFFICIENT, resource] = first

    for position, name in candidates:
        state = layout.states[name]
        refusal = fit.refusal(state)
        if refusal is None:
            return None
        for resource in fit.lacks(state) if refusal is Refusal.INSUFFICIENT else [""]:
            counts[refusal, resource] += 1
            firsts.setdefault((refusal, resource), position)

    found = [
        RefusalCount(refusal, counts[refusal, resource], resource)
        for refusal, resource in sorted(firsts, key=firsts.__getitem__)
        if counts[refusal, resource]
    ]
    return Unschedulable(nodes, tuple(found))
