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
Table = NDArray[
    np.float64
]  # a row for each quantity; floats divide several times faster than integers
TOP_SCORE = 200
_LARGEST_EXACT = 2**46  # above this, a percentage in floats may differ from one in integers
_BATCH = 64
_SHALLOW = 8  # a node seldom gets more of one batch


def _usage(state: NodeState) -> tuple[int, ...]:
    return (
        state.cpu,
        state.memory,
        state.storage,
        len(state.pods),
        state.scoring_cpu,
        state.scoring_memory,
    )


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
        self.hosts = {
            state.node.labels.get(keys.HOSTNAME): position for position, state in enumerate(states)
        }
        self.hosts_unique = len(self.hosts) == len(self.names) and None not in self.hosts
        self._order = np.arange(len(self.names))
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
            self.used[:, stale] = np.array(
                [_usage(self.layout.states[name]) for name in self._stale]
            ).T
            self._stale.clear()
        return self._entries(shape, 1, self.used, self.room, self._order)

    def _entries(
        self, shape: Shape, pods: int | Column, used: Table, room: Table, positions: Column
    ) -> tuple[Column, NDArray[np.bool_]]:
        """allocation_score plus balance_score, for the last of so many more pods."""
        request, scoring = shape.request, shape.scoring
        fits = used[3] + pods <= room[3]
        if request.storage_bytes:
            fits &= used[2] + pods * request.storage_bytes <= room[2]
        shares, percents = [], []
        cpu, memory = (
            (request.cpu_milli, scoring.cpu_milli),
            (request.memory_bytes, scoring.memory_bytes),
        )
        for row, (requested, scored) in enumerate((cpu, memory)):
            asked = used[row] + pods * requested
            if requested:
                fits &= asked <= room[row]
            shares.append(np.minimum(1.0, asked / room[row]))
            taken = np.minimum(used[4 + row] + pods * scored, room[row])
            percents.append(
                np.floor((taken if self.scoring.pack else room[row] - taken) * 100 / room[row])
            )
        score = ((percents[0] + percents[1]) * 0.5).astype(np.int64)
        if request.cpu_milli or request.memory_bytes:
            score += ((1 - np.abs(shares[0] - shares[1]) * 0.5) * 100).astype(np.int64)
        return (TOP_SCORE - score) * len(self.names) + positions, fits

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
        used, room = self.used[:, nodes, None], self.room[:, nodes, None]
        for depth in (min(pods, _SHALLOW), pods):
            # Each of those nodes' entries for its first pod, its second, and so on.
            entries, fits = self._entries(
                shape, np.arange(1, depth + 1), used, room, nodes[:, None]
            )
            # A node's later pod waits for its earlier ones, so its turn comes with the worst of their entries.
            turns = np.maximum.accumulate(entries, axis=1)[fits]
            chosen: Column = np.sort(turns)[:pods] % len(self.names)
            if np.bincount(chosen).max(initial=0) < depth:  # no node might have taken more
                break
        return chosen

    def tiers(
        self, rules: NodeRules, label_keys: tuple[str, ...]
    ) -> tuple[list[int], list[Column]]:
        """Each node's tier (negative where the node itself refuses the pod), and the nodes of each tier."""
        if (rules, label_keys) not in self._tiers:
            fact = ("tiers", rules, label_keys)
            tiers = 2 * self.layout.node_fact(
                fact, lambda: _numbered(self.layout, rules, label_keys)
            )
            if shuns_unneeded(rules):  # the odd tiers
                tiers[
                    [
                        self.positions[name]
                        for name in self.scoring.unneeded
                        if name in self.positions
                    ]
                ] += 1
            groups = [np.flatnonzero(tiers == tier) for tier in np.unique(tiers[tiers >= 0])]
            self._tiers[rules, label_keys] = tiers.tolist(), groups
        return self._tiers[rules, label_keys]


def _numbered(layout: Layout, rules: NodeRules, label_keys: tuple[str, ...]) -> Column:
    """One number for the nodes that agree on soft taints, on preference and on these labels."""
    numbers: dict[Hashable, int] = {}
    found = []
    for state in layout.states.values():
        node = state.node
        if (rules.choosy or node.taints or node.cordoned) and node_refusal(rules, node):
            found.append(-1)
        else:
            shunned = soft_taints(rules, node) if node.taints else 0
            traits = (
                shunned,
                preference(rules, node) if rules.preferred else 0,
                *map(node.labels.get, label_keys),
            )
            found.append(numbers.setdefault(traits, len(numbers)))
    return np.array(found, dtype=np.int64)
