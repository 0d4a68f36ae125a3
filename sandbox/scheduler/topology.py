"""Where other pods are, as one pod's affinity, anti-affinity and spread constraints see them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Shape
from sandbox.kinds import Node
from sandbox.model.pod import PodTerm, Spread

SPREAD = "node(s) didn't match pod topology spread constraints"
SPREAD_LABEL = SPREAD + " (missing required label)"
AFFINITY = "node(s) didn't match pod affinity rules"
ANTI_AFFINITY = "node(s) didn't match pod anti-affinity rules"
EXISTING_ANTI_AFFINITY = "node(s) didn't satisfy existing pods anti-affinity rules"

# For each topology key, a number for each of its values.
Domains = dict[str, dict[str, int]]


def _add(domains: Domains, key: str, labels: Mapping[str, str], amount: int) -> None:
    if (value := labels.get(key)) is not None:
        counts = domains.setdefault(key, {})
        counts[value] = counts.get(value, 0) + amount


def total_at(domains: Domains, labels: Mapping[str, str]) -> int:
    total = 0
    for key, counts in domains.items():
        if (value := labels.get(key)) is not None:
            total += counts.get(value, 0)
    return total


class SpreadCount:
    """One constraint's matching pods in each domain."""

    def __init__(
        self, layout: Layout, shape: Shape, spread: Spread, absent: Collection[str]
    ) -> None:
        self.spread, self.key, self.namespace = spread, spread.topology_key, shape.namespace
        needed = tuple(other.topology_key for other in shape.spread if other.hard == spread.hard)
        rules = shape.rules

        def eligible() -> tuple[dict[str, str], Counter[str]]:
            nodes = {
                name: node.labels[self.key]
                for name, node in ((name, state.node) for name, state in layout.states.items())
                if all(key in node.labels for key in needed)
                if not (spread.honor_affinity and not rules.selects(node))
                if not (spread.honor_taints and rules.barring(node))
            }
            return nodes, Counter(nodes.values())

        fact = (self.key, needed, rules, spread.honor_affinity, spread.honor_taints)
        self.domain_of, sizes = layout.node_fact(fact, eligible)
        lost = Counter(self.domain_of[name] for name in absent if name in self.domain_of)
        self.domains = len(sizes) - sum(sizes[domain] == count for domain, count in lost.items())
        self.counts: dict[str, int] = {}
        self.own = int(spread.selector is not None and spread.selector.matches(shape.labels))
        self._least: int | None = None

    def selects(self, other: Shape) -> bool:
        selector = self.spread.selector
        return bool(
            selector
            and selector.requirements
            and other.namespace == self.namespace
            and selector.matches(other.labels)
        )

    def add(self, node: str, amount: int) -> None:
        if (domain := self.domain_of.get(node)) is not None:
            self.counts[domain] = self.counts.get(domain, 0) + amount
            if not self.counts[domain]:
                del self.counts[domain]
            self._least = None

    def allows(self, domain: str) -> bool:
        if self._least is None:
            empty = len(self.counts) < self.domains or self.domains < self.spread.min_domains
            self._least = 0 if empty else min(self.counts.values(), default=0)
        return self.counts.get(domain, 0) + self.own - self._least <= self.spread.max_skew


