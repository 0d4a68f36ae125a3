"""The fast path for large clusters. It chooses exactly what PlainChooser would; a property test holds it to that.

A run of identical pods scores every node once, with numpy. Nodes that agree on every normalised score form a tier,
kept as a heap, and placing a pod changes only that node's entry. For each pod the best of each tier goes to the plain
scorer: with the same spread of raw values it normalises as it would over all nodes.
"""

from collections.abc import Hashable
from heapq import heappop, heappush

import numpy as np

from sandbox.cluster.layout import NodeState
from sandbox.model import keys
from sandbox.scheduler.board import TOP_SCORE, Board
from sandbox.scheduler.filters import Fit
from sandbox.scheduler.scores import allocation_score, balance_score, best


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

        entries, fits = board.entries(fit.shape)
        if (
            fit.shape.ports or fit.shape.request.extended or fit.volumes
        ):  # the board has no columns for these
            for position in np.flatnonzero(fits).tolist():
                fits[position] = self._takes(self.states[self.names[position]])
        counted = [
            board.hosts[host]
            for host in {host: None for table in self.host_tables for host in table}
        ]
        fits[counted] = False
        self.heaps: dict[Hashable, list[int]] = {}
        for group in groups:
            if heap := np.sort(entries[group[fits[group]]]).tolist():
                self.heaps[self._tier(group.item(0), None)] = heap
        for position in counted:
            self._enter(position, self.states[self.names[position]])

    def _takes(self, state: NodeState) -> bool:
        return self.fit.has_room(state) and (
            not self.fit.volumes or self.fit.reaches_volumes(state.node)
        )

    def _tier(self, position: int, host: str | None) -> Hashable:
        if not self.host_tables:
            return self.tier_of[position]
        return self.tier_of[position], *[
            table.get(host, 0) if host is not None else 0 for table in self.host_tables
        ]

    def _enter(self, position: int, state: NodeState) -> None:
        if self._takes(state):
            shape = self.fit.shape
            score = allocation_score(shape, state, self.board.scoring.pack) + balance_score(
                shape, state
            )
            heap = self.heaps.setdefault(
                self._tier(position, state.node.labels.get(keys.HOSTNAME)), []
            )
            heappush(heap, (TOP_SCORE - score) * self.size + position)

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
