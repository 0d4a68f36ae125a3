"""The fast path for large clusters. A property test holds it to the choices of `PlainChooser`.

A run of identical pods scores every node once, on the board. Each tier is kept as a heap of
entries, and placing a pod changes only the entry of its node. For each pod, the best node of each
tier goes to the plain scorer. That sees the same range of raw values as it would over all nodes,
and so normalises them alike.
"""

from collections.abc import Hashable
from heapq import heappop, heappush
from itertools import compress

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

        hosts = dict.fromkeys(host for table in self.host_tables for host in table)
        counted = np.array([self.board.hosts[host] for host in hosts], np.int64)
        roomy = fits[counted].tolist()
        fits[counted] = False
        for tier in tiers:
            heap = np.sort(entries[tier[fits[tier]]]).tolist()  # a sorted list is a heap
            if heap:
                self.heaps[self._heap_key(self.tier_of.item(tier.item(0)), host=None)] = heap

        of_hosts = zip(
            hosts, self.tier_of[counted].tolist(), entries[counted].tolist(), strict=True
        )
        for host, tier_number, entry in compress(of_hosts, roomy):
            if tier_number >= 0:
                self._push(self._heap_key(tier_number, host), entry)

    def _takes(self, state: NodeState) -> bool:
        if not self.fit.has_room(state):
            return False
        return not (self.fit.volumes and self.fit.volumes.refusal(state))

    def _heap_key(self, tier: int, host: str | None) -> Hashable:
        """Without a host, it is the key for the nodes on which the tables count nothing."""
        key: tuple[int, ...] = (tier,)
        for table in self.host_tables:
            key += (0 if host is None else table.get(host, 0),)
        return key

    def _enter(self, position: int, state: NodeState) -> None:
        if not self._takes(state):
            return
        shape = self.fit.shape
        score = allocation_score(shape, state, self.board.scoring.pack)
        score += balance_score(shape, state)
        key = self._heap_key(self.tier_of.item(position), state.node.labels.get(keys.HOSTNAME))
        self._push(key, (TOP_SCORE - score) * self.size + position)

    def _push(self, key: Hashable, entry: int) -> None:
        heappush(self.heaps.setdefault(key, []), entry)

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
