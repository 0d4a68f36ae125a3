"""Load on a workload over time. A scenario file describes it."""

from bisect import bisect_right
from operator import itemgetter

from sandbox.kinds.kind import Kind, Ref
from sandbox.model.value import Value

LOAD = Kind("Load", "", namespaced=False)


class Load(Value):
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

    @property
    def rests_from_s(self) -> int | None:
        """From when the value stays as it is. None for a wave, which never rests."""
        if self.shape == "wave":
            return None
        return self.points[-1][0] if self.points else 0

    def range_over(self, from_s: int, to_s: int) -> tuple[int, int]:
        """No value between these moments, both included, is below the first or above the second."""
        values = [self.at(from_s), self.at(to_s)]
        if self.shape == "steps":
            steps = self.points[self._steps_taken(from_s) : self._steps_taken(to_s)]
            values += [value * self.percent // 100 for _, value in steps]
        elif self.shape == "wave":
            (period_s, low), (peak_s, high) = self.points
            # In half seconds, as an odd period has its trough between two seconds.
            past_peak = 2 * ((from_s - peak_s) % period_s)
            span = 2 * (to_s - from_s)
            if past_peak + span >= 2 * period_s:
                values.append(high * self.percent // 100)
            if (period_s - past_peak) % (2 * period_s) <= span:
                values.append(low * self.percent // 100)
        return min(values), max(values)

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
