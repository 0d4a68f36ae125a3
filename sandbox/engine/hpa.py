"""The HorizontalPodAutoscaler's controller."""

from collections import Counter
from itertools import zip_longest

from sandbox.engine import hpa_math
from sandbox.engine.hpa_math import SYNC_S, HpaState, Proposal, Reading
from sandbox.engine.state import State
from sandbox.engine.usage import loads_on, share_of, usage_of
from sandbox.events import EventType
from sandbox.kinds import DEFAULT_DOWN, DEFAULT_UP, SCALABLE, Hpa, Metric
from sandbox.kinds.load import Load
from sandbox.model.quantity import CPU, MEMORY, show
from sandbox.model.times import moment, on_grid


def load_in_words(load: Load, now_s: int) -> str:
    value = load.at(now_s)
    return (
        f"{value / 1000:g}"
        if load.resource == "custom"
        else f"{show(load.resource, value)} {load.resource}"
    )


def next_sync_s(state: State) -> int | None:
    """The next sync that may come out differently from the last."""
    hpas = list(state.cluster.hpas())
    if not hpas:
        return None
    if state.seen["hpa"] != state.cluster.version or any(
        kept.past or kept.changes for kept in state.hpas.values()
    ):
        return on_grid(state.now + 1, SYNC_S)
    read = [
        load for hpa in hpas for metric in hpa.metrics for load in _loads_for(state, hpa, metric)
    ]
    changes = [load.next_change_s(state.now // SYNC_S * SYNC_S) for load in read]
    return min((on_grid(at_s, SYNC_S) for at_s in changes if at_s is not None), default=None)


def sync_hpas(state: State) -> None:
    state.seen["hpa"] = state.cluster.version
    state.hpas = {hpa.ref: _sync(state, hpa) for hpa in state.cluster.hpas()}


def _loads_for(state: State, hpa: Hpa, metric: Metric) -> list[Load]:
    if metric.name in (CPU, MEMORY):
        return loads_on(state, hpa.target, metric.name)
    return [state.loads[metric.name]] if metric.name in state.loads else []


def _propose(state: State, hpa: Hpa, metric: Metric, current: int) -> Proposal:
    cluster, now = state.cluster, state.now
    loads = _loads_for(state, hpa, metric)
    if not loads:
        return Proposal(None, f"{metric.name}: no load is given for it")
    pods = [pod for pod in cluster.pods_of(hpa.target) if pod.gone_s is None]
    if metric.name not in (CPU, MEMORY):
        return hpa_math.from_total(
            hpa, metric, loads[0].at(now), sum(cluster.healthy(pod, now) for pod in pods), current
        )
    share = share_of(state, hpa.target, metric.name) or 0
    readings = []
    alike = Counter((pod.shape, pod.running(now), cluster.healthy(pod, now)) for pod in pods)
    for (shape, running, healthy), number in alike.items():
        containers = [*shape.spec.containers, *(c for c in shape.spec.init_containers if c.sidecar)]
        requests = [
            int(container.effective_requests.get(metric.name, 0)) for container in containers
        ]
        usage = usage_of(shape, metric.name, share).used if healthy else None
        readings.append(Reading(sum(requests) if all(requests) else 0, usage, not running, number))
    return hpa_math.from_pods(hpa, metric, readings, current)


def _sync(state: State, hpa: Hpa) -> HpaState:
    workload, now = state.cluster.workloads.get(hpa.target), state.now
    if not workload or hpa.target.kind not in SCALABLE:
        return HpaState(arithmetic=(f"{hpa.target} does not exist",))
    current = workload.replicas
    if not current and hpa.min_replicas:
        return HpaState(arithmetic=("the workload has 0 replicas, which switches the HPA off",))
    before = state.hpas.get(hpa.ref) or HpaState(past=((now, current),))
    kept = _aged(hpa, before, now)
    if hpa.min_replicas <= current <= hpa.max_replicas:
        kept, result = _recommend(state, hpa, kept, current)
    else:
        kept, result = kept._replace(arithmetic=(f"{current} is outside its range",)), current
    if result != (bounded := min(max(result, hpa.min_replicas), hpa.max_replicas)):
        kept = kept._replace(
            arithmetic=(*kept.arithmetic, f"kept within {hpa.min_replicas} to {hpa.max_replicas}")
        )
    loads = list(
        dict.fromkeys(load for metric in hpa.metrics for load in _loads_for(state, hpa, metric))
    )
    if bounded != current or kept.recommendation != before.recommendation:
        kept = _tell_loads(state, hpa, kept, loads)
    if bounded == current:
        return kept
    why = kept.arithmetic[0].rpartition(": ")[0] or kept.arithmetic[0]
    message = f"HPA scales {hpa.target.short} {current} → {bounded} ({why})"
    about, because = [hpa.target, hpa.ref], [load.ref for load in loads]
    state.emit(
        EventType.HPA,
        message,
        about,
        because,
        kept.arithmetic,
        workload=str(hpa.target),
        replicas=bounded,
    )
    state.cluster.put_workload(workload._replace(replicas=bounded))
    state.dirty[hpa.target] = None
    return kept._replace(changes=(*kept.changes, (now, bounded - current)))


def _tell_loads(state: State, hpa: Hpa, kept: HpaState, loads: list[Load]) -> HpaState:
    """A load may change every second, so the log has it only when it changes the HPA's mind."""
    values = tuple(load.at(state.now) for load in loads)
    for load, value, last in zip_longest(loads, values, kept.told[: len(loads)]):
        if value != last:
            verb = "is" if last is None else "rises to" if value > last else "falls to"
            message = f"load {load.name} {verb} {load_in_words(load, state.now)}"
            if kept.held_until_s and last is not None:
                message += (
                    f"; the HPA's window holds {hpa.target.short} until {moment(kept.held_until_s)}"
                )
            latest = state.log.get(state.log.latest(load.ref) or -1)
            because = [latest.id] if latest and latest.kind is EventType.COMMAND else []
            state.emit(
                EventType.LOAD, message, [load.ref], because, kept.arithmetic, load=load.name
            )
    return kept._replace(told=values)


def _aged(hpa: Hpa, kept: HpaState, now_s: int) -> HpaState:
    directions = hpa.behavior or (DEFAULT_UP, DEFAULT_DOWN)
    window_s = max(direction.window_s for direction in directions)
    period_s = max(policy.period_s for direction in directions for policy in direction.policies)
    return kept._replace(
        past=tuple(entry for entry in kept.past if entry[0] >= now_s - window_s),
        changes=tuple(entry for entry in kept.changes if entry[0] > now_s - period_s),
        held_until_s=None,
    )


def _recommend(state: State, hpa: Hpa, kept: HpaState, current: int) -> tuple[HpaState, int]:
    proposals = sorted(
        (_propose(state, hpa, m, max(1, current)) for m in hpa.metrics),
        key=lambda p: -(p.replicas or 0),
    )
    lines = [proposal.text for proposal in proposals]
    wanted = proposals[0].replicas
    # A metric that cannot be read blocks a decrease, but not an increase.
    if (
        wanted is not None
        and wanted < current
        and any(proposal.replicas is None for proposal in proposals)
    ):
        wanted = None
    if kept.recommendation not in (None, wanted):
        kept = kept._replace(past=(*kept.past, (state.now - SYNC_S, kept.recommendation or 0)))
    kept = kept._replace(recommendation=wanted)
    if wanted is None:
        return kept._replace(arithmetic=tuple(lines)), current
    steady, until_s = hpa_math.stabilise(hpa, kept, wanted, current, state.now)
    limited = hpa_math.limit_rate(hpa, kept, steady, current, state.now)
    if steady != wanted:
        lines.append(f"held at {steady} by the stabilisation window")
    if limited != steady:
        lines.append(f"limited to {limited} in this step")
    # A window that holds nothing back within the HPA's own range gets no countdown.
    holds = min(max(wanted, hpa.min_replicas), hpa.max_replicas) != current
    held_until_s = on_grid(until_s, SYNC_S) if until_s is not None and holds else None
    return kept._replace(arithmetic=tuple(lines), held_until_s=held_until_s), limited
