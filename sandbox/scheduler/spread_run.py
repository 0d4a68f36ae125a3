"""The fast path for a run of pods that have only the default spreading, as most pods do.

Nodes in one zone that hold equally many of the pod's fellows get the same spread score, so they
share a heap of the board's entries. Each pod compares only the heaps' first nodes, of which there
are about two for each zone. A property test holds this to the choices of `PlainChooser`.
"""

from collections.abc import Callable
from functools import lru_cache
from heapq import heappop, heappush

from sandbox.scheduler.scores import SPREAD_WEIGHT, crowding_weight
from sandbox.scheduler.spreading import HOST_SKEW, ZONE_SKEW

# From a node's position and a number of pods: its entry for the last of them, if they all fit.
NextEntry = Callable[[int, int], int | None]
_Key = tuple[str | None, int]  # a zone, and the fellows on each of the heap's nodes


class SpreadRun:
    def __init__(self, board_size: int, next_entry: NextEntry) -> None:
        self._size = board_size
        self._next_entry = next_entry
        self._heaps: dict[_Key, list[int]] = {}
        self._in_zone: dict[str | None, int] = {}  # fellows; None is for the nodes without a zone
        self._nodes = 0  # that have room, whether or not they are in a heap

    def add_zone(self, zone: str | None, *, fellows: int, nodes: int, best: list[int]) -> None:
        """`best` are the sorted entries of enough of its nodes that hold no fellow."""
        self._in_zone[zone] = fellows
        self._nodes += nodes
        if best:
            self._heaps[zone, 0] = best

    def add_host(self, zone: str | None, *, fellows: int, entry: int) -> None:
        self._nodes += 1
        heappush(self._heaps.setdefault((zone, fellows), []), entry)

    def take(self, pods: int) -> list[int]:
        """The positions that so many pods would choose, one after another, as far as they fit."""
        heaps = self._heaps
        chosen: list[int] = []
        taken: dict[int, int] = {}
        while heaps and len(chosen) < pods:
            key = zone, fellows = self._best_heap()
            position = heappop(heaps[key]) % self._size
            if not heaps[key]:
                del heaps[key]
            chosen.append(position)
            self._in_zone[zone] += 1

            taken[position] = number = taken.get(position, 0) + 1
            entry = self._next_entry(position, number + 1)
            if entry is None:
                self._nodes -= 1
            else:
                heappush(heaps.setdefault((zone, fellows + 1), []), entry)
        return chosen

    def _best_heap(self) -> _Key:
        heaps = self._heaps
        scores = _spread_scores(tuple(heaps), tuple(self._in_zone.items()), self._nodes)
        point = SPREAD_WEIGHT * self._size  # what one point of the score takes off an entry
        firsts = zip(heaps.values(), scores, strict=True)
        entries = [heap[0] - score * point for heap, score in firsts]
        return list(heaps)[entries.index(min(entries))]


@lru_cache(maxsize=1 << 14)
def _spread_scores(
    heaps: tuple[_Key, ...], in_zone: tuple[tuple[str | None, int], ...], nodes: int
) -> list[int]:
    """As `scores._spread_scores`. One workload after another passes through the same few states."""
    # The weights go by the domains that still have room.
    host_weight = crowding_weight(nodes)
    zone_weight = crowding_weight(len({zone for zone, _ in heaps}))
    fellows_in = dict(in_zone)
    crowds = []
    for zone, fellows in heaps:
        crowd = fellows * host_weight + HOST_SKEW - 1
        if zone is not None:
            crowd += fellows_in[zone] * zone_weight + ZONE_SKEW - 1
        crowds.append(int(crowd + 0.5))
    most, least = max(crowds), min(crowds)
    return [100 * (most + least - crowd) // most for crowd in crowds]
