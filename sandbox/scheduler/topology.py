"""Where other pods are, as one pod's affinity, anti-affinity and spread constraints see them.

A domain is the set of nodes that share one value of a label, such as a zone or a host. The tables
here are counted once from the layout and then kept current by `Topology.count`, so that judging a
node costs a few lookups however many pods there are.

A term with a weight is a preference. A term without one is required.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import NodeRules, Shape
from sandbox.kinds import Node
from sandbox.model.pod import Spread
from sandbox.model.value import Value
from sandbox.scheduler.refusals import Refusal

# For each topology key, a number for each of its values.
Domains = dict[str, dict[str, int]]

# kube-scheduler's hardPodAffinityWeight: the pull of a placed pod that requires this one near it.
_REQUIRED_AFFINITY_WEIGHT = 1


def total_at(domains: Domains, labels: Mapping[str, str]) -> int:
    """The sum over all the domains in which a node with these labels lies."""
    total = 0
    for key, counts in domains.items():
        value = labels.get(key)
        if value is not None:
            total += counts.get(value, 0)
    return total


class SpreadCount:
    """The pods that one spread constraint selects, counted in each domain."""

    def __init__(
        self, layout: Layout, shape: Shape, spread: Spread, absent: Collection[str]
    ) -> None:
        self.spread = spread
        self.key = spread.topology_key
        self.namespace = shape.namespace

        # A node counts only if it has the labels of all the pod's constraints of this strictness.
        needed = tuple(other.topology_key for other in shape.spread if other.hard == spread.hard)
        self.domain_of, sizes = spread_domains(layout, shape.rules, spread, needed)
        self.domains = len(sizes)
        if absent:
            lost = Counter(self.domain_of[name] for name in absent if name in self.domain_of)
            self.domains -= sum(sizes[domain] == nodes for domain, nodes in lost.items())

        self.counts: dict[str, int] = {}  # only of the domains that have such a pod
        self._selects_itself = spread.selector is not None and spread.selector.matches(shape.labels)
        self._least: int | None = None  # worked out when it is next needed

    def selects(self, other: Shape) -> bool:
        selector = self.spread.selector
        if selector is None or not selector.requirements:
            return False
        return other.namespace == self.namespace and selector.matches(other.labels)

    def add(self, node: str, amount: int) -> None:
        domain = self.domain_of.get(node)
        if domain is None:
            return
        self.counts[domain] = self.counts.get(domain, 0) + amount
        if not self.counts[domain]:
            del self.counts[domain]
        self._least = None

    def add_each(self, nodes: Iterable[str]) -> None:
        counts = self.counts
        for domain in map(self.domain_of.get, nodes):
            if domain is not None:
                counts[domain] = counts.get(domain, 0) + 1
        self._least = None

    def allows(self, domain: str) -> bool:
        if self._least is None:
            self._least = self._fewest_in_a_domain()
        skew = self.counts.get(domain, 0) + self._selects_itself - self._least
        return skew <= self.spread.max_skew

    def _fewest_in_a_domain(self) -> int:
        if len(self.counts) < self.domains or self.domains < self.spread.min_domains:
            return 0
        return min(self.counts.values(), default=0)


class SpreadDomains(NamedTuple):
    of_node: dict[str, str]  # for each node that the constraint counts
    sizes: Counter[str]  # in nodes


def spread_domains(
    layout: Layout, rules: NodeRules, spread: Spread, needed: tuple[str, ...] = ()
) -> SpreadDomains:
    """A node counts only if it has the `needed` labels: by default, just the constraint's own."""
    needed = needed or (spread.topology_key,)

    def extend(before: SpreadDomains | None, nodes: list[Node]) -> SpreadDomains:
        for key in needed:
            nodes = [node for node in nodes if key in node.labels]
        if spread.honor_affinity and rules.choosy:
            nodes = [node for node in nodes if rules.selects(node)]
        if spread.honor_taints:
            nodes = [node for node in nodes if not rules.barring(node)]
        added = {node.name: node.labels[spread.topology_key] for node in nodes}
        of_node, sizes = before or ({}, Counter())
        sizes = sizes.copy()
        sizes.update(added.values())
        return SpreadDomains(of_node | added, sizes)

    key = (spread.topology_key, needed, rules, spread.honor_affinity, spread.honor_taints)
    return layout.node_table(key, extend)


class _Effects(Value):
    """What one pod of some shape adds to the tables, wherever it is."""

    additions: list[tuple[Domains, str, int]]  # a table, a topology key and an amount
    spreads: list[SpreadCount]


