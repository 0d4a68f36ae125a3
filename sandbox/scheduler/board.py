"""A layout's numbers as numpy arrays, so that one pod is scored against every node at once.

A node's *entry* is its allocation and balance score and its position, folded into one integer. The
lowest entry wins, no two nodes have the same, and the remainder by the number of nodes gives the
position back.

A *tier* is a set of nodes that agree on everything else that is scored, so that within a tier the
entry alone decides.

A board lasts for one round of scheduling, in which no node comes or goes. Whoever changes the pods
of a node must tell it with `changed`.
"""

from collections.abc import Collection, Hashable, Iterable
from functools import partial
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from sandbox.cluster.layout import Layout, NodeState
from sandbox.cluster.pods import Demand, NodeRules, Shape
from sandbox.kinds import Node
from sandbox.model import keys
from sandbox.model.quantity import CPU, MEMORY, STORAGE
from sandbox.model.resources import Resources
from sandbox.model.value import Value
from sandbox.scheduler.filters import Fit, node_refusal
from sandbox.scheduler.misfits import Shortfall, Shortfalls
from sandbox.scheduler.refusals import POD_SLOTS
from sandbox.scheduler.scores import Scoring, preference, shuns_unneeded, soft_taints
from sandbox.scheduler.spread_run import NextEntry, SpreadRun
from sandbox.scheduler.topology import Topology

Column = NDArray[np.int64]
Mask = NDArray[np.bool_]
# A row for each quantity and a column for each node. Floats divide several times faster.
Table = NDArray[np.float64]
_Positions = tuple[list[str], dict[str, int]]  # the nodes' names in order, and the other way round

# The rows of the table of what is used. The table of what is allocatable has the first four.
_CPU, _MEMORY, _STORAGE, _PODS, _SCORING_CPU, _SCORING_MEMORY = range(6)
_ROOM_ROWS = 4
_USED_ROWS = 6
_ROW = Struct(f"{_ROOM_ROWS + _USED_ROWS}d")

TOP_SCORE = 200  # allocation and balance give up to 100 each
_LARGEST_EXACT = 2**46  # above this, a percentage in floats may differ from one in integers
_BATCH = 64  # pods that are placed with one pass over the nodes
_SHALLOW = 8  # a node seldom gets more pods than this from one batch
_REFUSED = -1


class Tiers(Value):
    of_node: Column  # by position; negative where the node itself refuses the pod
    members: list[Column]  # the positions in each tier


def _row_of(state: NodeState) -> bytes:
    """What is allocatable, and then what is used. The state keeps it until it changes."""
    room = state.node.allocatable
    state.row = _ROW.pack(
        room.cpu_milli,
        room.memory_bytes,
        room.storage_bytes,
        room.pods,
        state.cpu,
        state.memory,
        state.storage,
        len(state.pods),
        state.scoring_cpu,
        state.scoring_memory,
    )
    return state.row


def _table_of(states: Iterable[NodeState]) -> Table:
    rows = b"".join([state.row or _row_of(state) for state in states])
    return np.frombuffer(rows, np.float64).reshape(-1, _ROOM_ROWS + _USED_ROWS).T.copy()


def _used_by(shape: Shape) -> Table:
    """What one pod adds to the table of what is used."""
    amounts = [
        shape.request.cpu_milli,
        shape.request.memory_bytes,
        shape.request.storage_bytes,
        1,
        shape.scoring.cpu_milli,
        shape.scoring.memory_bytes,
    ]
    return np.array(amounts, dtype=np.float64)


def _balance_scores(cpu_shares: Table, memory_shares: Table) -> Column:
    """It writes over the first."""
    scores = cpu_shares
    scores -= memory_shares
    np.abs(scores, out=scores)
    scores *= -0.5
    scores += 1.0
    scores *= 100.0
    return scores.astype(np.int64)


