"""How kube-scheduler ranks the nodes that a pod fits. Each plugin gives 0 to 100, times its weight."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sandbox.cluster.layout import NodeState
from sandbox.cluster.pods import NodeRules, Shape
from sandbox.kinds import Node
from sandbox.model import keys
from sandbox.model.selectors import Taint
from sandbox.scheduler.filters import Fit
from sandbox.scheduler.topology import SpreadCount, total_at

_CANDIDATE = Taint(keys.DELETION_CANDIDATE, "", "PreferNoSchedule")


class Scoring(NamedTuple):
    pack: bool = False  # GKE's optimize-utilization scheduler prefers the fullest node
    unneeded: Collection[str] = ()  # nodes that carry the autoscaler's PreferNoSchedule taint


def allocation_score(shape: Shape, state: NodeState, pack: bool) -> int:
    room = state.node.allocatable
    total = counted = 0
    for used, most in (
        (state.scoring_cpu + shape.scoring.cpu_milli, room.cpu_milli),
        (state.scoring_memory + shape.scoring.memory_bytes, room.memory_bytes),
    ):
        if most:
            taken = used if used < most else most
            total += (taken if pack else most - taken) * 100 // most
            counted += 1
    return total // counted if counted else 0


def balance_score(shape: Shape, state: NodeState) -> int:
    request, room = shape.request, state.node.allocatable
    if not (request.cpu_milli or request.memory_bytes):
        return 0
    if not (room.cpu_milli and room.memory_bytes):
        return 100
    # Floats, because upstream truncates a float; IEEE division gives the same bits on every machine.
    cpu = min(1.0, (state.cpu + request.cpu_milli) / room.cpu_milli)
    memory = min(1.0, (state.memory + request.memory_bytes) / room.memory_bytes)
    return int((1 - abs(cpu - memory) / 2) * 100)


def soft_taints(rules: NodeRules, node: Node) -> int:
    return sum(
        taint.effect == "PreferNoSchedule" and not rules.tolerates(taint) for taint in node.taints
    )


def shuns_unneeded(rules: NodeRules) -> bool:
    return not rules.tolerates(_CANDIDATE)


def preference(rules: NodeRules, node: Node) -> int:
    return sum(term.weight for term in rules.preferred if term.matches(node.name, node.labels))


def score_table(
    fit: Fit, states: Sequence[NodeState], scoring: Scoring, hosts: Sequence[int] | None = None
) -> dict[str, list[int]]:
    """Each plugin's weighted score for each node. For a shortlist, `hosts` says how many each node stands for."""
    shape, rules = fit.shape, fit.rules
    nodes = [state.node for state in states]
    unneeded = scoring.unneeded if scoring.unneeded and shuns_unneeded(rules) else ()
    taints = [
        (soft_taints(rules, node) if node.taints else 0) + (node.name in unneeded) for node in nodes
    ]
    preferences = [preference(rules, node) if rules.preferred else 0 for node in nodes]
    most_taints, most_preferred = max(taints) or 1, max(preferences) or 1
    allocation = "most allocated" if scoring.pack else "least allocated"
    table = {
        allocation: [allocation_score(shape, state, scoring.pack) for state in states],
        "balance": [balance_score(shape, state) for state in states],
        "taints": [3 * (100 - 100 * count // most_taints) for count in taints],
        "node affinity": [2 * (100 * weight // most_preferred) for weight in preferences],
    }
    if fit.topology:
        sums = [total_at(fit.topology.weights, node.labels) for node in nodes]
        least, span = min(sums), max(sums) - min(sums)
        table["pod affinity"] = [
            2 * int(100 * ((total - least) / span)) if span else 0 for total in sums
        ]
        soft = [count for count in fit.topology.spreads if not count.spread.hard]
        table["spread"] = [2 * score for score in _spread_scores(soft, nodes, hosts)]
    return table


def _spread_scores(
    soft: list[SpreadCount], nodes: Sequence[Node], hosts: Sequence[int] | None
) -> list[int]:
    """A node that lacks one of the labels scores nothing, and is no domain."""
    scores = [0] * len(nodes)
    if not soft:
        return scores
    labelled = {
        n: node.labels
        for n, node in enumerate(nodes)
        if all(count.key in node.labels for count in soft)
    }
    sums = dict.fromkeys(labelled, 0.0)
    for count in soft:
        if hosts and count.key == keys.HOSTNAME:
            domains = sum(hosts[n] for n in labelled)
        else:
            domains = len({labels[count.key] for labels in labelled.values()})
        weight = math.log(domains + 2)
        for n, labels in labelled.items():
            sums[n] += count.counts.get(labels[count.key], 0) * weight + count.spread.max_skew - 1
    rounded = {n: math.floor(total + 0.5) for n, total in sums.items()}
    least, most = min(rounded.values(), default=0), max(rounded.values(), default=0)
    for n, total in rounded.items():
        scores[n] = 100 * (most + least - total) // most if most else 100
    return scores


def best(
    fit: Fit, states: Sequence[NodeState], scoring: Scoring, hosts: Sequence[int] | None = None
) -> NodeState:
    """The highest total. The real scheduler breaks a tie at random; here the earliest node wins."""
    if len(states) == 1:
        return states[0]
    totals = [
        sum(column)
        for column in zip(*score_table(fit, states, scoring, hosts).values(), strict=True)
    ]
    return states[totals.index(max(totals))]


class PlainChooser:
    """Filters and scores every node for every pod."""

    def __init__(self, fit: Fit, scoring: Scoring) -> None:
        self.fit, self.scoring = fit, scoring

    def choose(self) -> str | None:
        states = self.fit.layout.states
        if self.fit.pinned:
            states = {name: states[name] for name in (self.fit.pinned,) if name in states}
        feasible = [state for state in states.values() if self.fit.allows(state)]
        return best(self.fit, feasible, self.scoring).node.name if feasible else None

    def placed(self, name: str) -> None:
        self.fit.placed(self.fit.layout.states[name].node)
