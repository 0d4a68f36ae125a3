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
from sandbox.cluster.pods import NodeRules
from sandbox.model import keys
from sandbox.scheduler.filters import Fit, node_refusal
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

Column = NDArray[np.int64]
_TOP_SCORE = 200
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
        self._tiers: dict[Hashable, tuple[list[int], list[Column]]] = {}

    def changed(self, name: str) -> None:
        self._stale.add(name)

    def chooser(self, fit: Fit) -> "Shortlist | PlainChooser":
        if fit.pinned or not self.exact or max(fit.shape.scoring[:3]) >= _LARGEST_EXACT:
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

    def tiers(self, rules: NodeRules, label_keys: tuple[str, ...]) -> tuple[list[int], list[Column]]:
        """Each node's tier (negative where the node itself refuses the pod), and the nodes of each tier."""
        if (rules, label_keys) not in self._tiers:
            fact = ("tiers", rules, label_keys)
            tiers = 2 * self.layout.node_fact(fact, lambda: _numbered(self.layout, rules, label_keys))
            if shuns_unneeded(rules):  # the odd tiers
                tiers[[self.positions[name] for name in self.scoring.unneeded if name in self.positions]] += 1
            groups = [np.flatnonzero(tiers == tier) for tier in np.unique(tiers[tiers >= 0])]
            self._tiers[rules, label_keys] = tiers.tolist(), groups
        return self._tiers[rules, label_keys]


def _numbered(layout: Layout, rules: NodeRules, label_keys: tuple[str, ...]) -> Column:
    """One number for the nodes that agree on soft taints, on preference and on these labels."""
    numbers: dict[Hashable, int] = {}
    found = []
    for state in layout.states.values():
        node = state.node
        if node_refusal(rules, node):
            found.append(-1)
        else:
            traits = (soft_taints(rules, node), preference(rules, node), *map(node.labels.get, label_keys))
            found.append(numbers.setdefault(traits, len(numbers)))
    return np.array(found, dtype=np.int64)


class Shortlist:
    """The heaps hold just the nodes that have room for the pod and reach its volumes.

    What other pods mean for a node is the same throughout a tier, so the first of a heap speaks for all of it.
    """

    def __init__(self, board: Board, fit: Fit) -> None:
        self.board, self.fit, self.states = board, fit, board.layout.states
        self.names, self.size = board.names, len(board.names)
        label_keys = fit.topology.label_keys() if fit.topology else set()
        # A tier for each host would gain nothing, so hosts are told apart by what the tables count on them.
        self.host_tables: list[dict[str, int]] = []
        if fit.topology and board.hosts_unique and keys.HOSTNAME in label_keys:
            label_keys.remove(keys.HOSTNAME)
            self.host_tables = fit.topology.tables_for(keys.HOSTNAME)
        self.tier_of, groups = board.tiers(fit.rules, tuple(sorted(label_keys)))

        entries, fits = board.entries(fit)
        if fit.shape.ports or fit.shape.request.extended or fit.volumes:  # the board has no columns for these
            for position in np.flatnonzero(fits).tolist():
                fits[position] = self._takes(self.states[self.names[position]])
        counted = [board.hosts[host] for host in {host: None for table in self.host_tables for host in table}]
        fits[counted] = False
        self.heaps: dict[Hashable, list[int]] = {}
        for group in groups:
            if heap := np.sort(entries[group[fits[group]]]).tolist():
                self.heaps[self._tier(group.item(0), None)] = heap
        for position in counted:
            self._enter(position, self.states[self.names[position]])

    def _takes(self, state: NodeState) -> bool:
        return self.fit.has_room(state) and (not self.fit.volumes or self.fit.reaches_volumes(state.node))

    def _tier(self, position: int, host: str | None) -> Hashable:
        if not self.host_tables:
            return self.tier_of[position]
        return self.tier_of[position], *[table.get(host, 0) if host is not None else 0 for table in self.host_tables]

    def _enter(self, position: int, state: NodeState) -> None:
        if self._takes(state):
            shape = self.fit.shape
            score = allocation_score(shape, state, self.board.scoring.pack) + balance_score(shape, state)
            heap = self.heaps.setdefault(self._tier(position, state.node.labels.get(keys.HOSTNAME)), [])
            heappush(heap, (_TOP_SCORE - score) * self.size + position)

    def _first(self, heap: list[int]) -> NodeState:
        return self.states[self.names[heap[0] % self.size]]

    def choose(self) -> str | None:
        heaps = [heap for heap in self.heaps.values() if heap]
        if topology := self.fit.topology:
            heaps = [heap for heap in heaps if not topology.refusal(self._first(heap).node.labels)]
        if not heaps:
            return None
        chosen = heaps[0]
        if len(heaps) > 1:
            heaps.sort(key=lambda heap: heap[0] % self.size)  # the earliest node wins a tie
            firsts = [self._first(heap) for heap in heaps]
            hosts = [len(heap) for heap in heaps] if self.host_tables else None
            chosen = heaps[firsts.index(best(self.fit, firsts, self.board.scoring, hosts))]
        return self.names[heappop(chosen) % self.size]

    def placed(self, name: str) -> None:
        state = self.states[name]
        self.fit.placed(state.node)
        self._enter(self.board.positions[name], state)