class Board:
    def __init__(self, layout: Layout, scoring: Scoring) -> None:
        self.layout = layout
        self.scoring = scoring
        self.names, self.positions = layout.node_table("positions", _with_positions)

        table = layout.state_table("board", self._revised).copy()
        self.room = table[:_ROOM_ROWS]
        self.used = table[_ROOM_ROWS:]
        divisible = self.room[_CPU].all() and self.room[_MEMORY].all()
        self.exact = bool(self.names and divisible and table.max() < _LARGEST_EXACT)

        self.hosts = layout.hosts
        self.hosts_unique = layout.hosts_unique
        self._every_position = np.arange(len(self.names))
        unneeded = map(self.positions.get, scoring.unneeded)
        self._unneeded = np.array([at for at in unneeded if at is not None], np.int64)
        self._stale: set[str] = set()
        self._full: dict[Demand, bool] = {}  # until a node changes, and so may have more room
        self._tiers: dict[tuple[NodeRules, tuple[str, ...]], Tiers] = {}

    def _revised(self, before: Table | None, changed: Collection[str]) -> Table:
        states = self.layout.states
        if before is None:
            return _table_of(states.values())
        if not changed:
            return before
        table = np.empty((len(before), len(states)))
        table[:, : before.shape[1]] = before
        positions = [self.positions[name] for name in changed]
        table[:, positions] = _table_of([states[name] for name in changed])
        return table

    def serves(self, fit: Fit) -> bool:
        """Whether its floats would give this pod exactly the plain scores."""
        asked = fit.shape.scoring
        largest = max(asked.cpu_milli, asked.memory_bytes, asked.storage_bytes)
        return self.exact and not fit.pinned and largest < _LARGEST_EXACT

    def changed(self, name: str) -> None:
        self._stale.add(name)
        self._full.clear()

    def _refresh(self) -> None:
        if self._stale:
            positions = [self.positions[name] for name in self._stale]
            fresh = _table_of([self.layout.states[name] for name in self._stale])
            self.used[:, positions] = fresh[_ROOM_ROWS:]
            self._stale.clear()

    def _lacking(self, shape: Shape) -> list[tuple[str, Mask]]:
        """For each resource that it asks for, in the order of `Fit.lacks`: where it is short."""
        self._refresh()
        request = shape.request
        asked = (
            (POD_SLOTS, _PODS, 1),
            (CPU, _CPU, request.cpu_milli),
            (MEMORY, _MEMORY, request.memory_bytes),
            (STORAGE, _STORAGE, request.storage_bytes),
        )
        return [
            (resource, self.room[row] - self.used[row] < float(amount))
            for resource, row, amount in asked
            if amount > 0
        ]

    def copies_of(self, request: Resources) -> Column:
        """How many such requests each node has room for. None at all, if floats cannot tell."""
        self._refresh()
        free = self.room - self.used[:_ROOM_ROWS]
        copies = free[_PODS]
        asked = request.cpu_milli, request.memory_bytes, request.storage_bytes
        for row, amount in zip((_CPU, _MEMORY, _STORAGE), asked, strict=True):
            if amount:
                copies = np.minimum(copies, free[row] // float(amount))
        found: Column = np.maximum(copies, 0).astype(np.int64)
        return found if self.exact else np.zeros_like(found)

    def is_full_for(self, shape: Shape) -> bool:
        """True only if every node lacks some resource for it."""
        if shape.demand not in self._full:
            short = np.logical_or.reduce([mask for _, mask in self._lacking(shape)])
            self._full[shape.demand] = self.exact and bool(short.all())
        return self._full[shape.demand]

    def shortfalls(self, fit: Fit) -> Shortfalls | None:
        """Counts the nodes whose only fault is too little room. None if it cannot tell."""
        shape = fit.shape
        if not self.serves(fit) or shape.ports or shape.request.extended:
            return None
        willing = self.tiers(shape.rules, ()).of_node >= 0
        lacking = [(resource, mask & willing) for resource, mask in self._lacking(shape)]
        counts = [
            Shortfall(int(mask.argmax()), resource, nodes)
            for resource, mask in lacking
            if (nodes := int(np.count_nonzero(mask)))
        ]
        others = ~np.logical_or.reduce([mask for _, mask in lacking])
        return Shortfalls(counts, [(at, self.names[at]) for at in others.nonzero()[0].tolist()])

    def entries(self, shape: Shape) -> tuple[Column, Mask]:
        """Each node's entry, and whether it has a slot and the pod's CPU, memory and storage."""
        self._refresh()
        return self._entries(
            shape, pods=1, used=self.used, room=self.room, positions=self._every_position
        )

    def _entries(
        self, shape: Shape, *, pods: int | Column, used: Table, room: Table, positions: Column
    ) -> tuple[Column, Mask]:
        """`allocation_score` plus `balance_score` in arrays, for the last of so many more pods."""
        request = shape.request
        fits = used[_PODS] + pods <= room[_PODS]
        if request.storage_bytes:
            fits &= used[_STORAGE] + pods * request.storage_bytes <= room[_STORAGE]

        # Each step works in place, which keeps the arrays of a large cluster in the fastest cache.
        shares = []
        percents = []
        for row, scoring_row, requested, scored in (
            (_CPU, _SCORING_CPU, request.cpu_milli, shape.scoring.cpu_milli),
            (_MEMORY, _SCORING_MEMORY, request.memory_bytes, shape.scoring.memory_bytes),
        ):
            allocatable = room[row]
            share = used[row] + pods * float(requested)
            if requested:
                fits &= share <= allocatable
            else:  # only then may the pod go to a node that is overfull
                np.minimum(share, allocatable, out=share)
            share /= allocatable
            shares.append(share)

            rewarded = used[scoring_row] + pods * float(scored)
            np.minimum(rewarded, allocatable, out=rewarded)
            if not self.scoring.pack:
                np.subtract(allocatable, rewarded, out=rewarded)
            rewarded *= 100.0
            rewarded /= allocatable
            percents.append(rewarded.astype(np.int64))

        score = percents[_CPU]
        score += percents[_MEMORY]
        score >>= 1
        if request.cpu_milli or request.memory_bytes:
            score += _balance_scores(*shares)
        entries = TOP_SCORE - score
        entries *= len(self.names)
        entries += positions
        return entries, fits

    def take_run(self, fit: Fit, pods: int) -> list[str]:
        """The nodes for a run of identical pods, as far as they fit, counted as used from now on.

        It is empty unless placing a pod changes nothing but the entry of its own node, and
        the default spreading.
        """
        shape = fit.shape
        is_simple = fit.needs_only_room or (fit.only_spreads and self.hosts_unique)
        if not (self.serves(fit) and is_simple) or shape.ports or shape.request.extended:
            return []
        tiers = self.tiers(shape.rules, ()).members
        if len(tiers) != 1:
            return []

        if fit.topology:
            chosen = self._spread_run(fit.topology, pods).take(pods)
            np.add.at(self.used.T, chosen, _used_by(shape))
        else:
            chosen = self._batches(shape, tiers[0], pods)
        return [self.names[position] for position in chosen]

    def _spread_run(self, topology: Topology, pods: int) -> SpreadRun:
        """With the nodes that so many pods could reach."""
        shape = topology.shape
        on_hosts, in_zones = (count.counts for count in topology.spreads)
        entries, fits = self.entries(shape)
        zones = self.tiers(shape.rules, (keys.ZONE,))
        reachable: list[int] = []
        run = SpreadRun(len(self.names), self._next_entries(shape, reachable))

        for host, fellows in on_hosts.items():
            position = self.hosts[host]
            if fits[position] and zones.of_node[position] >= 0:
                run.add_host(self._zone_at(position), fellows=fellows, entry=entries.item(position))
                reachable.append(position)
        fits[reachable] = False
        all_fit = fits.all()  # then the masks, which are slow, can be left out
        for tier in zones.members:
            roomy = entries.take(tier if all_fit else tier[fits[tier]])
            if len(roomy) > pods:
                roomy.partition(pods)
            best = np.sort(roomy[:pods])
            zone = self._zone_at(tier.item(0))
            fellows = in_zones.get(zone or "", 0)
            run.add_zone(zone, fellows=fellows, nodes=len(roomy), best=best.tolist())
            reachable += (best % len(self.names)).tolist()
        return run

    def _zone_at(self, position: int) -> str | None:
        return self.layout.states[self.names[position]].node.labels.get(keys.ZONE)

    def _next_entries(self, shape: Shape, nodes: list[int]) -> NextEntry:
        """The entries for a node's second pod are worked out for all these nodes, and so on."""
        by_pods: dict[int, dict[int, int]] = {}

        def next_entry(position: int, pods: int) -> int | None:
            if pods not in by_pods:
                at = np.array(nodes)
                entries, fits = self._entries(
                    shape, pods=pods, used=self.used[:, at], room=self.room[:, at], positions=at
                )
                by_pods[pods] = dict(zip(at[fits].tolist(), entries[fits].tolist(), strict=True))
            return by_pods[pods].get(position)

        return next_entry

    def _batches(self, shape: Shape, tier: Column, pods: int) -> list[int]:
        chosen: list[int] = []
        while len(chosen) < pods:
            batch = self._batch(shape, tier, min(_BATCH, pods - len(chosen)))
            if not batch.size:
                break
            np.add.at(self.used.T, batch, _used_by(shape))
            chosen += batch.tolist()
        return chosen

    def _batch(self, shape: Shape, tier: Column, pods: int) -> Column:
        """The positions that so many pods would choose, one after another."""
        entries, fits = self.entries(shape)
        nodes = tier[fits[tier]]
        if len(nodes) > pods:  # so many pods reach no further than so many nodes
            nodes = nodes[np.argpartition(entries[nodes], pods)[:pods]]
        used = self.used[:, nodes, None]
        room = self.room[:, nodes, None]

        for depth in (min(pods, _SHALLOW), pods):
            # Each of those nodes' entries for its first pod, its second, and so on.
            entries, fits = self._entries(
                shape, pods=np.arange(1, depth + 1), used=used, room=room, positions=nodes[:, None]
            )
            # A node's later pod waits for its earlier ones, so its turn is their worst entry.
            turns = np.maximum.accumulate(entries, axis=1)[fits]
            chosen: Column = np.sort(turns)[:pods] % len(self.names)
            if np.bincount(chosen).max(initial=0) < depth:  # no node might have taken more
                break
        return chosen

    def tiers(self, rules: NodeRules, label_keys: tuple[str, ...]) -> Tiers:
        """The tiers for a pod with these rules, whose topology reads these labels."""
        if (rules, label_keys) not in self._tiers:
            self._tiers[rules, label_keys] = self._find_tiers(rules, label_keys)
        return self._tiers[rules, label_keys]

    def _find_tiers(self, rules: NodeRules, label_keys: tuple[str, ...]) -> Tiers:
        numbers = self.layout.node_table(
            ("tiers", rules, label_keys), partial(_numbered, rules, label_keys)
        ).of_node
        # Which nodes are unneeded changes too often to be kept with the layout. They take the odd
        # tier above their own, which leaves a refused node's negative.
        tiers = 2 * numbers
        if shuns_unneeded(rules):
            tiers[self._unneeded] += 1
        present = np.bincount(tiers[tiers >= 0]).nonzero()[0].tolist()
        return Tiers(tiers, [(tiers == tier).nonzero()[0] for tier in present])


def _with_positions(before: _Positions | None, nodes: list[Node]) -> _Positions:
    names, positions = before or ([], {})
    added = {node.name: position for position, node in enumerate(nodes, len(names))}
    return names + list(added), positions | added


class _Numbers(Value):
    of_traits: dict[Hashable, int]
    of_node: Column


def _numbered(
    rules: NodeRules, label_keys: tuple[str, ...], before: _Numbers | None, nodes: list[Node]
) -> _Numbers:
    """One number for all the nodes that agree on soft taints, on preference and on these labels."""
    numbers = before.of_traits.copy() if before else {}
    found = before.of_node.tolist() if before else []
    for node in nodes:
        may_refuse = rules.choosy or node.taints or node.cordoned
        if may_refuse and node_refusal(rules, node):
            found.append(_REFUSED)
            continue
        shunned = soft_taints(rules, node) if node.taints else 0
        preferred = preference(rules, node) if rules.preferred else 0
        traits = (shunned, preferred, *map(node.labels.get, label_keys))
        found.append(numbers.setdefault(traits, len(numbers)))
    return _Numbers(numbers, np.array(found, dtype=np.int64))
