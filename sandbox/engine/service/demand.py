"""Sums of loads over spans of time, without visiting each second.

A span includes its first second and not its last. A sum is in millicore-seconds. Ramps and waves
are summed before they are rounded to whole millicores, so spans add up however they are cut.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

from sandbox.kinds import Load

_MOMENT = itemgetter(0)


def total(loads: Sequence[Load], from_s: int, to_s: int) -> int:
    return sum(_total(load, from_s, to_s) for load in loads)


def excess(loads: Sequence[Load], capacity: int, from_s: int, to_s: int) -> int:
    """The part of the total that lies above a capacity."""
    if to_s <= from_s:
        return 0
    lower, upper = bounds(loads, from_s, to_s)
    if upper <= capacity:
        return 0
    if lower >= capacity:
        return max(0, total(loads, from_s, to_s) - capacity * (to_s - from_s))
    middle_s = (from_s + to_s) // 2
    return excess(loads, capacity, from_s, middle_s) + excess(loads, capacity, middle_s, to_s)


def highest(loads: Sequence[Load], from_s: int, to_s: int, at_least: int = 0) -> int:
    """Of the loads together. The halves that cannot beat what is known are passed over."""
    lower, upper = bounds(loads, from_s, to_s)
    if upper <= at_least or lower == upper or len(loads) == 1:
        return max(at_least, upper)
    middle_s = (from_s + to_s) // 2
    return highest(loads, middle_s, to_s, highest(loads, from_s, middle_s, at_least))


def bounds(loads: Sequence[Load], from_s: int, to_s: int) -> tuple[int, int]:
    """The loads together stay within these. For one load, or one second, both are reached."""
    lower = upper = 0
    for load in loads:
        values = _extremes(load, from_s, to_s - 1)
        lower += min(values)
        upper += max(values)
    return lower, upper


def _extremes(load: Load, first_s: int, last_s: int) -> list[int]:
    """Values among which are its lowest and its highest."""
    values = [load.at(first_s), load.at(last_s)]
    if load.shape == "steps":
        values += [value * load.percent // 100 for _, value in _steps_in(load, first_s, last_s)]
    elif load.shape == "wave":
        (period_s, _), (peak_s, _) = load.points
        for turn_s in (peak_s, peak_s + period_s // 2):
            if (turn_s - first_s) % period_s <= last_s - first_s:
                values.append(load.at(turn_s))
    return values


def _steps_in(load: Load, first_s: int, last_s: int) -> tuple[tuple[int, int], ...]:
    start = bisect_right(load.points, first_s, key=_MOMENT)
    return load.points[start : bisect_left(load.points, last_s + 1, key=_MOMENT)]


def _total(load: Load, from_s: int, to_s: int) -> int:
    if load.shape == "ramp":
        return _ramp_before(load, to_s) - _ramp_before(load, from_s)
    if load.shape == "wave":
        return _wave_before(load, to_s) - _wave_before(load, from_s)

    summed = 0
    value = load.at(from_s)
    for at_s, following in _steps_in(load, from_s, to_s - 1):
        summed += value * (at_s - from_s)
        from_s, value = at_s, following * load.percent // 100
    return summed + value * (to_s - from_s)


def _ramp_before(load: Load, until_s: int) -> int:
    (start_s, first), (end_s, last) = load.points
    length_s = end_s - start_s
    rising_s = min(max(until_s - start_s, 0), length_s)
    elapsed = rising_s * (rising_s - 1) // 2 + max(0, until_s - end_s) * length_s
    return (
        (first * until_s * length_s + (last - first) * elapsed) * load.percent // (100 * length_s)
    )


def _wave_before(load: Load, until_s: int) -> int:
    """Counted from one of its peaks, so only a difference of two means anything."""
    (period_s, low), (peak_s, high) = load.points
    periods, phase_s = divmod(until_s - peak_s, period_s)
    heights = periods * _heights(period_s, period_s) + _heights(period_s, phase_s)
    scale = period_s**3
    return (low * until_s * scale + (high - low) * heights) * load.percent // (100 * scale)


@lru_cache(maxsize=8192)  # a span begins where the last one ended
def _heights(period_s: int, seconds: int) -> int:
    """The smoothstep of `Load.at`, times the period cubed, over the first seconds after a peak."""
    falling = min(seconds, period_s // 2 + 1)
    fall = _smoothsteps(period_s, first=period_s - 2 * (falling - 1), terms=falling)
    return fall + _smoothsteps(period_s, first=2 * falling - period_s, terms=seconds - falling)


def _smoothsteps(period_s: int, first: int, terms: int) -> int:
    """The sum of r²(3·period − 2r) for r = first, first + 2, and so on, by the sums of powers."""
    linear = terms * (terms - 1) // 2
    square = linear * (2 * terms - 1) // 3
    squares = terms * first**2 + 4 * first * linear + 4 * square
    cubes = terms * first**3 + 6 * first**2 * linear + 12 * first * square + 8 * linear**2
    return 3 * period_s * squares - 2 * cubes
