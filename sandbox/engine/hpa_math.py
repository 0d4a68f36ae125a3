"""The HorizontalPodAutoscaler's arithmetic, and what it remembers between syncs.

A sync has four steps. Each metric proposes a count, and the highest is the recommendation. The
stabilisation window may hold that back, the rate policies may limit the step, and the result is
kept within the HPA's range.

Floats are used where upstream uses them, since their rounding shows in the count.
"""

import math
from collections.abc import Sequence
from enum import StrEnum, auto

from sandbox.kinds import MOST_PODS, Direction, Hpa, Metric
from sandbox.kinds.hpa import AVERAGE_VALUE, DEFAULT_DOWN, DEFAULT_UP, UTILIZATION
from sandbox.model.value import Value, replace

SYNC_S = 15

# Upstream's older path, for an HPA without a behavior, includes the window's last second.
_OLDER_WINDOW_S = DEFAULT_DOWN.window_s + 1
_UP = 1
_DOWN = -1


class Reading(Value):
    """What the metrics server says of some pods that read alike."""

    request: int  # 0 if any container lacks one
    usage: int | None  # None without a sample
    unready: bool = False
    pods: int = 1


class Basis(StrEnum):
    """How a metric came to its proposal, or why it has none."""

    RATIO = auto()
    WITHIN_TOLERANCE = auto()
    AWAITING_SAMPLES = auto()  # the pods without a sample could turn the change round
    NO_LOAD = auto()
    NO_REQUEST = auto()
    NO_SAMPLE = auto()


class Proposal(Value):
    """What one metric asks for. Its levels are in the unit of the metric's target."""

    metric: Metric
    basis: Basis
    replicas: int | None = None  # None if the metric could not be read
    reported: int = 0
    assumed: int | None = None  # the level with cautious figures for pods that have no sample
    pods: int = 0  # how many pods the ratio was applied to


class Bypass(StrEnum):
    """Why a sync read no metric."""

    NO_TARGET = auto()
    SWITCHED_OFF = auto()  # by scaling the workload to zero
    OUT_OF_RANGE = auto()
    AMBIGUOUS = auto()  # another HPA has the same target


class Calculation(Value):
    """The working of one sync. Each later step is set only if it changed the count."""

    hpa: Hpa
    current: int
    bypass: Bypass | None = None
    proposals: tuple[Proposal, ...] = ()  # the highest first
    stabilised: int | None = None
    rate_limited: int | None = None
    kept_in_range: bool = False

    @property
    def failures(self) -> tuple[Bypass | Proposal, ...]:
        """What it could not compute from: its target, or each metric that it cannot read."""
        if self.bypass in (Bypass.NO_TARGET, Bypass.AMBIGUOUS):
            return (self.bypass,)
        return tuple(proposal for proposal in self.proposals if proposal.replicas is None)


class Recommendation(Value):
    last_made_s: int
    replicas: int


class Rescale(Value):
    at_s: int
    change: int


class HpaState(Value):
    """A recommendation joins the past only when it changes, so a steady HPA needs no syncs."""

    recommendation: int | None = None
    past: tuple[Recommendation, ...] = ()
    changes: tuple[Rescale, ...] = ()
    held_until_s: int | None = None  # when the stabilisation window lets the count move
    calculation: Calculation | None = None
    logged_loads: tuple[int, ...] = ()  # its loads, as the log last gave them
    limited: bool = False  # by its maximum


def directions(hpa: Hpa) -> tuple[Direction, Direction]:
    """Its rules for scaling up and for scaling down."""
    return hpa.behavior or (DEFAULT_UP, DEFAULT_DOWN)


def longest_memory(hpa: Hpa) -> tuple[int, int]:
    """For how long a recommendation, and for how long a change, can matter."""
    up, down = directions(hpa)
    period_s = max([policy.period_s for policy in up.policies + down.policies])
    return max(up.window_s, down.window_s), period_s


def windows_s(hpa: Hpa) -> tuple[int, ...]:
    """A recommendation leaves a stabilisation window this long after it was last made."""
    if hpa.behavior is None:
        return (_OLDER_WINDOW_S,)
    return tuple(direction.window_s for direction in hpa.behavior)


def within_range(hpa: Hpa, replicas: int) -> int:
    """A maximum may stand for no limit, and then the sandbox's own ceiling holds."""
    return min(max(replicas, hpa.min_replicas), hpa.max_replicas, MOST_PODS)


def _tolerated(hpa: Hpa, ratio: float) -> bool:
    up, down = directions(hpa)
    return 1.0 - down.tolerance_milli / 1000 <= ratio <= 1.0 + up.tolerance_milli / 1000


def count_for(hpa: Hpa, ratio: float, pods: int) -> int:
    """What `from_pods` comes to if the workload has all its pods, and each has a sample."""
    return pods if _tolerated(hpa, ratio) else math.ceil(ratio * pods)


