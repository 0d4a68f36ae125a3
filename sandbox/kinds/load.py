"""Load on a workload over time. A scenario file describes it."""

from bisect import bisect_right
from operator import itemgetter
from typing import NamedTuple

from sandbox.kinds.kind import Kind, Ref

LOAD = Kind("Load", "", namespaced=False)


class Load(NamedTuple):
    """The total over a workload's pods: millicores, bytes, or thousandths of a custom metric."""

    name: str
    target: Ref
    resource: str  # cpu, memory or custom
    shape: str  # steps, ramp or wave
    # Steps: every (moment, value). A ramp: its two ends.
    # A wave: (period, low) and (moment of the peak, high).
    points: tuple[tuple[int, int], ...]
    percent: int = 100  # the dial that a user turns

    @property
    def ref(self) -> Ref:
        return load_ref(self.name)

    def at(self, now_s: int) -> int:
        if self.shape == "steps":
            value = self._step_at(now_s)
        elif self.shape == "ramp":
            value = self._ramp_at(now_s)
        else:
            value = self._wave_at(now_s)
        return value * self.percent // 100

    def next_change_s(self, now_s: int) -> int | None:
        """The first later moment at which the value may differ."""
        if self.shape == "wave":
            return now_s + 1

        if self.shape == "ramp":
            (start_s, _), (end_s, _) = self.points
            if now_s >= end_s:
                return None
            return max(now_s, start_s) + 1

        taken = self._steps_taken(now_s)
        if taken == len(self.points):
            return None
        return self.points[taken][0]

    def _steps_taken(self, now_s: int) -> int:
        return bisect_right(self.points, now_s, key=itemgetter(0))

    def _step_at(self, now_s: int) -> int:
        taken = self._steps_taken(now_s)
        if not taken:
            return 0
        return self.points[taken - 1][1]

    def _ramp_at(self, now_s: int) -> int:
        (start_s, first), (end_s, last) = self.points
        length_s = end_s - start_s
        elapsed_s = min(max(now_s - start_s, 0), length_s)
        return first + (last - first) * elapsed_s // length_s

    def _wave_at(self, now_s: int) -> int:
        (period_s, low), (peak_s, high) = self.points
        # A smoothstep, not a cosine: integers give the same wave on every machine.
        rise = abs(2 * ((now_s - peak_s) % period_s) - period_s)
        return low + (high - low) * rise * rise * (3 * period_s - 2 * rise) // period_s**3


def load_ref(name: str) -> Ref:
    return Ref(LOAD.name, "", name)
