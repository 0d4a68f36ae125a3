"""How kube-scheduler ranks the nodes that a pod fits.

Each plugin gives a node 0 to 100, times the plugin's weight, and the highest total wins. Allocation
and balance depend on the node alone. The other scores are normalised over the nodes compared.
"""

import math
from collections.abc import Collection, Sequence

from sandbox.cluster.layout import NodeState
from sandbox.cluster.pods import NodeRules, Shape
from sandbox.kinds import Node
from sandbox.model import keys
from sandbox.model.selectors import Taint
from sandbox.model.value import Value
from sandbox.scheduler.filters import Fit
from sandbox.scheduler.topology import SpreadCount, Topology, total_at

# The weights of kube-scheduler's default profile. Allocation and balance weigh 1.
_TAINT_WEIGHT = 3
_NODE_AFFINITY_WEIGHT = 2
_POD_AFFINITY_WEIGHT = 2
SPREAD_WEIGHT = 2

_DELETION_CANDIDATE = Taint(keys.DELETION_CANDIDATE, "", "PreferNoSchedule")


class Scoring(Value):
    pack: bool = False  # GKE's optimize-utilization scheduler prefers the fullest node
    unneeded: Collection[str] = ()  # nodes that carry the autoscaler's PreferNoSchedule taint


def allocation_score(shape: Shape, state: NodeState, pack: bool) -> int:
    """The mean percentage of CPU and memory that would be left free or, when packing, taken."""
    room = state.node.allocatable
    total = 0
    resources = 0
    for used, allocatable in (
        (state.scoring_cpu + shape.scoring.cpu_milli, room.cpu_milli),
        (state.scoring_memory + shape.scoring.memory_bytes, room.memory_bytes),
    ):
        if not allocatable:
            continue
        resources += 1
        if used >= allocatable:
            if pack:
                total += 100
        elif pack:
            total += used * 100 // allocatable
        else:
            total += (allocatable - used) * 100 // allocatable
    if not resources:
        return 0
    return total // resources


def balance_score(shape: Shape, state: NodeState) -> int:
    """Highest where the pod would leave CPU and memory equally full."""
    request = shape.request
    room = state.node.allocatable
    if not (request.cpu_milli or request.memory_bytes):
        return 0
    if not (room.cpu_milli and room.memory_bytes):
        return 100
    # Upstream truncates a float, so we must too. IEEE division is the same on every machine.
    cpu = min(1.0, (state.cpu + request.cpu_milli) / room.cpu_milli)
    memory = min(1.0, (state.memory + request.memory_bytes) / room.memory_bytes)
    return int((1 - abs(cpu - memory) / 2) * 100)


def soft_taints(rules: NodeRules, node: Node) -> int:
    """How many PreferNoSchedule taints of the node the pod does not tolerate."""
    number = 0
    for taint in node.taints:
        if taint.effect == "PreferNoSchedule" and not rules.tolerates(taint):
            number += 1
    return number


def shuns_unneeded(rules: NodeRules) -> bool:
    return not rules.tolerates(_DELETION_CANDIDATE)


def preference(rules: NodeRules, node: Node) -> int:
    """The summed weights of the preferred node affinity terms that the node matches."""
    weight = 0
    for term in rules.preferred:
        if term.matches(node.name, node.labels):
            weight += term.weight
    return weight


def score_table(
    fit: Fit, states: Sequence[NodeState], scoring: Scoring, hosts: Sequence[int] | None = None
) -> dict[str, list[int]]:
    """For each plugin, by its name, the weighted score of each node.

    When the nodes are a shortlist, `hosts` says how many nodes each of them stands for.
    """
    shape = fit.shape
    nodes = [state.node for state in states]
    allocation = "most allocated" if scoring.pack else "least allocated"
    table = {
        allocation: [allocation_score(shape, state, scoring.pack) for state in states],
        "balance": [balance_score(shape, state) for state in states],
        "taints": _taint_scores(fit.rules, nodes, scoring.unneeded),
        "node affinity": _node_affinity_scores(fit.rules, nodes),
    }
    if fit.topology:
        table["pod affinity"] = _pod_affinity_scores(fit.topology, nodes)
        table["spread"] = _spread_scores(fit.topology, nodes, hosts)
    return table


