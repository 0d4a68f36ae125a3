"""The fast path for large clusters. A property test holds it to the choices of `PlainChooser`.

A run of identical pods scores every node once, on the board. Each tier is kept as a heap of
entries, and placing a pod changes only the entry of its node. For each pod, the best node of each
tier goes to the plain scorer. That sees the same range of raw values as it would over all nodes,
and so normalises them alike.
"""

from collections.abc import Hashable
from heapq import heappop, heappush

import numpy as np

from sandbox.cluster.layout import NodeState
from sandbox.model import keys
from sandbox.scheduler.board import TOP_SCORE, Board, Column
from sandbox.scheduler.filters import Fit
from sandbox.scheduler.scores import allocation_score, balance_score, best


class Shortlist:
    """The heaps hold just the nodes that have room for the pod and reach its volumes.

    Other pods mean the same to every node of a heap, so its first node speaks for all of it.
    """

    def __init__(self, board: Board, fit: Fit) -> None:
        self.board = board
        self.fit = fit
        self.states = board.layout.states
        self.names = board.names
        self.size = len(board.names)

        # A tier for each host would gain nothing. Hosts are told apart instead by what the
        # topology's tables count on them, which for most is nothing.
        self.host_tables: list[dict[str, int]] = []
        label_keys: set[str] = set()
        if fit.topology:
            label_keys = fit.topology.label_keys()
            if board.hosts_unique and keys.HOSTNAME in label_keys:
                label_keys.remove(keys.HOSTNAME)
                self.host_tables = fit.topology.tables_for(keys.HOSTNAME)

        tiers = board.tiers(fit.rules, tuple(sorted(label_keys)))
        self.tier_of = tiers.of_node
        self.heaps: dict[Hashable, list[int]] = {}
        self._fill_heaps(tiers.members)

    def _fill_heaps(self, tiers: list[Column]) -> None:
        shape = self.fit.shape
        entries, fits = self.board.entries(shape)
        if shape.ports or shape.request.extended or self.fit.volumes:
            # The board has no rows for these.
            for position in np.flatnonzero(fits).tolist():
                fits[position] = self._takes(self.states[self.names[position]])

        counted_hosts = dict.fromkeys(host for table in self.host_tables for host in table)
        counted = [self.board.hosts[host] for host in counted_hosts]
        roomy = [position for position in counted if fits[position]]
        fits[counted] = False
        for tier in tiers:
            heap = np.sort(entries[tier[fits[tier]]]).tolist()  # a sorted list is a heap
            if heap:
                self.heaps[self._heap_key(tier.item(0), host=None)] = heap
        for position in roomy:
            if self.tier_of.item(position) >= 0:
                self._push(position, entries.item(position))

    def _takes(self, state: NodeState) -> bool:
        if not self.fit.has_room(state):
            return False
        return not (self.fit.volumes and self.fit.volumes.refusal(state))

    def _heap_key(self, position: int, host: str | None) -> Hashable:
        """Without a host, it is the key for the nodes on which the tables count nothing."""
        tier = self.tier_of.item(position)
        if not self.host_tables:
            return tier
        if host is None:
            return tier, *[0 for _ in self.host_tables]
        return tier, *[table.get(host, 0) for table in self.host_tables]

    def _enter(self, position: int, state: NodeState) -> None:
        if not self._takes(state):
            return
        shape = self.fit.shape
        score = allocation_score(shape, state, self.board.scoring.pack)
        score += balance_score(shape, state)
        self._push(position, (TOP_SCORE - score) * self.size + position)

    def _push(self, position: int, entry: int) -> None:
        host = self.states[self.names[position]].node.labels.get(keys.HOSTNAME)
        heappush(self.heaps.setdefault(self._heap_key(position, host), []), entry)

    def _first(self, heap: list[int]) -> NodeState:
        return self.states[self.names[heap[0] % self.size]]

    def choose(self) -> str | None:
        """The best node, which is out of the running until `placed` enters it again."""
        heaps = [heap for heap in self.heaps.values() if heap]
        if topology := self.fit.topology:
            heaps = [heap for heap in heaps if not topology.refusal(self._first(heap).node.labels)]
        if not heaps:
            return None
        entry = heappop(self._best_heap(heaps))
        return self.names[entry % self.size]

    def _best_heap(self, heaps: list[list[int]]) -> list[int]:
        if len(heaps) == 1:
            return heaps[0]
        heaps.sort(key=lambda heap: heap[0] % self.size)  # the earliest node wins a tie
        firsts = [self._first(heap) for heap in heaps]
        hosts = None
        if self.host_tables:
            hosts = [len(heap) for heap in heaps]
        winner = best(self.fit, firsts, self.board.scoring, hosts)
        return heaps[firsts.index(winner)]

    def placed(self, name: str) -> None:
        state = self.states[name]
        self.fit.placed(state.node)
        if self.fit.volumes and self.fit.volumes.exclusive:  # no second pod can have that claim
            self.heaps.clear()
        self._enter(self.board.positions[name], state)
