"""Which HPAs are due to sync.

HPAs sleep and wake by target, so that two which scale one workload see each other's work.
"""

import copy
from collections.abc import Iterable
from heapq import heappop, heappush

from sandbox.engine.hpas.sleep import Sleep
from sandbox.kinds import Hpa, Ref


class Roster:
    def __init__(self) -> None:
        # What it was drawn up for. Each is frozen, and is replaced when it changes.
        self._hpas: tuple[Hpa, ...] = ()
        self._loads: object = None
        self.sleeps: dict[Ref, Sleep] = {}  # by HPA
        self._wakes: dict[Ref, int] = {}  # by target
        # A heap with each of those, and with some that were taken back, but never at its top.
        self._queue: list[tuple[int, Ref]] = []
        # Each HPA with its place in the order of syncing. Replaced whole, so copies share it.
        self._by_target: dict[Ref, list[tuple[int, Hpa]]] = {}

    def copy(self) -> "Roster":
        other = copy.copy(self)
        other.sleeps = self.sleeps.copy()
        other._wakes = self._wakes.copy()
        other._queue = self._queue.copy()
        return other

    def __bool__(self) -> bool:
        return bool(self._by_target)

    @property
    def next_wake_s(self) -> int | None:
        return self._queue[0][0] if self._queue else None

    def serves(self, hpas: tuple[Hpa, ...], loads: object) -> bool:
        return hpas is self._hpas and (loads is self._loads or not hpas)

    def renew(self, hpas: tuple[Hpa, ...], loads: object) -> None:
        """Makes every one of these due."""
        self._hpas = hpas
        self._loads = loads
        self._by_target = {}
        for place, hpa in enumerate(hpas):
            self._by_target.setdefault(hpa.target, []).append((place, hpa))
        self.sleeps = {hpa.ref: self.sleeps[hpa.ref] for hpa in hpas if hpa.ref in self.sleeps}
        self._wakes = dict.fromkeys(self._by_target, 0)
        self._requeue()

    def has_rival(self, hpa: Hpa) -> bool:
        return len(self._by_target[hpa.target]) > 1

    def watches_any(self, workloads: Iterable[Ref | None]) -> bool:
        return not self._by_target.keys().isdisjoint(workloads)

    def take_due(self, touched: Iterable[Ref | None], now_s: int) -> list[Hpa]:
        """Those whose time has come or whose target has changed, in the order of syncing."""
        targets = self._by_target.keys() & touched
        while self._queue and self._queue[0][0] <= now_s:
            at_s, target = heappop(self._queue)
            if self._wakes.get(target) == at_s:
                targets.add(target)
        places = [each for target in targets for each in self._by_target[target]]
        return [hpa for _, hpa in sorted(places)]

    def note_sleeps(self, synced: list[Hpa]) -> None:
        """Once their `sleeps` are up to date."""
        for hpa in synced:
            self._wakes.pop(hpa.target, None)
        for hpa in synced:
            wake_s = self.sleeps[hpa.ref].wake_s
            if wake_s is not None:
                self._wakes[hpa.target] = min(wake_s, self._wakes.get(hpa.target, wake_s))
                heappush(self._queue, (wake_s, hpa.target))
        self._tidy()

    def _tidy(self) -> None:
        if len(self._queue) > 8 * len(self._by_target):
            self._requeue()
        while self._queue and self._wakes.get(self._queue[0][1]) != self._queue[0][0]:
            heappop(self._queue)

    def _requeue(self) -> None:
        self._queue = sorted((at_s, target) for target, at_s in self._wakes.items())