class Topology:
    def __init__(
        self, layout: Layout, shape: Shape, watchers: Iterable[Shape], absent: Collection[str] = ()
    ) -> None:
        self.layout, self.shape = layout, shape
        self.required = [term for term in shape.affinity if not term.weight]
        self.attracted: Domains = {}  # pods that match all of this pod's required affinity terms
        self.repelled: Domains = {}  # pods that match one of its anti-affinity terms
        self.unwelcome: Domains = {}  # pods whose own anti-affinity matches it
        self.weights: Domains = {}  # the pod-affinity score
        self.spreads = [SpreadCount(layout, shape, spread, absent) for spread in shape.spread]
        self.hard_spreads = [count for count in self.spreads if count.spread.hard]
        self._effects: dict[Shape, tuple[list[tuple[Domains, str, int]], list[SpreadCount]]] = {}
        selectors = [term.selector for term in shape.affinity + shape.anti_affinity]
        selectors += [spread.selector for spread in shape.spread]
        others = {
            other: None
            for selector in dict.fromkeys(selectors)
            for other in layout.selected(selector)
        }
        for other in others | dict.fromkeys(watchers):
            if any(self._effects_of(other)):
                for key, node in layout.placed[other].items():
                    self.count(other, layout.states[node].node, 1, stopping=key in layout.stopping)

    def _effects_of(self, other: Shape) -> tuple[list[tuple[Domains, str, int]], list[SpreadCount]]:
        """What one pod of another shape adds to each table."""
        if other not in self._effects:
            shape, matches = self.shape, self.layout.term_matches
            effects = []
            if self.required and all(matches(term, other) for term in self.required):
                effects += [(self.attracted, term.topology_key, 1) for term in self.required]
            for holder, seen, barred in (
                (shape, other, self.repelled),
                (other, shape, self.unwelcome),
            ):
                for term in holder.anti_affinity:
                    if matches(term, seen):
                        effects.append(
                            (self.weights, term.topology_key, -term.weight)
                            if term.weight
                            else (barred, term.topology_key, 1)
                        )
            effects += self._attractions(shape.affinity, other, 0) + self._attractions(
                other.affinity, shape, 1
            )
            self._effects[other] = (
                effects,
                [count for count in self.spreads if count.selects(other)],
            )
        return self._effects[other]

    def _attractions(
        self, terms: tuple[PodTerm, ...], seen: Shape, required_weight: int
    ) -> list[tuple[Domains, str, int]]:
        weighted = ((term, term.weight or required_weight) for term in terms)
        return [
            (self.weights, t.topology_key, w)
            for t, w in weighted
            if w and self.layout.term_matches(t, seen)
        ]

    def count(self, other: Shape, node: Node, sign: int, stopping: bool = False) -> None:
        """Tells the tables that a pod has come to a node, or left it."""
        effects, spreads = self._effects_of(other)
        for domains, key, amount in effects:
            _add(domains, key, node.labels, sign * amount)
        for spread in () if stopping else spreads:
            spread.add(node.name, sign)

    def label_keys(self) -> set[str]:
        """The node labels that the filters and scores here depend on."""
        shape = self.shape
        own = {term.topology_key for term in shape.affinity + shape.anti_affinity}
        return (
            own
            | {count.key for count in self.spreads}
            | self.weights.keys()
            | self.unwelcome.keys()
        )

    def tables_for(self, key: str) -> list[dict[str, int]]:
        """Every count that is kept by the values of one label. They stay current as pods come."""
        tables = [count.counts for count in self.spreads if count.key == key]
        return tables + [
            d.setdefault(key, {})
            for d in (self.attracted, self.repelled, self.unwelcome, self.weights)
        ]

    def refusal(self, labels: Mapping[str, str]) -> str | None:
        for spread in self.hard_spreads:
            if spread.key not in labels:
                return SPREAD_LABEL
            if not spread.allows(labels[spread.key]):
                return SPREAD
        if self.required and not self._attracts(labels):
            return AFFINITY
        if self.repelled and total_at(self.repelled, labels):
            return ANTI_AFFINITY
        return (
            EXISTING_ANTI_AFFINITY if self.unwelcome and total_at(self.unwelcome, labels) else None
        )

    def _attracts(self, labels: Mapping[str, str]) -> bool:
        keys = [term.topology_key for term in self.required]
        if not all(key in labels for key in keys):
            return False
        if all(self.attracted.get(key, {}).get(labels[key]) for key in keys):
            return True
        # The first pod of a group that seeks its own kind may go anywhere.
        alone = not any(any(counts.values()) for counts in self.attracted.values())
        return alone and all(self.layout.term_matches(term, self.shape) for term in self.required)
