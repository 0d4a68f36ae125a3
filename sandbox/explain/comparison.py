"""Runs side by side: their figures, and the first decision at which they part."""

from collections.abc import Hashable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from sandbox.autoscalers.scale_in.facts import ScaledIn, ScaleInFailed
from sandbox.autoscalers.scale_out.facts import NodeNeverRegistered, OrderRefused, ScaledOut
from sandbox.catalog.prices import MONTH_HOURS
from sandbox.engine.hpa import HpaScaled
from sandbox.engine.outcome import consequences, evictions, longest_waits
from sandbox.engine.scheduling import PodPreempted
from sandbox.engine.state import State
from sandbox.engine.upgrade_facts import Upgrading
from sandbox.events import ACTIONS, Event, EventType, Fact
from sandbox.explain.consequences.figures import has_cpu_loads
from sandbox.explain.consequences.harms import harm_lines, harms
from sandbox.explain.cost import sides
from sandbox.explain.event_tree import event_text
from sandbox.explain.events.upgrade import progress_text
from sandbox.explain.evidence import absent
from sandbox.explain.lines import Line, Tone, table
from sandbox.explain.reports.heading import admission_name
from sandbox.kinds import Ref
from sandbox.model.cron import time_of_day
from sandbox.model.text import listing, money, share
from sandbox.model.times import HOUR_S, into_run, length

MOST_WAITS = 3
MOST_HARMS = 2  # of each run

# Two runs part at the first of these that differs.
_DEEDS = ACTIONS | {EventType.UPGRADE}

NamedRun = tuple[str, State]


class Figures(NamedTuple):
    """The fields are named as in `compare -o json`."""

    nodes: int
    peakNodes: int
    nodeHours: float
    pending: int
    pendingSeconds: int
    evictions: int
    allocationPercent: int
    cost: float
    billedBy: str
    monthly: float  # at the rate of its last moment


def figures(state: State) -> Figures:
    meter = state.meter
    totals = meter.totals(state.now)
    return Figures(
        nodes=len(state.cluster.nodes),
        peakNodes=meter.peak_nodes,
        nodeHours=round(totals.node_s / HOUR_S, 2),
        pending=len(state.cluster.pending),
        pendingSeconds=totals.pending_s,
        evictions=evictions(state),
        allocationPercent=_allocation_percent(state),
        cost=round(totals.dollars, 4),
        billedBy="pod" if state.by_pod else "node",
        monthly=round(meter.samples[-1].hourly * MONTH_HOURS, 2),
    )


def _allocation_percent(state: State) -> int:
    """Of CPU, over the whole run. A run of no length has only its present figure."""
    totals = state.meter.totals(state.now)
    if totals.allocatable:
        return totals.asked * 100 // totals.allocatable
    last = state.meter.samples[-1]
    if last.allocatable_milli:
        return last.asked_milli * 100 // last.allocatable_milli
    return 0


def parting(one: State, other: State) -> tuple[Event | None, Event | None] | None:
    """The first decision that differs, on each side. None if all are the same."""
    for ours, theirs in zip_longest(_decisions(one), _decisions(other)):
        if ours is None or theirs is None or not _same_decision(ours, theirs):
            return ours, theirs
    return None


def _decisions(state: State) -> list[Event]:
    return [event for event in state.log.events if event.type in _DEEDS]


def _same_decision(one: Event, other: Event) -> bool:
    """Two runs that do the same at the same time have not parted, whatever their reasons."""
    if one.at != other.at or type(one.fact) is not type(other.fact):
        return False
    return _deed(one.fact) == _deed(other.fact)


def _deed(fact: Fact) -> Hashable:
    """What was done, without why."""
    match fact:
        case ScaledOut():
            return fact.pool, len(fact.nodes)
        case OrderRefused():
            return fact.pool
        case ScaledIn() | ScaleInFailed() | NodeNeverRegistered():
            return fact.pool, fact.node
        case HpaScaled():
            return fact.replicas
        case PodPreempted():
            return fact.pod, fact.node
    return fact


def comparison_lines(runs: Sequence[NamedRun]) -> list[Line]:
    """The table of figures, and where each later run parts from the first."""
    return [*_table_lines(runs), *remark_lines(runs)]


def remark_lines(runs: Sequence[NamedRun]) -> list[Line]:
    """All that stands under the table."""
    first, *others = runs
    lines = []
    for other in others:
        lines += [Line(""), *_parting_lines(first, other)]
    for name, state in runs:
        if worst := harms(state)[:MOST_HARMS]:
            lines += [Line(""), Line(f"The worst of {name}", Tone.HEAD)]
            lines += [line._replace(indent=1, link=None) for line in harm_lines(worst)]
    return [*lines, *_bill_lines(runs), Line(""), _footnote([state for _, state in runs])]


def comparison_rows(runs: Sequence[NamedRun]) -> list[list[str]]:
    """The first row is the headings."""
    return [["", *(name for name, _ in runs)], *_figure_rows([state for _, state in runs])]


def _bill_lines(runs: Sequence[NamedRun]) -> list[Line]:
    """Nothing, unless some are billed by pod and some by node."""
    if len({state.by_pod for _, state in runs}) == 1:
        return []
    lines = [
        Line(""),
        Line("What each bill includes, over the same hours", Tone.HEAD),
        Line(f"By node: {sides.BY_NODE}.", indent=1),
        Line(f"By pod: {sides.BY_POD}.", indent=1),
        Line(sides.NEITHER, indent=1),
    ]
    served = {name: _workloads_run(state) for name, state in runs}
    everyone = dict.fromkeys(ref for refs in served.values() for ref in refs)
    for name, state in runs:
        if lacking := [str(ref) for ref in everyone if ref not in served[name]]:
            text = f"Not like for like: {name} does not run, or pay for, {listing(lacking)}"
            lines.append(Line(text, Tone.BAD, indent=1))
        if state.by_pod and not state.rule_set.is_autopilot:
            text = f"Not like for like: {name} is billed without Autopilot's minimums (--rules)"
            lines.append(Line(text, Tone.BAD, indent=1))
    return lines


