"""A run's consequences so far, as figures."""

from functools import reduce

from sandbox.engine.service.record import Lapse
from sandbox.engine.service.supply import Served
from sandbox.engine.state import State
from sandbox.events import EventType
from sandbox.kinds import Ref
from sandbox.model.quantity import CPU
from sandbox.model.value import Value


class Consequences(Value):
    cost: float  # dollars, as is the next
    unasked_cost: float  # the part of the cost that bought CPU which no pod requested
    unserved_percent: float
    pending_s: int  # summed over pods
    longest_wait_s: int
    evictions: int
    outage_s: int  # summed over workloads
    under_budget_s: int  # summed over budgets
    unasked_percent: float  # of the CPU that was paid for, as is the next
    unused_percent: float


def consequences(state: State) -> Consequences:
    service = state.meter.service
    totals = state.meter.totals(state.now)
    served = all_served(state)
    return Consequences(
        cost=totals.dollars,
        unasked_cost=totals.unasked_dollars,
        unserved_percent=served.unserved_percent,
        pending_s=totals.pending_s,
        longest_wait_s=longest_wait_s(state),
        evictions=evictions(state),
        outage_s=summed_s(service.outages, state.now),
        under_budget_s=summed_s(service.breaches, state.now),
        unasked_percent=_percent(totals.unasked, totals.paid),
        unused_percent=_percent(served.unused, totals.paid),
    )


def served_by_workload(state: State) -> dict[Ref, Served]:
    """A run of no length has only its first second."""
    return state.meter.service.supplies.served(max(1, state.now))


def all_served(state: State) -> Served:
    return reduce(Served.plus, served_by_workload(state).values(), Served())


def evictions(state: State) -> int:
    counts = state.log.counts
    return counts.get(EventType.EVICTED, 0) + counts.get(EventType.PREEMPTED, 0)


def longest_waits(state: State) -> dict[Ref, int]:
    """For each workload, the longest that one of its pods has been pending."""
    waits = dict(state.meter.longest_wait_s)
    for key in state.cluster.pending:
        pod = state.cluster.pods[key]
        workload = pod.subject
        waits[workload] = max(waits.get(workload, 0), state.now - (pod.created_s or 0))
    return waits


def longest_wait_s(state: State) -> int:
    """Of any pod, even of a workload that is gone."""
    return max([state.meter.longest_of_all_s, *longest_waits(state).values()])


def last_load_change_s(state: State, at_most_s: int) -> int:
    """Unserved load changes until then, even if no HPA reads it. A wave never stops."""
    loads = [load for load in state.loads.values() if load.resource == CPU and load.points]
    ends = [at_most_s if load.shape == "wave" else load.points[-1][0] for load in loads]
    return min(at_most_s, max(ends, default=0))


def summed_s(lapses: dict[Ref, Lapse], now_s: int) -> int:
    return sum(lapse.length_s(now_s) for lapse in lapses.values())


def _percent(part: int, whole: int) -> float:
    if not whole:
        return 0.0
    return 100 * part / whole
