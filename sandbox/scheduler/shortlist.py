"""The fast path for large clusters. It chooses exactly what PlainChooser would; a property test holds it to that.

A run of identical pods scores every node once, with numpy. Nodes that agree on every normalised score form a tier,
kept as a heap, and placing a pod changes only that node's entry. For each pod the best of each tier goes to the plain
scorer: with the same spread of raw values it normalises as it would over all nodes.
"""

from collections.abc import Hashable
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from sandbox.cluster.layout import Layout, NodeState
from sandbox.model import keys
from sandbox.scheduler.filters import VOLUME_ELSEWHERE, Fit, node_refusal
from sandbox.scheduler.scores import (
    PlainChooser,
    Scoring,
    allocation_score,
    balance_score,
    best,
    preference,
    shuns_unneeded,
    soft_taints,
)
from sandbox.scheduler.topology import ANTI_AFFINITY, EXISTING_ANTI_AFFINITY

Column = NDArray[np.int64]
_TOP_SCORE = 200
_LASTING = (VOLUME_ELSEWHERE, ANTI_AFFINITY, EXISTING_ANTI_AFFINITY)  # more pods never lift these refusals
_LARGEST_EXACT = 2**53  # above this, floats and int64 products stop agreeing with Python's integers


def _usage(state: NodeState) -> tuple[int, ...]:
    return state.cpu, state.memory, state.storage, len(state.pods), state.scoring_cpu, state.scoring_memory