def _taint_scores(rules: NodeRules, nodes: list[Node], unneeded: Collection[str]) -> list[int]:
    if unneeded and not shuns_unneeded(rules):
        unneeded = ()
    counts = [soft_taints(rules, node) + (node.name in unneeded) for node in nodes]
    most = max(counts) or 1
    return [_TAINT_WEIGHT * (100 - 100 * count // most) for count in counts]


def _node_affinity_scores(rules: NodeRules, nodes: list[Node]) -> list[int]:
    if not rules.preferred:
        return [0] * len(nodes)
    weights = [preference(rules, node) for node in nodes]
    most = max(weights) or 1
    return [_NODE_AFFINITY_WEIGHT * (100 * weight // most) for weight in weights]


def _pod_affinity_scores(topology: Topology, nodes: list[Node]) -> list[int]:
    weights = [total_at(topology.weights, node.labels) for node in nodes]
    least = min(weights)
    span = max(weights) - least
    if not span:
        return [0] * len(nodes)
    return [_POD_AFFINITY_WEIGHT * int(100 * ((weight - least) / span)) for weight in weights]


def _spread_scores(topology: Topology, nodes: list[Node], hosts: Sequence[int] | None) -> list[int]:
    scores = [0] * len(nodes)
    soft = [count for count in topology.spreads if not count.spread.hard]
    if not soft:
        return scores
    crowding = _crowding(soft, nodes, hosts, needs_labels=bool(topology.shape.spread))
    least = min(crowding.values(), default=0)
    most = max(crowding.values(), default=0)
    for position, crowd in crowding.items():
        if most:
            scores[position] = SPREAD_WEIGHT * (100 * (most + least - crowd) // most)
        else:
            scores[position] = SPREAD_WEIGHT * 100
    return scores


def crowding_weight(domains: int) -> float:
    return math.log(domains + 2)


def _crowding(
    soft: list[SpreadCount], nodes: list[Node], hosts: Sequence[int] | None, *, needs_labels: bool
) -> dict[int, int]:
    """Upstream's raw spread score, by the node's position.

    Under a pod's own constraints, a node that lacks a label has none. Under the default ones, it
    is scored by the labels that it has.
    """
    labelled = {
        position: node.labels
        for position, node in enumerate(nodes)
        if not needs_labels or all(count.key in node.labels for count in soft)
    }
    sums = dict.fromkeys(labelled, 0.0)
    for count in soft:
        if hosts and count.key == keys.HOSTNAME:
            domains = sum(hosts[position] for position in labelled)
        else:
            domains = len({labels.get(count.key) for labels in labelled.values()})
        weight = crowding_weight(domains)
        for position, labels in labelled.items():
            if count.key in labels:
                pods = count.counts.get(labels[count.key], 0)
                sums[position] += pods * weight + count.spread.max_skew - 1
    # Go rounds a half away from zero, where Python's round() goes to the even number.
    return {position: math.floor(total + 0.5) for position, total in sums.items()}


def best(
    fit: Fit, states: Sequence[NodeState], scoring: Scoring, hosts: Sequence[int] | None = None
) -> NodeState:
    """The highest total. The real scheduler breaks a tie at random; here the earliest node wins."""
    if len(states) == 1:
        return states[0]
    table = score_table(fit, states, scoring, hosts)
    totals = [sum(scores) for scores in zip(*table.values(), strict=True)]
    return states[totals.index(max(totals))]


class PlainChooser:
    """Filters and scores every node for every pod. The fast paths are tested against it."""

    def __init__(self, fit: Fit, scoring: Scoring) -> None:
        self.fit = fit
        self.scoring = scoring

    def choose(self) -> str | None:
        feasible = [state for state in self._candidates() if self.fit.allows(state)]
        if not feasible:
            return None
        return best(self.fit, feasible, self.scoring).node.name

    def _candidates(self) -> Collection[NodeState]:
        states = self.fit.layout.states
        if not self.fit.pinned:
            return states.values()
        if self.fit.pinned in states:
            return [states[self.fit.pinned]]
        return []

    def placed(self, name: str) -> None:
        self.fit.placed(self.fit.layout.states[name].node)
