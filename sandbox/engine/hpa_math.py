"""The HorizontalPodAutoscaler's arithmetic. It uses floats where upstream does, since their rounding shows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sandbox.kinds import DEFAULT_DOWN, DEFAULT_UP, Direction, Hpa, Metric
from sandbox.model.quantity import show

SYNC_S = 15


class Reading(NamedTuple):
    request: int
    usage: int | None  # None: no sample
    unready: bool = False
    pods: int = 1  # how many pods read the same


class Proposal(NamedTuple):
    replicas: int | None  # None: the metric could not be read
    text: str
    reported: int = 0


class HpaState(NamedTuple):
    """Recommendations are kept only when they change, so that a steady HPA needs no syncs."""

    recommendation: int | None = None
    past: tuple[tuple[int, int], ...] = ()  # (when it was last made, replicas)
    changes: tuple[tuple[int, int], ...] = ()  # (when, by how many)
    held_until_s: int | None = None
    arithmetic: tuple[str, ...] = ()
    told: tuple[int, ...] = ()  # its loads, as the log last gave them


def _tolerated(ratio: float, hpa: Hpa) -> bool:
    up, down = hpa.behavior or (DEFAULT_UP, DEFAULT_DOWN)
    return 1.0 - down.tolerance_milli / 1000 <= ratio <= 1.0 + up.tolerance_milli / 1000


def from_pods(hpa: Hpa, metric: Metric, readings: Sequence[Reading], current: int) -> Proposal:
    """For CPU and memory, as a percentage of the requests or as an average value."""
    by_percent = metric.kind == "Utilization"
    if by_percent and not all(reading.request for reading in readings):
        return Proposal(
            None, f"{metric.name}: a container has no request, so there is no percentage"
        )
    ready = [reading for reading in readings if reading.usage is not None and not reading.unready]
    missing = [reading for reading in readings if reading.usage is None and not reading.unready]
    unready = [reading for reading in readings if reading.unready]
    if not ready:
        return Proposal(None, f"{metric.name}: no ready pod has a sample")

    def level(counted: list[Reading]) -> tuple[int, int]:
        usage, pods = sum((r.usage or 0) * r.pods for r in counted), sum(r.pods for r in counted)
        return (
            usage * 100 // sum(r.request * r.pods for r in counted) if by_percent else usage // pods
        ), pods

    def shown(amount: int) -> str:
        return f"{amount}%" if by_percent else show(metric.name, amount)

    reported, pods = level(ready)
    ratio = reported / metric.target
    text, final = (
        f"{metric.name} {shown(reported)} against a target of {shown(metric.target)}",
        reported,
    )
    if missing or (unready and ratio > 1):
        if ratio < 1:
            filled = [
                r._replace(
                    usage=r.request * max(100, metric.target) // 100
                    if by_percent
                    else metric.target
                )
                for r in missing
            ]
        else:
            filled = [r._replace(usage=0) for r in missing + unready] if ratio > 1 else []
        final, pods = level(ready + filled)
        text += f"; {shown(final)} with the pods that have no figure yet"
    new_ratio = final / metric.target
    wanted = math.ceil(new_ratio * pods)
    if _tolerated(new_ratio, hpa):
        return Proposal(current, f"{text}: within tolerance", reported)
    crossed = (ratio - 1) * (new_ratio - 1) < 0
    against_ratio = pods != level(ready)[1] and (new_ratio - 1) * (wanted - current) < 0
    if crossed or against_ratio:
        return Proposal(current, f"{text}: no change until they have", reported)
    return Proposal(
        wanted,
        f"{text}: ceil({pods} × {shown(final)} ÷ {shown(metric.target)}) = {wanted}",
        reported,
    )


def from_total(hpa: Hpa, metric: Metric, total: int, ready: int, current: int) -> Proposal:
    """For a custom metric, in thousandths."""
    average = metric.kind == "AverageValue"
    ratio = total / (metric.target * current) if average else total / metric.target
    text = f"{metric.name} {total / 1000:g} against {metric.target / 1000:g}{' a pod' if average else ''}"
    if _tolerated(ratio, hpa):
        return Proposal(current, f"{text}: within tolerance")
    wanted = math.ceil(total / metric.target if average else ratio * ready)
    return Proposal(wanted, f"{text}: {wanted}")


def stabilise(
    hpa: Hpa, state: HpaState, wanted: int, current: int, now_s: int
) -> tuple[int, int | None]:
    """The count after the windows, and until when they hold it away from the wanted one."""
    if hpa.behavior is None:
        higher = [
            (at_s + DEFAULT_DOWN.window_s + 1, replicas)
            for at_s, replicas in state.past
            if replicas > wanted
        ]
        result = max([wanted, *(replicas for until_s, replicas in higher if until_s > now_s)])
        return result, max(
            (until_s for until_s, replicas in higher if replicas >= result > wanted), default=None
        )
    up, down = hpa.behavior
    window_s = (down if wanted < current else up).window_s
    recent = [
        (at_s + window_s, replicas) for at_s, replicas in state.past if at_s + window_s > now_s
    ]
    values = [wanted, *(replicas for _, replicas in recent)]
    result = min(current, max(values)) if wanted < current else max(current, min(values))
    holding = (
        until_s
        for until_s, replicas in recent
        if result != wanted and (replicas - result) * (result - wanted) >= 0
    )
    return result, max(holding, default=None)


def limit_rate(hpa: Hpa, state: HpaState, wanted: int, current: int, now_s: int) -> int:
    if hpa.behavior is None:
        return min(wanted, max(2 * current, 4))
    if wanted > current:
        return min(wanted, max(current, _furthest(hpa.behavior[0], state, current, now_s, 1)))
    return max(wanted, min(current, _furthest(hpa.behavior[1], state, current, now_s, -1)))


def _furthest(direction: Direction, state: HpaState, current: int, now_s: int, sign: int) -> int:
    if direction.select == "Disabled":
        return current
    limits = []
    for step, period_s in direction.policies:
        start = current - sum(change for at_s, change in state.changes if at_s > now_s - period_s)
        scaled = start * (1 + sign * step.amount / 100)
        limits.append(
            (math.ceil(scaled) if sign > 0 else int(scaled))
            if step.is_percent
            else start + sign * step.amount
        )
    return max(limits) if (direction.select == "Max") == (sign > 0) else min(limits)
