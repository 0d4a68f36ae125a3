"""How long an HPA may sleep: until the first sync that could log or change anything.

Invariant: while an HPA's inputs stand, each sync before its `wake_s` would leave its memory as the
last one did, but for the levels that it reports and for what has grown too old to matter. `recall`
works those out when someone looks. Waking early is always safe.
"""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator

from sandbox.engine import hpa_math
from sandbox.engine.hpa_math import SYNC_S, HpaState
from sandbox.engine.hpas.deciding import Decision, decide, propose
from sandbox.engine.hpas.inputs import Inputs, bounds_of, is_per_pod
from sandbox.kinds import Load, Metric
from sandbox.kinds.hpa import UTILIZATION
from sandbox.model.times import DAY_S, on_grid
from sandbox.model.value import Value

# From the total of a metric's loads. If two totals get the same answer, so do all between them,
# and the metric proposes the same count for each.
Verdict = Callable[[int], Hashable]


class Sleep(Value):
    inputs: Inputs
    synced_s: int
    wake_s: int | None  # None if time alone will never change its mind


def recall(memory: HpaState, sleep: Sleep, now_s: int) -> HpaState:
    """The memory as the latest sync would have left it, had none been skipped."""
    latest_s = now_s // SYNC_S * SYNC_S
    if latest_s <= sleep.synced_s:
        return memory
    return decide(sleep.inputs, memory, latest_s).memory


def sleep_after(inputs: Inputs, decision: Decision, now_s: int) -> Sleep:
    calculation = decision.memory.calculation
    assert calculation
    if decision.replicas != calculation.current:
        return Sleep(inputs, now_s, wake_s=now_s + SYNC_S)

    wake_s = min(_deadlines(inputs, decision.memory, now_s), default=None)
    if wake_s is None:
        # A run has not settled before this, so the clock must still get there.
        wake_s = max(_last_changes(inputs, decision.memory, now_s), default=None)
    if wake_s is None:
        return Sleep(inputs, now_s, wake_s=None)

    wake_s = on_grid(wake_s, SYNC_S)
    if not calculation.bypass:
        for metric, loads in zip(inputs.hpa.metrics, inputs.loads, strict=True):
            if loads:
                wake_s = _first_doubt_s(_verdict_for(inputs, metric), loads, now_s, wake_s)
    return Sleep(inputs, now_s, wake_s)


def _deadlines(inputs: Inputs, memory: HpaState, now_s: int) -> Iterator[int]:
    """When its answer to the very same load may change."""
    if inputs.next_ready_s is not None:
        yield inputs.next_ready_s
    if memory.changes:  # the rate policies count them, each for its own period
        yield now_s + 1
    # A window that holds nothing back will not begin to when an old recommendation leaves it.
    if memory.calculation and memory.calculation.stabilised is not None:
        for window_s in hpa_math.windows_s(inputs.hpa):
            ends = (past.last_made_s + window_s for past in memory.past)
            yield from (end_s for end_s in ends if end_s > now_s)


def _last_changes(inputs: Inputs, memory: HpaState, now_s: int) -> Iterator[int]:
    """When its memory is empty, and when each load has come to rest, or else a day from now."""
    if memory.past:
        window_s, _ = hpa_math.longest_memory(inputs.hpa)
        yield memory.past[-1].last_made_s + window_s + 1
    for loads in inputs.loads:
        for load in loads:
            rests_s = load.rests_from_s
            if rests_s is None:
                yield now_s + DAY_S
            elif rests_s > now_s:
                yield rests_s


def _first_doubt_s(verdict: Verdict, loads: tuple[Load, ...], now_s: int, until_s: int) -> int:
    """The first sync by which the loads may have changed the verdict, or else `until_s`."""
    total = sum([load.at(now_s) for load in loads])
    present = verdict(total)

    def may_have_changed(by_s: int) -> bool:
        least = most = 0
        for load in loads:
            low, high = load.range_over(now_s, by_s)
            least += low
            most += high
        if least != total and verdict(least) != present:
            return True
        return most != total and verdict(most) != present

    syncs = range(now_s + SYNC_S, until_s, SYNC_S)
    return syncs.start + SYNC_S * bisect_left(syncs, True, key=may_have_changed)


def _verdict_for(inputs: Inputs, metric: Metric) -> Verdict:
    def in_general(total: int) -> Hashable:
        # Pods without a sample can bring the same count about on either side of the target.
        proposal = propose(inputs, metric, total)
        levels = (proposal.reported, proposal.assumed or 0)
        sides = [(level < metric.target, level > metric.target) for level in levels]
        return proposal.basis, proposal.replicas, *sides

    pods = inputs.healthy
    all_alike = len(inputs.groups) == 1 and pods == inputs.current and pods > 0
    if not (all_alike and is_per_pod(metric) and metric.kind == UTILIZATION):
        return in_general
    request, limit = bounds_of(inputs.groups[0].shape, metric)
    if not request:
        return in_general

    def when_all_are_healthy(total: int) -> Hashable:
        # The usual case, in which the count only rises with the load. It is five times as quick.
        usage = min(total // pods, limit or total)
        ratio = usage * 100 // request / metric.target
        return hpa_math.count_for(inputs.hpa, ratio, pods)

    return when_all_are_healthy
