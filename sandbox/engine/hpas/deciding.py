"""One sync of an HPA, as a pure function of its inputs, its memory and the time."""

from sandbox.engine import hpa_math
from sandbox.engine.hpa_math import (
    SYNC_S,
    Basis,
    Bypass,
    Calculation,
    HpaState,
    Proposal,
    Reading,
    Recommendation,
)
from sandbox.engine.hpas.inputs import Alike, Inputs, bounds_of, is_per_pod
from sandbox.kinds import Hpa, Load, Metric
from sandbox.kinds.hpa import UTILIZATION
from sandbox.model.times import on_grid
from sandbox.model.value import Value, replace


class Decision(Value):
    memory: HpaState  # with the calculation
    wanted: int  # before it is kept within the HPA's range
    replicas: int


def decide(inputs: Inputs, before: HpaState | None, now_s: int) -> Decision:
    hpa = inputs.hpa
    current = inputs.current
    if current is None:
        return Decision(HpaState(calculation=Calculation(hpa, 0, Bypass.NO_TARGET)), 0, 0)
    if current == 0 and hpa.min_replicas > 0:
        return Decision(HpaState(calculation=Calculation(hpa, 0, Bypass.SWITCHED_OFF)), 0, 0)

    # As upstream, a new HPA starts as though it had just recommended the present count.
    before = before or HpaState(past=(Recommendation(now_s, current),))
    memory = aged(hpa, before, now_s)
    in_range = hpa_math.within_range(hpa, current)
    if in_range != current:
        calculation = Calculation(hpa, current, Bypass.OUT_OF_RANGE, kept_in_range=True)
        memory = replace(memory, calculation=calculation, held_until_s=None)
        return Decision(memory, wanted=current, replicas=in_range)
    if inputs.has_rival:
        calculation = Calculation(hpa, current, Bypass.AMBIGUOUS)
        return Decision(HpaState(calculation=calculation), wanted=current, replicas=current)
    return _follow_metrics(inputs, memory, current=current, now_s=now_s)


def aged(hpa: Hpa, memory: HpaState, now_s: int) -> HpaState:
    """Without what is older than every window and every policy's period."""
    if not (memory.past or memory.changes):
        return memory
    window_s, period_s = hpa_math.longest_memory(hpa)
    return replace(
        memory,
        past=tuple([past for past in memory.past if past.last_made_s >= now_s - window_s]),
        changes=tuple([change for change in memory.changes if change.at_s > now_s - period_s]),
    )


def _follow_metrics(inputs: Inputs, memory: HpaState, *, current: int, now_s: int) -> Decision:
    """The count that the metrics, the window, the rate policies and the range lead to."""
    hpa = inputs.hpa
    proposals = [
        propose(inputs, metric, total_at(loads, now_s))
        for metric, loads in zip(hpa.metrics, inputs.loads, strict=True)
    ]
    proposals.sort(key=lambda proposal: -(proposal.replicas or 0))

    wanted = hpa_math.recommend(proposals, current)
    if memory.recommendation != wanted:
        past = memory.past
        if memory.recommendation is not None:
            past += (Recommendation(now_s - SYNC_S, memory.recommendation),)
        memory = replace(memory, recommendation=wanted, past=past)
    if wanted is None:
        calculation = Calculation(hpa, current, proposals=tuple(proposals))
        memory = replace(memory, calculation=calculation, held_until_s=None)
        return Decision(memory, wanted=current, replicas=current)

    window = hpa_math.stabilise(hpa, memory, wanted=wanted, current=current, now_s=now_s)
    steady = window.replicas
    limited = hpa_math.limit_rate(hpa, memory, wanted=steady, current=current, now_s=now_s)
    replicas = hpa_math.within_range(hpa, limited)
    calculation = Calculation(
        hpa,
        current,
        proposals=tuple(proposals),
        stabilised=steady if steady != wanted else None,
        rate_limited=limited if limited != steady else None,
        kept_in_range=replicas != limited,
    )

    # A window gets no countdown if the HPA's own range would keep the count where it is anyway.
    held_until_s = None
    if window.until_s is not None and hpa_math.within_range(hpa, wanted) != current:
        held_until_s = on_grid(window.until_s, SYNC_S)
    memory = replace(memory, calculation=calculation, held_until_s=held_until_s)
    return Decision(memory, wanted=limited, replicas=replicas)


def total_at(loads: tuple[Load, ...], now_s: int) -> int | None:
    """None without a load."""
    if not loads:
        return None
    return sum([load.at(now_s) for load in loads])


def propose(inputs: Inputs, metric: Metric, total: int | None) -> Proposal:
    """What one metric asks for, when its loads come to this total."""
    if total is None:
        # A missing request would stop the real one too, and so is the more useful thing to say.
        if inputs.shape and metric.kind == UTILIZATION:
            request, _ = bounds_of(inputs.shape, metric)
            if not request:
                return Proposal(metric, Basis.NO_REQUEST)
        return Proposal(metric, Basis.NO_LOAD)

    current = inputs.current or 1
    if not is_per_pod(metric):
        ready = inputs.healthy
        return hpa_math.from_total(inputs.hpa, metric, total=total, ready=ready, current=current)
    share = total // max(1, inputs.healthy)
    readings = [_reading(group, metric, share) for group in inputs.groups]
    return hpa_math.from_pods(inputs.hpa, metric, readings, current)


def _reading(group: Alike, metric: Metric, share: int) -> Reading:
    request, limit = bounds_of(group.shape, metric)
    usage = None
    if group.healthy:
        usage = min(share, limit or share)
    return Reading(request, usage, unready=not group.running, pods=group.pods)