class Topology:
    """The tables for one pod. `watchers` are the placed shapes whose own terms may select it."""

    def __init__(
        self,
        layout: Layout,
        shape: Shape,
        watchers: Iterable[Shape],
        absent: Collection[str] = (),
        defaults: tuple[Spread, ...] = (),
    ) -> None:
        self.layout = layout
        self.shape = shape
        self.required = [term for term in shape.affinity if not term.weight]
        self.attracted: Domains = {}  # pods that match all of this pod's required affinity terms
        self.repelled: Domains = {}  # pods that match one of its required anti-affinity terms
        self.unwelcome: Domains = {}  # pods whose own required anti-affinity matches it
        self.weights: Domains = {}  # the pod-affinity score
        spreads = shape.spread or defaults
        self.spreads = [SpreadCount(layout, shape, spread, absent) for spread in spreads]
        self.hard_spreads = [count for count in self.spreads if count.spread.hard]
        self._effects: dict[Shape, _Effects] = {}

        for other in dict.fromkeys([*self._selected_shapes(), *watchers]):
            self._count_placed(other)

    def _count_placed(self, other: Shape) -> None:
        """As `count` does, for all the pods of a shape."""
        layout = self.layout
        homes = layout.placed[other]
        effects = self._effects_of(other)
        for domains, key, amount in effects.additions:
            for name in homes.values():
                value = layout.states[name].node.labels.get(key)
                if value is not None:
                    counts = domains.setdefault(key, {})
                    counts[value] = counts.get(value, 0) + amount
        for spread in effects.spreads:
            spread.add_each(layout.staying_homes(other))

    def _selected_shapes(self) -> list[Shape]:
        shape = self.shape
        selectors = [term.selector for term in shape.affinity + shape.anti_affinity]
        selectors += [count.spread.selector for count in self.spreads]
        selected = []
        for selector in dict.fromkeys(selectors):
            selected += self.layout.selected(selector)
        return selected

    def _effects_of(self, other: Shape) -> _Effects:
        if other not in self._effects:
            additions = self._repulsions(other) + self._attractions(other)
            spreads = [count for count in self.spreads if count.selects(other)]
            self._effects[other] = _Effects(additions, spreads)
        return self._effects[other]

    def _repulsions(self, other: Shape) -> list[tuple[Domains, str, int]]:
        """Anti-affinity works both ways: this pod's against the other, and the other's."""
        additions = []
        for holder, target, barred in (
            (self.shape, other, self.repelled),
            (other, self.shape, self.unwelcome),
        ):
            for term in holder.anti_affinity:
                if not self.layout.term_matches(term, target):
                    continue
                if term.weight:
                    additions.append((self.weights, term.topology_key, -term.weight))
                else:
                    additions.append((barred, term.topology_key, 1))
        return additions

    def _attractions(self, other: Shape) -> list[tuple[Domains, str, int]]:
        matches = self.layout.term_matches
        additions = []
        if self.required and all(matches(term, other) for term in self.required):
            additions += [(self.attracted, term.topology_key, 1) for term in self.required]
        for term in self.shape.affinity:
            if term.weight and matches(term, other):
                additions.append((self.weights, term.topology_key, term.weight))
        for term in other.affinity:
            if matches(term, self.shape):
                weight = term.weight or _REQUIRED_AFFINITY_WEIGHT
                additions.append((self.weights, term.topology_key, weight))
        return additions

    def count(self, other: Shape, node: Node, sign: int, stopping: bool = False) -> None:
        """Tells the tables that a pod has come to a node (+1), or has left it (-1)."""
        effects = self._effects_of(other)
        for domains, key, amount in effects.additions:
            value = node.labels.get(key)
            if value is not None:
                counts = domains.setdefault(key, {})
                counts[value] = counts.get(value, 0) + sign * amount
        # As upstream, a terminating pod still counts for affinity, but not for spread.
        if not stopping:
            for spread in effects.spreads:
                spread.add(node.name, sign)

    def label_keys(self) -> set[str]:
        """The node labels that the filters and scores here depend on."""
        found = {term.topology_key for term in self.shape.affinity + self.shape.anti_affinity}
        found.update(count.key for count in self.spreads)
        found.update(self.weights, self.unwelcome)
        return found

    def tables_for(self, key: str) -> list[dict[str, int]]:
        """Every count that is kept by the values of one label. They stay current as pods come."""
        tables = [count.counts for count in self.spreads if count.key == key]
        for domains in (self.attracted, self.repelled, self.unwelcome, self.weights):
            tables.append(domains.setdefault(key, {}))
        return tables

    def refusal(self, labels: Mapping[str, str]) -> Refusal | None:
        for spread in self.hard_spreads:
            if spread.key not in labels:
                return Refusal.SPREAD_LABEL_MISSING
            if not spread.allows(labels[spread.key]):
                return Refusal.SPREAD
        if self.required and not self._attracts(labels):
            return Refusal.AFFINITY
        if self.repelled and total_at(self.repelled, labels):
            return Refusal.ANTI_AFFINITY
        if self.unwelcome and total_at(self.unwelcome, labels):
            return Refusal.EXISTING_ANTI_AFFINITY
        return None

    def _attracts(self, labels: Mapping[str, str]) -> bool:
        keys = [term.topology_key for term in self.required]
        if not all(key in labels for key in keys):
            return False
        if all(self.attracted.get(key, {}).get(labels[key]) for key in keys):
            return True
        # The first pod of a group that seeks its own kind may go anywhere.
        if any(any(counts.values()) for counts in self.attracted.values()):
            return False
        return all(self.layout.term_matches(term, self.shape) for term in self.required)
