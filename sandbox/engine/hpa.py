"""The HorizontalPodAutoscaler's controller: it reads the loads, and scales the workloads.

Every HPA syncs on the same grid of seconds, but sleeps through each sync that would log and change
nothing. So `state.hpas` has the levels of the last sync that ran: to show them, use `hpa_memory`.
"""

from functools import partial
from itertools import zip_longest

from sandbox.engine.hpa_math import SYNC_S, Calculation, HpaState, Rescale
from sandbox.engine.hpas.deciding import Decision, aged, decide
from sandbox.engine.hpas.inputs import Inputs, is_per_pod, read_inputs
from sandbox.engine.hpas.sleep import recall, sleep_after
from sandbox.engine.state import State
from sandbox.engine.usage import loads_on
from sandbox.events import EventType, Fact
from sandbox.kinds import Hpa, Load, Metric, Ref
from sandbox.model.quantity import CPU
from sandbox.model.times import on_grid
from sandbox.model.value import replace


class HpaScaled(Fact):
    type = EventType.HPA

    workload: Ref
    replicas: int
    calculation: Calculation  # it has the count before


class HpaFailed(Fact):
    type = EventType.HPA_FAILED

    calculation: Calculation  # it lacks its target, or could not read some metric


class LoadChanged(Fact):
    type = EventType.LOAD

    load: str
    resource: str
    value: int
    previous: int | None  # as last logged; None the first time
    held_until_s: int | None  # when the HPA's window lets it follow
    calculation: Calculation


class HpaLimited(Fact):
    """It has begun to want more than its maximum."""

    type = EventType.HPA_LIMITED

    calculation: Calculation
    unserved_milli: int  # of CPU load, beyond the limits of as many pods as it may have


def hpa_memory(state: State, hpa: Ref) -> HpaState | None:
    """What an HPA worked out at its latest sync. None if it has yet to have one."""
    if hpa not in state.hpas:
        return None
    return recall(state.hpas[hpa], state.hpa_roster.sleeps[hpa], state.now)


def next_sync_s(state: State) -> int | None:
    """The next sync that may come out differently from the last."""
    cluster = state.cluster
    roster = state.hpa_roster
    next_s = on_grid(state.now + 1, SYNC_S)
    if not roster.serves(cluster.hpas(), state.loads_by_target):
        return next_s
    if not roster:
        return None
    if roster.next_wake_s is None:
        # A run with HPAs has settled only once they have seen the cluster at rest.
        return next_s if state.seen["hpa"] != cluster.version else None
    return next_s if roster.watches_any(cluster.touched) else roster.next_wake_s


def sync_hpas(state: State) -> None:
    cluster = state.cluster
    roster = state.hpa_roster
    state.seen["hpa"] = cluster.version
    if not roster.serves(cluster.hpas(), state.loads_by_target):
        roster.renew(cluster.hpas(), state.loads_by_target)
        state.hpas = {ref: state.hpas[ref] for ref in roster.sleeps}
    if due := roster.take_due(cluster.take_touched(), state.now):
        for hpa in due:
            _sync(state, hpa)
        roster.note_sleeps(due)


def _sync(state: State, hpa: Hpa) -> None:
    now = state.now
    inputs = read_inputs(state.cluster, hpa, partial(_loads_for, state, hpa), now)
    if state.hpa_roster.has_rival(hpa):
        inputs = replace(inputs, has_rival=True)
    before = state.hpas.get(hpa.ref)
    if before:
        sleep = state.hpa_roster.sleeps[hpa.ref]
        if inputs == sleep.inputs and (sleep.wake_s is None or now < sleep.wake_s):
            return
        if hpa != sleep.inputs.hpa:  # a longer window does not bring back what had left the old
            before = aged(sleep.inputs.hpa, before, now - SYNC_S)

    decision = decide(inputs, before, now)
    memory = _carry_out(state, inputs, decision, before)
    _log_failure(state, memory, before)
    state.hpas[hpa.ref] = memory
    state.hpa_roster.sleeps[hpa.ref] = sleep_after(inputs, decision, now)


def _log_failure(state: State, memory: HpaState, before: HpaState | None) -> None:
    """Once, and again only when it fails in another way."""
    calculation = memory.calculation
    if not calculation or not calculation.failures:
        return
    if before and before.calculation and before.calculation.failures == calculation.failures:
        return
    state.record(HpaFailed(calculation), about=[calculation.hpa.ref])


def _carry_out(
    state: State, inputs: Inputs, decision: Decision, before: HpaState | None
) -> HpaState:
    hpa = inputs.hpa
    memory = decision.memory
    replicas = decision.replicas
    calculation = memory.calculation
    assert calculation
    current = calculation.current
    if calculation.bypass and replicas == current:
        return memory

    # A load may change every second, so the log has it only when it changes the HPA's mind.
    recommended = before.recommendation if before else None
    if replicas != current or memory.recommendation != recommended:
        memory = _log_loads(state, inputs, calculation, memory)
    if memory.recommendation is not None:  # or else nothing new is known
        limited = current == hpa.max_replicas < decision.wanted
        if limited and not memory.limited:
            fact = HpaLimited(calculation, _unserved_milli(state, hpa))
            state.record(fact, [hpa.ref], because=[load.ref for load in inputs.every_load])
        if limited != memory.limited:
            memory = replace(memory, limited=limited)
    if replicas == current:
        return memory

    state.record(
        HpaScaled(hpa.target, replicas, calculation),
        about=[hpa.target, hpa.ref],
        because=[load.ref for load in inputs.every_load],
    )
    state.cluster.put_workload(state.cluster.workloads[hpa.target].with_pod_count(replicas))
    state.dirty[hpa.target] = None
    return replace(memory, changes=(*memory.changes, Rescale(state.now, replicas - current)))


def _unserved_milli(state: State, hpa: Hpa) -> int:
    pods = state.cluster.pods_of(hpa.target)
    limit = pods[-1].shape.spec.limit(CPU) if pods else None
    if not limit:
        return 0
    asked = sum(load.at(state.now) for load in loads_on(state, hpa.target, CPU))
    return max(0, asked - int(limit) * hpa.max_replicas)


def _loads_for(state: State, hpa: Hpa, metric: Metric) -> tuple[Load, ...]:
    if is_per_pod(metric):
        return loads_on(state, hpa.target, metric.name)
    if metric.name in state.loads:
        return (state.loads[metric.name],)
    return ()


def _log_loads(
    state: State, inputs: Inputs, calculation: Calculation, memory: HpaState
) -> HpaState:
    loads = inputs.every_load
    values = tuple(load.at(state.now) for load in loads)
    for load, value, previous in zip_longest(loads, values, memory.logged_loads[: len(loads)]):
        if value == previous:
            continue
        fact = LoadChanged(
            load=load.name,
            resource=load.resource,
            value=value,
            previous=previous,
            held_until_s=memory.held_until_s,
            calculation=calculation,
        )
        state.record(fact, about=[load.ref], because=[_command_behind(state, load)])
    return replace(memory, logged_loads=values)


def _command_behind(state: State, load: Load) -> int | None:
    """The command that changed a load, if that is the latest news of it."""
    latest = state.log.get(state.log.latest(load.ref) or -1)
    if latest and latest.type is EventType.COMMAND:
        return latest.id
    return None
