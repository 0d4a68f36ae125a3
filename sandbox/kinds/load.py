"""Load on a workload over time."""

from bisect import bisect_right
from typing import NamedTuple

from sandbox.kinds.objects import Ref


class Load(NamedTuple):
    """The total over all of a workload's pods: millicores, bytes, or thousandths of a custom metric."""

    name: str
    target: Ref
    resource: str  # cpu, memory or custom
    shape: str  # steps, ramp or wave
    # Steps: every (moment, value). A ramp: its two ends. A wave: (period, low) and (moment of the peak, high).
    points: tuple[tuple[int, int], ...]
    percent: int = 100  # the dial that a user turns

    @property
    def ref(self) -> Ref:
        return Ref("Load", "", self.name)

    def at(self, now_s: int) -> int:
        return self._undialled(now_s) * self.percent // 100

    def _undialled(self, now_s: int) -> int:
        if self.shape == "steps":
            index = bisect_right(self.points, now_s, key=lambda point: point[0])
            return self.points[index - 1][1] if index else 0
        if self.shape == "ramp":
            (start_s, first), (end_s, last) = self.points
            return first + (last - first) * min(max(now_s - start_s, 0), end_s - start_s) // (
                end_s - start_s
            )
        (period_s, low), (peak_s, high) = self.points
        # A smoothstep, not a cosine: integers give the same wave on every machine.
        rise = abs(2 * ((now_s - peak_s) % period_s) - period_s)
        return low + (high - low) * rise * rise * (3 * period_s - 2 * rise) // period_s**3

    def next_change_s(self, now_s: int) -> int | None:
        """The first later moment at which the value may differ."""
        if self.shape == "steps":
            index = bisect_right(self.points, now_s, key=lambda point: point[0])
            return self.points[index][0] if index < len(self.points) else None
        if self.shape == "ramp":
            return max(now_s, self.points[0][0]) + 1 if now_s < self.points[1][0] else None
        return now_s + 1