class Board:
    """A layout's numbers as columns, for one round of scheduling."""

    def __init__(self, layout: Layout, scoring: Scoring) -> None:
        self.layout, self.scoring = layout, scoring
        self.names = list(layout.states)
        self.positions = {name: position for position, name in enumerate(self.names)}
        states = layout.states.values()
        rows = [(*state.node.allocatable[:4], *_usage(state)) for state in states]
        self.exact = all(row[0] and row[1] and max(row) < _LARGEST_EXACT for row in rows)
        columns = np.array(rows if self.exact else [], dtype=np.int64).reshape(-1, 10).T.copy()
        self.room, self.used = columns[:4], columns[4:]
        self.hosts = {state.node.labels.get(keys.HOSTNAME): position for position, state in enumerate(states)}
        self.hosts_unique = len(self.hosts) == len(self.names) and None not in self.hosts
        self._stale: set[str] = set()
        self._tiers: dict[Hashable, tuple[Column, list[Column]]] = {}

    def changed(self, name: str) -> None:
        self._stale.add(name)

    def chooser(self, fit: Fit) -> "Shortlist | PlainChooser":
        request = fit.shape.scoring
        spreads = fit.topology.spreads if fit.topology else []
        # That score depends on how many nodes pass every filter, which the heaps do not know.
        counts_hosts = any(count.key == keys.HOSTNAME and not count.spread.hard for count in spreads)
        plain = fit.pinned or not self.exact or max(request[:3]) >= _LARGEST_EXACT
        if plain or (counts_hosts and (len(spreads) > 1 or _filters_by_pods(fit) or not self.hosts_unique)):
            return PlainChooser(fit, self.scoring)
        return Shortlist(self, fit)

    def entries(self, fit: Fit) -> tuple[Column, NDArray[np.bool_]]:
        """For each node its heap entry, lowest best, and whether the pod's common requests fit."""
        if self._stale:
            stale = [self.positions[name] for name in self._stale]
            self.used[:, stale] = np.array([_usage(self.layout.states[name]) for name in self._stale]).T
            self._stale.clear()
        request, scoring, room, used = fit.shape.request, fit.shape.scoring, self.room, self.used
        fits = used[3] < room[3]
        for row in range(3):
            if request[row]:
                fits &= used[row] + request[row] <= room[row]
        taken = [np.minimum(used[4 + row] + scoring[row], room[row]) for row in range(2)]
        parts = [(taken[row] if self.scoring.pack else room[row] - taken[row]) * 100 // room[row] for row in range(2)]
        score = (parts[0] + parts[1]) // 2
        if request.cpu_milli or request.memory_bytes:
            cpu, memory = (np.minimum(1.0, (used[row] + request[row]) / room[row]) for row in range(2))
            score += ((1 - np.abs(cpu - memory) / 2) * 100).astype(np.int64)
        return (_TOP_SCORE - score) * len(self.names) + np.arange(len(self.names)), fits

    def tiers(self, fit: Fit, shared_keys: tuple[str, ...]) -> tuple[Column, list[Column]]:
        """Each node's tier (-1 where its own filters refuse the pod), and each tier's nodes."""
        rules = fit.rules

        def by_node() -> Column:
            numbers: dict[Hashable, int] = {}
            return np.array(
                [
                    -1
                    if node_refusal(rules, node)
                    else numbers.setdefault(
                        (soft_taints(rules, node), preference(rules, node), *map(node.labels.get, shared_keys)),
                        len(numbers),
                    )
                    for node in (state.node for state in self.layout.states.values())
                ]
            )

        if (rules, shared_keys) not in self._tiers:
            tiers = self.layout.node_fact(("tiers", rules, shared_keys), by_node) * 2
            if shuns_unneeded(rules):
                tiers[[self.positions[name] for name in self.scoring.unneeded if name in self.positions]] += 1
            groups = [np.flatnonzero(tiers == tier) for tier in np.unique(tiers[tiers >= 0])]
            self._tiers[rules, shared_keys] = tiers, groups
        return self._tiers[rules, shared_keys]


def _filters_by_pods(fit: Fit) -> bool:
    shape, topology = fit.shape, fit.topology
    hard_terms = any(not term.weight for term in shape.affinity + shape.anti_affinity)
    return bool(hard_terms or shape.ports or shape.request.extended or fit.volumes or (topology and topology.unwelcome))


class Shortlist:
    def __init__(self, board: Board, fit: Fit) -> None:
        self.board, self.fit, self.states = board, fit, board.layout.states
        shape, topology = fit.shape, fit.topology
        used_keys = {term.topology_key for term in (*shape.affinity, *shape.anti_affinity, *shape.spread)}
        used_keys |= {*topology.weights, *topology.unwelcome} if topology else set()
        per_host = {keys.HOSTNAME} if board.hosts_unique else set()
        # Whether a refusal for spread or affinity speaks for the node's whole tier.
        self.tier_wide = not any(
            term.topology_key in per_host
            for term in (*(s for s in shape.spread if s.hard), *(t for t in shape.affinity if not t.weight))
        )
        self.tier_of, groups = board.tiers(fit, tuple(sorted(used_keys - per_host)))
        self.host_tables: list[dict[str, int]] = []
        if topology and per_host & used_keys:
            self.host_tables = [topology.weights.setdefault(keys.HOSTNAME, {})]
            self.host_tables += [c.counts for c in topology.spreads if c.key == keys.HOSTNAME and not c.spread.hard]

        entries, fits = board.entries(fit)
        marked = [board.hosts[host] for host in {host: None for table in self.host_tables for host in table}]
        fits[marked] = False
        self.heaps: dict[Hashable, list[int]] = {}
        for group in groups:
            if heap := np.sort(entries[group[fits[group]]]).tolist():
                self.heaps[(int(self.tier_of[group[0]]), *(0 for _ in self.host_tables))] = heap
        for position in marked:
            self._enter(position)

    def _enter(self, position: int) -> None:
        state = self.states[self.board.names[position]]
        if self.fit.has_room(state):
            shape = self.fit.shape
            score = allocation_score(shape, state, self.board.scoring.pack) + balance_score(shape, state)
            tier = (
                self.tier_of.item(position),
                *(table.get(state.node.labels[keys.HOSTNAME], 0) for table in self.host_tables),
            )
            heappush(self.heaps.setdefault(tier, []), (_TOP_SCORE - score) * len(self.board.names) + position)

    def choose(self) -> str | None:
        names, size = self.board.names, len(self.board.names)
        aside: list[tuple[list[int], int]] = []
        heads = {heap[0] % size: heap for heap in self.heaps.values() if self._head_passes(heap, aside)}
        chosen = None
        if heads:
            position = min(heads)
            if len(heads) > 1:
                states = [self.states[names[position]] for position in sorted(heads)]
                feasible = sum(map(len, self.heaps.values())) if len(self.host_tables) > 1 else 0
                position = self.board.positions[best(self.fit, states, self.board.scoring, feasible).node.name]
            heappop(heads[position])
            chosen = names[position]
        for heap, entry in aside:
            heappush(heap, entry)
        return chosen

    def _head_passes(self, heap: list[int], aside: list[tuple[list[int], int]]) -> bool:
        """Pops refused nodes until the first one passes. Those that may pass later are set aside."""
        fit, names = self.fit, self.board.names
        while heap:
            state = self.states[names[heap[0] % len(names)]]
            room = fit.has_room(state)
            refusal = fit.surroundings_refusal(state.node) if room else None
            if room and not refusal:
                return True
            if not room or refusal in _LASTING:
                heappop(heap)
            elif self.tier_wide:
                return False
            else:
                aside.append((heap, heappop(heap)))
        return False

    def placed(self, name: str) -> None:
        self.fit.placed(self.states[name].node)
        self._enter(self.board.positions[name])