def _workloads_run(state: State) -> dict[Ref, None]:
    """The user's own. A CronJob stands for its Jobs, which come and go."""
    lacking = {ref for ref, _ in absent(state)}
    workloads = state.cluster.workloads.values()
    return {
        each.ref: None
        for each in workloads
        if not (each.managed or each.owner or each.ref in lacking)
    }


def _table_lines(runs: Sequence[NamedRun]) -> list[Line]:
    """A row on which the runs agree is dimmed."""
    heading, *rows = comparison_rows(runs)
    head, *body = table([heading, *rows], right=tuple(range(1, len(heading))))
    lines = [Line(head, Tone.HEAD)]
    for text, (_, *cells) in zip(body, rows, strict=True):
        tone = Tone.DIM if len(set(cells)) == 1 else Tone.PLAIN
        lines.append(Line(text, tone))
    return lines


def _figure_rows(states: list[State]) -> list[list[str]]:
    runs = [figures(state) for state in states]
    rows = [
        ["admission", *map(admission_name, states)],
        ["autoscaler", *(state.autoscaler.profile.name for state in states)],
        *_upgrade_rows(states),
        ["nodes at the end", *(str(run.nodes) for run in runs)],
        ["most nodes", *(str(run.peakNodes) for run in runs)],
        ["node hours", *(f"{run.nodeHours:g}" for run in runs)],
        ["pods still pending", *(str(run.pending) for run in runs)],
        ["pending time, summed over pods", *(length(run.pendingSeconds) for run in runs)],
        *_wait_rows(states),
        ["evictions", *(str(run.evictions) for run in runs)],
        *_service_rows(states),
        ["cpu allocation", *(f"{run.allocationPercent}%" for run in runs)],
        *_waste_rows(states),
        ["cost of the run", *(f"{money(run.cost)} by {run.billedBy}" for run in runs)],
    ]
    if len({run.monthly for run in runs}) > 1:
        rows.append(["cost a month, at the end", *(money(run.monthly) for run in runs)])
    return rows


def _upgrade_rows(states: list[State]) -> list[list[str]]:
    if not any(state.upgrade for state in states):
        return []
    return [["upgrade", *(_upgrade_text(state.upgrade) for state in states)]]


def _upgrade_text(upgrade: Upgrading | None) -> str:
    if upgrade is None:
        return "none"
    if upgrade.ended_s is not None:
        return f"took {length(upgrade.ended_s - upgrade.started_s)}"
    progress = progress_text(upgrade)
    return f"stuck at {progress}" if upgrade.stuck else f"at {progress}"


def _service_rows(states: list[State]) -> list[list[str]]:
    """Only those that say something."""
    runs = [consequences(state) for state in states]
    rows = []
    if any(map(has_cpu_loads, states)):
        rows.append(["unserved load", *(share(run.unserved_percent) for run in runs)])
    if any(run.outage_s for run in runs):
        rows.append(["time without a Ready pod", *(length(run.outage_s) for run in runs)])
    if any(run.under_budget_s for run in runs):
        rows.append(
            ["time under a budget's minimum", *(length(run.under_budget_s) for run in runs)]
        )
    return rows


def _waste_rows(states: list[State]) -> list[list[str]]:
    runs = [consequences(state) for state in states]
    rows = [["cpu paid for, not asked for", *(share(run.unasked_percent) for run in runs)]]
    if any(map(has_cpu_loads, states)):
        rows.append(["cpu asked for, not used", *(share(run.unused_percent) for run in runs)])
    return rows


def _wait_rows(states: list[State]) -> list[list[str]]:
    """The sum over all pods hides whose pods waited, and placeholder pods are meant to."""
    runs = [longest_waits(state) for state in states]
    waited = dict.fromkeys(ref for waits in runs for ref, wait_s in waits.items() if wait_s)
    longest_first = sorted(waited, key=lambda ref: -max(waits.get(ref, 0) for waits in runs))
    return [
        [f"longest wait, {ref.short}", *(length(waits.get(ref, 0)) for waits in runs)]
        for ref in longest_first[:MOST_WAITS]
    ]


def _parting_lines(first: NamedRun, other: NamedRun) -> list[Line]:
    first_name, first_state = first
    other_name, other_state = other
    events = parting(first_state, other_state)
    if events is None:
        return [Line(f"{other_name} makes the same decisions as {first_name}.")]

    at_s = min(event.at for event in events if event)
    lines = [Line(f"{first_name} and {other_name} first differ {into_run(at_s)}", Tone.HEAD)]
    for name, event in zip((first_name, other_name), events, strict=True):
        if event:
            lines.append(Line(f"{name}: {event_text(event)}", indent=1))
        else:
            lines.append(Line(f"{name}: no more decisions", indent=1))
    return lines


def _footnote(states: list[State]) -> Line:
    prices = states[0].meter.prices
    billed_by_node = [state for state in states if not state.by_pod]
    nodes = (node for state in billed_by_node for node in state.cluster.nodes.values())
    source = prices.source
    if any(prices.node(node).stand_in for node in nodes):
        source += "; rates for these machines are assumed"
    span = f"Each run lasts {length(states[0].now)}"
    if clock := time_of_day(states[0].setup.calendar, 0):
        span += f"; the first starts at {clock}"
    return Line(f"{span}. {source}.", Tone.DIM)
