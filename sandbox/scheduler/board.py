"""A layout's numbers as numpy columns, so that one pod is scored against every node at once.

A node's score and position make one number, its entry. The lowest entry wins, and no two nodes have the same.
"""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from sandbox.cluster.layout import Layout, NodeState
from sandbox.cluster.pods import NodeRules, Shape
from sandbox.model import keys
from sandbox.scheduler.filters import Fit, node_refusal
from sandbox.scheduler.scores import Scoring, preference, shuns_unneeded, soft_taints

Column = NDArray[np.int64]
Table = NDArray[np.float64]  # a row for each quantity; floats divide several times faster than integers
TOP_SCORE = 200
_LARGEST_EXACT = 2**46  # above this, a percentage in floats may differ from one in integers
_BATCH = 64


def _usage(state: NodeState) -> tuple[int, ...]:
    return state.cpu, state.memory, state.storage, len(state.pods), state.scoring_cpu, state.scoring_memory


def _usage_of(shape: Shape) -> Table:
    """What one pod adds to _usage."""
    return np.array([*shape.request[:3], 1, *shape.scoring[:2]], dtype=np.float64)


class Board:
    """It lasts for one round of scheduling."""

    def __init__(self, layout: Layout, scoring: Scoring) -> None:
        self.layout, self.scoring = layout, scoring
        self.names = list(layout.states)
        self.positions = {name: position for position, name in enumerate(self.names)}
        states = layout.states.values()
        rows = [state.node.allocatable[:4] + _usage(state) for state in states]
        columns = np.array(rows, dtype=np.float64).reshape(-1, 10).T.copy()
        self.room, self.used = columns[:4], columns[4:]
        self.exact = bool(rows and self.room[:2].all() and columns.max() < _LARGEST_EXACT)
        self.hosts = {state.node.labels.get(keys.HOSTNAME): position for position, state in enumerate(states)}
        self.hosts_unique = len(self.hosts) == len(self.names) and None not in self.hosts
        self._stale: set[str] = set()
        self._tiers: dict[Hashable, tuple[list[int], list[Column]]] = {}

    def serves(self, fit: Fit) -> bool:
        return self.exact and not fit.pinned and max(fit.shape.scoring[:3]) < _LARGEST_EXACT

    def changed(self, name: str) -> None:
        self._stale.add(name)

    def entries(self, shape: Shape) -> tuple[Column, NDArray[np.bool_]]:
        """For each node its entry, and whether it has a slot and the pod's CPU, memory and storage."""
        if self._stale:
            stale = [self.positions[name] for name in self._stale]
            self.used[:, stale] = np.array([_usage(self.layout.states[name]) for name in self._stale]).T
            self._stale.clear()
        return self._entries(shape, self.used + _usage_of(shape)[:, None], self.room, np.arange(len(self.names)))

    def _entries(self, shape: Shape, used: Table, room: Table, positions: Column) -> tuple[Column, NDArray[np.bool_]]:
        """allocation_score plus balance_score. `used` includes the pod."""
        fits = used[3] <= room[3]
        for row in range(3):
            if shape.request[row]:
                fits &= used[row] <= room[row]
        taken = np.minimum(used[4:], room[:2])
        percents = np.floor((taken if self.scoring.pack else room[:2] - taken) * 100 / room[:2])
        score = np.floor((percents[0] + percents[1]) / 2)
        if shape.request.cpu_milli or shape.request.memory_bytes:
            cpu, memory = np.minimum(1.0, used[:2] / room[:2])
            score += np.floor((1 - np.abs(cpu - memory) / 2) * 100)
        return (TOP_SCORE - score.astype(np.int64)) * len(self.names) + positions, fits

    def take_run(self, fit: Fit, pods: int) -> list[str]:
        """The nodes for a run of identical pods, as far as they fit, counted as used from now on.

        Empty unless placing one changes nothing but its own node's entry.
        """
        shape = fit.shape
        if not (self.serves(fit) and fit.needs_only_room) or shape.ports or shape.request.extended:
            return []
        _, groups = self.tiers(shape.rules, ())
        chosen: list[int] = []
        while len(groups) == 1 and len(chosen) < pods:
            batch = self._batch(shape, groups[0], min(_BATCH, pods - len(chosen)))
            if not batch.size:
                break
            np.add.at(self.used.T, batch, _usage_of(shape))
            chosen += batch.tolist()
        return [self.names[position] for position in chosen]

    def _batch(self, shape: Shape, tier: Column, pods: int) -> Column:
        entries, fits = self.entries(shape)
        nodes = tier[fits[tier]]
        if len(nodes) > pods:  # so many pods reach no further than so many nodes
            nodes = nodes[np.argpartition(entries[nodes], pods)[:pods]]
        # Each of those nodes' entries for its first pod, its second, and so on.
        used = self.used[:, nodes, None] + _usage_of(shape)[:, None, None] * np.arange(1, pods + 1)
        entries, fits = self._entries(shape, used, self.room[:, nodes, None], nodes[:, None])
        # A node's later pod waits for its earlier ones, so its turn comes with the worst of their entries.
        turns = np.maximum.accumulate(entries, axis=1)[fits]
        return np.sort(turns)[:pods] % len(self.names)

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
