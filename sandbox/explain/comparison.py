"""Runs side by side: their figures, and the first decision at which they part."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from sandbox.catalog.prices import MONTH_HOURS
from sandbox.engine.pods import subject
from sandbox.engine.state import State
from sandbox.events import ACTIONS, Event, EventType
from sandbox.explain.lines import Line, Tone, table
from sandbox.kinds import Ref
from sandbox.model.text import money, percent
from sandbox.model.times import length, moment

MOST_WAITS = 3


class Figures(NamedTuple):
    nodes: int
    peakNodes: int  # the names are the JSON's
    nodeHours: float
    pending: int
    pendingSeconds: int
    evictions: int
    allocationPercent: int
    cost: float
    billedBy: str
    monthly: float  # at the rate of its last moment


def figures(state: State) -> Figures:
    totals, counts = state.meter.totals(state.now), state.log.counts
    last = state.meter.samples[-1]
    allocation = (
        percent(totals.asked, totals.allocatable)
        if totals.allocatable
        else percent(last.asked_milli, last.allocatable_milli)
    )
    return Figures(
        len(state.cluster.nodes),
        state.meter.peak_nodes,
        round(totals.node_s / 3600, 2),
        len(state.cluster.pending),
        totals.pending_s,
        counts.get(EventType.EVICTED, 0) + counts.get(EventType.PREEMPTED, 0),
        int(allocation.rstrip("%")),
        round(totals.dollars, 4),
        "pod" if state.by_pod else "node",
        round(last.hourly * MONTH_HOURS, 2),
    )


def longest_waits(state: State) -> dict[Ref, int]:
    """For each workload, the longest that one of its pods has been pending."""
    waits = dict(state.meter.longest_wait_s)
    for pod in map(state.cluster.pods.__getitem__, state.cluster.pending):
        waits[subject(pod)] = max(waits.get(subject(pod), 0), state.now - (pod.created_s or 0))
    return waits


def _wait_rows(states: list[State]) -> list[list[str]]:
    """The sum over all pods hides whose pods waited: placeholders are meant to."""
    columns = [longest_waits(state) for state in states]
    refs = dict.fromkeys(ref for waits in columns for ref, wait_s in waits.items() if wait_s)
    longest = sorted(refs, key=lambda ref: -max(waits.get(ref, 0) for waits in columns))[
        :MOST_WAITS
    ]
    return [
        [f"longest wait, {ref.short}", *(length(waits.get(ref, 0)) for waits in columns)]
        for ref in longest
    ]


def _decision(event: Event) -> tuple[Any, ...]:
    return (
        event.at,
        event.kind,
        *(event.data.get(name) for name in ("pool", "count", "node", "replicas", "pod")),
    )


def parting(one: State, other: State) -> tuple[Event | None, Event | None] | None:
    """The first decision that differs, on each side. None if all are the same."""
    decisions = [
        [event for event in state.log.events if event.kind in ACTIONS] for state in (one, other)
    ]
    pairs = zip_longest(*decisions)
    return next(((a, b) for a, b in pairs if not (a and b and _decision(a) == _decision(b))), None)


def comparison_lines(runs: Sequence[tuple[str, State]]) -> list[Line]:
    columns = [figures(state) for _, state in runs]
    rows = [
        ["", *(name for name, _ in runs)],
        ["admission", *(state.rules for _, state in runs)],
        ["autoscaler", *(state.autoscaler.profile.name for _, state in runs)],
        ["nodes at the end", *(str(f.nodes) for f in columns)],
        ["most nodes", *(str(f.peakNodes) for f in columns)],
        ["node hours", *(f"{f.nodeHours:g}" for f in columns)],
        ["pods still pending", *(str(f.pending) for f in columns)],
        ["pending time, all pods", *(length(f.pendingSeconds) for f in columns)],
        *_wait_rows([state for _, state in runs]),
        ["evictions", *(str(f.evictions) for f in columns)],
        ["cpu allocation", *(f"{f.allocationPercent}%" for f in columns)],
        ["cost", *(f"{money(f.cost)} by {f.billedBy}" for f in columns)],
    ]
    if len({f.monthly for f in columns}) > 1:
        rows.append(["a month, as it ends", *(money(f.monthly) for f in columns)])
    head, *body = table(rows, right=tuple(range(1, len(runs) + 1)))
    lines = [Line(head, Tone.HEAD)] + [
        Line(text, Tone.PLAIN if len(set(row[1:])) > 1 else Tone.DIM)
        for text, row in zip(body, rows[1:], strict=True)
    ]
    (first_name, first), *others = runs
    for name, state in others:
        lines.append(Line(""))
        if not (pair := parting(first, state)):
            lines.append(Line(f"{name} makes the same decisions as {first_name}."))
            continue
        lines.append(
            Line(
                f"{first_name} and {name} part at {moment(min(event.at for event in pair if event))}",
                Tone.HEAD,
            )
        )
        for side, event in zip((first_name, name), pair, strict=True):
            lines.append(
                Line(
                    f"{side}: "
                    + (f"{moment(event.at)}  {event.message}" if event else "no more decisions"),
                    indent=1,
                )
            )
    prices = first.meter.prices
    stand_in = any(
        not state.by_pod and prices.node(node).stand_in
        for _, state in runs
        for node in state.cluster.nodes.values()
    )
    source = f"{prices.source}; stand-in rates for these machines" if stand_in else prices.source
    return [*lines, Line(""), Line(f"From 0:00 to {moment(first.now)}. {source}.", Tone.DIM)]
