"""What went wrong in a run, in order of harm: lost service, then risk, then churn, then waste."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any, NamedTuple

from sandbox.engine.hpa import HpaFailed, HpaLimited
from sandbox.engine.outcome import consequences, longest_waits, served_by_workload
from sandbox.engine.service.record import Lapse
from sandbox.engine.service.supply import Shortage
from sandbox.engine.state import State
from sandbox.explain.events.upgrade import stuck_text
from sandbox.explain.evidence import absent
from sandbox.explain.hpa import failure_text
from sandbox.explain.lines import Line, Tone
from sandbox.kinds import Ref, node_ref
from sandbox.model.text import count, money, share
from sandbox.model.times import MINUTE_S, into_run, length

MOST_OF_A_KIND = 3
LONG_WAIT_S = MINUTE_S
WASTEFUL_PERCENT = 25


class HarmKind(StrEnum):
    """The `kind` of a problem in JSON."""

    OUTAGE = "Outage"
    UNSERVED = "Unserved"
    NEVER_CREATED = "NeverCreated"
    STILL_PENDING = "StillPending"
    HPA_AT_MAXIMUM = "HpaAtMaximum"
    HPA_FAILED = "HpaCannotCompute"
    UPGRADE_STUCK = "UpgradeStuck"
    UNDER_BUDGET = "UnderBudget"
    WAITED = "Waited"
    EVICTIONS = "Evictions"
    UNASKED = "Unasked"
    UNUSED = "Unused"


# The rest are a price that may be worth paying, and so get no cross.
_FAILURES = (
    HarmKind.OUTAGE,
    HarmKind.UNSERVED,
    HarmKind.NEVER_CREATED,
    HarmKind.STILL_PENDING,
    HarmKind.HPA_AT_MAXIMUM,
    HarmKind.HPA_FAILED,
    HarmKind.UPGRADE_STUCK,
)
_MORE = {
    HarmKind.OUTAGE: "had no Ready pod",
    HarmKind.UNSERVED: "left load unserved",
    HarmKind.NEVER_CREATED: "lack pods",
    HarmKind.STILL_PENDING: "have pending pods",
    HarmKind.HPA_AT_MAXIMUM: "reached their maximum",
    HarmKind.HPA_FAILED: "could not compute",
    HarmKind.UNDER_BUDGET: "were under their minimum",
    HarmKind.WAITED: "waited for a node",
}


class Harm(NamedTuple):
    kind: HarmKind
    subject: Ref | None
    message: str
    weight: float = 0  # it orders those of one rank


def harms(state: State) -> list[Harm]:
    ranks = (
        # Both are weighed by the share of the workload's service that was lost.
        [*outages(state), *_unserved(state)],
        _never_created(state),
        _still_pending(state),
        _hpas_at_maximum(state),
        _failed_hpas(state),
        _stuck_upgrade(state),
        breaches(state),
        _waits(state),
        _churn_and_waste(state),
    )
    return [harm for rank in ranks for harm in sorted(rank, key=lambda harm: -harm.weight)]


def harms_data(found: list[Harm]) -> list[dict[str, Any]]:
    return [
        {"kind": str(kind), "subject": subject and str(subject), "message": message}
        for kind, subject, message, _ in found
    ]


def harm_lines(found: list[Harm]) -> Iterator[Line]:
    """The worst few of each kind."""
    shown = dict.fromkeys(HarmKind, 0)
    for harm in found:
        shown[harm.kind] += 1
        if shown[harm.kind] > MOST_OF_A_KIND:
            continue
        tone = Tone.BAD if harm.kind in _FAILURES else Tone.WAIT
        yield Line(harm.message, tone, link=harm.subject)
        if shown[harm.kind] == MOST_OF_A_KIND:
            more = sum(other.kind is harm.kind for other in found) - MOST_OF_A_KIND
            if more:
                yield Line(f"and {more:,} more that {_MORE[harm.kind]}", Tone.DIM, indent=1)


def outages(state: State) -> Iterator[Harm]:
    for ref, lapse in state.meter.service.outages.items():
        weight = 100 * lapse.length_s(state.now) / max(1, state.now)
        yield Harm(HarmKind.OUTAGE, ref, f"{ref} had no Ready pod {_when(state, lapse)}", weight)


def breaches(state: State) -> Iterator[Harm]:
    for ref, lapse in state.meter.service.breaches.items():
        message = (
            f"the disruption budget {ref.short} was under its minimum {_when(state, lapse)}; "
            f"at worst it had {lapse.fewest} of the {count(lapse.needed, 'pod')} it needs"
        )
        yield Harm(HarmKind.UNDER_BUDGET, ref, message, lapse.length_s(state.now))


def _when(state: State, lapse: Lapse) -> str:
    text = f"for {length(lapse.length_s(state.now))}, first {into_run(lapse.first_s)}"
    if lapse.since_s is not None:
        text += ", and at the end"
    return text


def _unserved(state: State) -> Iterator[Harm]:
    worst: dict[Ref, Shortage] = {}
    for shortage in state.meter.service.supplies.shortages(state.now):
        other = worst.setdefault(shortage.workload, shortage)
        if shortage.deepest > other.deepest:
            worst[shortage.workload] = shortage
    for ref, served in served_by_workload(state).items():
        if not served.unserved:
            continue
        message = f"{ref} left {share(served.unserved_percent)} of its load unserved"
        if ref in worst:
            capacity = worst[ref].capacity
            load = capacity + worst[ref].deepest
            message += (
                f"; at worst its pods could serve {capacity / 1000:g} of {load / 1000:g} cores"
            )
        yield Harm(HarmKind.UNSERVED, ref, message, served.unserved_percent)


def _never_created(state: State) -> Iterator[Harm]:
    for ref, _ in absent(state):
        yield Harm(HarmKind.NEVER_CREATED, ref, f"{ref} lacks pods that are never created")


def _pending_now(state: State) -> dict[Ref, list[int]]:
    """How long each pending pod has waited, by workload."""
    waits: dict[Ref, list[int]] = {}
    for key in state.cluster.pending:
        pod = state.cluster.pods[key]
        waits.setdefault(pod.subject, []).append(state.now - (pod.created_s or 0))
    return waits


def _still_pending(state: State) -> Iterator[Harm]:
    nodes_are_coming = any(node.coming for node in state.cluster.changing_nodes())
    for ref, waits in _pending_now(state).items():
        if nodes_are_coming and max(waits) < LONG_WAIT_S:  # the run merely ends in a scale-out
            continue
        message = f"{ref} ends with {count(len(waits), 'pod')} pending, after {length(max(waits))}"
        yield Harm(HarmKind.STILL_PENDING, ref, message, sum(waits))


def _waits(state: State) -> Iterator[Harm]:
    pending = _pending_now(state)
    for ref, wait_s in longest_waits(state).items():
        if wait_s >= LONG_WAIT_S and wait_s > max(pending.get(ref, [0])):
            yield Harm(
                HarmKind.WAITED, ref, f"{ref} waited up to {length(wait_s)} for a node", wait_s
            )


def _hpas_at_maximum(state: State) -> Iterator[Harm]:
    told = set()
    for event in state.log.everything():
        if not isinstance(event.fact, HpaLimited) or event.fact.calculation.hpa.ref in told:
            continue
        hpa = event.fact.calculation.hpa
        told.add(hpa.ref)
        most = count(hpa.max_replicas, "replica")
        message = f"HPA {hpa.ref.short} wanted more than its maximum of {most} {into_run(event.at)}"
        memory = state.hpas.get(hpa.ref)
        is_still = bool(memory and memory.limited)
        if is_still:
            message += ", and does at the end"
        yield Harm(HarmKind.HPA_AT_MAXIMUM, hpa.ref, message, is_still)


def _failed_hpas(state: State) -> Iterator[Harm]:
    latest = {
        event.fact.calculation.hpa.ref: (event.at, event.fact.calculation)
        for event in state.log.everything()
        if isinstance(event.fact, HpaFailed)
    }
    for ref, (at_s, calculation) in latest.items():
        memory = state.hpas.get(ref)
        is_still = bool(memory and memory.calculation and memory.calculation.failures)
        when = f"since {into_run(at_s)}" if is_still else f"for a while, from {into_run(at_s)}"
        message = f"HPA {ref.short} {failure_text(calculation)}, {when}"
        yield Harm(HarmKind.HPA_FAILED, ref, message, is_still)


def _stuck_upgrade(state: State) -> Iterator[Harm]:
    if state.upgrade and (stuck := state.upgrade.stuck):
        yield Harm(HarmKind.UPGRADE_STUCK, node_ref(stuck.node), stuck_text(stuck))


def _churn_and_waste(state: State) -> Iterator[Harm]:
    figures = consequences(state)
    if figures.evictions:
        yield Harm(
            HarmKind.EVICTIONS, None, f"{count(figures.evictions, 'pod')} evicted or preempted"
        )
    if figures.unasked_percent >= WASTEFUL_PERCENT:
        message = (
            f"no pod asked for {share(figures.unasked_percent)} of the cpu that was paid for "
            f"(that share of the bill is {money(figures.unasked_cost)})"
        )
        yield Harm(HarmKind.UNASKED, None, message)
    if figures.unused_percent >= WASTEFUL_PERCENT:
        message = f"{share(figures.unused_percent)} of the cpu paid for was asked for and not used"
        yield Harm(HarmKind.UNUSED, None, message)