def from_pods(hpa: Hpa, metric: Metric, readings: Sequence[Reading], current: int) -> Proposal:
    """The proposal for CPU or memory, as a percentage of the requests or as an average value."""
    if metric.kind == UTILIZATION and not all(reading.request for reading in readings):
        return Proposal(metric, Basis.NO_REQUEST)
    unready = [reading for reading in readings if reading.unready]
    ready = [reading for reading in readings if not reading.unready]
    sampled = [reading for reading in ready if reading.usage is not None]
    missing = [reading for reading in ready if reading.usage is None]
    if not sampled:
        return Proposal(metric, Basis.NO_SAMPLE)

    reported = _level(metric, sampled)
    reported_ratio = reported / metric.target

    # Pods without a sample are given whatever figure would damp the change.
    guessed = []
    if reported_ratio < 1:
        guessed = [replace(reading, usage=_busy_usage(metric, reading)) for reading in missing]
    elif reported_ratio > 1:
        guessed = [replace(reading, usage=0) for reading in missing + unready]
    level = _level(metric, sampled + guessed) if guessed else reported
    ratio = level / metric.target
    pods = sum(reading.pods for reading in sampled + guessed)

    wanted = math.ceil(ratio * pods)
    ratio_turned = (reported_ratio - 1) * (ratio - 1) < 0
    count_opposes_ratio = (ratio - 1) * (wanted - current) < 0
    if _tolerated(hpa, ratio):
        basis, wanted = Basis.WITHIN_TOLERANCE, current
    elif ratio_turned or (guessed and count_opposes_ratio):
        basis, wanted = Basis.AWAITING_SAMPLES, current
    else:
        basis = Basis.RATIO
    assumed = level if missing or guessed else None
    return Proposal(metric, basis, replicas=wanted, reported=reported, assumed=assumed, pods=pods)


def _level(metric: Metric, readings: list[Reading]) -> int:
    usage = sum((reading.usage or 0) * reading.pods for reading in readings)
    if metric.kind == UTILIZATION:
        return usage * 100 // sum(reading.request * reading.pods for reading in readings)
    return usage // sum(reading.pods for reading in readings)


def _busy_usage(metric: Metric, reading: Reading) -> int:
    if metric.kind == UTILIZATION:
        return reading.request * max(100, metric.target) // 100
    return metric.target


def from_total(hpa: Hpa, metric: Metric, *, total: int, ready: int, current: int) -> Proposal:
    """The proposal for a custom metric, whose total is in thousandths."""
    if metric.kind == AVERAGE_VALUE:
        ratio = total / (metric.target * current)
        wanted = math.ceil(total / metric.target)
    else:
        ratio = total / metric.target
        wanted = math.ceil(ratio * ready)
    if _tolerated(hpa, ratio):
        return Proposal(metric, Basis.WITHIN_TOLERANCE, replicas=current, reported=total)
    return Proposal(metric, Basis.RATIO, replicas=wanted, reported=total)


def recommend(proposals: Sequence[Proposal], current: int) -> int | None:
    """Given the proposals with the highest first. An unread metric blocks only a decrease."""
    wanted = proposals[0].replicas
    unread = any(proposal.replicas is None for proposal in proposals)
    if wanted is None or (unread and wanted < current):
        return None
    return wanted


class Stabilised(Value):
    replicas: int
    until_s: int | None  # until when the window keeps it from the wanted count


def stabilise(hpa: Hpa, state: HpaState, *, wanted: int, current: int, now_s: int) -> Stabilised:
    if hpa.behavior is None:
        return _stabilise_without_behavior(state, wanted, now_s)

    up, down = hpa.behavior
    window_s = down.window_s if wanted < current else up.window_s
    recent = [past for past in state.past if past.last_made_s + window_s > now_s]
    counts = [wanted, *(past.replicas for past in recent)]
    if wanted < current:
        replicas = min(current, max(counts))
        in_the_way = [past for past in recent if past.replicas >= replicas]
    else:
        replicas = max(current, min(counts))
        in_the_way = [past for past in recent if past.replicas <= replicas]
    if replicas == wanted:
        return Stabilised(wanted, None)
    until_s = max((past.last_made_s + window_s for past in in_the_way), default=None)
    return Stabilised(replicas, until_s)


def _stabilise_without_behavior(state: HpaState, wanted: int, now_s: int) -> Stabilised:
    """Upstream's older path takes the highest of the window."""
    window_s = _OLDER_WINDOW_S
    recent = [past for past in state.past if past.last_made_s + window_s > now_s]
    replicas = max([wanted, *(past.replicas for past in recent)])
    if replicas == wanted:
        return Stabilised(wanted, None)
    last_made_s = max(past.last_made_s for past in recent if past.replicas == replicas)
    return Stabilised(replicas, last_made_s + window_s)


def limit_rate(hpa: Hpa, state: HpaState, *, wanted: int, current: int, now_s: int) -> int:
    if hpa.behavior is None:  # upstream's older path may double, or go to four
        return min(wanted, max(2 * current, 4))
    up, down = hpa.behavior
    if wanted > current:
        most = _furthest(up, state, sign=_UP, current=current, now_s=now_s)
        return min(wanted, max(current, most))
    least = _furthest(down, state, sign=_DOWN, current=current, now_s=now_s)
    return max(wanted, min(current, least))


def _furthest(direction: Direction, state: HpaState, *, sign: int, current: int, now_s: int) -> int:
    """How far the policies of one direction let the count go now."""
    if direction.select == "Disabled":
        return current
    limits = []
    for step, period_s in direction.policies:
        moved = sum(rescale.change for rescale in state.changes if rescale.at_s > now_s - period_s)
        start = current - moved
        if not step.is_percent:
            limits.append(start + sign * step.amount)
        elif sign == _UP:
            limits.append(math.ceil(start * (1 + step.amount / 100)))
        else:
            limits.append(int(start * (1 - step.amount / 100)))
    # "Max" selects the greatest change, which on the way down is the lowest count.
    if (direction.select == "Max") == (sign == _UP):
        return max(limits)
    return min(limits)
