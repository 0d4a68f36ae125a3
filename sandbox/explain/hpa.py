"""Loads, and the HorizontalPodAutoscaler's arithmetic, in words."""

from sandbox.engine.hpa_math import Basis, Bypass, Calculation, Proposal
from sandbox.kinds import Load, Metric
from sandbox.kinds.hpa import AVERAGE_VALUE, UTILIZATION
from sandbox.model.quantity import CPU, MEMORY, show_with_unit
from sandbox.model.text import count

_UNREADABLE = {
    Basis.NO_LOAD: "no load is given for it",
    Basis.NO_REQUEST: "a container has no request, so there is no percentage",
    Basis.NO_SAMPLE: "no ready pod has a sample",
}


def load_figure(resource: str, value: int) -> str:
    """An amount of load by itself, such as 250m."""
    if resource in (CPU, MEMORY):
        return show_with_unit(resource, value)
    return f"{value / 1000:g}"


def load_amount(resource: str, value: int) -> str:
    """An amount of load with its resource, such as 250m cpu. A custom metric has none."""
    figure = load_figure(resource, value)
    if resource in (CPU, MEMORY):
        return f"{figure} {resource}"
    return figure


def load_in_words(load: Load, now_s: int) -> str:
    return load_amount(load.resource, load.at(now_s))


def calculation_lines(calculation: Calculation | None) -> tuple[str, ...]:
    """The working of a sync, a line for each metric and for each step that changed the count."""
    if calculation is None:
        return ()
    lines = [_proposal_text(proposal) for proposal in calculation.proposals]
    if calculation.bypass:
        lines.append(main_reason(calculation))
    if calculation.stabilised is not None:
        lines.append(f"kept at {_replicas(calculation.stabilised)} by the stabilisation window")
    if calculation.rate_limited is not None:
        lines.append(f"limited to {_replicas(calculation.rate_limited)} in this step")
    if calculation.kept_in_range:
        hpa = calculation.hpa
        lines.append(f"kept within {hpa.min_replicas} to {_replicas(hpa.max_replicas)}")
    return tuple(lines)


def main_reason(calculation: Calculation) -> str:
    """What decided a sync, without the arithmetic."""
    match calculation.bypass:
        case Bypass.NO_TARGET:
            return f"{calculation.hpa.target} does not exist"
        case Bypass.SWITCHED_OFF:
            return "the workload has 0 replicas, which switches the HPA off"
        case Bypass.OUT_OF_RANGE:
            return f"its range does not allow {_replicas(calculation.current)}"
        case Bypass.AMBIGUOUS:
            return f"another HPA also has {calculation.hpa.target} (AmbiguousSelector)"
        case None:
            return _reading_text(calculation.proposals[0])


def failure_text(calculation: Calculation) -> str:
    """Why it cannot compute a count, and what follows from that."""
    unread = [each for each in calculation.failures if isinstance(each, Proposal)]
    if not unread:
        return f"cannot compute a count: {main_reason(calculation)}"
    reasons = "; ".join(map(_proposal_text, unread))
    if len(unread) < len(calculation.proposals):
        return f"cannot read every metric, and so will not scale down ({reasons})"
    return f"cannot compute a count, and stays at {_replicas(calculation.current)} ({reasons})"


def _proposal_text(proposal: Proposal) -> str:
    if proposal.basis in _UNREADABLE:
        return f"{_metric_name(proposal.metric)}: {_UNREADABLE[proposal.basis]}"
    return f"{_reading_text(proposal)}: {_conclusion_text(proposal)}"


def _metric_name(metric: Metric) -> str:
    if metric.container:
        return f"{metric.container}'s {metric.name}"
    return metric.name


def _reading_text(proposal: Proposal) -> str:
    metric = proposal.metric
    reported = _level_text(metric, proposal.reported)
    target = _level_text(metric, metric.target)
    if metric.name in (CPU, MEMORY):
        text = f"{_metric_name(metric)} {reported} against a target of {target}"
    elif metric.kind == AVERAGE_VALUE:
        text = f"{metric.name} {reported} against {target} a pod"
    else:
        text = f"{metric.name} {reported} against {target}"
    if proposal.assumed is not None:
        text += f"; {_level_text(metric, proposal.assumed)} with the pods that have no figure yet"
    return text


def _conclusion_text(proposal: Proposal) -> str:
    metric = proposal.metric
    if proposal.basis is Basis.WITHIN_TOLERANCE:
        return "within tolerance"
    if proposal.basis is Basis.AWAITING_SAMPLES:
        return "no change until they have"
    assert proposal.replicas is not None
    if metric.name not in (CPU, MEMORY):
        return _replicas(proposal.replicas)
    level = proposal.reported if proposal.assumed is None else proposal.assumed
    ratio = f"{_level_text(metric, level)} ÷ {_level_text(metric, metric.target)}"
    return f"ceil({count(proposal.pods, 'pod')} × {ratio}) = {_replicas(proposal.replicas)}"


def _replicas(number: int) -> str:
    return count(number, "replica")


def _level_text(metric: Metric, level: int) -> str:
    if metric.name in (CPU, MEMORY) and metric.kind == UTILIZATION:
        return f"{level}%"
    return load_figure(metric.name, level)
